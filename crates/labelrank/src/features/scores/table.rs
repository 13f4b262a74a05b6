//! The training scores, with a mean and a few draws for each cell that was not observed.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::factors::{FactorModel, Row};
use super::scale::{ScoreScale, sorted_sample};
use crate::base::{List, Purpose, Reader, Result, intact, limits, memory, sample, stream};
use crate::features::Measured;
use crate::math::{Matrix, sigmoid};

/// Where scores follow the features, an imputed cell counts this much beside an observed one. It
/// knows nothing of them, so at full weight it would dilute what the observed cells show.
const IMPUTED_WEIGHT: f64 = 0.25;
/// The factor model is fitted to about this many observed cells at most.
const FITTED_CELLS: usize = 100_000;
/// A table of few rows has up to so many completions of each, and about so many in all.
const MAX_COMPLETIONS: usize = 32;
const COMPLETED_ROWS: usize = 512;
/// `sigmoid(PROBIT * x)` is within 0.01 of the standard normal distribution function.
const PROBIT: f64 = 1.702;

pub(crate) struct ScoreTable {
    pub scale: ScoreScale,
    /// NaN where not observed.
    pub observed: Matrix,
    /// `None` if there is no hole.
    imputed: Option<Imputed>,
    guided: Option<Guided>,
}

/// What is kept of a [`Guide`](super::Guide).
struct Guided {
    weights: Matrix<f32>,
    /// As [`Guide::levels`](super::Guide::levels) gives them.
    levels: Vec<[f64; 2]>,
}

struct Imputed {
    means: Matrix,
    /// The same number of complete rows for each row, one after another.
    completions: Matrix,
}

impl ScoreTable {
    pub fn new(measured: &Measured, weights: Option<&[f64]>, seed: u64) -> Result<Self> {
        let (observed, scale) = (&*measured.scores, measured.scale);
        let has_holes = observed.values().iter().any(|score| score.is_nan());
        let mut imputed = has_holes.then(|| impute(measured, weights, seed)).transpose()?;
        let mut guided = None;
        if let Some((imputed, guide)) = imputed.as_mut().zip(measured.guide.as_deref()) {
            let cells = imputed.means.values_mut().iter_mut().zip(guide.targets.values());
            cells.filter(|it| !it.1.is_nan()).for_each(|(mean, target)| *mean = *target);
            let weights = Matrix::new(observed.width(), memory::copy(guide.weights.values())?);
            guided = Some(Guided { weights, levels: guide.levels(observed, |score| score)? });
        }
        let observed = Matrix::new(observed.width(), memory::copy(observed.values())?);
        Ok(Self { scale, observed, imputed, guided })
    }

    /// How much one of the [means](Self::means) counts.
    #[inline]
    pub fn weight(&self, row: usize, label: usize) -> f64 {
        match &self.guided {
            Some(guided) => guided.weights.row(row)[label].into(),
            None if self.observed.row(row)[label].is_nan() => IMPUTED_WEIGHT,
            None => 1.0,
        }
    }

    pub fn has_holes(&self) -> bool {
        self.imputed.is_some()
    }

    /// Each cell's score, or what is expected of it given the rest of its row.
    pub fn means(&self) -> &Matrix {
        self.imputed.as_ref().map_or(&self.observed, |imputed| &imputed.means)
    }

    /// For each row, what its labels' differences are measured from, and its level, both in `value`.
    /// The first is the mean over all labels. Imputed cells are drawn towards the usual, which would
    /// flatten what the features say of a row, so the observed cells alone tell its level.
    pub fn levels(&self, value: impl Fn(f64) -> f64) -> Result<Vec<[f64; 2]>> {
        let (means, n_labels) = (self.means(), self.observed.width());
        let mut usual = vec![0.0; n_labels];
        for row in means.rows() {
            let cells = usual.iter_mut().zip(row);
            cells.for_each(|(sum, &score)| *sum += value(score) / means.height() as f64);
        }
        let overall = usual.iter().sum::<f64>() / n_labels as f64;
        memory::collect(self.observed.rows().zip(means.rows()).map(|(row, means)| {
            let cells = row.iter().zip(&usual).filter(|cell| !cell.0.is_nan());
            let excess: f64 = cells.clone().map(|(&score, usual)| value(score) - usual).sum();
            let base = means.iter().map(|&score| value(score)).sum::<f64>() / n_labels as f64;
            [base, overall + excess / cells.count().max(1) as f64]
        }))
    }

    /// The same of the scores themselves, and by the guide if there was one.
    pub fn score_levels(&self) -> Result<Vec<[f64; 2]>> {
        self.guided
            .as_ref()
            .map_or_else(|| self.levels(|score| score), |it| memory::copy(&it.levels))
    }

    /// [`n_completions`](Self::n_completions) rows without holes for each row.
    pub fn completions(&self) -> &Matrix {
        self.imputed.as_ref().map_or(&self.observed, |imputed| &imputed.completions)
    }

    pub fn n_completions(&self) -> usize {
        self.completions().height() / self.observed.height()
    }

    /// Holes are marked apart, since Borsh has no NaN.
    pub fn record(&self) -> Result<impl borsh::BorshSerialize> {
        let holes = self.imputed.as_ref().map(|imputed| -> Result<_> {
            let holes = memory::collect(self.observed.values().iter().map(|it| it.is_nan()))?;
            Ok((holes, &imputed.completions))
        });
        Ok((
            self.means(),
            holes.transpose()?,
            self.guided.as_ref().map(|it| (&it.weights, &it.levels)),
        ))
    }

