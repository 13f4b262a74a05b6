//! The center and the unit in which the process sees each label's gains.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Cell;

/// A label with fewer cells is measured as all are.
const OWN_CELLS: usize = 10;

/// The mean and the standard deviation of each label that has its own, and last those of all. It is its own record.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Standard(Vec<[f64; 2]>);

fn moments(gains: &[f64]) -> [f64; 2] {
    let (count, unit) =
        (gains.len() as f64, gains.iter().fold(1e-280, |most, it| it.abs().max(most)));
    let mean = gains.iter().map(|it| it / count).sum::<f64>();
    [
        mean,
        unit * gains
            .iter()
            .map(|it| ((it - mean) / unit).powi(2) / count)
            .sum::<f64>()
            .sqrt()
            .max(1e-12),
    ]
}

impl Standard {
    /// The first `n_own` labels get their own. Labels with features do not, since their means share evidence.
    pub fn new(cells: &[Cell], n_own: usize) -> Self {
        let (all, mut own) =
            (moments(&Vec::from_iter(cells.iter().map(|it| it.value))), vec![Vec::new(); n_own]);
        cells.iter().filter(|it| it.label < n_own).for_each(|it| own[it.label].push(it.value));
        Self(
            own.iter()
                .map(|gains| if gains.len() < OWN_CELLS { all } else { moments(gains) })
                .chain([all])
                .collect(),
        )
    }

    pub fn is_intact(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn of(&self, label: usize) -> [f64; 2] {
        self.0[label.min(self.0.len() - 1)]
    }

    pub fn apply(&self, cells: &mut [Cell]) {
        cells
            .iter_mut()
            .for_each(|it| it.value = (it.value - self.of(it.label)[0]) / self.of(it.label)[1]);
    }

    pub fn gain(&self, label: usize, standardized: f64) -> f64 {
        self.of(label)[0] + self.of(label)[1] * standardized
    }
}
