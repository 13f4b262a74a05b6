//! Boosted trees on cases, whose leaves hold a step for every output.
//!
//! Where labels have no features, one such tree does the work of a tree on pairs for each label.

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::table::cut;
use super::{AXIS_SHARE, MAX_AXES, ROW_SHARE};
use crate::data::Matrix;
use crate::random::{Purpose, sample, stream};
use crate::stored::intact;
use crate::training::Training;
use crate::{Result, Runtime, memory};

const DEPTH: usize = 4;
const RATE: f32 = 0.15;
/// A leaf's step is shrunk as if by so many rows without error, and it holds at least so many.
const PENALTY: f32 = 3.0;
const LEAST_ROWS: f32 = 5.0;
/// A small table has fewer bins, of about [`LEAST_ROWS`] each.
const BINS: usize = 64;
/// The ends of the bins are quantiles of about this many rows, and a tree sees at most as many.
const SAMPLE: usize = 10_000;
/// Outputs are summed so many at a time, which vectorizes.
const LANES: usize = 8;

type Lanes = [f32; LANES];

#[derive(Clone, BorshSerialize, BorshDeserialize)]
enum Node {
    Leaf(Vec<f32>),
    /// Values up to `end` go to the next node, and the others to `right`.
    Split {
        axis: u32,
        end: f64,
        right: u32,
    },
}

#[derive(Clone, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct CaseTrees(Vec<Vec<Node>>);

impl CaseTrees {
    pub fn outputs(&self, point: &[f64], n_outputs: usize) -> Vec<f64> {
        let mut sums = vec![0.0; n_outputs];
        for nodes in &self.0 {
            sums.iter_mut()
                .zip(leaf(nodes, point))
                .for_each(|(sum, &step)| *sum += f64::from(step));
        }
        sums
    }

    /// Trees that were just read, if every path ends in a leaf of small steps.
    pub fn checked(self, width: usize, n_outputs: usize) -> Result<Self> {
        let is_intact = |nodes: &Vec<Node>| {
            let is_sound = |(at, node): (usize, &Node)| match *node {
                Node::Leaf(ref steps) => {
                    steps.len() == n_outputs && steps.iter().all(|it| it.abs() < 1e6)
                }
                Node::Split { axis, right, .. } => {
                    (axis as usize) < width && (at + 1..nodes.len()).contains(&(right as usize))
                }
            };
            !nodes.is_empty() && nodes.iter().enumerate().all(is_sound)
        };
        intact(self.0.iter().all(is_intact), "parameters")?;
        Ok(self)
    }
}

#[inline]
fn leaf<'a>(nodes: &'a [Node], point: &[f64]) -> &'a [f32] {
    let mut at = 0;
    loop {
        at = match nodes[at] {
            Node::Leaf(ref steps) => return steps,
            Node::Split { axis, end, .. } if point[axis as usize] <= end => at + 1,
            Node::Split { right, .. } => right as usize,
        }
    }
}

/// A value is in the first bin whose end it does not pass.
struct Axis {
    ends: Vec<f64>,
    bins: Vec<u8>,
}

/// Trees that can go on growing, by weighted squared error.
pub(crate) struct CaseBooster<'a> {
    pub trees: CaseTrees,
    training: &'a Training,
    axes: Vec<Axis>,
    /// For each row and output. No weight is above its row's, which stands for the curvature.
    errors: Matrix<f32>,
    weights: Matrix<f32>,
    seed: u64,
}

impl<'a> CaseBooster<'a> {
    /// Runs in the caller's thread pool.
    pub fn new(
        training: &'a Training,
        targets: Matrix<f32>,
        weights: Matrix<f32>,
        seed: u64,
    ) -> Result<Self> {
        let (points, n_rows) = (&training.points, training.n_rows());
        let axis = |axis: usize| {
            let values = |stride: usize| points.rows().step_by(stride).map(|point| point[axis]);
            let n_bins = (n_rows / LEAST_ROWS as usize).clamp(2, BINS);
            let sample = values(n_rows.div_ceil(SAMPLE)).collect();
            let (ends, bins) = cut(values(1), n_rows, sample, n_bins)?;
            Ok(Axis { ends, bins })
        };
        let axes = (0..points.width()).into_par_iter().map(axis).collect::<Result<_>>()?;
        Ok(Self { trees: CaseTrees::default(), training, axes, errors: targets, weights, seed })
    }

