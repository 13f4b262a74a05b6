//! The coefficients of the labels' own features.

use crate::base::{Result, limits};
use crate::features::{Coordinate, Training};
use crate::math::{Cholesky, Matrix, NullSpace, dot};
use crate::parts::{Logit, MAX_PARAMETERS};

/// Where the labels' features are collinear, this penalty shares an effect out among them.
const COLLINEAR_PENALTY: f64 = 1.0;

/// Parameters, each with a factor.
pub(super) type Combination = Vec<(usize, f64)>;

pub(super) fn value(combination: &Combination, parameters: &[f64]) -> f64 {
    combination.iter().map(|&(at, factor)| factor * parameters[at]).sum()
}

/// A label's features say nothing that its constant does not. So their coefficients are those of a
/// regression of the constants on them, and the constants that are reported are what is left.
#[derive(Default)]
pub(super) struct LabelEffects {
    pub(super) coordinates: Vec<Coordinate>,
    /// For each coordinate, the factor of each label's constant.
    pub(super) factors: Vec<Vec<f64>>,
    blocks: Vec<Option<usize>>,
    pub(super) collinear: Vec<usize>,
}

impl LabelEffects {
    pub fn new(training: &Training, problem: &Logit) -> Result<Self> {
        let Some(described) = &training.encoding.descriptions else { return Ok(Self::default()) };
        let (coordinates, seen) = (described.encoding.coordinates(), &problem.seen);
        limits::check("coefficients of label features", coordinates.len(), MAX_PARAMETERS)?;
        let n_seen = seen.iter().filter(|&&seen| seen).count() as f64;
        let centered = |(axis, coordinate): (usize, &Coordinate)| {
            let used = seen.iter().map(|&seen| f64::from(seen && !coordinate.is_redundant));
            let cells = described.points.rows().map(|point| point[axis]).zip(used);
            let mean = cells.clone().map(|(x, used)| x * used).sum::<f64>() / n_seen;
            Vec::from_iter(cells.map(|(x, used)| used * (x - mean)))
        };
        let columns = Vec::from_iter(coordinates.iter().enumerate().map(centered));
        let products = |penalty: f64| {
            let size = columns.len().max(1);
            let cells = columns.iter().flat_map(|a| columns.iter().map(|b| dot(a, b)));
            let mut products = Matrix::new(size, cells.chain([0.0]).take(size * size).collect());
            products.rows_mut().enumerate().for_each(|(at, row)| row[at] += penalty);
            products
        };
        let idle = NullSpace::new(products(0.0));
        let is_collinear = |&at: &usize| !coordinates[at].is_redundant && idle.moves(&[(at, 1.0)]);
        let collinear = Vec::from_iter((0..coordinates.len()).filter(is_collinear));
        let solver =
            Cholesky::new(products(if collinear.is_empty() { 0.0 } else { COLLINEAR_PENALTY }));
        let mut factors = vec![vec![0.0; seen.len()]; columns.len()];
        for label in (0..seen.len()).filter(|_| !columns.is_empty()) {
            let solved = solver.solve(columns.iter().map(|column| column[label]).collect());
            factors.iter_mut().zip(solved).for_each(|(row, factor)| row[label] = factor);
        }
        Ok(Self { coordinates, factors, blocks: problem.blocks.clone(), collinear })
    }

    pub(super) fn combination(&self, factors: &[f64]) -> Combination {
        self.blocks.iter().zip(factors).filter_map(|(&at, &factor)| Some((at?, factor))).collect()
    }

    /// One for each number of a label's point.
    pub fn coefficients(&self, parameters: &[f64]) -> Vec<f64> {
        self.factors.iter().map(|it| value(&self.combination(it), parameters)).collect()
    }

    /// What its features give a label beyond what they give the `reference`, negated.
    pub(super) fn explained(
        &self,
        training: &Training,
        label: usize,
        reference: usize,
    ) -> Combination {
        let Some(described) = &training.encoding.descriptions else { return Vec::new() };
        let (own, base) = (described.points.row(label), described.points.row(reference));
        let mut sums = vec![0.0; self.blocks.len()];
        for (factors, (own, base)) in self.factors.iter().zip(own.iter().zip(base)) {
            sums.iter_mut().zip(factors).for_each(|(sum, factor)| *sum += (base - own) * factor);
        }
        self.combination(&sums)
    }
}
