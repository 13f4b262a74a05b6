//! The internal cross-validation on which learners of scores are tuned and blended.

use rayon::prelude::*;

use crate::data::Matrix;
use crate::random::{Purpose, sample, stream};
use crate::training::Training;
use crate::{Error, Options, Result, folds, memory};

const FOLDS: usize = 5;
/// Folds are tested until this many rows have been held out, or all if there are few groups.
const HELD_OUT_ROWS: usize = 600;
const FEW_GROUPS: usize = 100;
/// A larger training set is sampled, down to fewer rows the more labels and features it has.
const MAX_ROWS: usize = 30_000;
const MIN_ROWS: usize = 1_500;
const MAX_CELLS: usize = 1_500_000;
/// An error this much worse than the least, as a share of it, may be noise and ends no search.
const SLACK: f64 = 0.003;

pub(crate) struct ScoreValidation {
    pub rows: Training,
    /// The rows that each fold trains on, and their places among all.
    pub folds: Vec<Training>,
    pub places: Vec<Vec<usize>>,
    /// The held-out rows, fold after fold, and the fold of each.
    pub tested: Training,
    fold_of: Vec<usize>,
}

/// Settings, with the scores that they expected for each held-out row.
pub(crate) struct ScoreCandidate {
    pub options: Options,
    pub scores: Matrix,
}

impl ScoreValidation {
    /// `None` if there is nothing to hold out.
    pub fn new(training: &Training, seed: u64) -> Result<Option<Self>> {
        training.require_row_lists(1)?;
        let most = MAX_CELLS / (training.width() + 3 * training.n_labels());
        let mut random = stream(seed, Purpose::TuningRows, 0);
        let rows = sample(&mut random, training.n_rows(), most.clamp(MIN_ROWS, MAX_ROWS));
        let (all, n_rows) = (training.select(&rows)?, rows.len());
        if n_rows < 2 {
            return Ok(None);
        }
        let groups = all.separable_groups();
        let has_few_units = folds::units(n_rows, groups).1 < FEW_GROUPS;
        let (mut trainings, mut tested, mut fold_of) = (Vec::new(), Vec::new(), Vec::new());
        let (mut random, mut places) = (stream(seed, Purpose::TuningFolds, 0), Vec::new());
        for (fold, test) in folds::split(n_rows, groups, FOLDS, &mut random).iter().enumerate() {
            if tested.len() < HELD_OUT_ROWS || has_few_units {
                let train = folds::complement(n_rows, test);
                trainings.push(all.select(&train)?);
                places.push(train);
                tested.extend_from_slice(test);
                fold_of.resize(tested.len(), fold);
            }
        }
        Ok(Some(Self {
            folds: trainings,
            places,
            tested: all.select(&tested)?,
            fold_of,
            rows: all,
        }))
    }

    /// Something built for each fold from its training rows. Runs in the caller's thread pool.
    pub fn per_fold<'a, T: Send>(
        &'a self,
        build: impl Fn(&'a Training) -> Result<T> + Send + Sync,
    ) -> Result<Vec<T>> {
        self.folds.par_iter().map(build).collect()
    }

    /// Collects what `predict(buffers, fold, row, scores)` writes for each held-out row.
    pub fn candidate<B>(
        &self,
        options: Options,
        buffers: impl Fn() -> B + Send + Sync,
        predict: impl Fn(&mut B, usize, usize, &mut [f64]) + Sync,
    ) -> Result<ScoreCandidate> {
        let n_labels = self.tested.n_labels();
        let mut scores = Matrix::try_zeros(self.tested.n_rows(), n_labels)?;
        let rows = scores.values_mut().par_chunks_mut(n_labels).enumerate().with_min_len(32);
        rows.for_each_init(buffers, |buffers, (row, scores)| {
            predict(buffers, self.fold_of[row], row, scores)
        });
        Ok(ScoreCandidate { options, scores })
    }

    /// Numbers whose squares sum to a candidate's loss. For each row they are the errors of its
    /// observed cells less their mean, and then that mean. So the differences between labels, on
    /// which decisions turn, count most, and a row with one score still counts.
    pub fn errors(&self, scores: &Matrix) -> Result<Vec<f64>> {
        self.errors_against(&self.tested.measured()?.scores, scores)
    }

    /// The same on some of the observed cells, at least one in each row.
    pub fn errors_against(&self, cells: &Matrix, scores: &Matrix) -> Result<Vec<f64>> {
        let truth = self.tested.measured()?;
        let mut errors = memory::with_capacity(scores.values().len() + scores.height())?;
        for (row, (expected, found)) in scores.rows().zip(cells.rows()).enumerate() {
            let cells = expected.iter().zip(found).filter(|cell| !cell.1.is_nan());
            let cells = cells.map(|(expected, found)| (expected - found) / truth.scale.unit());
            let count = cells.clone().count() as f64;
            let (mean, factor) =
                (cells.clone().sum::<f64>() / count, self.tested.weight(row).sqrt());
            errors.extend(cells.map(|error| factor * (error - mean)).chain([factor * mean]));
        }
        Ok(errors)
    }

    /// What the first pick among each row's observed labels loses, times the row's weight.
    pub fn regrets(&self, scores: &Matrix) -> Result<Vec<f64>> {
        let truth = self.tested.measured()?;
        let sign = truth.scale.direction.sign();
        let regret = |row: usize| {
            let cells = scores.row(row).iter().zip(truth.scores.row(row));
            let gains = cells.filter(|cell| !cell.1.is_nan()).map(|(a, b)| (sign * a, sign * b));
            let best = gains.clone().map(|gain| gain.1).fold(f64::MIN, f64::max);
            let pick = gains.reduce(|pick, next| if next.0 > pick.0 { next } else { pick });
            self.tested.weight(row) * pick.map_or(0.0, |pick| best - pick.1) / truth.scale.unit()
        };
        memory::collect((0..scores.height()).map(regret))
    }

    /// Tries `settings` in turn until one is clearly worse than the best.
    pub fn descend<T>(
        &self,
        settings: impl IntoIterator<Item = T>,
        mut try_one: impl FnMut(T) -> Result<ScoreCandidate>,
    ) -> Result<ScoreCandidate> {
        let mut best: Option<(f64, ScoreCandidate)> = None;
        for setting in settings {
            let candidate = try_one(setting)?;
            let loss = self.errors(&candidate.scores)?.iter().map(|error| error * error).sum();
            match &best {
                Some((least, _)) if loss > least * (1.0 + SLACK) => break,
                Some((least, _)) if loss >= *least => {}
                _ => best = Some((loss, candidate)),
            }
        }
        best.map(|best| best.1).ok_or_else(|| Error::Data("there was no setting to try".into()))
    }
}
