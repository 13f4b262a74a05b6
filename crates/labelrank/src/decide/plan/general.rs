//! Seeking the label that is best on average: top-two Thompson sampling (Russo, 2016) draws two
//! rivals, and the next cell is the one that best separates their means.

use rand::seq::SliceRandom;

use super::search::Fit;
use super::standings::{by_hope, departures};
use super::{PlannedCell, Results, greatest, in_turns};
use crate::base::{Random, Result, Runtime};
use crate::math::{Cholesky, Matrix};
use crate::parts::Site;

/// Rivals are drawn among so many labels, and cells are picked among so many.
const CONTENDERS: usize = 200;
pub(super) const CANDIDATES: usize = 4_000;
/// Among many labels some unknown one would win every draw by luck, and no leader would ever be
/// confirmed. So draws are narrowed until the luckiest gains about so many standard deviations.
const LUCK: f64 = 1.5;
/// After so many draws with the same winner, the runner-up of the last is its rival.
const MAX_DRAWS: usize = 100;

/// Runs in the caller's thread pool.
pub(super) fn pick(
    fit: &Fit,
    results: &Results,
    batch: usize,
    random: &mut Random,
    runtime: &Runtime,
) -> Result<Vec<PlannedCell>> {
    let (belief, means, mut labels) =
        (fit.belief(results, &[])?, fit.means(results), results.usable_labels());
    labels.shuffle(random);
    if labels.len() > CONTENDERS {
        labels = by_hope(&belief, &means, labels, runtime)?.0;
    }
    let (contenders, others) = labels.split_at(labels.len().min(CONTENDERS));
    let mut cells = Vec::new();
    for labels in [contenders, others] {
        let room = CANDIDATES - cells.len();
        let open = |&label: &usize| {
            let mut cases =
                Vec::from_iter((0..results.n_cases()).filter(|&case| results.is_open(case, label)));
            Vec::from_iter(
                cases
                    .partial_shuffle(random, room)
                    .0
                    .iter()
                    .map(|&case| PlannedCell { case, label }),
            )
        };
        cells.extend(in_turns(&Vec::from_iter(labels.iter().map(open))).take(room));
    }

    let count = contenders.len();
    let sites = contenders
        .iter()
        .map(|&it| Site::mean(it))
        .chain(cells.iter().map(|it| Site { case: Some(it.case), label: it.label }));
    let mut tracked = belief.track(sites.collect(), runtime)?;
    // Of each contender's mean with every site.
    let mut shared = Matrix::new(
        count + cells.len(),
        (0..count).flat_map(|at| tracked.covariances(at)).collect(),
    );
    let (means, mut picks) = (crate::math::pick(&means, contenders), Vec::new());
    let mut is_open = vec![true; cells.len()];
    while picks.len() < batch.min(cells.len()) {
        runtime.check()?;
        let [a, b] =
            rivals(&means, &Cholesky::new(shared.among(&Vec::from_iter(0..count))), random);
        let worth = |at: usize| {
            let (PlannedCell { case, label }, site) = (cells[at], count + at);
            let moved = shared.row(a)[site] - shared.row(b)[site];
            (
                at,
                moved * moved
                    / (tracked.variance(site) + fit.prior.noise)
                    / results.cost(case, label),
            )
        };
        let Some(best) = greatest((0..cells.len()).filter(|&at| is_open[at]).map(worth)) else {
            break;
        };
        let moves = tracked.plan(count + best);
        shared.add_outer(-1.0, &moves[..count], moves);
        is_open[best] = false;
        picks.push(cells[best]);
    }
    Ok(picks)
}

/// The winner of one draw of the means, and that of the next draw which has another.
fn rivals(means: &[f64], factor: &Cholesky, random: &mut Random) -> [usize; 2] {
    let temper = (LUCK / (2.0 * (means.len() as f64).ln()).sqrt()).min(1.0);
    let mut draw = || {
        Vec::from_iter(
            departures(factor, means.len(), random)
                .into_iter()
                .zip(means)
                .map(|(moved, mean)| mean + temper * moved)
                .enumerate(),
        )
    };
    let leader = greatest(draw().into_iter()).unwrap_or(0);
    let other =
        (0..MAX_DRAWS).find_map(|_| greatest(draw().into_iter()).filter(|&it| it != leader));
    [
        leader,
        other
            .or_else(|| greatest(draw().into_iter().filter(|it| it.0 != leader)))
            .unwrap_or(leader),
    ]
}
