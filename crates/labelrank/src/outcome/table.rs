//! The training scores, with a mean and a few draws for each cell that was not observed.

use borsh::{BorshDeserialize, BorshSerialize};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::factors::{FactorModel, Row};
use super::scale::{ScoreScale, sorted_sample};
use crate::data::Matrix;
use crate::evidence::{MAX_DRAWS, sigmoid};
use crate::random::{Purpose, sample, stream};
use crate::stored::{List, intact, v1};
use crate::{Result, memory};

/// Where scores follow the features, an imputed cell counts this much beside an observed one. It
/// knows nothing of them, so at full weight it would dilute what the observed cells show.
pub(crate) const IMPUTED_WEIGHT: f64 = 0.25;
/// The factor model is fitted to about this many observed cells at most.
const FITTED_CELLS: usize = 100_000;
const MAX_COMPLETIONS: usize = 32;
/// `sigmoid(PROBIT * x)` is within 0.01 of the standard normal distribution function.
const PROBIT: f64 = 1.702;

pub(crate) struct ScoreTable {
    pub scale: ScoreScale,
    /// NaN where not observed.
    pub observed: Matrix,
    /// `None` if there is no hole.
    imputed: Option<Imputed>,
}

struct Imputed {
    means: Matrix,
    /// The same number of complete rows for each row, one after another.
    completions: Matrix,
}

/// Holes are marked apart, since Borsh has no NaN.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct TableRecord<'a> {
    means: v1::Matrix<'a>,
    holes: Option<(List<'a, bool>, v1::Matrix<'a>)>,
}

impl ScoreTable {
    pub fn new(
        observed: &Matrix,
        scale: ScoreScale,
        weights: Option<&[f64]>,
        seed: u64,
    ) -> Result<Self> {
        let has_holes = observed.values().iter().any(|score| score.is_nan());
        let imputed = has_holes.then(|| impute(observed, &scale, weights, seed)).transpose()?;
        let observed = Matrix::new(observed.width(), memory::copy(observed.values())?);
        Ok(Self { scale, observed, imputed })
    }

    pub fn has_holes(&self) -> bool {
        self.imputed.is_some()
    }

    /// Each cell's score, or what is expected of it given the rest of its row.
    pub fn means(&self) -> &Matrix {
        self.imputed.as_ref().map_or(&self.observed, |imputed| &imputed.means)
    }

    /// Each row's mean over all labels of `value`. Imputed cells are drawn towards the usual, which
    /// would flatten what the features say of a row, so the observed cells alone tell its level.
    pub fn levels(&self, value: impl Fn(f64) -> f64) -> Result<Vec<f64>> {
        let (means, n_labels) = (self.means(), self.observed.width());
        let mut usual = vec![0.0; n_labels];
        for row in means.rows() {
            let cells = usual.iter_mut().zip(row);
            cells.for_each(|(sum, &score)| *sum += value(score) / means.height() as f64);
        }
        let overall = usual.iter().sum::<f64>() / n_labels as f64;
        memory::collect(self.observed.rows().map(|row| {
            let cells = row.iter().zip(&usual).filter(|cell| !cell.0.is_nan());
            let excess: f64 = cells.clone().map(|(&score, usual)| value(score) - usual).sum();
            overall + excess / cells.count().max(1) as f64
        }))
    }

    /// [`n_completions`](Self::n_completions) rows without holes for each row.
    pub fn completions(&self) -> &Matrix {
        self.imputed.as_ref().map_or(&self.observed, |imputed| &imputed.completions)
    }

    pub fn n_completions(&self) -> usize {
        self.completions().height() / self.observed.height()
    }

