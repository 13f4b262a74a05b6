//! The default method: tune each member that the data's size allows, then blend them.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::searches::{self, Search};
use super::{TREES, Trial, blend};
use crate::ranker::Member;
use crate::training::Training;
use crate::{Method, NeighborWeights, Options, Result, Runtime};

/// A vote costs the square of the labels for each neighbor.
const MAX_VOTED_LABELS: usize = 200;
/// Nearest neighbors store, and may scan, every cell of the training set.
const MAX_SEARCHED_CELLS: usize = 4_000_000;
const MAX_ADDITIVE_WIDTH: usize = 300;
/// Above this many rows, the forest has half the usual trees, to save memory.
const LARGE_FOREST_ROWS: usize = 50_000;

/// Runs in the caller's thread pool.
pub(super) fn choose(
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let base = |method| Options { method, ..options.clone() };
    let has_signal = training.points.rows().any(|point| point != training.points.row(0));
    let Some(trial) = has_signal.then(|| Trial::new(training, options.seed)).flatten() else {
        return Ok(vec![Member { weight: 1.0, options: base(Method::Constant) }]);
    };

    let (n_rows, width, can_vote) =
        (training.n_rows(), training.width(), training.n_labels() <= MAX_VOTED_LABELS);
    let n_trees = if n_rows > LARGE_FOREST_ROWS { TREES / 2 } else { TREES };
    let forest = base(Method::Forest).trees(options.trees.unwrap_or(n_trees));
    let components = options.components.unwrap_or(searches::components(training));
    let vote = base(Method::Vote).neighbor_weights(NeighborWeights::Distance);
    let entrants: [(bool, Options, Search); 6] = [
        (true, base(Method::Constant), searches::constant),
        (true, base(Method::Kernel).components(components), searches::kernel),
        (true, base(Method::Linear), searches::utilities),
        (width <= MAX_ADDITIVE_WIDTH, base(Method::Additive), searches::utilities),
        (can_vote, forest, searches::forest),
        (can_vote && n_rows * width <= MAX_SEARCHED_CELLS, vote, searches::vote),
    ];
    let entrants: Vec<_> = entrants.into_iter().filter(|entrant| entrant.0).collect();
    let done = AtomicUsize::new(0);
    runtime.report("tuning", 0, entrants.len());
    let candidates = entrants.par_iter().map(|(_, options, search)| {
        let candidate = search(&trial, options, &runtime.silent());
        runtime.report("tuning", done.fetch_add(1, Ordering::Relaxed) + 1, entrants.len());
        candidate
    });
    let candidates = candidates.collect::<Result<Vec<_>>>()?;

    let weighted = blend::weights(&trial, &candidates).into_iter().zip(candidates);
    let mut members: Vec<Member> =
        weighted.map(|(weight, candidate)| Member { weight, options: candidate.options }).collect();
    members.retain(|member| member.weight > 0.0);
    members.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    Ok(members)
}
