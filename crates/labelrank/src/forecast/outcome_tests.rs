//! Oracles for the parts.

use proptest::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::base::{Purpose, Random, stream};
use crate::data::Direction;
use crate::features::{Measured, Neighbor, ScoreScale, ScoreTable};
use crate::forecast::{Draws, Outcomes, Pairwise};
use crate::math::Matrix;
use crate::testing::{config, randoms};

fn table_of(scores: &Matrix) -> ScoreTable {
    let labels = (0..scores.width()).collect();
    ScoreTable::new(&Measured::of(scores.clone(), Direction::HigherIsBetter, None, labels), None, 0)
        .unwrap()
}

/// Twelve draws of four labels, with many ties.
fn outcomes(random: &mut Random) -> (Outcomes, ScoreScale) {
    let draws = Vec::from_iter((0..48).map(|_| f64::from(random.random_range(0..4))));
    let scale = ScoreScale::new(&Matrix::new(2, vec![0.0, 3.0]), Direction::HigherIsBetter, None);
    let scores = Vec::from_iter((0..4).map(|_| random.random_range(0.0..3.0)));
    (Outcomes { scores, draws, weights: vec![1.0 / 12.0; 12], ..Outcomes::default() }, scale)
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn draws_take_the_margins_of_others_and_keep_their_own_order(mut random in randoms()) {
        let ((mut own, _), (other, _)) = (outcomes(&mut random), outcomes(&mut random));
        let column = |it: &Outcomes, label: usize| Vec::from_iter(it.draws().map(|it| it.1[label] as u8));
        let before = [0, 1, 2, 3].map(|label| column(&own, label));
        own.take_margins_of(&other);
        for (label, before) in before.into_iter().enumerate() {
            let mut pairs = Vec::from_iter(before.into_iter().zip(column(&own, label)));
            let mut margin = column(&other, label);
            pairs.sort_unstable();
            margin.sort_unstable();
            prop_assert_eq!(Vec::from_iter(pairs.into_iter().map(|it| it.1)), margin);
        }
    }

    #[test]
    fn a_vote_counts_the_draws_that_each_label_wins(mut random in randoms()) {
        let ((outcomes, scale), mut pairwise) = (outcomes(&mut random), Pairwise::even(4));
        outcomes.vote(scale.direction, 12.0, &mut pairwise);
        let wins = |a: usize, b: usize| outcomes.draws().filter(|it| it.1[a] > it.1[b]).count() as f64;
        for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let share = (wins(a, b) + 0.5) / (wins(a, b) + wins(b, a) + 1.0);
            prop_assert!((pairwise.probability(a, b) - share).abs() < 1e-12);
        }
    }

    #[test]
    fn moved_draws_have_the_expected_scores_as_their_mean(mut random in randoms()) {
        let (mut outcomes, scale) = outcomes(&mut random);
        outcomes.center_draws(&scale);
        for (label, expected) in outcomes.scores.iter().enumerate() {
            let mean: f64 = outcomes.draws().map(|(weight, draw)| weight * draw[label]).sum();
            prop_assert!((mean - expected).abs() < 1e-9);
        }
        prop_assert!(outcomes.draws.iter().all(|&score| scale.holds(score)));
    }

    #[test]
    fn fewer_draws_than_neighbors_keep_each_share_to_within_one_draw(mut random in randoms()) {
        let table = table_of(&Matrix::new(2, (0..80).map(f64::from).collect()));
        let weights = Vec::from_iter((0..40).map(|_| random.random::<f64>().powi(4)));
        let neighbors = Vec::from_iter((0..40).map(|row| Neighbor { row, weight: weights[row] }));
        let mut found = [0.0; 40];
        Draws::among(&table, neighbors.iter().copied(), 16).for_each(|(weight, (row, _))| found[row] += weight);
        let total: f64 = weights.iter().sum();
        prop_assert!((found.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        prop_assert!(found.iter().zip(&weights).all(|(a, b)| (a - b / total).abs() <= 1.0 / 16.0));
    }
}

#[test]
fn holes_are_filled_from_the_rest_of_their_row() {
    let mut random = stream(3, Purpose::Imputation, 9);
    let mut truth = Matrix::zeros(200, 8);
    for row in truth.rows_mut() {
        let [level, tilt]: [f64; 2] = std::array::from_fn(|_| random.sample(StandardNormal));
        for (label, cell) in row.iter_mut().enumerate() {
            *cell = label as f64 + 3.0 * level + tilt * (label as f64 - 3.5);
        }
    }
    let mut observed = truth.clone();
    for (row, cells) in observed.rows_mut().enumerate() {
        (0..3).for_each(|hole| cells[(row + 3 * hole) % 8] = f64::NAN);
    }
    let table = table_of(&observed);
    let errors = table.means().values().iter().zip(truth.values()).map(|(a, b)| (a - b).powi(2));
    // A label's own mean would be off by about 3.8.
    assert!((errors.sum::<f64>() / 600.0).sqrt() < 0.8);
}
