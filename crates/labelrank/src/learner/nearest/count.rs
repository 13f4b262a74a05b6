//! Choosing the number of neighbors. One search at the largest k serves every k.

use std::sync::Arc;

use super::weighted_hits;
use crate::aggregation::{Aggregation, Tally};
use crate::decision::Decoder;
use crate::evidence::{Evidence, Need};
use crate::learner::{Local, LocalBuffers, given_or};
use crate::neighborhood::{Queries, Search};
use crate::random::{Purpose, sample, stream};
use crate::training::{Training, try_pick};
use crate::validation::{Candidate, Validation, descend};
use crate::{Aggregate, Options, Result, Runtime, folds, memory};

const K_GRID: [usize; 12] = [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100];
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
    training.require_row_lists(4)?;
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
    memory::require_per_thread(Evidence::working_bytes(n_labels))?;
    let buffers = || (LocalBuffers::default(), Evidence::new(n_labels), Decoder::default());
    let agreements =
        search.map(queries, runtime, buffers, |(buffers, evidence, decoder), query, hits| {
            let (truth, local) = (rows.row(query), &halves[unit_of[query] % 2]);
            let mut agreements = [0.0; K_GRID.len()];
            for (agreement, k) in agreements.iter_mut().zip(K_GRID) {
                runtime.check()?;
                local.aggregate(weighted_hits(hits, k, options), Need::Ranks, buffers, evidence);
                let ranks = decoder.ranks(evidence);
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

/// By the Brier score of the neighbors' vote on the held-out pairs.
pub(super) fn by_held_out_vote(
    validation: &Validation,
    options: &Options,
    runtime: &Runtime,
) -> Result<Candidate> {
    let ks = given_or(&options.neighbors, &K_GRID[2..]);
    let (mut voters, mut hits) = (Vec::new(), vec![Vec::new(); validation.rows.n_rows()]);
    for fold in &validation.folds {
        let rows = validation.rows.select(&fold.train)?;
        voters.push(Local::new(&rows, Aggregation::new(Aggregate::Vote, options), runtime)?);
        let queries = Queries {
            rows: &fold.test,
            points: &|rows| validation.rows.points.cases.select(rows),
            admit: &|_, _| true,
            k: ks[ks.len() - 1],
        };
        let search = Search::new(Arc::clone(&rows.points.cases), options.distance)?;
        let found = search.map(queries, runtime, || (), |(), _, hits| memory::copy(hits))?;
        fold.test.iter().zip(found).for_each(|(&row, found)| hits[row] = found);
    }
    descend(ks, |&k| {
        validation.candidate(options.clone().neighbors(k), Vec::new, |neighbors, fold, row| {
            let find = weighted_hits(&hits[row], k, options);
            voters[fold].vote_on(validation.pairs.of(row), find, neighbors)
        })
    })
}