    pub fn to_record(&self) -> Result<TableRecord<'_>> {
        let holes = self.imputed.as_ref().map(|imputed| -> Result<_> {
            let holes = memory::collect(self.observed.values().iter().map(|it| it.is_nan()))?;
            Ok((List::owned(holes), imputed.completions.to_record()))
        });
        Ok(TableRecord { means: self.means().to_record(), holes: holes.transpose()? })
    }

    pub fn from_record(record: TableRecord, scale: ScoreScale, n_labels: usize) -> Result<Self> {
        let read = |record| -> Result<Matrix> {
            let table: Matrix = Matrix::from_record(record)?;
            let are_scores = table.values().iter().all(|&score| scale.holds(score));
            intact(table.width() == n_labels && table.height() > 0 && are_scores, "scores")?;
            Ok(table)
        };
        let means = read(record.means)?;
        let Some((holes, completions)) = record.holes else {
            return Ok(Self { scale, observed: means, imputed: None });
        };
        let (holes, completions) = (holes.into_vec(), read(completions)?);
        let is_whole = completions.height().is_multiple_of(means.height());
        intact(holes.len() == means.values().len() && is_whole, "scores")?;
        let cells = means.values().iter().zip(holes);
        let cells = memory::collect(cells.map(|(&mean, hole)| if hole { f64::NAN } else { mean }))?;
        let imputed = Some(Imputed { means, completions });
        Ok(Self { scale, observed: Matrix::new(n_labels, cells), imputed })
    }
}

/// A normal draw becomes the observed score at the same quantile, so that a hole among zeros and
/// ones, or among run times and failures, gets a value that could have been seen.
fn impute(
    observed: &Matrix,
    scale: &ScoreScale,
    weights: Option<&[f64]>,
    seed: u64,
) -> Result<Imputed> {
    let (n_rows, n_labels) = (observed.height(), observed.width());
    let sorted = sorted_sample(observed);
    let (values, count) = (sorted.iter().map(|&score| scale.forward(score)), sorted.len() as f64);
    let center = values.clone().sum::<f64>() / count;
    let spread = (values.map(|value| (value - center).powi(2)).sum::<f64>() / count).sqrt();
    let spread =
        if spread > 1e-9 * scale.forward(scale.high).abs() { spread } else { scale.unit() };
    let cells_of = |row: usize| -> Vec<(usize, f64)> {
        let cells = observed.row(row).iter().enumerate().filter(|cell| !cell.1.is_nan());
        cells.map(|(label, &score)| (label, (scale.forward(score) - center) / spread)).collect()
    };

    memory::require_for::<u8>(n_labels * FactorModel::LABEL_BYTES + 64 * FITTED_CELLS)?;
    let mut random = stream(seed, Purpose::Imputation, 0);
    let n_cells = observed.values().iter().filter(|score| !score.is_nan()).count();
    let rows = sample(&mut random, n_rows, n_rows.div_ceil(n_cells.div_ceil(FITTED_CELLS)));
    let rows = rows.into_iter().map(|row| (weights.map_or(1.0, |all| all[row]), cells_of(row)));
    let model = FactorModel::fit(&rows.collect::<Vec<Row>>(), n_labels, &mut random);

    let n_completions = (MAX_DRAWS / n_rows).clamp(1, MAX_COMPLETIONS);
    let mut means = Matrix::new(n_labels, memory::copy(observed.values())?);
    let mut completions = Matrix::try_zeros(n_rows * n_completions, n_labels)?;
    for row in 0..n_rows {
        let factors = model.factors(&cells_of(row));
        let holes = || (0..n_labels).filter(|&label| observed.row(row)[label].is_nan());
        for label in holes() {
            let (mean, variance) = model.cell(&factors, label);
            // The mean of a log-normal lies above its median.
            let lift = if scale.is_logarithmic() { variance * spread / 2.0 } else { 0.0 };
            means.row_mut(row)[label] = scale.back(center + spread * (mean + lift));
        }
        for index in row * n_completions..(row + 1) * n_completions {
            let (factors, cells) = (factors.draw(&mut random), completions.row_mut(index));
            cells.copy_from_slice(observed.row(row));
            for label in holes() {
                let (mean, variance) = model.cell(&factors, label);
                let value = mean + variance.sqrt() * random.sample::<f64, _>(StandardNormal);
                cells[label] =
                    sorted[((sigmoid(PROBIT * value) * count) as usize).min(sorted.len() - 1)];
            }
        }
    }
    Ok(Imputed { means, completions })
}
