use proptest::prelude::*;
use rand::RngExt;

use super::Relation::{Beats, Ties};
use crate::base::{Purpose, Runtime, stream};
use crate::data::{
    Observation, ObservationError, Observations, Order, Ranks, Relation, Shape, Unranked,
};
use crate::testing::{all_orders, config, consistent_relations, mixed_rows, randoms};

fn one_row(n_labels: usize, relations: &[Relation], unranked: Unranked) -> Observations {
    let mut rows = Observations::new(n_labels).unwrap();
    rows.push_relations(relations, unranked).unwrap();
    rows
}

fn intervals(row: Observation) -> Vec<(u16, u16)> {
    (0..row.n_labels()).map(|label| row.interval(label).into_inner()).collect()
}

/// Which label beats which, by applying transitivity until nothing changes.
fn literal_closure(n_labels: usize, relations: &[Relation]) -> Vec<Vec<bool>> {
    // 0: unrelated, 1: at least as good, 2: strictly better.
    let mut edge = vec![vec![0; n_labels]; n_labels];
    for relation in relations {
        match *relation {
            Beats(a, b) => edge[a][b] = 2,
            Ties(a, b) => (edge[a][b], edge[b][a]) = (edge[a][b].max(1), edge[b][a].max(1)),
        }
    }
    for step in 0..n_labels.pow(4) {
        let [a, b, c] = [1, n_labels, n_labels * n_labels].map(|unit| step / unit % n_labels);
        if edge[a][b] > 0 && edge[b][c] > 0 {
            edge[a][c] = edge[a][c].max(edge[a][b]).max(edge[b][c]);
        }
    }
    edge.iter().map(|row| row.iter().map(|&edge| edge == 2).collect()).collect()
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn intervals_are_the_ranks_seen_in_all_completions(mut random in randoms(), n_labels in 2..7_usize, last: bool) {
        let relations = consistent_relations(&mut random, n_labels);
        let mut beats = literal_closure(n_labels, &relations);
        let is_named = |label: usize| relations.iter().any(|relation| <[usize; 2]>::from(relation.labels()).contains(&label));
        for (a, row) in beats.iter_mut().enumerate() {
            row.iter_mut().enumerate().for_each(|(b, beats)| *beats |= last && is_named(a) && !is_named(b));
        }
        let mut seen = vec![(u16::MAX, 0); n_labels];
        for order in all_orders(n_labels) {
            if (0..n_labels).all(|at| order[..at].iter().all(|&above| !beats[order[at]][above])) {
                for (&label, rank) in order.iter().zip(1..) {
                    seen[label] = (seen[label].0.min(rank), seen[label].1.max(rank));
                }
            }
        }
        let rows = one_row(n_labels, &relations, if last { Unranked::Last } else { Unranked::Unknown });
        prop_assert_eq!(intervals(rows.row(0)), seen);
        let pairs = (0..n_labels).flat_map(|a| (0..n_labels).map(move |b| (a, b))).filter(|&(a, b)| beats[a][b]);
        prop_assert!(rows.row(0).pairs().eq(pairs));
    }

    #[test]
    fn a_row_is_refused_exactly_when_a_label_beats_itself(mut random in randoms(), n_labels in 2..6_usize) {
        let mut draw = || {
            let (a, b) = (random.random_range(0..n_labels), random.random_range(0..n_labels));
            if random.random_bool(0.7) && a != b { Beats(a, b) } else { Ties(a, b) }
        };
        let relations: Vec<Relation> = (0..n_labels).map(|_| draw()).collect();
        let beats = literal_closure(n_labels, &relations);
        match Observations::empty(n_labels).push_relations(&relations, Unranked::Unknown) {
            Err(ObservationError::Cycle { winner, loser }) => prop_assert!(beats[loser][winner]),
            other => prop_assert!(other.is_ok() && (0..n_labels).all(|label| !beats[label][label])),
        }
    }

    #[test]
    fn rank_columns_say_what_their_comparisons_say(mut random in randoms(), n_labels in prop_oneof![9 => 2..40_usize, 1 => 120..140_usize], last: bool) {
        let ranks: Vec<f64> = (0..n_labels).map(|_| f64::from(random.random_range(0..8))).collect();
        let pairs = (0..n_labels).flat_map(|a| (0..n_labels).map(move |b| (a, b)));
        let ranked = pairs.filter(|&(a, b)| ranks[a] > 0.0 && ranks[a] <= ranks[b]);
        let relations: Vec<_> = ranked.map(|(a, b)| if ranks[a] < ranks[b] { Beats(a, b) } else { Ties(a, b) }).collect();
        let unranked = if last { Unranked::Last } else { Unranked::Unknown };
        let rows = Observations::from_ranks(n_labels, &ranks, unranked, &Runtime::new().threads(1)).unwrap();
        prop_assert_eq!(&rows, &one_row(n_labels, &relations, unranked));
        let key = |label: usize| if ranks[label] > 0.0 { ranks[label] } else if last { 9.0 } else { f64::NAN };
        for label in 0..n_labels {
            let above = (0..n_labels).filter(|&other| key(other) < key(label)).count();
            let below = (0..n_labels).filter(|&other| key(other) > key(label)).count();
            prop_assert_eq!(rows.row(0).interval(label), above as u16 + 1..=(n_labels - below) as u16);
        }
    }

    #[test]
    fn every_usable_row_passes_the_model_file_check(mut random in randoms(), n_labels in 2..20_usize) {
        prop_assert!(mixed_rows(&mut random, n_labels, 10).select(&[7, 1, 2, 9]).is_intact(n_labels));
    }
}

