//! The folds of a training set on which settings and blend weights are chosen.

use rayon::prelude::*;

use crate::base::{Purpose, Result, sample, stream};
use crate::data::{Objective, folds};
use crate::features::{PairList, Training};

const FOLDS: usize = 5;
/// Folds are tested until so many rows and pairs have been held out: a large set needs only one.
/// Scores take more rows, since a few rare outcomes can decide between methods.
const HELD_OUT_ROWS: usize = 400;
const HELD_OUT_PAIRS: usize = 12_000;
const HELD_OUT_SCORED_ROWS: usize = 600;
/// With more labels than this a fit is costly and a row says much, so a third of those rows do.
pub(crate) const MANY_LABELS: usize = 200;
/// With fewer groups than this, one fold says too little and all are tested.
const FEW_GROUPS: usize = 100;
/// A larger training set is sampled, down to fewer rows the more labels and features it has.
const MAX_ROWS: usize = 30_000;
const MIN_ROWS: usize = 1_500;
const MAX_CELLS: usize = 1_500_000;
const PAIRS_PER_ROW: usize = 64;

pub(crate) struct Split {
    pub rows: Training,
    pub folds: Vec<Fold>,
    /// The pairs by which each row judges an order; none if scores are learned.
    pub pairs: PairList,
}

pub(crate) struct Fold {
    /// Places among the rows of the split, ascending.
    pub train: Vec<usize>,
    pub test: Vec<usize>,
    /// The rows at `train`.
    pub training: Training,
}

impl Split {
    /// `None` if there is nothing to hold out. Runs in the caller's thread pool.
    pub fn new(training: &Training, seed: u64) -> Result<Option<Self>> {
        let n_labels = training.n_labels();
        let (n_used, mut needs, n_pairs) = match training.objective() {
            // A row of a log says as much as one of its cells.
            Objective::Score if training.measured()?.guide.is_some() => {
                (n_labels, [HELD_OUT_SCORED_ROWS * n_labels, 0], 0)
            }
            Objective::Score => (n_labels, [HELD_OUT_SCORED_ROWS, 0], 0),
            Objective::Order => {
                let some = training.observations.rows().step_by(training.n_rows().div_ceil(100));
                let n_rows = HELD_OUT_ROWS / if n_labels > MANY_LABELS { 3 } else { 1 };
                let n_used = some.clone().map(|row| row.n_observed()).sum::<usize>() / some.len();
                (n_used, [n_rows, HELD_OUT_PAIRS], PAIRS_PER_ROW)
            }
        };
        // A label that a row does not observe costs an order far less than one that it does.
        let row_size = training.width() + 3 * n_used + (n_labels - n_used) / 4;
        let most = (MAX_CELLS / row_size).clamp(MIN_ROWS, MAX_ROWS);
        let sampled = sample(&mut stream(seed, Purpose::TuningRows, 0), training.n_rows(), most);
        let (rows, n_rows) = (training.select(&sampled)?, sampled.len());
        if n_rows < 2 {
            return Ok(None);
        }
        let (pairs, groups) =
            (PairList::new(&rows.observations, n_pairs, seed)?, rows.separable_groups());
        let has_few_units = folds::units(n_rows, groups).1 < FEW_GROUPS;
        let mut tests =
            folds::split(n_rows, groups, FOLDS, &mut stream(seed, Purpose::TuningFolds, 0));
        tests.retain(|test| {
            let is_needed = needs != [0, 0] || has_few_units;
            let n_pairs = test.iter().map(|&row| pairs.of(row).len()).sum();
            needs = [needs[0].saturating_sub(test.len()), needs[1].saturating_sub(n_pairs)];
            is_needed
        });
        let fold = |test: Vec<usize>| {
            let train = folds::complement(n_rows, &test);
            Ok(Fold { training: rows.select(&train)?, train, test })
        };
        let folds = tests.into_par_iter().map(fold).collect::<Result<_>>()?;
        Ok(Some(Self { rows, folds, pairs }))
    }

    /// The held-out rows, fold after fold.
    pub fn tested(&self) -> impl Iterator<Item = usize> + Clone {
        self.folds.iter().flat_map(|fold| fold.test.iter().copied())
    }
}
