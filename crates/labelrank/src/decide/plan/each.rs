//! Seeking a good label for every case: the next cell has the greatest expected improvement on the
//! best of its case so far.

use rand::seq::SliceRandom;

use super::general::CANDIDATES;
use super::search::Fit;
use super::{PlannedCell, Results, greatest, in_turns};
use crate::base::{Random, Result, Runtime};
use crate::math::{normal_cdf, normal_density};
use crate::parts::Site;

/// Cells are picked among those of so many cases, or of as many as the batch has cells.
const CASES: usize = 256;

/// The mean of the positive part of a normal number.
fn improvement(lead: f64, variance: f64) -> f64 {
    let spread = variance.sqrt().max(1e-9);
    (lead * normal_cdf(lead / spread) + spread * normal_density(lead / spread)).max(0.0)
}

/// Runs in the caller's thread pool.
pub(super) fn pick(
    fit: &Fit,
    results: &Results,
    batch: usize,
    random: &mut Random,
    runtime: &Runtime,
) -> Result<Vec<PlannedCell>> {
    let mut bests = vec![f64::NAN; results.n_cases()];
    fit.cells().iter().for_each(|it| bests[it.row] = bests[it.row].max(it.value));
    // A case without results has what any label would give it.
    for (best, gains) in bests.iter_mut().zip(fit.gains.rows()).filter(|it| it.0.is_nan()) {
        *best = gains.iter().sum::<f64>() / gains.len() as f64;
    }
    let worth = |PlannedCell { case, label }, gain: f64| {
        results.shares[case] * gain / results.cost(case, label)
    };
    let lead =
        |PlannedCell { case, label }, bests: &[f64]| fit.gains.row(case)[label] - bests[case];

    // Candidates are ranked as if all cells of a case were equally uncertain.
    let [level, peculiar] = fit.prior.between_cases();
    let mut lists = Vec::from_iter((0..results.n_cases()).map(|case| {
        let n_own = (0..results.n_labels()).filter(|&it| results.is_measured(case, it)).count();
        let variance = peculiar + level / (1 + n_own) as f64;
        let open = (0..results.n_labels())
            .filter(|&it| results.is_open(case, it))
            .map(|label| PlannedCell { case, label });
        let mut open = Vec::from_iter(
            open.map(|cell| (worth(cell, improvement(lead(cell, &bests), variance)), cell)),
        );
        open.shuffle(random);
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        open
    }));
    lists.retain(|it| !it.is_empty());
    lists.shuffle(random);
    lists.sort_by(|a, b| b[0].0.total_cmp(&a[0].0));
    lists.truncate(CASES.max(batch));
    let cells = Vec::from_iter(in_turns(&lists).take(CANDIDATES).map(|it| it.1));

    let sites = cells.iter().map(|it| Site { case: Some(it.case), label: it.label }).collect();
    let cases = Vec::from_iter(lists.iter().map(|it| it[0].1.case));
    let mut tracked = fit.belief(results, &cases)?.track(sites, runtime)?;
    let (mut picks, mut is_open) = (Vec::new(), vec![true; cells.len()]);

    while picks.len() < batch {
        runtime.check()?;
        let gain = |at: usize| improvement(lead(cells[at], &bests), tracked.variance(at));
        let open = (0..cells.len()).filter(|&at| is_open[at]);
        let Some(best) = greatest(open.map(|at| (at, worth(cells[at], gain(at))))) else { break };
        bests[cells[best].case] += gain(best);
        tracked.plan(best);
        is_open[best] = false;
        picks.push(cells[best]);
    }
    Ok(picks)
}
