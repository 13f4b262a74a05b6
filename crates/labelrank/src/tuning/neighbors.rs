//! The number of neighbors, by leave-one-out agreement with the observed pairs.

use std::sync::Arc;

use rayon::prelude::*;

use crate::aggregation::{AggregationSpace, Tally};
use crate::evidence::{Evidence, Need};
use crate::neighborhood::{Neighbor, Search, SearchSpace, weigh};
use crate::random::{Purpose, sample, stream};
use crate::ranker::aggregation;
use crate::training::{Training, pick};
use crate::{Options, Result, Runtime, folds};

pub(super) const K_GRID: [usize; 12] = [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100];
/// The rows that are left out in turn: fewer where many labels make each one costly and telling.
const MAX_QUERIES: usize = 2_000;
const MIN_QUERIES: usize = 8;

/// Each sampled row is predicted from all rows outside its group, in one search at the largest k.
pub(super) fn choose_k(training: &Training, options: &Options, runtime: &Runtime) -> Result<usize> {
    runtime.report("choosing the number of neighbors", 0, 1);
    let (n_labels, rows) = (training.n_labels(), &training.observations);
    let most = (4_000_000 / (n_labels * n_labels)).clamp(MIN_QUERIES, MAX_QUERIES);
    let queries =
        sample(&mut stream(options.seed, Purpose::TuningRows, 0), training.n_rows(), most);
    let search = Search::new(Arc::clone(&training.points), options.distance);

    // A query's own pairs must not reach it through the overall shares: it gets the other half's.
    let (unit_of, _) = folds::units(training.n_rows(), training.separable_groups());
    let shares_apart_from = |half: usize| {
        let others: Vec<usize> =
            (0..training.n_rows()).filter(|&row| unit_of[row] % 2 != half).collect();
        let weights = training.weights.as_deref().map(|weights| pick(weights, &others));
        Tally::of(&rows.select(&others), weights.as_deref(), runtime).map(|tally| tally.shares())
    };
    let shares = [shares_apart_from(0)?, shares_apart_from(1)?];

    let blocks = queries.par_chunks(16).map_init(
        || {
            (
                SearchSpace::default(),
                AggregationSpace::default(),
                Evidence::new(n_labels),
                Vec::new(),
            )
        },
        |(search_space, space, evidence, neighbors), queries| {
            let is_apart = |query: usize, row: usize| unit_of[queries[query]] != unit_of[row];
            let points = training.points.select(queries);
            let found =
                search.nearest(points.values(), K_GRID[K_GRID.len() - 1], &is_apart, search_space);
            let mut agreements = [0.0; K_GRID.len()];
            for (&query, nearest) in queries.iter().zip(found) {
                let (truth, hits) = (rows.row(query), nearest.hits());
                for (agreement, k) in agreements.iter_mut().zip(K_GRID) {
                    runtime.check()?;
                    weigh(
                        &hits[..k.min(hits.len())],
                        options.neighbor_weights,
                        options.distance,
                        neighbors,
                    );
                    Neighbor::apply_row_weights(neighbors, training.weights.as_deref());
                    aggregation(options).run(
                        rows,
                        neighbors,
                        &shares[unit_of[query] % 2],
                        Need::Ranks,
                        space,
                        evidence,
                    );
                    let right = truth
                        .pairs()
                        .filter(|&(winner, loser)| evidence.ranks[winner] < evidence.ranks[loser]);
                    *agreement +=
                        training.weight(query) * right.count() as f64 / truth.n_pairs() as f64;
                }
            }
            Ok(agreements)
        },
    );
    let blocks = blocks.collect::<Result<Vec<_>>>()?;
    let total = |at: usize| blocks.iter().map(|agreements| agreements[at]).sum::<f64>();
    // Of equally good values the smallest wins, which is the cheapest to predict with.
    let best = (1..K_GRID.len())
        .fold(0, |best, at| if total(at) > total(best) + 1e-9 { at } else { best });
    Ok(K_GRID[best])
}
