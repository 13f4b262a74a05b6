//! What it takes to use a label, such as a price, apart from how well the label does.

use crate::base::{Error, Result, limits};
use crate::math::Matrix;

/// A cost for each row and label, or one for each label that holds in every row.
#[derive(Clone, Debug)]
pub struct Costs {
    /// A single row if they are fixed.
    pub(crate) values: Matrix,
    is_fixed: bool,
}

impl Costs {
    /// Takes rows of `n_labels` costs, NaN where one was not observed.
    pub fn new(n_labels: usize, values: Vec<f64>) -> Result<Self> {
        super::observations::check_table(n_labels, values.len())?;
        if let Some(cell) = values.iter().position(|&cost| !cost.is_nan() && !is_cost(cost)) {
            return Err(Error::row(cell / n_labels, None, refusal(cell % n_labels, values[cell])));
        }
        Ok(Self { values: Matrix::new(n_labels, values), is_fixed: false })
    }

    /// Takes one cost for each label.
    pub fn fixed(values: Vec<f64>) -> Result<Self> {
        super::observations::check_table(values.len(), values.len())?;
        if let Some(label) = values.iter().position(|&cost| !is_cost(cost)) {
            return Err(Error::Data(refusal(label, values[label])));
        }
        Ok(Self { values: Matrix::new(values.len(), values), is_fixed: true })
    }

    /// Whether every row has the same costs.
    pub fn is_fixed(&self) -> bool {
        self.is_fixed
    }

    /// The costs of one row. Panics if they are not fixed and there is no such row.
    pub fn row(&self, row: usize) -> &[f64] {
        self.values.row(if self.is_fixed { 0 } else { row })
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Result<Self> {
        match self.is_fixed {
            true => Ok(self.clone()),
            false => Ok(Self { values: self.values.try_select(rows)?, is_fixed: false }),
        }
    }
}

fn is_cost(value: f64) -> bool {
    (0.0..=limits::MAX_MAGNITUDE).contains(&value)
}

fn refusal(label: usize, cost: f64) -> String {
    let limit = limits::MAX_MAGNITUDE;
    format!("the cost of label {} is {cost}; costs run from 0 to {limit:e}", label + 1)
}
