//! Forecasts for training rows from members that never saw them.

use std::sync::Arc;

use rand::RngExt;

use crate::base::{Purpose, Result, Runtime, sample, stream};
use crate::data::{Known, folds};
use crate::features::{Source, Training};
use crate::fit::{Member, Ranker, Reading};
use crate::math::pick;

const FOLDS: usize = 5;
/// Costs are learned slowly from few texts, and a budget must suit the model of all of them.
const FOLDS_OF_PRICED_TEXTS: usize = 10;
/// More rows would narrow a coverage's standard error below 0.7% at the level 0.9.
const MAX_ROWS: usize = 2_000;
const MAX_HISTORY: usize = 50;

/// Tuned members, and their fit if it never saw the rows that are to judge it.
#[derive(Clone, Copy)]
pub(crate) struct Judged<'a> {
    pub members: &'a [Member],
    pub fitted: Option<&'a Ranker>,
}

/// Each fold's training rows, and the one item that `reading` gives for each of its held-out rows,
/// which are some of those that are `telling`. If they `are_known`, each has other rows of its unit.
pub(crate) fn map<T: Send>(
    (training, source): (&Training, Source),
    telling: impl Fn(usize) -> bool,
    (Judged { members, fitted }, are_known): (Judged, bool),
    reading: &Reading<T>,
    runtime: &Runtime,
) -> Result<Vec<(Vec<usize>, Vec<T>)>> {
    let (tests, mut all) = (test_folds(training, telling, members[0].options.seed), Vec::new());
    if let Some(ranker) = fitted {
        let (rows, mut items) = (tests.concat(), Vec::new());
        ranker.map(&training.points.try_select(&rows)?, &rows, reading, runtime, &mut items)?;
        return Ok(vec![(Vec::new(), items)]);
    }
    for (index, test) in tests.iter().enumerate() {
        runtime.report("calibrating", index, tests.len());
        let (train, mut items) =
            (folds::apart_from(training.n_rows(), training.separable_groups(), test), Vec::new());
        if !train.is_empty() {
            let (kept, mut queries) = source.hold_out(training, &train, test)?;
            if are_known {
                queries.known = histories(training, test, members[0].options.seed)?;
            }
            let ranker = Ranker::fit(&kept, members, &runtime.silent())?;
            ranker.map(&queries, test, reading, runtime, &mut items)?;
            all.push((train, items));
        }
    }
    Ok(all)
}

/// For each of the rows, from one to all of the other rows of its unit.
fn histories(training: &Training, rows: &[usize], seed: u64) -> Result<Vec<Option<Arc<Known>>>> {
    let (unit_of, n_units) = folds::units(training.n_rows(), training.groups.as_deref());
    let (mut members, mut random) = (vec![Vec::new(); n_units], stream(seed, Purpose::Results, 1));
    unit_of.iter().enumerate().for_each(|(row, &unit)| members[unit].push(row));
    let of_row = |&row: &usize| {
        let others = Vec::from_iter(members[unit_of[row]].iter().copied().filter(|&it| it != row));
        if others.is_empty() {
            return Ok(None);
        }
        let count = random.random_range(1..=others.len().min(MAX_HISTORY));
        let others = pick(&others, &sample(&mut random, others.len(), count));
        Ok(Some(Arc::new(Known {
            points: training.points.try_select(&others)?,
            observations: training.observations.try_select(&others)?,
            scores: training.outcomes.as_ref().map(|it| it.scores.select(&others)),
            counts: others.iter().map(|&row| training.count(row)).collect(),
        })))
    };
    rows.iter().map(of_row).collect()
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
