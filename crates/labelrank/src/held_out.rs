//! Evidence for training rows from members that never saw them.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::random::{Purpose, sample, stream};
use crate::ranker::{Member, Ranker, Reading, SLAB_BYTES};
use crate::training::{Training, pick};
use crate::{Result, Runtime, folds};

const FOLDS: usize = 5;
/// More rows would narrow a coverage's standard error below 0.7% at the level 0.9.
const MAX_ROWS: usize = 2_000;

/// The one item that `reading` gives for each training row, made smaller by `then` before the
/// next rows are read. Runs in the caller's thread pool.
pub(crate) fn map<T: Send, U: Send>(
    training: &Training,
    members: &[Member],
    seed: u64,
    reading: &Reading<T>,
    then: &(dyn Fn(usize, T) -> U + Sync),
    runtime: &Runtime,
) -> Result<Vec<U>> {
    map_folds(training, &test_folds(training, |_| true, seed)?, members, reading, then, runtime)
}

/// The training rows that are `telling`, each with its item.
pub(crate) fn map_among<T: Send>(
    training: &Training,
    telling: impl Fn(usize) -> bool,
    members: &[Member],
    seed: u64,
    reading: &Reading<T>,
    runtime: &Runtime,
) -> Result<Vec<(usize, T)>> {
    let tests = test_folds(training, telling, seed)?;
    map_folds(training, &tests, members, reading, &|row, item| (row, item), runtime)
}

fn map_folds<T: Send, U: Send>(
    training: &Training,
    tests: &[Vec<usize>],
    members: &[Member],
    reading: &Reading<T>,
    then: &(dyn Fn(usize, T) -> U + Sync),
    runtime: &Runtime,
) -> Result<Vec<U>> {
    let mut all = Vec::new();
    for (index, test) in tests.iter().enumerate() {
        runtime.report("calibrating", index, tests.len());
        training.require_row_lists(2)?;
        let train = rows_apart_from(training, test);
        if train.is_empty() {
            continue;
        }
        let ranker = Ranker::fit(&training.select(&train)?, members, &runtime.silent())?;
        for rows in test.chunks((SLAB_BYTES / reading.bytes).max(1)) {
            let mut items = Vec::new();
            ranker.map(&training.points.try_select(rows)?, reading, runtime, &mut items)?;
            all.par_extend(rows.par_iter().zip(items).map(|(&row, item)| then(row, item)));
        }
    }
    Ok(all)
}

/// As few folds as leave four fifths of all rows to train on.
fn test_folds(
    training: &Training,
    telling: impl Fn(usize) -> bool,
    seed: u64,
) -> Result<Vec<Vec<usize>>> {
    training.require_row_lists(3)?;
    let mut random = stream(seed, Purpose::Calibration, 0);
    let telling: Vec<usize> = (0..training.n_rows()).filter(|&row| telling(row)).collect();
    let rows = pick(&telling, &sample(&mut random, telling.len(), MAX_ROWS));
    let groups = training.separable_groups().map(|groups| pick(groups, &rows));
    let n_folds =
        if groups.is_some() { FOLDS } else { (FOLDS * rows.len()).div_ceil(training.n_rows()) };
    let folds = folds::split(rows.len(), groups.as_deref(), n_folds, &mut random);
    Ok(folds.iter().map(|fold| pick(&rows, fold)).collect())
}

fn rows_apart_from(training: &Training, test: &[usize]) -> Vec<usize> {
    let mut rows = folds::complement(training.n_rows(), test);
    if let Some(groups) = training.separable_groups() {
        let tested: HashSet<u32> = test.iter().map(|&row| groups[row]).collect();
        rows.retain(|&row| !tested.contains(&groups[row]));
    }
    rows
}
