//! One extremely randomized tree.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use rand::RngExt;

use crate::base::Random;
use crate::math::Matrix;

/// Targets are padded to a multiple of this.
pub(super) const LANES: usize = 16;
/// A node whose rows all agree is still split above this size, to keep prediction cheap.
const LARGEST_PURE_LEAF: usize = 32;

/// What all trees of a forest grow from.
pub(super) struct GrowthInputs<'a> {
    /// One row for each coordinate.
    pub coordinates: &'a Matrix,
    /// Already multiplied by the rows' weights.
    pub targets: &'a Matrix<f32>,
    /// Whether the second half of each row of targets is the weight with which it observes the first.
    pub has_counts: bool,
    pub weights: Option<&'a [f64]>,
    pub leaf_size: usize,
    /// Random splits to try at each node.
    pub candidates: usize,
    /// How often those may try one axis.
    pub rounds: usize,
}

/// Where a split is drawn. Neither way wins on all data, so a forest has trees of both.
#[derive(Clone, Copy)]
pub(super) enum Thresholds {
    /// Between two random rows, so that outliers cannot drag it away from the data.
    BetweenRows,
    /// Between the least and the greatest value, which favors the gaps between clusters.
    AcrossRange,
}

/// It is the record of format 1.
#[derive(Clone, Copy, borsh::BorshDeserialize)]
pub(super) struct Node {
    /// The left child, which the right one follows; 0 for a leaf.
    pub left: u32,
    pub axis: u32,
    /// Points at or below this go left.
    pub threshold: f64,
    /// The node's part of the tree's rows.
    pub start: u32,
    pub end: u32,
}

impl Node {
    fn leaf(start: usize, end: usize) -> Self {
        Self { left: 0, axis: 0, threshold: 0.0, start: start as u32, end: end as u32 }
    }

    fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub(super) struct Tree {
    pub nodes: Vec<Node>,
    pub rows: Vec<u32>,
}

impl Tree {
    pub fn grow(
        inputs: &GrowthInputs,
        rows: Vec<u32>,
        thresholds: Thresholds,
        random: Random,
    ) -> Self {
        let mut tree = Self { nodes: vec![Node::leaf(0, rows.len())], rows };
        let mut grower = Grower {
            inputs,
            thresholds,
            random,
            axes: (0..inputs.coordinates.height()).collect(),
            total: vec![0.0; inputs.targets.width()],
            part: vec![0.0; inputs.targets.width()],
            trial: vec![0; tree.rows.len()],
            best: vec![0; tree.rows.len()],
        };
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            let range = tree.nodes[index].range();
            if range.len() < 2.max(inputs.leaf_size + 1) {
                continue;
            }
            let rows = &mut tree.rows[range.clone()];
            if let Some(split) = dispatch!(Level::new(), simd => grower.split(simd, rows)) {
                let (left, middle) = (tree.nodes.len(), range.start + split.n_left);
                let node = &mut tree.nodes[index];
                (node.left, node.axis, node.threshold) =
                    (left as u32, split.axis as u32, split.threshold);
                tree.nodes.extend([Node::leaf(range.start, middle), Node::leaf(middle, range.end)]);
                pending.extend([left + 1, left]);
            }
        }
        tree
    }

    /// Moves each threshold a little, to a number of few binary digits that parts the same rows.
    pub fn shorten_thresholds(&mut self, coordinates: &Matrix) {
        for at in 0..self.nodes.len() {
            let Node { left: left @ 1.., axis, threshold, .. } = self.nodes[at] else { continue };
            let values = |child: u32| {
                let rows = self.rows[self.nodes[child as usize].range()].iter();
                rows.map(|&row| coordinates.row(axis as usize)[row as usize])
            };
            let gap =
                values(left).fold(f64::MIN, f64::max)..values(left + 1).fold(f64::MAX, f64::min);
            // The power of two at or below half of the gap.
            let step = f64::from_bits(((gap.end - gap.start) / 2.0).to_bits() >> 52 << 52);
            let near = (threshold / step).round() * step;
            let inside = [near, near + step, near - step].into_iter().find(|it| gap.contains(it));
            self.nodes[at].threshold = inside.unwrap_or(threshold);
        }
    }

    /// Whether each node but the root has one parent before it, and children share out its rows.
    pub fn is_intact(&self, n_rows: usize, width: usize) -> bool {
        let is_node = |(index, node): (usize, &Node)| {
            let left = node.left as usize;
            match self.nodes.get(left..left + 2) {
                _ if left == 0 => node.start < node.end,
                Some([first, second]) => {
                    left > index
                        && (node.axis as usize) < width
                        && (first.start, first.end, second.end)
                            == (node.start, second.start, node.end)
                }
                _ => false,
            }
        };
        self.nodes.first().is_some_and(|root| root.range() == (0..self.rows.len()))
            && self.rows.len() <= n_rows
            && self.nodes.iter().enumerate().all(is_node)
            && self.rows.iter().all(|&row| (row as usize) < n_rows)
    }
}

struct Split {
    axis: usize,
    threshold: f64,
    n_left: usize,
}

struct Grower<'a> {
    inputs: &'a GrowthInputs<'a>,
    thresholds: Thresholds,
    random: Random,
    axes: Vec<usize>,
    /// Sums of the targets in the node, and on the smaller side of a split.
    total: Vec<f32>,
    part: Vec<f32>,
    /// The node's rows, left side first, for the split on trial and for the best so far.
    trial: Vec<u32>,
    best: Vec<u32>,
}

