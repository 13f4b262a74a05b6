//! Forecasts for training rows from members that never saw them.

use crate::base::{Purpose, Result, Runtime, sample, stream};
use crate::data::folds;
use crate::features::{Source, Training};
use crate::fit::{Member, Ranker, Reading};
use crate::math::pick;

const FOLDS: usize = 5;
/// Costs are learned slowly from few texts, and a budget must suit the model of all of them.
const FOLDS_OF_PRICED_TEXTS: usize = 10;
/// More rows would narrow a coverage's standard error below 0.7% at the level 0.9.
const MAX_ROWS: usize = 2_000;

/// Each fold's training rows, and the one item that `reading` gives for each of its held-out rows,
/// which are some of those that are `telling`.
pub(crate) fn map<T: Send>(
    (training, source): (&Training, Source),
    telling: impl Fn(usize) -> bool,
    members: &[Member],
    reading: &Reading<T>,
    runtime: &Runtime,
) -> Result<Vec<(Vec<usize>, Vec<T>)>> {
    let (tests, mut all) = (test_folds(training, telling, members[0].options.seed), Vec::new());
    for (index, test) in tests.iter().enumerate() {
        runtime.report("calibrating", index, tests.len());
        let (train, mut items) =
            (folds::apart_from(training.n_rows(), training.separable_groups(), test), Vec::new());
        if !train.is_empty() {
            let (kept, queries) = source.hold_out(training, &train, test)?;
            let ranker = Ranker::fit(&kept, members, &runtime.silent())?;
            ranker.map(&queries, test, reading, runtime, &mut items)?;
            all.push((train, items));
        }
    }
    Ok(all)
}

/// As few folds as leave four fifths of all rows to train on.
fn test_folds(training: &Training, telling: impl Fn(usize) -> bool, seed: u64) -> Vec<Vec<usize>> {
    let mut random = stream(seed, Purpose::Calibration, 0);
    let telling: Vec<usize> = (0..training.n_rows()).filter(|&row| telling(row)).collect();
    let rows = pick(&telling, &sample(&mut random, telling.len(), MAX_ROWS));
    let groups = training.separable_groups().map(|groups| pick(groups, &rows));
    let costs = training.outcomes.as_ref().and_then(|it| it.costs.as_ref());
    let is_priced_text =
        training.encoding.sparse.is_some() && costs.is_some_and(|it| !it.is_fixed());
    let n_folds = match groups {
        _ if is_priced_text && training.n_rows() <= MAX_ROWS => FOLDS_OF_PRICED_TEXTS,
        Some(_) => FOLDS,
        None => (FOLDS * rows.len()).div_ceil(training.n_rows()),
    };
    let folds = folds::split(rows.len(), groups.as_deref(), n_folds, &mut random);
    folds.iter().map(|fold| pick(&rows, fold)).collect()
}
