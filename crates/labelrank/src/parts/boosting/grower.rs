//! One regression tree, by histograms of the slopes of any number of outputs.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::ensemble::{LABEL, Node};
use super::table::Table;

/// No leaf's Newton step is longer.
const MAX_STEP: f32 = 50.0;
/// A bin with less than this share of a node's weight holds only the rounding of a subtraction.
const EMPTY: f32 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub depth: usize,
    pub rate: f32,
    /// A leaf's step is shrunk as if by so much weight without error, and it holds at least so much.
    pub penalty: f32,
    pub least_weight: f32,
    /// The most items that a tree sees.
    pub most_items: usize,
}

/// Outputs are summed `N` at a time, which vectorizes.
pub(super) struct Grower<'a, const N: usize> {
    pub table: &'a Table,
    pub shape: Shape,
    /// Item after item.
    pub slopes: &'a [[f32; N]],
    pub weights: &'a [f32],
    pub axes: &'a [usize],
}

#[derive(Default)]
pub(super) struct Grown {
    pub nodes: Vec<Node>,
    /// For each node that splits, the last bin that goes left.
    bins: Vec<usize>,
    /// Each leaf's part of the items, and the bounds of its step.
    pub leaves: Vec<(Range<usize>, [f32; 2])>,
}

impl Grown {
    #[inline]
    fn goes_left(&self, at: usize, table: &Table, item: usize) -> bool {
        match self.nodes[at].axis {
            LABEL => usize::from(table.labels[item]) == self.bins[at],
            axis => usize::from(table.axes[axis as usize].bins[item]) <= self.bins[at],
        }
    }

    pub fn leaf_of(&self, table: &Table, item: usize) -> usize {
        let mut at = 0;
        while self.nodes[at].left != 0 {
            at = self.nodes[at].left as usize + usize::from(!self.goes_left(at, table, item));
        }
        self.nodes[at].axis as usize
    }
}

struct Split {
    /// `None` asks for one label.
    axis: Option<usize>,
    bin: usize,
    /// The first output's step on either side.
    steps: [f32; 2],
}

/// A node's sums for each bin of each axis on offer, axis after axis.
struct Histogram<const N: usize> {
    slopes: Vec<[f32; N]>,
    weights: Vec<f32>,
}

impl<const N: usize> Histogram<N> {
    /// What is left of a node beside one of its children.
    #[inline(always)]
    fn less(mut self, child: &Self) -> Self {
        let own = self.slopes.as_flattened_mut().iter_mut().zip(child.slopes.as_flattened());
        own.for_each(|(sum, part)| *sum -= part);
        self.weights.iter_mut().zip(&child.weights).for_each(|(sum, part)| *sum -= part);
        self
    }
}

