//! Choosing the number of neighbors. One search at the largest k serves every k.

use super::K_GRID;
use crate::base::{Purpose, Result, Runtime, memory, sample, stream};
use crate::data::folds;
use crate::features::{Queries, Training};
use crate::forecast::{Decoder, Forecast, Need};
use crate::math::try_pick;
use crate::methods::{Options, weighted_hits};
use crate::parts::{Aggregation, Local, LocalBuffers, Tally};

/// The rows that are left out in turn: fewer where many labels make each one costly and telling.
const MAX_QUERIES: usize = 2_000;
const MIN_QUERIES: usize = 8;

/// By agreement with the observed pairs, when sampled rows are predicted from all rows outside
/// their groups.
pub(super) fn by_leaving_out(
    training: &Training,
    aggregation: Aggregation,
    options: &Options,
    runtime: &Runtime,
) -> Result<usize> {
    runtime.report("choosing the number of neighbors", 0, 1);
    let (n_labels, rows) = (training.n_labels(), &training.observations);
    let most = (4_000_000 / (n_labels * n_labels)).clamp(MIN_QUERIES, MAX_QUERIES);
    let search = training.index.of(&training.points.cases, options.distance)?;
    let left_out =
        sample(&mut stream(options.seed, Purpose::TuningRows, 0), training.n_rows(), most);

    // A query's own pairs must not reach it through the overall shares: it gets the other half's.
    let (unit_of, _) = folds::units(training.n_rows(), training.separable_groups());
    let apart_from = |half: usize| -> Result<Local> {
        let mut others = memory::collect(0..training.n_rows())?;
        others.retain(|&row| unit_of[row] % 2 != half);
        let all_weights = training.weights.as_deref();
        let weights = all_weights.map(|weights| try_pick(weights, &others)).transpose()?;
        let tally = Tally::of(&rows.try_select(&others)?, weights.as_deref(), runtime)?;
        let row_weights = all_weights.map(memory::copy).transpose()?;
        Ok(Local { aggregation, rows: rows.clone(), row_weights, shares: tally.shares()? })
    };
    let halves = [apart_from(0)?, apart_from(1)?];

    let queries = Queries {
        rows: &left_out,
        points: &|rows| training.points.cases.select(rows),
        admit: &|query, row| unit_of[query] != unit_of[row],
        k: K_GRID[K_GRID.len() - 1],
    };
    memory::require_per_thread(Forecast::working_bytes(n_labels))?;
    let buffers = || (LocalBuffers::default(), Forecast::new(n_labels), Decoder::default());
    let agreements =
        search.map(queries, runtime, buffers, |(buffers, forecast, decoder), query, hits| {
            let (truth, local) = (rows.row(query), &halves[unit_of[query] % 2]);
            let mut agreements = [0.0; K_GRID.len()];
            for (agreement, k) in agreements.iter_mut().zip(K_GRID) {
                runtime.check()?;
                local.aggregate(weighted_hits(hits, k, options), Need::Ranks, buffers, forecast);
                let ranks = decoder.ranks(forecast);
                let n_right = truth.pairs().filter(|&(a, b)| ranks[a] < ranks[b]).count();
                *agreement = training.weight(query) * n_right as f64 / truth.n_pairs() as f64;
            }
            Ok(agreements)
        })?;
    let total = |at: usize| agreements.iter().map(|of_query| of_query[at]).sum::<f64>();
    // Of equally good values the smallest wins, which is the cheapest to predict with.
    let best = (1..K_GRID.len())
        .fold(0, |best, at| if total(at) > total(best) + 1e-9 { at } else { best });
    Ok(K_GRID[best])
}