    /// Adds trees until there are so many.
    pub fn grow_to(&mut self, n_trees: usize, runtime: &Runtime) -> Result<()> {
        let (n_rows, n_outputs) = (self.errors.height(), self.errors.width());
        let share = |share: f64, count: usize| (share * count as f64).ceil() as usize;
        let n_lanes = n_outputs.div_ceil(LANES);
        let mut slopes = Matrix::new(n_lanes, memory::filled([0.0; LANES], n_rows * n_lanes)?);
        for index in self.trees.0.len()..n_trees {
            runtime.check()?;
            let mut random = stream(self.seed, Purpose::Boosting, 1 + index);
            let mut rows = sample(&mut random, n_rows, share(ROW_SHARE, n_rows).min(SAMPLE));
            let n_axes = share(AXIS_SHARE, self.axes.len()).min(MAX_AXES);
            let tried = sample(&mut random, self.axes.len(), n_axes);
            for &row in &rows {
                let cells = slopes.row_mut(row).as_flattened_mut().iter_mut();
                (cells.zip(self.errors.row(row)).zip(self.weights.row(row)))
                    .for_each(|((slope, error), weight)| *slope = weight * error);
            }
            let mut nodes = Vec::new();
            Grower { booster: self, slopes: &slopes, tried: &tried }.grow(&mut rows, 0, &mut nodes);
            for (errors, point) in self.errors.rows_mut().zip(self.training.points.rows()) {
                errors.iter_mut().zip(leaf(&nodes, point)).for_each(|(error, step)| *error -= step);
            }
            self.trees.0.push(nodes);
        }
        Ok(())
    }
}

struct Grower<'a> {
    booster: &'a CaseBooster<'a>,
    slopes: &'a Matrix<Lanes>,
    tried: &'a [usize],
}

impl Grower<'_> {
    fn grow(&self, rows: &mut [usize], depth: usize, nodes: &mut Vec<Node>) {
        let mut total = vec![[0.0; LANES]; self.slopes.width()];
        rows.iter().for_each(|&row| add(&mut total, self.slopes.row(row)));
        let weights =
            Vec::from_iter(rows.iter().map(|&row| self.booster.training.weight(row) as f32));
        let may_split = depth < DEPTH && weights.iter().sum::<f32>() >= 2.0 * LEAST_ROWS;
        let Some((axis, bin)) = may_split
            .then(|| dispatch!(Level::new(), _ => self.best_split(rows, &weights, &total)))
            .flatten()
        else {
            let factor = RATE / (weights.iter().sum::<f32>() + PENALTY);
            let sums = &total.as_flattened()[..self.booster.errors.width()];
            return nodes.push(Node::Leaf(sums.iter().map(|sum| factor * sum).collect()));
        };
        let Axis { ends, bins } = &self.booster.axes[axis];
        let mut n_left = 0;
        for at in 0..rows.len() {
            if usize::from(bins[rows[at]]) <= bin {
                rows.swap(at, n_left);
                n_left += 1;
            }
        }
        let (at, (left, right)) = (nodes.len(), rows.split_at_mut(n_left));
        nodes.push(Node::Leaf(Vec::new()));
        self.grow(left, depth + 1, nodes);
        nodes[at] = Node::Split { axis: axis as u32, end: ends[bin], right: nodes.len() as u32 };
        self.grow(right, depth + 1, nodes);
    }

    /// The axis, and the last bin that goes left.
    #[inline(always)]
    fn best_split(
        &self,
        rows: &[usize],
        weights: &[f32],
        total: &[Lanes],
    ) -> Option<(usize, usize)> {
        let (n_lanes, total_weight) = (total.len(), weights.iter().sum::<f32>());
        let (mut sums, mut left) = (Vec::new(), vec![[0.0; LANES]; n_lanes]);
        let (mut best, mut most) = (None, saved(total, total, total_weight, 0.0) * (1.0 + 1e-6));
        for &axis in self.tried {
            let Axis { ends, bins } = &self.booster.axes[axis];
            let mut counts = [0.0; BINS + 1];
            sums.clear();
            sums.resize((ends.len() + 1) * n_lanes, [0.0; LANES]);
            for (&row, weight) in rows.iter().zip(weights) {
                let bin = usize::from(bins[row]);
                counts[bin] += weight;
                add(&mut sums[bin * n_lanes..][..n_lanes], self.slopes.row(row));
            }
            let mut weight = 0.0;
            left.fill([0.0; LANES]);
            for bin in (0..ends.len()).filter(|&bin| counts[bin] > 0.0) {
                add(&mut left, &sums[bin * n_lanes..][..n_lanes]);
                weight += counts[bin];
                if weight.min(total_weight - weight) >= LEAST_ROWS {
                    let gain = saved(&left, total, weight, total_weight - weight);
                    if gain > most {
                        (best, most) = (Some((axis, bin)), gain);
                    }
                }
            }
        }
        best
    }
}

#[inline(always)]
fn add(sums: &mut [Lanes], terms: &[Lanes]) {
    for (sums, terms) in sums.iter_mut().zip(terms) {
        *sums = std::array::from_fn(|lane| sums[lane] + terms[lane]);
    }
}

/// The squared error that a full step on each side would save.
#[inline(always)]
fn saved(left: &[Lanes], total: &[Lanes], left_weight: f32, right_weight: f32) -> f32 {
    let [a, b] = [left_weight, right_weight].map(|weight| (weight + PENALTY).recip());
    let mut sums = [0.0; LANES];
    for (left, total) in left.iter().zip(total) {
        sums = std::array::from_fn(|at| {
            sums[at] + a * left[at].powi(2) + b * (total[at] - left[at]).powi(2)
        });
    }
    sums.iter().sum()
}

#[cfg(test)]
mod tests;
