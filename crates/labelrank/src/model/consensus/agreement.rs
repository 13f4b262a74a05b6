//! How far the rankings that one case gives in two groups agree, as a farm's for two traits do.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::base::{Error, Result};
use crate::data::{Dataset, Observation, folds};
use crate::features::Training;
use crate::math::{add_scaled, critical_value, freedom_of};

/// A group's agreement with the chosen one, over the cases that are in both.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// Kendall's tau over the pairs that both order, on average over the cases.
    pub tau: f64,
    /// Its 95% interval; `None` for a single unit.
    pub interval: Option<[f64; 2]>,
    /// The cases.
    pub n_cases: usize,
}

/// For each pair of labels that some rows order: the share that puts the first above, less the other share.
fn margins<'a>(rows: impl Iterator<Item = Observation<'a>>) -> BTreeMap<[usize; 2], f64> {
    let mut wins = BTreeMap::<_, [f64; 2]>::new();
    for (winner, loser) in rows.flat_map(Observation::pairs) {
        wins.entry([winner.min(loser), winner.max(loser)]).or_default()
            [usize::from(winner > loser)] += 1.0;
    }
    wins.into_iter()
        .map(|(pair, [first, second])| (pair, (first - second) / (first + second)))
        .collect()
}

/// One for each group. `pooled` has the `rows` of the data. Those with one id are one case, and
/// without ids those of one unit.
pub(super) fn agreements(
    (data, rows): (&Dataset, &[usize]),
    pooled: &Training,
    of_rows: &[usize],
    chosen: usize,
    n_groups: usize,
) -> Result<Vec<Option<Agreement>>> {
    let (unit_of, mut first_of) =
        (folds::units(rows.len(), pooled.groups.as_deref()).0, HashMap::new());
    let case = |at: usize| match data.ids().map(|ids| &ids[rows[at]]) {
        Some(id) if id.is_empty() => at,
        Some(id) => *first_of.entry(id).or_insert(at),
        None => unit_of[at],
    };
    let (case_of, mut order) =
        (Vec::from_iter((0..rows.len()).map(case)), Vec::from_iter(0..rows.len()));
    order.sort_by_key(|&at| (case_of[at], of_rows[at]));
    // For each group and unit: the weighted sum of its cases' taus, their weight and their number.
    let mut sums = vec![BTreeMap::<usize, [f64; 3]>::new(); n_groups];
    for case in order.chunk_by(|&a, &b| case_of[a] == case_of[b]) {
        let blocks = || case.chunk_by(|&a, &b| of_rows[a] == of_rows[b]);
        let margins =
            |block: &[usize]| margins(block.iter().map(|&at| pooled.observations.row(at)));
        let Some(theirs) = blocks().find(|it| of_rows[it[0]] == chosen).map(margins) else {
            continue;
        };
        for block in blocks().filter(|it| of_rows[it[0]] != chosen) {
            let products = Vec::from_iter(
                margins(block).iter().filter_map(|(pair, own)| Some(own * theirs.get(pair)?)),
            );
            if !products.is_empty() {
                let (tau, weight) =
                    (products.iter().sum::<f64>() / products.len() as f64, pooled.weight(block[0]));
                let own = sums[of_rows[block[0]]].entry(unit_of[block[0]]).or_default();
                add_scaled(own, 1.0, &[weight * tau, weight, 1.0]);
            }
        }
    }
    if sums.iter().all(BTreeMap::is_empty) {
        let cause = "needs cases that rank the same labels in that group and in another; {id} says which rows are one case";
        return Err(Error::naming("agree_with", cause.into()));
    }
    Ok(sums.into_iter().map(|units| summary(&Vec::from_iter(units.into_values()))).collect())
}

fn summary(units: &[[f64; 3]]) -> Option<Agreement> {
    let [taus, weight, n_cases] =
        units.iter().copied().reduce(|a, b| [0, 1, 2].map(|at| a[at] + b[at]))?;
    let (tau, count) = (taus / weight, units.len() as f64);
    let squares: f64 = units.iter().map(|it| ((it[0] - tau * it[1]) / weight).powi(2)).sum();
    let interval = (count > 1.0).then(|| {
        let freedom = freedom_of(units.iter().map(|it| (it[1], 1.0)));
        let reach = critical_value(freedom, 0.95) * (squares * count / (count - 1.0)).sqrt();
        [(tau - reach).max(-1.0), (tau + reach).min(1.0)]
    });
    Some(Agreement { tau, interval, n_cases: n_cases as usize })
}