impl Grower<'_> {
    /// Applies the random split that most reduces the targets' variance.
    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, rows: &mut [u32]) -> Option<Split> {
        let (inputs, n_rows) = (self.inputs, rows.len());
        let is_pure = inputs.weights.is_none()
            && rows.iter().all(|&row| {
                inputs.targets.row(row as usize) == inputs.targets.row(rows[0] as usize)
            });
        if is_pure && n_rows <= LARGEST_PURE_LEAF {
            return None;
        }
        let total_weight = sum(simd, inputs, rows, &mut self.total);
        let mut to_try = if is_pure || n_rows == 2 { 1 } else { inputs.candidates };
        let mut best: Option<(f32, Split)> = None;
        for drawn in (0..self.axes.len()).cycle().take(inputs.rounds * self.axes.len()) {
            let other = self.random.random_range(drawn as u32..self.axes.len() as u32);
            self.axes.swap(drawn, other as usize);
            let axis = self.axes[drawn];
            let values = inputs.coordinates.row(axis);
            let Some(threshold) = self.thresholds.draw(values, rows, &mut self.random) else {
                continue;
            };

            let trial = &mut self.trial[..n_rows];
            let mut n_left = 0;
            for (seen, &row) in rows.iter().enumerate() {
                trial[n_left] = row;
                trial[n_rows - 1 - (seen - n_left)] = row;
                n_left += usize::from(values[row as usize] <= threshold);
            }
            let side = if 2 * n_left <= n_rows { &trial[..n_left] } else { &trial[n_left..] };
            let weight = sum(simd, inputs, side, &mut self.part);
            let gain = match inputs.has_counts {
                true => gain_by_counts(simd, &self.part, &self.total),
                false => gain_by_weight(simd, &self.part, &self.total, weight, total_weight),
            };
            if best.as_ref().is_none_or(|(most, _)| gain > *most) {
                best = Some((gain, Split { axis, threshold, n_left }));
                std::mem::swap(&mut self.trial, &mut self.best);
            }
            to_try -= 1;
            if to_try == 0 {
                break;
            }
        }
        let (_, split) = best?;
        rows.copy_from_slice(&self.best[..n_rows]);
        Some(split)
    }
}

impl Thresholds {
    /// A uniform point that leaves rows on both sides; `None` if all values are equal.
    #[inline(always)]
    fn draw(self, values: &[f64], rows: &[u32], random: &mut Random) -> Option<f64> {
        let value = |&row: &u32| values[row as usize];
        let (low, high) = match self {
            Self::AcrossRange => {
                rows.iter().map(value).fold((f64::MAX, f64::MIN), |(low, high), x| {
                    (if x < low { x } else { low }, if x > high { x } else { high })
                })
            }
            Self::BetweenRows => {
                let first = value(&rows[random.random_range(0..rows.len() as u32) as usize]);
                let (before, after) =
                    rows.split_at(random.random_range(0..rows.len() as u32) as usize);
                let second = after.iter().chain(before).map(value).find(|&x| x != first)?;
                (first.min(second), first.max(second))
            }
        };
        let threshold = low + random.random::<f64>() * (high - low);
        (low < high).then_some(if threshold < high { threshold } else { low })
    }
}

/// The fall in the targets' sum of squares, from their sums on one side and on both.
#[inline(always)]
fn gain_by_weight<S: Simd>(
    simd: S,
    part: &[f32],
    total: &[f32],
    weight: f32,
    total_weight: f32,
) -> f32 {
    let share = weight / total_weight;
    let mut squares = f32x16::splat(simd, 0.0);
    for (part, total) in part.chunks_exact(LANES).zip(total.chunks_exact(LANES)) {
        let excess = f32x16::from_slice(simd, part) - f32x16::from_slice(simd, total) * share;
        squares += excess * excess;
    }
    squares.reduce_sum() / (weight * (1.0 - share)).max(1e-6)
}

/// The same over only the rows that observe each target, shrunk by half a row where they are few.
#[inline(always)]
fn gain_by_counts<S: Simd>(simd: S, part: &[f32], total: &[f32]) -> f32 {
    let half = part.len() / 2;
    let mut gains = f32x16::splat(simd, 0.0);
    for first in (0..half).step_by(LANES) {
        let count = f32x16::from_slice(simd, &part[half + first..][..LANES]);
        let share = count / (f32x16::from_slice(simd, &total[half + first..][..LANES]) + 1e-6);
        let excess = f32x16::from_slice(simd, &part[first..][..LANES])
            - f32x16::from_slice(simd, &total[first..][..LANES]) * share;
        gains += excess * excess / (count - count * share + 0.5);
    }
    gains.reduce_sum()
}

/// Sums the rows' targets, and returns their weight.
#[inline(always)]
fn sum<S: Simd>(simd: S, inputs: &GrowthInputs, rows: &[u32], sums: &mut [f32]) -> f32 {
    let (targets, width) = (inputs.targets.values(), inputs.targets.width());
    for (block, sums) in sums.chunks_exact_mut(LANES).enumerate() {
        let mut sum = f32x16::splat(simd, 0.0);
        for &row in rows {
            sum +=
                f32x16::from_slice(simd, &targets[row as usize * width + block * LANES..][..LANES]);
        }
        sum.store_slice(sums);
    }
    match inputs.weights {
        Some(weights) => rows.iter().map(|&row| weights[row as usize]).sum::<f64>() as f32,
        None => rows.len() as f32,
    }
}

#[cfg(test)]
mod tests;
