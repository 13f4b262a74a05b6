//! One utility function for each label, fitted jointly.
//!
//! The loss is the sum, over observed pairs, of `ln(1 + exp(loser's utility - winner's utility))`,
//! plus half the penalty times the coefficients' squared norm.

use std::borrow::Cow;

use rayon::prelude::*;

use super::algebra::{add_product, dot, view};
use super::pair_loss::{Group, LANES, pairs_per_row};
use super::{Design, Family, PairList, Scorer, lbfgs};
use crate::data::Matrix;
use crate::evidence::sigmoid;
use crate::random::{Purpose, sample, stream};
use crate::training::Training;
use crate::{Result, Runtime, memory};

/// Groups whose basis values stay in the cache between the two products.
const BLOCK: usize = 12;
/// A fixed number of partial gradients makes their sum the same on any number of threads.
const PARTS: usize = 8;
/// The multiplications that one pass over the rows may take; more rows than that are sampled.
const WORK_PER_PASS: usize = 2_000_000_000;

/// Runs in the caller's thread pool.
pub(crate) fn fit_utilities(
    training: &Training,
    family: Family,
    penalty: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Scorer> {
    let work_per_row = (family.size(training.width()) + 64) * training.n_labels().max(LANES);
    training.require_row_lists(2)?;
    let rows = sample(
        &mut stream(seed, Purpose::Landmarks, 1),
        training.n_rows(),
        (WORK_PER_PASS / work_per_row).max(2_000),
    );
    let training = if rows.len() < training.n_rows() { &training.select(&rows)? } else { training };
    let design = Design::new(&training.points, family, runtime)?;
    let mut fit =
        UtilityFit::new(&design, training, &memory::collect(0..training.n_rows())?, seed)?;
    fit.improve(penalty, runtime)?;
    let coefficients = fit.coefficients;
    design.scorer(&coefficients)
}

/// A fit on some rows of a design, which can go on from one penalty to the next.
pub(crate) struct UtilityFit<'a> {
    design: &'a Design,
    values: Cow<'a, Matrix<f32>>,
    groups: Vec<Group>,
    pub(super) coefficients: Vec<f64>,
}

impl<'a> UtilityFit<'a> {
    /// `rows` must ascend.
    pub fn new(design: &'a Design, training: &Training, rows: &[usize], seed: u64) -> Result<Self> {
        let pairs = PairList::new(
            &training.observations,
            pairs_per_row(training.n_labels(), training.n_rows()),
            seed,
        )?;
        let group = |(index, rows)| {
            memory::require_for_small(index, 1)?;
            Ok(Group::new(rows, &training.observations, &pairs, |row| training.weight(row)))
        };
        // A group lists each two labels once, however many of its rows order them.
        let n_duels = training.n_labels().pow(2) / 2 * rows.len().div_ceil(LANES);
        memory::require_for::<u64>(n_duels.min(pairs.count()) + rows.len())?;
        let groups = rows.par_chunks(LANES).enumerate().map(group).collect::<Result<_>>()?;
        Ok(Self {
            design,
            values: if rows.len() == training.n_rows() {
                Cow::Borrowed(&design.values)
            } else {
                Cow::Owned(design.values.try_select(rows)?)
            },
            groups,
            coefficients: memory::zeros(training.n_labels() * design.width())?,
        })
    }

    pub fn improve(&mut self, penalty: f64, runtime: &Runtime) -> Result<()> {
        let n_labels = self.coefficients.len() / self.design.width();
        // A pair adds p(1 - p) to the curvature of two labels; near a good fit that is about 0.05.
        let curvature =
            0.1 * self.groups.iter().map(Group::pair_weight).sum::<f64>() / n_labels as f64;
        let mut coefficients = std::mem::take(&mut self.coefficients);
        let loss = |point: &[f64], gradient: &mut [f64]| self.loss(penalty, point, gradient);
        lbfgs::minimize(
            &mut coefficients,
            &self.design.preconditioner(penalty, curvature),
            runtime,
            loss,
        )?;
        self.coefficients = coefficients;
        Ok(())
    }

    /// The probability of each of `pairs` on any row of the design.
    pub fn predict(&self, row: usize, pairs: &[[u16; 2]]) -> Vec<f32> {
        let outputs = self.coefficients.chunks_exact(self.design.width());
        let utilities: Vec<f64> =
            outputs.map(|output| dot(self.design.values.row(row), output)).collect();
        pairs
            .iter()
            .map(|pair| pair.map(|label| utilities[usize::from(label)]))
            .map(|[a, b]| sigmoid(a - b) as f32)
            .collect()
    }

    pub(super) fn loss(&self, penalty: f64, coefficients: &[f64], gradient: &mut [f64]) -> f64 {
        let width = self.design.width();
        let mut transposed = Matrix::zeros(width, coefficients.len() / width);
        for (label, output) in coefficients.chunks_exact(width).enumerate() {
            transposed.rows_mut().zip(output).for_each(|(row, &x)| row[label] = x as f32);
        }
        let per_part = self.groups.len().div_ceil(PARTS).next_multiple_of(4 * BLOCK);
        let parts = self
            .groups
            .par_chunks(per_part)
            .zip(self.values.values().par_chunks(per_part * LANES * width));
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
        value + self.design.penalize(penalty, coefficients, gradient)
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
