//! Gradient-boosted trees that give an output for each label of a case.

mod ensemble;
mod grower;
mod table;

#[cfg(test)]
mod tests;

pub(crate) use self::ensemble::Ensemble;
use self::grower::{Grower, Grown, Shape};
use self::table::Table;
use crate::base::{Purpose, Result, Runtime, memory, sample, stream};
use crate::features::Training;
use crate::math::Matrix;
use crate::parts::{CellLoss, ChainTerms};

/// A tree sees this share of the rows, and of each kind of coordinate, but at most so many of those.
const ROW_SHARE: f64 = 0.7;
const AXIS_SHARE: f64 = 0.7;
const MAX_AXES: usize = 32;
/// Rows are sampled down to this many bins, and pairs.
const MAX_CELLS: usize = 100_000_000;
const MAX_PAIRS: usize = 1_000_000;

/// What the trees split.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Items {
    /// Each available (case, label) pair. A leaf holds one step.
    Pairs,
    /// Each case, by [`Cells`]. A leaf holds a step for every output, so where labels have no
    /// features, one such tree does the work of a tree on pairs for each label.
    Cases,
}

impl Items {
    fn shape(self) -> Shape {
        match self {
            Self::Pairs => {
                Shape { depth: 5, rate: 0.1, penalty: 15.0, least_weight: 1.5, most_items: 60_000 }
            }
            Self::Cases => {
                Shape { depth: 4, rate: 0.15, penalty: 3.0, least_weight: 5.0, most_items: 10_000 }
            }
        }
    }
}

/// An ensemble that can go on growing.
pub(crate) struct Booster<'a> {
    pub ensemble: Ensemble,
    /// The multiple of the usual rate at which it learns.
    pub pace: f32,
    training: std::borrow::Cow<'a, Training>,
    table: Table,
    loss: CellLoss,
    /// For each item and output: its value, and the loss's slope and curvature there.
    outputs: Matrix,
    derivatives: Matrix<[f32; 2]>,
    /// What each item counts for in a split: a pair's curvature, or a case's weight.
    weights: Vec<f32>,
    seed: u64,
}

impl<'a> Booster<'a> {
    /// `signs` are those of the varying coordinates. Runs in the caller's thread pool.
    pub fn new(
        training: &'a Training,
        items: Items,
        mut loss: CellLoss,
        signs: &[f64],
        seed: u64,
    ) -> Result<Self> {
        let (n_rows, mut training) = (training.n_rows(), std::borrow::Cow::Borrowed(training));
        let offered = |row| training.points.offered(row, training.n_labels()).count;
        let described = training.encoding.descriptions.as_ref().map_or(0, |it| it.points.width());
        let most = MAX_PAIRS.min(MAX_CELLS / (training.width() + described + 2 * signs.len()));
        let excess = (0..n_rows).map(offered).sum::<usize>().div_ceil(most.max(1));
        if items == Items::Pairs && excess > 1 {
            let rows =
                sample(&mut stream(seed, Purpose::Boosting, 0), n_rows, n_rows.div_ceil(excess));
            training = std::borrow::Cow::Owned(training.select(&rows)?);
            loss = loss.select(&rows, &training)?;
        }
        let (table, width) = match (items, &loss) {
            (Items::Cases, CellLoss::Cells(cells)) => {
                (Table::of_cases(&training)?, cells.values.width())
            }
            _ => (Table::of_pairs(&training, signs)?, 1),
        };
        let n_items = table.starts[training.n_rows()];
        Ok(Self {
            ensemble: Ensemble::new(width),
            pace: 1.0,
            outputs: Matrix::try_zeros(n_items, width)?,
            derivatives: Matrix::try_zeros(n_items, width)?,
            weights: memory::zeros(n_items)?,
            training,
            table,
            loss,
            seed,
        })
    }

    /// Adds trees until there are so many.
    pub fn grow_to(&mut self, n_trees: usize, runtime: &Runtime) -> Result<()> {
        match self.ensemble.items() {
            Items::Pairs => self.grow_in_lanes::<1>(n_trees, runtime),
            Items::Cases => self.grow_in_lanes::<8>(n_trees, runtime),
        }
    }

