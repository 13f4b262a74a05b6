//! One utility function for each label, fitted jointly.
//!
//! The loss is the sum, over observed pairs, of `ln(1 + exp(loser's utility - winner's utility))`,
//! plus half the penalty times the coefficients' squared norm.

use rayon::prelude::*;

use super::algebra::{add_product, dot, view};
use super::{Design, Family, PairList, Scorer, lbfgs};
use crate::data::Matrix;
use crate::evidence::sigmoid;
use crate::random::{Purpose, sample, stream};
use crate::training::Training;
use crate::{Result, Runtime};

/// Rows whose basis values stay in the cache between the two products.
const BLOCK: usize = 128;
/// A fixed number of partial gradients makes their sum the same on any number of threads.
const PARTS: usize = 8;
/// The multiplications that one pass over the rows may take; more rows than that are sampled.
const WORK_PER_PASS: usize = 2_000_000_000;

/// All pairs of a row with up to 17 labels; with more, enough to involve each label 16 times.
fn pairs_per_row(n_labels: usize) -> usize {
    (8 * n_labels).min(n_labels * (n_labels - 1) / 2)
}

/// The most rows that a fit of this size uses.
fn utility_rows(training: &Training, family: Family) -> usize {
    let n_labels = training.n_labels();
    (WORK_PER_PASS
        / (family.size(training.width()) * n_labels.max(16) + 16 * pairs_per_row(n_labels)))
    .max(2_000)
}

/// Runs in the caller's thread pool.
pub(crate) fn fit_utilities(
    training: &Training,
    family: Family,
    penalty: f64,
    seed: u64,
    runtime: &Runtime,
) -> Result<Scorer> {
    let rows = sample(
        &mut stream(seed, Purpose::Landmarks, 1),
        training.n_rows(),
        utility_rows(training, family),
    );
    let training = if rows.len() < training.n_rows() { &training.select(&rows) } else { training };
    let design = Design::new(&training.points, family, runtime)?;
    let all: Vec<usize> = (0..training.n_rows()).collect();
    let mut fit = UtilityFit::new(&design, training, &all, seed);
    fit.improve(penalty, runtime)?;
    let coefficients = fit.coefficients;
    Ok(design.into_scorer(&coefficients))
}

/// A fit on some rows of a design, which can go on from one penalty to the next.
pub(crate) struct UtilityFit<'a> {
    design: &'a Design,
    training: &'a Training,
    rows: &'a [usize],
    pairs: PairList,
    pub(super) coefficients: Vec<f64>,
}

impl<'a> UtilityFit<'a> {
    pub fn new(design: &'a Design, training: &'a Training, rows: &'a [usize], seed: u64) -> Self {
        let pairs = PairList::new(&training.observations, pairs_per_row(training.n_labels()), seed);
        Self {
            design,
            training,
            rows,
            pairs,
            coefficients: vec![0.0; training.n_labels() * design.width()],
        }
    }

    pub fn improve(&mut self, penalty: f64, runtime: &Runtime) -> Result<()> {
        let pair_weight: f64 = self
            .rows
            .iter()
            .map(|&row| self.training.weight(row) * self.pairs.of(row).len() as f64)
            .sum();
        // A pair adds p(1 - p) to the curvature of two labels; near a good fit that is about 0.05.
        let curvature = 0.1 * pair_weight / self.training.n_labels() as f64;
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

    /// The probability of each of `pairs` on a row of the design.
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
        let single =
            Matrix::new(self.design.width(), coefficients.iter().map(|&x| x as f32).collect());
        let per_part = self.rows.len().div_ceil(PARTS).next_multiple_of(4 * BLOCK);
        let parts: Vec<_> =
            self.rows.par_chunks(per_part).map(|rows| self.partial_loss(&single, rows)).collect();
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

    fn partial_loss(&self, coefficients: &Matrix<f32>, rows: &[usize]) -> (f64, Vec<f32>) {
        let (n_labels, width) = (coefficients.height(), coefficients.width());
        let (mut value, mut gradient) = (0.0, vec![0.0; n_labels * width]);
        let (mut outputs, mut scratch) = (Vec::new(), vec![[0.0; 2]; n_labels]);
        for rows in rows.chunks(BLOCK) {
            let block = self.design.values.select(rows);
            let block = view(block.values(), width);
            outputs.clear();
            outputs.resize(rows.len() * n_labels, 0.0);
            add_product(&mut outputs, block, view(coefficients.values(), width).transpose());
            for (&row, outputs) in rows.iter().zip(outputs.chunks_exact_mut(n_labels)) {
                value +=
                    pair_loss(self.pairs.of(row), self.training.weight(row), outputs, &mut scratch);
            }
            add_product(&mut gradient, view(&outputs, n_labels).transpose(), block);
        }
        (value, gradient)
    }
}

/// One row's loss. Replaces each utility by the loss's slope in it.
///
/// It takes one exponential for each label and about one logarithm for the row, not for each pair.
#[inline]
fn pair_loss(
    pairs: &[[u16; 2]],
    weight: f64,
    utilities: &mut [f32],
    scratch: &mut [[f64; 2]],
) -> f64 {
    let (least, most) = utilities
        .iter()
        .fold((f32::MAX, f32::MIN), |(least, most), &u| (least.min(u), most.max(u)));
    let mut loss = 0.0;
    if most - least < 160.0 {
        for (slot, &utility) in scratch.iter_mut().zip(&*utilities) {
            *slot = [(utility - (least + most) / 2.0).exp().into(), 0.0];
        }
        let mut likelihood = 1.0;
        for &[winner, loser] in pairs {
            let (winner, loser) = (usize::from(winner), usize::from(loser));
            let right = scratch[winner][0] / (scratch[winner][0] + scratch[loser][0]);
            scratch[winner][1] -= 1.0 - right;
            scratch[loser][1] += 1.0 - right;
            likelihood *= right;
            if likelihood < 1e-200 {
                loss -= std::mem::replace(&mut likelihood, 1.0).ln();
            }
        }
        loss -= likelihood.ln();
    } else {
        scratch.fill([0.0; 2]);
        for &[winner, loser] in pairs {
            let (winner, loser) = (usize::from(winner), usize::from(loser));
            let (pair_loss, wrong) =
                super::logistic::loss_and_error(f64::from(utilities[winner] - utilities[loser]));
            scratch[winner][1] -= wrong;
            scratch[loser][1] += wrong;
            loss += pair_loss;
        }
    }
    utilities
        .iter_mut()
        .zip(scratch)
        .for_each(|(slot, [_, slope])| *slot = (weight * *slope) as f32);
    weight * loss
}