    pub fn read(reader: &mut Reader, scale: ScoreScale, n_labels: usize) -> Result<Self> {
        let (means, holes): (Matrix, Option<(List<bool>, Matrix)>) = reader.read()?;
        let guided: Option<(Matrix<f32>, List<[f64; 2]>)> =
            if reader.format < 3 { None } else { reader.read()? };
        let guided = guided.map(|(weights, levels)| Guided { weights, levels: levels.into_vec() });
        let is_sound = |Guided { weights, levels }: &Guided| {
            weights.has_shape(means.height(), n_labels)
                && weights.values().iter().all(|weight| weight.is_normal() && *weight > 0.0)
                && levels.len() == means.height()
                && levels
                    .as_flattened()
                    .iter()
                    .all(|level| level.abs() <= 3.0 * limits::MAX_MAGNITUDE)
        };
        intact(guided.as_ref().is_none_or(is_sound), "scores")?;
        let checked = |table: Matrix| -> Result<Matrix> {
            let are_scores = table.values().iter().all(|&score| scale.holds(score));
            intact(table.width() == n_labels && table.height() > 0 && are_scores, "scores")?;
            Ok(table)
        };
        let means = checked(means)?;
        let Some((holes, completions)) = holes else {
            return Ok(Self { scale, observed: means, imputed: None, guided: None });
        };
        let (holes, completions) = (holes.into_vec(), checked(completions)?);
        let is_whole = completions.height().is_multiple_of(means.height());
        intact(holes.len() == means.values().len() && is_whole, "scores")?;
        let cells = means.values().iter().zip(holes);
        let cells = memory::collect(cells.map(|(&mean, hole)| if hole { f64::NAN } else { mean }))?;
        let imputed = Some(Imputed { means, completions });
        Ok(Self { scale, observed: Matrix::new(n_labels, cells), imputed, guided })
    }
}

/// A normal draw becomes the observed score at the same quantile, so that a hole among zeros and
/// ones, or among run times and failures, gets a value that could have been seen.
///
/// It works on gains, and takes the labels in their own order, so that neither the sign of the
/// scores nor the order of the columns changes a draw.
fn impute(
    Measured { scores: observed, scale, labels, .. }: &Measured,
    weights: Option<&[f64]>,
    seed: u64,
) -> Result<Imputed> {
    let (n_rows, n_labels) = (observed.height(), observed.width());
    let (sign, mut sorted) = (scale.direction.sign(), sorted_sample(observed));
    sorted.sort_by(|a, b| (sign * a).total_cmp(&(sign * b)));
    let gain = |score: f64| sign * scale.forward(score);
    let (values, count) = (sorted.iter().map(|&score| gain(score)), sorted.len() as f64);
    let center = values.clone().sum::<f64>() / count;
    let spread = (values.map(|value| (value - center).powi(2)).sum::<f64>() / count).sqrt();
    let spread = if spread > 1e-9 * center.abs() { spread } else { scale.unit() };
    let cells_of = |row: usize| -> Vec<(usize, f64)> {
        let cells = labels.iter().map(|&label| (gain(observed.row(row)[label]) - center) / spread);
        cells.enumerate().filter(|cell| !cell.1.is_nan()).collect()
    };

    let mut random = stream(seed, Purpose::Imputation, 0);
    let n_cells = observed.values().iter().filter(|score| !score.is_nan()).count();
    let rows = sample(&mut random, n_rows, n_rows.div_ceil(n_cells.div_ceil(FITTED_CELLS)));
    let rows = rows.into_iter().map(|row| (weights.map_or(1.0, |all| all[row]), cells_of(row)));
    let model = FactorModel::fit(&rows.collect::<Vec<Row>>(), n_labels, &mut random);

    let n_completions = (COMPLETED_ROWS / n_rows).clamp(1, MAX_COMPLETIONS);
    let mut means = Matrix::new(n_labels, memory::copy(observed.values())?);
    let mut completions = Matrix::try_zeros(n_rows * n_completions, n_labels)?;
    for row in 0..n_rows {
        let factors = model.factors(&cells_of(row));
        let holes =
            || labels.iter().copied().enumerate().filter(|it| observed.row(row)[it.1].is_nan());
        for (place, label) in holes() {
            let (mean, variance) = model.cell(&factors, place);
            // The mean of a log-normal loss lies above its median.
            let lift = if scale.is_logarithmic() { variance * spread / 2.0 } else { 0.0 };
            means.row_mut(row)[label] = scale.back(sign * (center + spread * (mean - lift)));
        }
        for index in row * n_completions..(row + 1) * n_completions {
            let (factors, cells) = (factors.draw(&mut random), completions.row_mut(index));
            cells.copy_from_slice(observed.row(row));
            for (place, label) in holes() {
                let (mean, variance) = model.cell(&factors, place);
                let value = mean + variance.sqrt() * random.sample::<f64, _>(StandardNormal);
                cells[label] =
                    sorted[((sigmoid(PROBIT * value) * count) as usize).min(sorted.len() - 1)];
            }
        }
    }
    Ok(Imputed { means, completions })
}
