//! Scores as the targets of regressions.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{Reader, Result, memory};
use crate::data::par10;
use crate::features::Training;
use crate::forecast::LabelSpace;
use crate::math::Matrix;
use crate::parts::Cells;

/// The log-odds of failing for a label that never did.
const NEVER: f64 = -50.0;

/// What a regression's outputs are measured from and in, on the modeled scale.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(in crate::methods) struct Origin {
    /// For each label.
    pub centers: Vec<f64>,
    pub unit: f64,
    /// Whether the outputs are each label's difference from its row's level, and then that level.
    pub has_level: bool,
}

impl Origin {
    /// One center for all labels, and the unit, as format 2 has them.
    pub fn read_shared(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let (center, unit) = reader.read()?;
        Ok(Self { centers: vec![center; n_labels], unit, has_level: false })
    }

    /// Turns outputs into a value for each label.
    pub(super) fn undo(&self, outputs: &mut Vec<f64>, space: &LabelSpace) {
        let level = outputs.pop_if(|_| self.has_level);
        let shared =
            level.map_or(0.0, |it| it - outputs.iter().sum::<f64>() / outputs.len() as f64);
        for (label, output) in outputs.iter_mut().enumerate() {
            *output = self.centers[space.stand_in(label, 0.0)] + self.unit * (*output + shared);
        }
    }

    /// `values` are NaN where unknown. Unless `is_by_label`, all labels share one center.
    fn of(training: &Training, values: &Matrix, is_by_label: bool) -> Self {
        let known = || values.values().iter().filter(|value| !value.is_nan());
        let count = known().count().max(1) as f64;
        let mean = known().sum::<f64>() / count;
        let spread = known().map(|value| (value - mean).powi(2) / count).sum::<f64>().sqrt();
        let center = |own: f64| if is_by_label && !own.is_nan() { own } else { mean };
        Self {
            centers: label_means(training, values).into_iter().map(center).collect(),
            // Equal scores differ from their mean by rounding.
            unit: if spread > 1e-12 * mean.abs() { spread } else { 1.0 },
            has_level: false,
        }
    }
}

/// By the weights of the rows and of their cells.
fn label_means(training: &Training, values: &Matrix) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); values.width()];
    for (row, cells) in values.rows().enumerate() {
        for (label, (sum, value)) in
            sums.iter_mut().zip(cells).enumerate().filter(|it| !it.1.1.is_nan())
        {
            let weight = training.weight(row)
                * training.outcomes.as_ref().map_or(1.0, |it| it.cell_weight(row, label));
            *sum = (sum.0 + weight * value, sum.1 + weight);
        }
    }
    sums.into_iter().map(|(sum, weight)| sum / weight).collect()
}

fn mapped(table: &Matrix, of_score: impl Fn(f64) -> f64) -> Result<Matrix> {
    Ok(Matrix::new(table.width(), memory::collect(table.values().iter().map(|&it| of_score(it)))?))
}

/// `cell` gives a row's target for an output, NaN if there is none, and its share of the row's weight.
fn cells(
    training: &Training,
    width: usize,
    cell: impl Fn(usize, usize) -> (f64, f64),
) -> Result<Cells> {
    let mut values = Matrix::try_zeros(training.n_rows(), width)?;
    let mut weights = Matrix::try_zeros(training.n_rows(), width)?;
    for (row, at) in (0..training.n_rows()).flat_map(|row| (0..width).map(move |at| (row, at))) {
        let (value, share) = cell(row, at);
        if !value.is_nan() {
            values.row_mut(row)[at] = value as f32;
            weights.row_mut(row)[at] = (share * training.weight(row)) as f32;
        }
    }
    Ok(Cells { values, weights, log_odds: None })
}

/// The observed scores, but for failed runs.
pub(super) fn successes(training: &Training, is_by_label: bool) -> Result<(Cells, Origin)> {
    let measured = training.measured()?;
    let (scores, scale) = (measured.targets(), measured.scale);
    let values =
        mapped(scores, |it| if scale.is_failure(it) { f64::NAN } else { scale.forward(it) })?;
    let origin = Origin::of(training, &values, is_by_label);
    let cell = |row, label: usize| {
        (
            (values.row(row)[label] - origin.centers[label]) / origin.unit,
            measured.cell_weight(row, label),
        )
    };
    Ok((cells(training, values.width(), cell)?, origin))
}

/// Each label's difference from its row's level, and then that level. Apart, the level's noise stays
/// out of the differences, whichever cells were observed.
pub(super) fn contrasts(training: &Training, seed: u64) -> Result<(Cells, Origin)> {
    let (table, n_labels) = (training.score_table(seed)?, training.n_labels());
    let values = mapped(table.means(), |score| table.scale.forward(score))?;
    let origin = Origin { has_level: true, ..Origin::of(training, &values, true) };
    let (center, forward) =
        (origin.centers.iter().sum::<f64>() / n_labels as f64, |score| table.scale.forward(score));
    let levels = match &training.measured()?.guide {
        Some(guide) => guide.levels(&table.observed, forward)?,
        None => table.levels(forward)?,
    };
    let cell = |row: usize, at: usize| match (origin.centers.get(at), levels[row]) {
        (None, [_, level]) => ((level - center) / origin.unit, 1.0),
        (Some(own), [base, _]) => {
            ((values.row(row)[at] - own - (base - center)) / origin.unit, table.weight(row, at))
        }
    };
    Ok((cells(training, n_labels + 1, cell)?, origin))
}

/// Whether each run failed; `None` if none did. A mean of repeated runs failed in part.
pub(super) fn failures(training: &Training) -> Result<Option<Cells>> {
    let measured = training.measured()?;
    let (scores, scale) = (measured.targets(), measured.scale);
    let has_failures = measured.scores.values().iter().any(|&time| scale.is_failure(time));
    let Some(cutoff) = scale.cutoff.filter(|_| has_failures) else { return Ok(None) };
    let shares =
        mapped(scores, |it| if it < cutoff { 0.0 } else { (it / par10(cutoff)).clamp(0.0, 1.0) })?;
    let rates = label_means(training, &shares);
    let usual = Matrix::new(1, rates.clone()).column_means(|_| 1.0)[0];
    let log_odds = |&rate: &f64| {
        let rate = if rate.is_nan() { usual } else { rate };
        (rate / (1.0 - rate)).ln().clamp(NEVER, -NEVER)
    };
    let log_odds = Vec::from_iter(rates.iter().map(log_odds));
    let cell = |row, label: usize| {
        (
            shares.row(row)[label],
            measured.cell_weight(row, label) * f64::from(log_odds[label].abs() < -NEVER),
        )
    };
    let cells = cells(training, shares.width(), cell)?;
    Ok(Some(Cells { log_odds: Some(log_odds), ..cells }))
}