impl<const N: usize> Grower<'_, N> {
    /// Reorders the items, so that those of each leaf stand together.
    pub fn grow(&self, items: &mut [usize]) -> Grown {
        dispatch!(Level::new(), _ => self.grow_inline(items))
    }

    #[inline(always)]
    fn grow_inline(&self, items: &mut [usize]) -> Grown {
        let mut tree = Grown { nodes: vec![Node::default()], ..Grown::default() };
        let mut pending =
            vec![(0, 0..items.len(), 0, [-MAX_STEP, MAX_STEP], Some(self.histogram(items)))];
        while let Some((at, range, depth, bounds, sums)) = pending.pop() {
            let own = &mut items[range.clone()];
            let split = match &sums {
                Some(sums) => self.best_split(sums, bounds),
                None => None,
            };
            let Some((Split { axis, bin, steps }, sums)) = split.zip(sums) else {
                tree.nodes[at].axis = tree.leaves.len() as u32;
                tree.leaves.push((range, bounds));
                continue;
            };
            let left = tree.nodes.len();
            tree.nodes.resize(left + 2, Node::default());
            tree.bins.resize(left + 2, 0);
            let value = axis.map_or(bin as f64, |axis| self.table.axes[axis].ends[bin]);
            tree.nodes[at] =
                Node { left: left as u32, axis: axis.map_or(LABEL, |it| it as u32), value };
            tree.bins[at] = bin;
            let mut n_left = 0;
            for index in 0..own.len() {
                // It swaps either way, which spares a branch that cannot be predicted.
                let goes_left = tree.goes_left(at, self.table, own[index]);
                own.swap(index, n_left);
                n_left += usize::from(goes_left);
            }
            let mut parts = [None, None];
            if depth + 1 < self.shape.depth {
                let smaller = usize::from(2 * n_left > own.len());
                let part = self.histogram([&own[..n_left], &own[n_left..]][smaller]);
                (parts[1 - smaller], parts[smaller]) = (Some(sums.less(&part)), Some(part));
            }
            // Every leaf on one side of a monotone split must stay on that side of the middle.
            let middle = steps[0].midpoint(steps[1]);
            let (lower, upper) = ([bounds[0], middle], [middle, bounds[1]]);
            let sides = match axis.map_or(0.0, |it| self.table.axes[it].sign) {
                0.0 => [bounds; 2],
                0.0.. => [lower, upper],
                _ => [upper, lower],
            };
            pending.push((
                left + 1,
                range.start + n_left..range.end,
                depth + 1,
                sides[1],
                parts[1].take(),
            ));
            pending.push((
                left,
                range.start..range.start + n_left,
                depth + 1,
                sides[0],
                parts[0].take(),
            ));
        }
        tree
    }

    /// Twice the loss that a step on each side saves, and the first output's steps. It takes the sums
    /// of the left side and of both.
    #[inline(always)]
    fn saved(
        &self,
        [left, total]: [&[[f32; N]]; 2],
        weights: [f32; 2],
        [low, high]: [f32; 2],
    ) -> (f32, [f32; 2]) {
        let curvatures =
            [weights[0] + self.shape.penalty, weights[1] - weights[0] + self.shape.penalty];
        let (a, b) = (curvatures[0].recip(), curvatures[1].recip());
        if N == 1 {
            let slopes = [left[0][0], total[0][0] - left[0][0]];
            let steps = [(-slopes[0] * a).max(low).min(high), (-slopes[1] * b).max(low).min(high)];
            let saved =
                |side: usize| -steps[side] * (2.0 * slopes[side] + curvatures[side] * steps[side]);
            return (saved(0) + saved(1), steps);
        }
        // Trees on cases have no monotone axis, and so no bounds that matter.
        let mut sums = [0.0; N];
        for (left, total) in left.iter().zip(total) {
            sums = std::array::from_fn(|at| {
                sums[at] + a * left[at].powi(2) + b * (total[at] - left[at]).powi(2)
            });
        }
        (sums.iter().sum(), [0.0; 2])
    }

    #[inline(always)]
    fn width(&self) -> usize {
        // The compiler drops the loops over blocks for a single output.
        if N == 1 { 1 } else { self.slopes.len() / self.weights.len() }
    }

    /// Each axis on offer, of which `None` is the label, with its part of a histogram.
    #[inline(always)]
    fn parts(&self) -> impl Iterator<Item = (Option<usize>, Range<usize>)> {
        let axes = self.axes.iter().copied().map(Some).chain((N == 1).then_some(None));
        axes.scan(0, |end, axis| {
            let n_bins = axis.map_or(self.table.n_labels, |it| self.table.axes[it].ends.len() + 1);
            *end += n_bins;
            Some((axis, *end - n_bins..*end))
        })
    }

    #[inline(always)]
    fn histogram(&self, items: &[usize]) -> Histogram<N> {
        let (width, n_bins) = (self.width(), self.parts().last().map_or(0, |it| it.1.end));
        let mut all =
            Histogram { slopes: vec![[0.0; N]; n_bins * width], weights: vec![0.0; n_bins] };
        let parts = self
            .parts()
            .filter_map(|(axis, bins)| Some((&self.table.axes[axis?].bins[..], bins.start)));
        let parts = Vec::from_iter(parts);
        // Axis by axis, a case's pairs would wait for each other at the bin that they share.
        for &item in items {
            let (own, weight) = (&self.slopes[item * width..][..width], self.weights[item]);
            let mut enter = |bin: usize| {
                all.weights[bin] += weight;
                add(&mut all.slopes[bin * width..][..width], own);
            };
            for &(bins, first) in &parts {
                enter(first + usize::from(bins[item]));
            }
            if N == 1 {
                enter(n_bins - self.table.n_labels + usize::from(self.table.labels[item]));
            }
        }
        all
    }

    #[inline(always)]
    fn best_split(&self, histogram: &Histogram<N>, bounds: [f32; 2]) -> Option<Split> {
        let (width, first) = (self.width(), self.parts().next()?.1.end);
        let total_weight: f32 = histogram.weights[..first].iter().sum();
        if total_weight < 2.0 * self.shape.least_weight {
            return None;
        }
        let mut total = vec![[0.0; N]; width];
        histogram.slopes.chunks_exact(width).take(first).for_each(|own| add(&mut total, own));
        let (mut best, mut most) = (None, self.saved([&total; 2], [total_weight; 2], bounds).0);
        let (mut left, empty) = (total.clone(), EMPTY * total_weight);
        for (axis, bins) in self.parts() {
            let cut = axis.map(|axis| &self.table.axes[axis]);
            let (sums, counts) =
                (&histogram.slopes[bins.start * width..], &histogram.weights[bins]);
            let mut weight = 0.0;
            for bin in (0..counts.len()).filter(|&bin| counts[bin] > empty) {
                if cut.is_none() || weight == 0.0 {
                    weight = 0.0;
                    left.fill([0.0; N]);
                }
                add(&mut left, &sums[bin * width..][..width]);
                weight += counts[bin];
                if weight.min(total_weight - weight) < self.shape.least_weight {
                    continue;
                }
                let (gain, steps) = self.saved([&left, &total], [weight, total_weight], bounds);
                let is_allowed = cut.is_none_or(|it| it.sign * (steps[1] - steps[0]) >= 0.0);
                if is_allowed && gain > most + 1e-6 * most.abs() + 1e-12 {
                    (best, most) = (Some(Split { axis, bin, steps }), gain);
                }
            }
        }
        best
    }
}

#[inline(always)]
fn add<const N: usize>(sums: &mut [[f32; N]], terms: &[[f32; N]]) {
    for (sums, terms) in sums.iter_mut().zip(terms) {
        *sums = std::array::from_fn(|lane| sums[lane] + terms[lane]);
    }
}
