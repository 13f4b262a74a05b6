//! One utility function for each label, fitted jointly.
//!
//! The loss is the sum, over observed pairs, of `ln(1 + exp(loser's utility - winner's utility))`,
//! plus half the penalty times the coefficients' squared norm.

use rayon::prelude::*;

use super::DesignRows;
use super::pair_loss::{Group, LANES, pairs_per_row};
use crate::base::{Result, Runtime, memory};
use crate::features::{PairList, Training};
use crate::math::{Matrix, add_product, lbfgs, view};

/// Groups whose basis values stay in the cache between the two products.
const BLOCK: usize = 12;
/// A fixed number of partial gradients makes their sum the same on any number of threads.
const PARTS: usize = 8;

/// A fit on some rows of a design, which can go on from one penalty to the next.
pub(crate) struct UtilityFit {
    rows: DesignRows,
    groups: Vec<Group>,
    pub coefficients: Vec<f64>,
}

impl UtilityFit {
    /// `rows` are those of `training` that are `fitted`.
    pub fn new(fitted: DesignRows, training: &Training, rows: &[usize], seed: u64) -> Result<Self> {
        let pairs = PairList::new(
            &training.observations,
            pairs_per_row(training.n_labels(), training.n_rows()),
            seed,
        )?;
        let group =
            |rows| Group::new(rows, &training.observations, &pairs, |row| training.weight(row));
        // A group lists each two labels once, however many of its rows order them.
        let n_duels = training.n_labels().pow(2) / 2 * rows.len().div_ceil(LANES);
        memory::require_for::<u64>(n_duels.min(pairs.count()) + rows.len())?;
        let groups = rows.par_chunks(LANES).map(group).collect();
        Ok(Self {
            coefficients: memory::zeros(training.n_labels() * fitted.design.width())?,
            rows: fitted,
            groups,
        })
    }

    pub fn improve(&mut self, penalty: f64, runtime: &Runtime) -> Result<()> {
        let n_labels = self.coefficients.len() / self.rows.design.width();
        // A pair adds p(1 - p) to the curvature of two labels; near a good fit that is about 0.05.
        let curvature =
            0.1 * self.groups.iter().map(Group::pair_weight).sum::<f64>() / n_labels as f64;
        let mut coefficients = std::mem::take(&mut self.coefficients);
        let loss = |point: &[f64], gradient: &mut [f64]| self.loss(penalty, point, gradient);
        lbfgs::minimize(
            &mut coefficients,
            &self.rows.design.preconditioner(penalty, curvature),
            runtime,
            loss,
        )?;
        self.coefficients = coefficients;
        Ok(())
    }

    pub(super) fn loss(&self, penalty: f64, coefficients: &[f64], gradient: &mut [f64]) -> f64 {
        let (width, transposed) =
            (self.rows.design.width(), self.rows.design.by_column(coefficients));
        let per_part = self.groups.len().div_ceil(PARTS).next_multiple_of(4 * BLOCK);
        let parts = self
            .groups
            .par_chunks(per_part)
            .zip(self.rows.columns().values().par_chunks(per_part * LANES * width));
        let parts: Vec<_> =
            parts.map(|(groups, values)| partial_loss(&transposed, groups, values)).collect();
        gradient.fill(0.0);
        let mut value = 0.0;
        for (part_value, part_gradient) in parts {
            value += part_value;
            gradient
                .iter_mut()
                .zip(part_gradient)
                .for_each(|(sum, slope)| *sum += f64::from(slope));
        }
        value + self.rows.design.penalize(penalty, coefficients, gradient)
    }
}

/// The loss and gradient on consecutive groups. `coefficients` has a column for each label.
fn partial_loss(coefficients: &Matrix<f32>, groups: &[Group], values: &[f32]) -> (f64, Vec<f32>) {
    let (width, n_labels) = (coefficients.height(), coefficients.width());
    let (mut value, mut gradient) = (0.0, vec![0.0; n_labels * width]);
    let (mut outputs, mut utilities, mut slopes) =
        (Vec::new(), vec![[0.0; LANES]; n_labels], vec![[0.0; LANES]; n_labels]);
    for (groups, values) in groups.chunks(BLOCK).zip(values.chunks(BLOCK * LANES * width)) {
        outputs.clear();
        outputs.resize(values.len() / width * n_labels, 0.0);
        add_product(&mut outputs, view(values, width), view(coefficients.values(), n_labels));
        for (group, outputs) in groups.iter().zip(outputs.chunks_mut(LANES * n_labels)) {
            for (row, lane) in outputs.chunks_exact(n_labels).zip(0..LANES) {
                utilities.iter_mut().zip(row).for_each(|(lanes, &utility)| lanes[lane] = utility);
            }
            value += group.loss(&utilities, &mut slopes);
            for (row, lane) in outputs.chunks_exact_mut(n_labels).zip(0..LANES) {
                row.iter_mut().zip(&slopes).for_each(|(slope, lanes)| *slope = lanes[lane]);
            }
        }
        add_product(&mut gradient, view(&outputs, n_labels).transpose(), view(values, width));
    }
    (value, gradient)
}
