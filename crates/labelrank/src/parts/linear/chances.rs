//! Logistic regression of several outputs on one design.

use super::DesignRows;
use crate::base::{Result, Runtime, memory};
use crate::math::{Matrix, add_product, lbfgs, view};
use crate::parts::Cells;

/// A fit on some rows of a design, which can go on from one penalty to the next.
pub(crate) struct ChanceFit {
    rows: DesignRows,
    cells: Cells,
    /// For each output, the loss's curvature at 0.
    curvatures: Vec<f64>,

    /// Output after output.
    pub coefficients: Vec<f64>,
}

impl ChanceFit {
    pub fn new(rows: DesignRows, cells: Cells) -> Result<Self> {
        let coefficients = memory::zeros(cells.values.width() * rows.design.width())?;
        let curvature = |output: usize| {
            (0..cells.values.height()).map(|row| cells.at(row, output, 0.0)[2]).sum()
        };
        let curvatures = (0..cells.values.width()).map(curvature).collect();
        Ok(Self { rows, cells, curvatures, coefficients })
    }

    pub fn improve(&mut self, penalty: f64, runtime: &Runtime) -> Result<()> {
        let of_output = |curvature: &f64| self.rows.design.preconditioner(penalty, curvature / 2.0);
        let preconditioner = Vec::from_iter(self.curvatures.iter().flat_map(of_output));

        let mut coefficients = std::mem::take(&mut self.coefficients);
        let loss = |point: &[f64], gradient: &mut [f64]| self.loss(penalty, point, gradient);
        lbfgs::minimize(&mut coefficients, &preconditioner, runtime, loss)?;
        self.coefficients = coefficients;
        Ok(())
    }

    pub(super) fn loss(&self, penalty: f64, coefficients: &[f64], gradient: &mut [f64]) -> f64 {
        let (columns, n_outputs) = (
            view(self.rows.columns().values(), self.rows.design.width()),
            self.cells.values.width(),
        );
        let mut outputs = Matrix::zeros(self.rows.columns().height(), n_outputs);
        let by_column = self.rows.design.by_column(coefficients);
        add_product(outputs.values_mut(), columns, view(by_column.values(), n_outputs));
        let mut value = 0.0;
        for (row, outputs) in outputs.rows_mut().enumerate() {
            for (at, output) in outputs.iter_mut().enumerate() {
                let [loss, slope, _] = self.cells.at(row, at, (*output).into());
                (value, *output) = (value + loss, slope as f32);
            }
        }
        let mut slopes = vec![0.0; gradient.len()];
        add_product(&mut slopes, view(outputs.values(), n_outputs).transpose(), columns);
        gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum = slope.into());
        value + self.rows.design.penalize(penalty, coefficients, gradient)
    }
}