    fn grow_in_lanes<const N: usize>(&mut self, n_trees: usize, runtime: &Runtime) -> Result<()> {
        let (shape, width) = (self.ensemble.items().shape(), self.outputs.width());
        let (n_rows, n_items) = (self.training.n_rows(), self.weights.len());
        let share = ROW_SHARE.min(shape.most_items as f64 / n_items as f64);
        let mut slopes = memory::filled([0.0; N], n_items * width.div_ceil(N))?;
        // Sums in single precision take the labels in their own order.
        let (labels, mut terms) = (self.training.label_order(), ChainTerms::default());
        let columns = Vec::from_iter(
            labels.iter().copied().chain(labels.len()..width).filter(|&it| it < width),
        );
        let mut places = vec![0; labels.len()];
        labels.iter().enumerate().for_each(|(place, &label)| places[label] = place);
        for index in self.ensemble.n_trees()..n_trees {
            runtime.check()?;
            let (mut random, mut items) =
                (stream(self.seed, Purpose::Boosting, 1 + index), Vec::new());
            for row in sample(&mut random, n_rows, (share * n_rows as f64).ceil() as usize) {
                self.derive(row, &mut terms);
                let (own, first) =
                    (self.table.starts[row]..self.table.starts[row + 1], items.len());
                items.extend(own.filter(|&item| self.weights[item] > 0.0));
                items[first..].sort_by_key(|&item| places[usize::from(self.table.labels[item])]);
            }
            for &item in &items {
                let cells = slopes[item * width.div_ceil(N)..].as_flattened_mut().iter_mut();
                cells
                    .zip(&columns)
                    .for_each(|(slope, &at)| *slope = self.derivatives.row(item)[at][0]);
            }
            let (n_own, mut axes) = (self.training.width(), Vec::new());
            for (start, count) in [(0, n_own), (n_own, self.table.axes.len() - n_own)] {
                let most = ((AXIS_SHARE * count as f64).ceil() as usize).min(MAX_AXES);
                axes.extend(sample(&mut random, count, most).into_iter().map(|axis| start + axis));
            }
            let Self { table, weights, .. } = &*self;
            let tree =
                Grower { table, shape, slopes: &slopes, weights, axes: &axes }.grow(&mut items);
            self.add(tree, &items, shape);
        }
        Ok(())
    }

    fn derive(&mut self, row: usize, terms: &mut ChainTerms) {
        if let (Items::Cases, CellLoss::Cells(cells)) = (self.ensemble.items(), &self.loss) {
            let own = self.derivatives.row_mut(row).iter_mut().zip(self.outputs.row(row));
            for (at, (derivatives, &output)) in own.enumerate() {
                let [_, slope, curvature] = cells.at(row, at, output);
                *derivatives = [slope as f32, curvature as f32];
            }
            self.weights[row] = self.training.weight(row) as f32;
            return;
        }
        let own = self.table.starts[row]..self.table.starts[row + 1];
        let derivatives = &mut self.derivatives.values_mut()[own.clone()];
        derivatives.fill([0.0; 2]);
        let add = |slot: usize, slope: f64, curvature: f64| {
            derivatives[slot] =
                [derivatives[slot][0] + slope as f32, derivatives[slot][1] + curvature as f32];
        };
        self.loss.of_row(&self.training, row, &self.outputs.values()[own.clone()], terms, add);
        self.weights[own].iter_mut().zip(derivatives).for_each(|(weight, it)| *weight = it[1]);
    }

    /// Each leaf takes a Newton step in each output.
    fn add(&mut self, tree: Grown, items: &[usize], shape: Shape) {
        let mut steps = Matrix::zeros(tree.leaves.len(), self.outputs.width());
        for (steps, (range, [low, high])) in steps.rows_mut().zip(&tree.leaves) {
            let mut sums = vec![[0.0, shape.penalty]; steps.len()];
            for &item in &items[range.clone()] {
                let terms = sums.iter_mut().zip(self.derivatives.row(item));
                terms.for_each(|(sum, term)| *sum = [sum[0] + term[0], sum[1] + term[1]]);
            }
            for (step, [slope, curvature]) in steps.iter_mut().zip(sums) {
                *step = self.pace * shape.rate * (-slope / curvature).max(*low).min(*high);
            }
        }
        for (item, outputs) in self.outputs.rows_mut().enumerate() {
            let steps = steps.row(tree.leaf_of(&self.table, item));
            outputs.iter_mut().zip(steps).for_each(|(output, &step)| *output += f64::from(step));
        }
        self.ensemble.push(tree.nodes, steps);
    }
}
