//! Scores as the targets of a regression: each label's difference from its row's level, and then
//! that level. Apart, the level's noise stays out of the differences, whichever cells were observed.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::Result;
use crate::data::Matrix;
use crate::outcome::{IMPUTED_WEIGHT, ScoreTable};
use crate::training::Training;

/// The tables have a column for each label, and one for the level.
pub(super) struct Contrasts {
    pub targets: Matrix<f32>,
    pub weights: Matrix<f32>,
    pub origin: Origin,
}

/// What the targets are measured from and in, on the modeled scale.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(super) struct Origin {
    pub centers: Vec<f64>,
    pub unit: f64,
}

impl Origin {
    /// From an output for each target to each label's distance from its center.
    pub fn offsets(&self, outputs: &[f64]) -> impl Iterator<Item = f64> {
        let (differences, level) = outputs.split_at(self.centers.len());
        let shared = level[0] - differences.iter().sum::<f64>() / differences.len() as f64;
        differences.iter().map(move |difference| self.unit * (difference + shared))
    }
}

impl Contrasts {
    pub fn new(training: &Training, table: &ScoreTable) -> Result<Self> {
        let (scale, n_rows, n_labels) = (table.scale, training.n_rows(), training.n_labels());
        let mut values = Matrix::try_zeros(n_rows, n_labels)?;
        let cells = values.values_mut().iter_mut().zip(table.means().values());
        cells.for_each(|(value, &score)| *value = scale.forward(score));
        let centers = values.column_means(|row| training.weight(row));
        let range = scale.forward(scale.high) - scale.forward(scale.low);
        // Equal scores differ from their mean by rounding.
        let unit = if range > 0.0 { range } else { 1.0 };

        let mut targets = Matrix::try_zeros(n_rows, n_labels + 1)?;
        let mut weights = Matrix::try_zeros(n_rows, n_labels + 1)?;
        let levels = table.levels(|score| scale.forward(score))?;
        let center = centers.iter().sum::<f64>() / n_labels as f64;
        for (row, level) in levels.into_iter().enumerate() {
            let centered = values.row(row).iter().zip(&centers).map(|(x, mean)| (x - mean) / unit);
            let mean = centered.clone().sum::<f64>() / n_labels as f64;
            let outputs = centered.map(|value| value - mean).chain([(level - center) / unit]);
            targets.row_mut(row).iter_mut().zip(outputs).for_each(|(target, x)| *target = x as f32);
            let shares = table
                .observed
                .row(row)
                .iter()
                .map(|it| if it.is_nan() { IMPUTED_WEIGHT } else { 1.0 });
            let cells = weights.row_mut(row).iter_mut().zip(shares.chain([1.0]));
            cells.for_each(|(weight, share)| *weight = (share * training.weight(row)) as f32);
        }
        Ok(Self { targets, weights, origin: Origin { centers, unit } })
    }
}
