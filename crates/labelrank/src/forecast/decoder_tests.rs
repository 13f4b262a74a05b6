use pathfinding::prelude::{Matrix, kuhn_munkres_min};
use proptest::prelude::*;
use rand::RngExt;

use crate::data::{Loss, Observation, Observations, Order};
use crate::features::Neighbor;
use crate::forecast::{Decoder, Pairwise, RankCosts, UtilityVotes};
use crate::math::{improve_order, optimal_order};
use crate::testing::{all_orders, config, mixed_rows, randoms};

/// Equation (8) of the paper, summed over rows with whole weights.
fn literal_cost(
    rows: &Observations,
    weights: &[i64],
    loss: Loss,
    label: usize,
    position: usize,
) -> i64 {
    let power = if loss == Loss::L1 { 1 } else { 2 };
    let least = |row: Observation| {
        row.interval(label)
            .map(|rank| (i64::from(rank) - 1 - position as i64).abs().pow(power))
            .min()
    };
    rows.rows().zip(weights).map(|(row, weight)| weight * least(row).unwrap()).sum()
}

fn neighbors(weights: &[i64], unit: f64) -> Vec<Neighbor> {
    weights
        .iter()
        .enumerate()
        .map(|(row, &weight)| Neighbor { row, weight: weight as f64 * unit })
        .collect()
}

/// Weights are given in tenths, which floating point cannot hold, and targets in thirds.
fn decode(rows: &Observations, weights: &[i64], loss: Loss, targets: &[i64]) -> Vec<usize> {
    let mut costs = RankCosts::default();
    costs.sum_rows(rows, &neighbors(weights, 0.1), loss);
    Order::from_ranks(Decoder::default().assign(&costs, |label| targets[label] as f64 / 3.0)).0
}

fn total(order: &[usize], cost: impl Fn(usize, usize) -> i64) -> i64 {
    order.iter().enumerate().map(|(position, &label)| cost(label, position)).sum()
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn costs_equal_their_definition(mut random in randoms(), n_labels in 2..20_usize, k in 1..80_usize, heaviest in 1..3_i64, l2: bool) {
        let (rows, loss) = (mixed_rows(&mut random, n_labels, k), if l2 { Loss::L2 } else { Loss::L1 });
        let weights: Vec<i64> = (0..k).map(|_| random.random_range(1..=heaviest)).collect();
        let mut costs = RankCosts::default();
        costs.sum_rows(&rows, &neighbors(&weights, 1.0), loss);
        for (at, label) in (0..n_labels * costs.stride).map(|both| (both / costs.stride, both % costs.stride)) {
            let literal = if label < n_labels { literal_cost(&rows, &weights, loss, label, at) as f64 } else { f64::INFINITY };
            prop_assert_eq!(costs.at(at, label), literal);
        }
    }

    #[test]
    fn the_decoder_equals_a_search_of_all_permutations(mut random in randoms(), n_labels in 2..8_usize, k in 1..6_usize, l2: bool) {
        let (rows, loss) = (mixed_rows(&mut random, n_labels, k), if l2 { Loss::L2 } else { Loss::L1 });
        let weights: Vec<i64> = (0..k).map(|_| random.random_range(1..4)).collect();
        let targets: Vec<i64> = (0..n_labels).map(|_| random.random_range(3..=3 * n_labels as i64)).collect();
        let costs = Matrix::from_fn(n_labels, n_labels, |(label, at)| literal_cost(&rows, &weights, loss, label, at));
        let distance = |label: usize, at: usize| (targets[label] - 3 * (at as i64 + 1)).pow(2);
        let key = |order: &Vec<usize>| (total(order, |label, at| costs[(label, at)]), total(order, distance));
        prop_assert_eq!(Some(decode(&rows, &weights, loss, &targets)), all_orders(n_labels).into_iter().min_by_key(key));
    }

    #[test]
    fn the_decoder_equals_the_hungarian_method_on_many_labels(mut random in randoms(), n_labels in 8..80_usize, k in 1..5_usize) {
        let (rows, weights) = (mixed_rows(&mut random, n_labels, k), [1, 2, 3, 1]);
        let targets: Vec<i64> = (0..n_labels).map(|_| random.random_range(3..=3 * n_labels as i64)).collect();
        let both = Matrix::from_fn(n_labels, n_labels, |(label, at)| {
            literal_cost(&rows, &weights, Loss::L1, label, at) * 100_000_000 + (targets[label] - 3 * (at as i64 + 1)).pow(2)
        });
        let order = decode(&rows, &weights[..k], Loss::L1, &targets);
        prop_assert_eq!(total(&order, |label, at| both[(label, at)]), kuhn_munkres_min(&both).0);
    }

    #[test]
    fn a_vote_of_utilities_equals_that_of_their_table(mut random in randoms(), n_labels in 2..30_usize, n_members in 1..5_usize) {
        let (mut votes, mut table, weight) = (UtilityVotes::default(), Vec::new(), 1.0 / n_members as f64);
        let mut members = Vec::new();
        for _ in 0..n_members {
            let unit = [0.3, 7.0, 500.0][random.random_range(0..3)];
            members.push(Vec::from_iter((0..n_labels).map(|_| unit * f64::from(random.random_range(-3..4)))));
        }
        members.iter().for_each(|utilities| votes.add(weight, utilities, &mut table));
        let mut literal = Pairwise::even(n_labels);
        literal.fill(|a, b| members.iter().map(|it| weight / (1.0 + (it[b] - it[a]).exp())).sum());
        let ranks = Decoder::default().vote(&literal).to_vec();
        let mut decoder = Decoder::default();
        prop_assert_eq!(decoder.by_standing(n_labels, |label| votes.standing(label, n_labels, &table)), ranks);
    }

    #[test]
    fn kemeny_orders_are_optimal_and_local_ones_gain_by_no_move(mut random in randoms(), n_labels in 2..7_usize) {
        let wins = Matrix::from_fn(n_labels, n_labels, |_| random.random_range(0..5_i32));
        let margin = |a: usize, b: usize| f64::from(wins[(a, b)] - wins[(b, a)]);
        let agreement = |order: &[usize]| total(order, |label, at| order[at + 1..].iter().map(|&below| i64::from(wins[(label, below)])).sum());
        let (mut exact, mut local): (Vec<usize>, Vec<usize>) = (0..n_labels).map(|label| (label, label)).unzip();
        prop_assert!(optimal_order(&mut exact, margin, 1e-9));
        prop_assert_eq!(Some(exact), all_orders(n_labels).into_iter().min_by_key(|order| -agreement(order)));
        improve_order(&mut local, margin, 1e-9);
        for (from, to) in (0..n_labels * n_labels).map(|both| (both / n_labels, both % n_labels)) {
            let mut moved = local.clone();
            let label = moved.remove(from);
            moved.insert(to, label);
            prop_assert!(agreement(&moved) <= agreement(&local));
        }
    }
}

#[test]
fn a_vote_puts_majority_wins_before_summed_probability() {
    let mut pairwise = Pairwise::even(3);
    pairwise.fill(|a, b| if (a, b) == (2, 1) { 0.0 } else { 0.49 });
    assert_eq!(Decoder::default().vote(&pairwise), [1, 2, 3]);
}
