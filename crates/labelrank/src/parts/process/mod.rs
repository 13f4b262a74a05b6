//! A Gaussian process over cases and labels.
//!
//! Its kernel is a sum of products, each of a kernel of the case and one of the label, with a
//! variance of its own. Every kernel has finitely many features, so the mean is bilinear in those,
//! and no table of all pairs of cells is ever held.

mod belief;
mod kernels;
mod mean;
mod standard;
mod variances;
mod variation;

#[cfg(test)]
mod tests;

pub(crate) use self::belief::{Belief, Prior, Site};
use self::kernels::{Kernels, Side};
pub(crate) use self::mean::Mean;
use self::standard::Standard;
use self::variances::learn;
pub(crate) use self::variation::Variation;
use crate::base::{Result, Runtime, memory};
use crate::data::folds;
use crate::features::{Encoding, Training};
use crate::math::Matrix;
use rayon::prelude::*;

/// The folds whose residuals show how a new case departs from the mean.
const FOLDS: usize = 4;

/// One observed score, standardized.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub row: usize,
    pub label: usize,
    pub value: f64,
    /// Its noise is the usual one over this.
    pub weight: f64,
}

/// The observed cells, and how cases and labels resemble each other.
pub(crate) struct Process {
    pub cases: Side,
    pub labels: Side,
    /// Unit after unit, and row after row.
    pub cells: Vec<Cell>,
    pub standard: Standard,
    /// Each label's place in an order that its scores decide.
    places: Vec<usize>,
}

impl Process {
    /// `has_units` if the rows of a unit share a part of their scores.
    pub fn new(training: &Training, has_units: bool) -> Result<Self> {
        let (measured, order) = (training.measured()?, training.label_order());
        let (n_rows, mut cells) = (training.n_rows(), Vec::new());
        let units = training
            .groups
            .as_deref()
            .filter(|_| has_units)
            .map(|it| in_order_of_rows(folds::units(n_rows, Some(it)).0));
        let mut rows = memory::collect(0..n_rows)?;
        rows.sort_by_key(|&row| units.as_ref().map(|units| units[row]));
        for row in rows {
            memory::reserve(&mut cells, order.len())?;
            let scores = order
                .iter()
                .map(|&label| (label, measured.scores.row(row)[label]))
                .filter(|it| !it.1.is_nan());
            // Gains, so that negating the scores changes nothing.
            let value = |score| measured.scale.direction.sign() * score;
            cells.extend(scores.map(|(label, score)| Cell {
                row,
                label,
                value: value(score),
                weight: training.weight(row).clamp(1e-3, 1e3),
            }));
        }
        let described =
            training.encoding.descriptions.as_ref().map(|it| (&it.encoding, &it.points));
        let standard = Standard::new(&cells, if described.is_some() { 0 } else { order.len() });
        standard.apply(&mut cells);
        let labels = Side::of_labels(described, &order)?;
        let cases =
            Side::of_cases((&training.encoding, &training.points), units, labels.kernels.width())?;
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &label)| places[label] = place);
        Ok(Self { cases, labels, cells, standard, places })
    }

    /// For all cases and labels of a screen, before any result. Units count from 0.
    pub fn of_screen(
        cases: (&Encoding, &Matrix),
        units: Option<Vec<usize>>,
        described: Option<(&Encoding, &Matrix)>,
        n_labels: usize,
    ) -> Result<Self> {
        let places = Vec::from_iter(0..n_labels);
        let labels = Side::of_labels(described, &places)?;
        let cases = Side::of_cases(cases, units, labels.kernels.width())?;
        Ok(Self { cases, labels, cells: Vec::new(), standard: Standard::new(&[], 0), places })
    }

    /// Takes these cells in place of its own, and standardizes them all alike.
    pub fn observe(&mut self, mut cells: Vec<Cell>) {
        self.standard = Standard::new(&cells, 0);
        self.standard.apply(&mut cells);
        self.cells = cells;
    }

    /// What [`variances`](Self::variances) are before any result.
    pub fn equal_variances(&self) -> Matrix {
        let count = self.cases.count() * self.labels.count();
        Matrix::new(self.labels.count(), vec![(count as f64).recip(); count])
    }

    /// A variance for each kernel of the case and each of the label. The last is that of noise.
    /// Runs in the caller's thread pool.
    pub fn variances(&self, runtime: &Runtime) -> Result<Matrix> {
        learn(self, &self.cells, 0, runtime)
    }

    /// The same for a model. One that saw a single case speaks of that case, so all but the noise is
    /// then common to every case. Runs in the caller's thread pool.
    pub fn model_variances(&self, runtime: &Runtime) -> Result<Matrix> {
        let mut all = self.variances(runtime)?;
        if self.cases.features.len() == 1 {
            let (width, cells) = (all.width(), all.values_mut());
            for at in width..cells.len() - 1 {
                cells[at % width] += std::mem::take(&mut cells[at]);
            }
        }
        Ok(all)
    }

    /// The gain of every label for each of the rows at `test`, learned from those at `train`, which ascend.
    pub fn held_out(
        &self,
        train: &[usize],
        test: &[usize],
        variances: &Matrix,
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        memory::require_for::<Cell>(self.cells.len() + test.len() * self.places.len())?;
        let trained = Vec::from_iter(
            self.cells.iter().copied().filter(|it| train.binary_search(&it.row).is_ok()),
        );
        let tested = test.iter().flat_map(|&row| {
            (0..self.places.len()).map(move |label| Cell { row, label, value: 0.0, weight: 1.0 })
        });
        let expected =
            self.expect(&self.solve(&trained, variances, runtime)?, &Vec::from_iter(tested));
        Ok(expected
            .into_iter()
            .enumerate()
            .map(|(at, it)| self.standard.gain(at % self.places.len(), it))
            .collect())
    }

    /// Runs in the caller's thread pool.
    pub fn variation(&self, variances: &Matrix, runtime: &Runtime) -> Result<Variation> {
        let fold_of = |cell: &Cell| self.cases.unit(cell.row) % FOLDS;
        let residuals = (0..FOLDS).into_par_iter().map(|fold| {
            memory::require_for::<Cell>(2 * self.cells.len())?;
            let (mut tested, trained): (Vec<Cell>, Vec<Cell>) =
                self.cells.iter().partition(|it| fold_of(it) == fold);
            let expected = self.expect(&self.solve(&trained, variances, runtime)?, &tested);
            tested.iter_mut().zip(expected).for_each(|(cell, expected)| cell.value -= expected);
            Ok(tested)
        });
        let residuals = residuals.collect::<Result<Vec<_>>>()?.concat();
        let (n_rows, n_labels) = (self.cases.features.len() as f64, self.places.len() as f64);
        let n_shared = (self.cells.len() as f64 / n_labels).powi(2) / n_rows;
        Ok(Variation::new(
            learn(self, &residuals, self.cases.kernels.count(), runtime)?,
            self.standard.clone(),
            n_shared,
        ))
    }
}

/// Renumbers the units as their rows come.
fn in_order_of_rows(units: Vec<usize>) -> Vec<usize> {
    let mut numbers = std::collections::HashMap::new();
    let number = |unit| {
        let next = numbers.len();
        *numbers.entry(unit).or_insert(next)
    };
    units.into_iter().map(number).collect()
}