#[test]
fn the_slides_table_of_pairs_gives_these_intervals() {
    let [a, b, c, d] = [0, 1, 2, 3];
    let table = [
        (vec![Beats(a, b), Beats(c, d)], [(1, 3), (2, 4), (1, 3), (2, 4)]),
        (vec![Beats(b, c)], [(1, 4), (1, 3), (2, 4), (1, 4)]),
        (
            vec![Beats(b, d), Beats(a, d), Beats(c, d), Beats(a, c)],
            [(1, 2), (1, 3), (2, 3), (4, 4)],
        ),
        (vec![Beats(c, a), Beats(c, d), Beats(a, b)], [(2, 3), (3, 4), (1, 1), (2, 4)]),
        (vec![Beats(b, d), Beats(a, d)], [(1, 3), (1, 3), (1, 4), (3, 4)]),
        (
            vec![Beats(d, a), Beats(a, b), Beats(c, b), Beats(a, c)],
            [(2, 2), (4, 4), (3, 3), (1, 1)],
        ),
    ];
    for (relations, expected) in table {
        assert_eq!(intervals(one_row(4, &relations, Unranked::Unknown).row(0)), expected);
    }
}

#[test]
fn unobserved_tied_and_unlisted_labels_are_told_apart() {
    let gaps = one_row(4, &[Beats(0, 1)], Unranked::Unknown);
    let top = one_row(4, &[Beats(0, 1)], Unranked::Last);
    let tied = one_row(4, &[Beats(0, 1), Beats(1, 2), Ties(2, 3)], Unranked::Unknown);
    let states = [gaps.row(0), top.row(0), tied.row(0)]
        .map(|row| (row.shape(), row.observes(2), row.ties(2, 3)));
    assert_eq!(
        states,
        [(Shape::Gaps, false, false), (Shape::Top, true, false), (Shape::Tied, true, true)]
    );
}

#[test]
fn a_table_of_ranks_of_any_size_equals_its_rows_one_by_one() {
    let mut random = stream(0, Purpose::TuningRows, 0);
    for (n_rows, n_labels) in [(0, 3), (900, 7), (16_000, 9), (1_100, 131)] {
        let ranks: Vec<f64> =
            (0..n_rows * n_labels).map(|_| random.random_range(0..6).into()).collect();
        for unranked in [Unranked::Unknown, Unranked::Last] {
            let mut rows = Observations::empty(n_labels);
            ranks.chunks(n_labels).for_each(|ranks| rows.push_ranks(ranks, unranked).unwrap());
            assert!(
                Observations::from_ranks(n_labels, &ranks, unranked, &Runtime::new()).unwrap()
                    == rows
            );
        }
    }
}

#[test]
fn the_first_bad_rank_is_named_with_its_row() {
    for n_rows in [3, 5_000, 100_000] {
        let mut ranks = [1.0, 2.0].repeat(n_rows);
        (ranks[2 * n_rows - 3], ranks[2 * n_rows - 1]) = (-2.0, -3.0);
        let error =
            Observations::from_ranks(2, &ranks, Unranked::Unknown, &Runtime::new()).unwrap_err();
        let expected = format!("row {}: the rank of label 2 is -2", n_rows - 1);
        assert!(error.to_string().starts_with(&expected), "{error}");
    }
}

#[test]
fn ranks_and_orders_are_inverse_permutations() {
    let ranks = Ranks::new(vec![4, 1, 3, 2]).unwrap();
    assert_eq!(ranks.to_order().as_slice(), [1, 3, 2, 0]);
    assert_eq!(ranks.to_order().to_ranks(), ranks);
    assert!(
        Ranks::new(vec![0, 1]).is_err()
            && Ranks::new(vec![1, 1]).is_err()
            && Order::new(vec![0, 2]).is_err()
    );
}
