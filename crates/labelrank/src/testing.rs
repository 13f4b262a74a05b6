//! Seeded random inputs and literal definitions, shared by the unit tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::base::{Purpose, Random, stream};
use crate::data::{Observations, Relation, Unranked};

pub(crate) fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub(crate) fn randoms() -> impl Strategy<Value = Random> {
    any::<u64>().prop_map(|seed| stream(seed, Purpose::Pairs, 0))
}

/// Every order of the labels, in lexicographic order.
pub(crate) fn all_orders(n_labels: usize) -> Vec<Vec<usize>> {
    (0..n_labels).fold(vec![Vec::new()], |orders, _| {
        let extend = |order: &Vec<usize>| {
            let unused = (0..n_labels).filter(|label| !order.contains(label));
            unused.map(|label| [&order[..], &[label]].concat()).collect::<Vec<_>>()
        };
        orders.iter().flat_map(extend).collect()
    })
}

/// Statements that agree with one hidden ranking with ties.
pub(crate) fn consistent_relations(random: &mut Random, n_labels: usize) -> Vec<Relation> {
    let hidden: Vec<usize> = (0..n_labels).map(|_| random.random_range(0..n_labels + 1)).collect();
    let state = |(a, b): (usize, usize)| match hidden[a].cmp(&hidden[b]) {
        std::cmp::Ordering::Less => Relation::Beats(a, b),
        std::cmp::Ordering::Equal => Relation::Ties(a, b),
        std::cmp::Ordering::Greater => Relation::Beats(b, a),
    };
    let count = random.random_range(0..2 * n_labels);
    (0..count)
        .map(|_| (random.random_range(0..n_labels), random.random_range(0..n_labels)))
        .map(state)
        .collect()
}

/// Usable rows of every shape.
pub(crate) fn mixed_rows(random: &mut Random, n_labels: usize, n_rows: usize) -> Observations {
    let mut rows = Observations::empty(n_labels);
    while rows.n_rows() < n_rows {
        let mut row = Observations::empty(n_labels);
        let unranked = if random.random_bool(0.25) { Unranked::Last } else { Unranked::Unknown };
        let mut ranks: Vec<f64> = (1..=n_labels).map(|rank| rank as f64).collect();
        ranks.shuffle(random);
        let (missing, coarseness) = (
            [0.0, 0.3, 0.6, 0.95][random.random_range(0..4)],
            f64::from(random.random_range(1..3)),
        );
        ranks.iter_mut().for_each(|rank| {
            *rank = if random.random_bool(missing) { 0.0 } else { (*rank / coarseness).ceil() }
        });
        match random.random_bool(0.2) {
            true => row.push_relations(&consistent_relations(random, n_labels), unranked).unwrap(),
            false => row.push_ranks(&ranks, unranked).unwrap(),
        }
        if row.row(0).n_pairs() > 0 {
            rows.append(&row);
        }
    }
    rows
}
