//! Scores with holes as a log: which cells were likely to be recorded, and what the others would be.
//!
//! Evaluation and training share one estimate of a cell: what other rows lead one to expect, plus,
//! if it was logged, its surprise over its chance of that. The mean of those is right if either the
//! chances or the expectations are (Dudík, Langford and Li, 2011).

mod chances;
mod guide;

pub(crate) use self::guide::guide;
use super::tuning::quick_blend;
use super::{Member, Ranker, Reading};
use crate::base::{Purpose, Result, Runtime, memory, stream};
use crate::data::folds;
use crate::features::{Measured, ScoreScale, Training};
use crate::forecast::{Forecast, Need};
use crate::math::Matrix;

const FOLDS: usize = 4;
/// Each fold's model learns from at most so many rows.
const MAX_ROWS: usize = 30_000;
/// Where all rows were like one, its chance of a label would give this many logs. Past this, that
/// label starts to count as tried for such cases.
const FEW_LOGS: f64 = 3.0;
/// A row's other cells tell its level once so many cells have any beside them.
const MIN_PAIRS: f64 = 30.0;

/// Every table has a cell for each training row and label, from models that never saw that row.
pub(crate) struct Log {
    scale: ScoreScale,
    /// The estimated chance of being logged; NaN where a label is not available.
    chances: Matrix,
    /// One over the given or else the estimated chance, and 0 in a hole.
    pub inverse: Matrix,
    expected: Matrix,
    /// If the rows have costs.
    pub costs: Option<Matrix>,
    /// The logged score less the expected one; NaN in a hole.
    surprises: Matrix,
    /// The share of its other cells' mean surprise that a cell is expected to have.
    echo: f64,
}

impl Log {
    pub fn estimate(training: &Training, seed: u64, runtime: &Runtime) -> Result<Self> {
        Self::with_chances(
            training,
            chances::estimate(training, seed, runtime)?.table,
            seed,
            runtime,
        )
    }

    fn with_chances(
        training: &Training,
        chances: Matrix,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Measured { scores, propensities, scale, costs, .. } = training.measured()?;
        let table = |cell: &dyn Fn(usize) -> f64| -> Result<Matrix> {
            Ok(Matrix::new(scores.width(), memory::collect((0..scores.values().len()).map(cell))?))
        };
        let inverse = table(&|at| match propensities.as_ref().map(|given| given.values()[at]) {
            _ if scores.values()[at].is_nan() => 0.0,
            Some(given) if !given.is_nan() => given.max(1e-12).recip(),
            _ => chances.values()[at].max(1.0 / training.n_rows() as f64).recip(),
        })?;

        // With these weights the log is like one of random picks.
        let emphasis = guide::emphasis(&inverse)?;
        let of_row = |(row, cells): (usize, &[f64])| {
            training.weight(row) * cells.iter().sum::<f64>()
                / cells.iter().filter(|&&it| it > 0.0).count() as f64
        };
        let mut weights = memory::collect(emphasis.rows().enumerate().map(of_row))?;
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        let balanced = Training { weights: Some(weights), ..training.clone() };
        let [expected, expected_costs] =
            cross_fit(&balanced, &quick_blend(&balanced, seed, runtime)?, seed, runtime)?;

        let surprises = table(&|at| scores.values()[at] - expected.values()[at])?;
        let (costs, echo) = (costs.is_some().then_some(expected_costs), echo(&surprises));
        Ok(Self { scale: *scale, chances, inverse, expected, costs, surprises, echo })
    }

    /// The scores to expect in a row, given its logged cells but for those that are `hidden`.
    pub fn expect(&self, row: usize, hidden: &[usize]) -> impl Fn(usize) -> f64 {
        let others = self
            .surprises
            .row(row)
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_nan() && !hidden.contains(&it.0));
        let (sum, count) = others.fold((0.0, 0.0), |sums, it| (sums.0 + it.1, sums.1 + 1.0));
        let shift = self.echo * sum / f64::max(count, 1.0);
        move |label| self.scale.bound(self.expected.row(row)[label] + shift)
    }

    /// The same by its features alone.
    pub fn expected(&self, row: usize) -> &[f64] {
        self.expected.row(row)
    }

    /// From 0 to 1: how far the log never tried the label for cases like this row.
    pub fn doubt(&self, row: usize, label: usize) -> f64 {
        let others_are_logged = 1.0 - self.chances.row(row)[label].max(0.0);
        others_are_logged * (-self.evidence(row, label) / FEW_LOGS).exp()
    }

    fn evidence(&self, row: usize, label: usize) -> f64 {
        self.chances.row(row)[label].max(0.0) * self.chances.height() as f64
    }
}

/// The slope of a cell's surprise on the mean of the others in its row.
fn echo(surprises: &Matrix) -> f64 {
    let (mut products, mut squares, mut n_pairs) = (0.0, 0.0, 0.0);
    for row in surprises.rows() {
        let logged = row.iter().filter(|it| !it.is_nan());
        let (sum, count) = (logged.clone().sum::<f64>(), logged.clone().count() as f64);
        for own in logged.filter(|_| count > 1.0) {
            let others = (sum - own) / (count - 1.0);
            (products, squares, n_pairs) =
                (products + own * others, squares + others * others, n_pairs + 1.0);
        }
    }
    if n_pairs >= MIN_PAIRS && squares > 0.0 { (products / squares).clamp(0.0, 1.0) } else { 0.0 }
}

/// Each row's expected scores and costs, from the members as fitted to the other folds.
fn cross_fit(
    training: &Training,
    members: &[Member],
    seed: u64,
    runtime: &Runtime,
) -> Result<[Matrix; 2]> {
    let (n_rows, n_labels, groups) =
        (training.n_rows(), training.n_labels(), training.separable_groups());
    let mut tables = [Matrix::try_zeros(n_rows, n_labels)?, Matrix::try_zeros(n_rows, n_labels)?];
    let push = &|_, forecast: &Forecast, _: &mut _, all: &mut Vec<_>| {
        all.push([forecast.outcomes.scores.clone(), forecast.outcomes.costs.clone()])
    };
    let (reading, silent) =
        (Reading { need: Need::Ranks, bytes: 64 + 16 * n_labels, push }, runtime.silent());
    for test in folds::split(n_rows, groups, FOLDS, &mut stream(seed, Purpose::Log, 0)) {
        let train = Some(folds::complement(n_rows, &test)).filter(|rows| !rows.is_empty());
        let kept = training.select(train.as_ref().unwrap_or(&test))?;
        let (ranker, mut found) =
            (Ranker::fit(&*kept.at_most(MAX_ROWS, seed)?, members, &silent)?, Vec::new());
        ranker.map(&training.points.try_select(&test)?, &test, &reading, &silent, &mut found)?;
        for (&row, found) in test.iter().zip(found) {
            for (table, cells) in tables.iter_mut().zip(found) {
                table.row_mut(row).iter_mut().zip(cells).for_each(|(cell, value)| *cell = value);
            }
        }
    }
    Ok(tables)
}
