//! The cost weight that keeps the mean cost of first picks within a budget.

use borsh::{BorshDeserialize, BorshSerialize};

use super::cost_weight::takeovers;
use crate::stored::{List, intact};
use crate::{Error, Result, memory};

/// Rows past this many cells are left out, which bounds the table at 1.5 MB.
const MAX_CELLS: usize = 1 << 17;
/// Single precision moves a mean cost by less than this share of the largest cost.
const ROUNDING: f64 = 1e-7;

/// What was expected of a held-out row's labels, and what they did cost.
pub(crate) struct CostedRow {
    pub weight: f64,
    /// For each label: the expected gain, the expected cost and the true cost.
    pub labels: Vec<[f64; 3]>,
}

/// Held-out rows in single precision. Unlike one curve of cost against weight, they also serve
/// any subset of the labels.
pub(crate) struct BudgetTable {
    /// What the gains and the costs were divided by.
    units: [f64; 2],
    /// They sum to 1.
    weights: Vec<f64>,
    cells: Vec<[f32; 3]>,
}

/// The stored form of a [`BudgetTable`].
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct BudgetRecord<'a>([f64; 2], List<'a, f64>, List<'a, [f32; 3]>);

impl BudgetTable {
    /// `None` without rows.
    pub fn new(rows: &[CostedRow]) -> Result<Option<Self>> {
        let Some(n_labels) = rows.first().map(|row| row.labels.len()) else { return Ok(None) };
        let n_kept = rows.len().min(MAX_CELLS / n_labels);
        let kept = || (0..n_kept).map(|at| &rows[at * rows.len() / n_kept]);
        let all = || kept().flat_map(|row| &row.labels);
        let largest = |at: usize| all().map(|it| it[at].abs()).fold(f64::MIN_POSITIVE, f64::max);
        let (gain_unit, cost_unit) = (largest(0), largest(1).max(largest(2)));
        let mut cells = memory::with_capacity(n_kept * n_labels)?;
        cells.extend(all().map(|[gain, expected, cost]| {
            [gain / gain_unit, expected / cost_unit, cost / cost_unit].map(|value| value as f32)
        }));
        let total: f64 = kept().map(|row| row.weight).sum();
        let weights = kept().map(|row| row.weight / total).collect();
        Ok(Some(Self { units: [gain_unit, cost_unit], weights, cells }))
    }

    /// A weight from the first range in which picks among `labels` keep to the budget.
    pub fn cost_weight(&self, budget: f64, labels: &[usize]) -> Result<f64> {
        let [gain_unit, cost_unit] = self.units;
        let (mut cost, mut changes) = (0.0, Vec::new());
        let rows = self.cells.chunks_exact(self.cells.len() / self.weights.len());
        for (row, weight) in rows.zip(&self.weights) {
            let part = |at: usize| move |label: usize| f64::from(row[label][at]);
            let (picks, paid) = (takeovers(labels, part(0), part(1)), part(2));
            cost += weight * paid(picks[0].1);
            let change = |it: &[(f64, usize)]| (it[1].0, weight * (paid(it[1].1) - paid(it[0].1)));
            changes.extend(picks.windows(2).map(change));
        }
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));

        let is_kept = |cost: f64| cost <= budget / cost_unit + ROUNDING;
        if is_kept(cost) {
            return Ok(0.0);
        }
        let (mut least, mut steps) = (cost, changes.chunk_by(|a, b| a.0 == b.0).peekable());
        while let Some(step) = steps.next() {
            cost += step.iter().map(|change| change.1).sum::<f64>();
            least = least.min(cost);
            if is_kept(cost) {
                // Well inside the range, no pick hangs on a tie.
                let start = step[0].0;
                let end = steps.peek().map_or(3.0 * start + ROUNDING, |next| next[0].0);
                return Ok((start + end) / 2.0 * gain_unit / cost_unit);
            }
        }
        let least = rounded_up((least - ROUNDING / 2.0).max(0.0) * cost_unit);
        let cause =
            format!("{budget} cannot be kept: the least mean cost of first picks is {least}");
        Err(Error::option("budget", cause))
    }

    pub fn to_record(&self) -> BudgetRecord<'_> {
        BudgetRecord(self.units, List::lent(&self.weights), List::lent(&self.cells))
    }

    pub fn from_record(record: BudgetRecord, n_labels: usize) -> Result<Self> {
        let (units, weights, cells) = (record.0, record.1.into_vec(), record.2.into_vec());
        let holds = !weights.is_empty()
            && cells.len() == weights.len() * n_labels
            && units.iter().all(|unit| unit.is_finite() && *unit > 0.0)
            && weights.iter().all(|weight| (0.0..=1.0).contains(weight))
            && cells.as_flattened().iter().all(|value| value.abs() <= 1.0);
        intact(holds, "held-out costs")?;
        Ok(Self { units, weights, cells })
    }
}

/// To four digits, so that the budget which a message names can be kept.
fn rounded_up(cost: f64) -> f64 {
    let nearest = |value: f64| format!("{value:.3e}").parse().unwrap_or(value);
    match nearest(cost) {
        rounded if rounded >= cost => rounded,
        rounded => nearest(rounded + 10_f64.powf(cost.log10().floor() - 3.0)),
    }
}
