//! A forest as a neighborhood: rows count by how often they share a leaf with the query.

mod packed;
mod quantiles;
mod record;
mod tree;

use std::sync::atomic::{AtomicUsize, Ordering};

use borsh::{BorshDeserialize, BorshSerialize};
use rand::RngExt;
use rayon::prelude::*;

use self::packed::{PackedTree, Widths};
use self::quantiles::Quantiles;
use self::tree::{GrowthInputs, LANES, Node, Thresholds, Tree};
use crate::base::{Purpose, Result, Runtime, memory, sample, stream};
use crate::features::{Neighbor, Training};
use crate::math::Matrix;

/// Up to this many labels, trees split on every pair; beyond it, on a sketch of the ranks.
const MAX_PAIR_LABELS: usize = 16;
const SKETCH_WIDTH: usize = 128;
/// The fewest rows that stand for a huge leaf.
const LEAF_SAMPLE: usize = 32;
/// Each tree of a larger training set grows on its own sample of this many rows.
const MAX_TREE_ROWS: usize = 100_000;
/// From so many rows, a smaller file is worth the time of shortening thresholds.
const MIN_SHORTENED_ROWS: usize = 5_000;

#[derive(Clone)]
pub(crate) struct Forest {
    widths: Widths,
    trees: Vec<PackedTree>,
}

/// Rows with numbers to split on, and how many splits to try at a node.
pub(crate) struct Regressed<'a> {
    pub points: &'a Matrix,
    pub targets: &'a Matrix<f32>,
    pub weights: Option<&'a [f64]>,
    pub candidates: usize,
}

/// A node of a tree that keeps no rows. It is its own record.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(crate) struct Branch {
    /// The left child, which the right one follows; 0 for a leaf.
    pub left: u32,
    pub axis: u32,
    /// Points at or below this go left.
    pub threshold: f64,
}

/// One weight for each training row, all 0 between queries.
#[derive(Default)]
pub(crate) struct LeafWeights(Vec<f64>);

impl Forest {
    /// Runs in the caller's thread pool.
    pub fn grow(
        training: &Training,
        n_trees: usize,
        leaf_size: usize,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let has_counts = training.observations.has_gaps() && training.n_labels() <= MAX_PAIR_LABELS;
        let inputs = GrowthInputs {
            coordinates: &coordinates(&training.points)?,
            targets: &targets(training, has_counts, seed)?,
            has_counts,
            weights: training.weights.as_deref(),
            leaf_size,
            candidates: (1.5 * (training.width() as f64).sqrt()).ceil() as usize,
            rounds: 1,
        };
        Self::grow_from(&inputs, &[], Widths::for_points(&training.points), n_trees, seed, runtime)
    }

    /// Trees that split on any targets of about unit variance, and on the features' ranks, which
    /// frees them from long tails. Runs in the caller's thread pool.
    pub fn regress(
        &Regressed { points, targets, weights, candidates }: &Regressed,
        n_trees: usize,
        leaf_size: usize,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut ranks = coordinates(points)?;
        let axes = ranks.values_mut().par_chunks_mut(points.height()).map(Quantiles::rank);
        let axes = axes.collect::<Result<Vec<_>>>()?;
        let mut weighted =
            Matrix::try_zeros(targets.height(), targets.width().next_multiple_of(LANES))?;
        for (row, (cells, targets)) in weighted.rows_mut().zip(targets.rows()).enumerate() {
            cells
                .iter_mut()
                .zip(targets)
                .for_each(|(cell, x)| *cell = x * weights.map_or(1.0, |all| all[row]) as f32);
        }
        let inputs = GrowthInputs {
            coordinates: &ranks,
            targets: &weighted,
            has_counts: false,
            weights,
            leaf_size,
            candidates,
            rounds: 1,
        };
        Self::grow_from(&inputs, &axes, Widths::for_points(points), n_trees, seed, runtime)
    }

    /// Just the splits of such trees, on the features as they are, so that they reach into the tails.
    /// Runs in the caller's thread pool.
    pub fn outline(
        &Regressed { points, targets, candidates, .. }: &Regressed,
        n_trees: usize,
        leaf_size: usize,
        seed: u64,
    ) -> Result<Vec<Vec<Branch>>> {
        let mut padded =
            Matrix::try_zeros(targets.height(), targets.width().next_multiple_of(LANES))?;
        padded
            .rows_mut()
            .zip(targets.rows())
            .for_each(|(cells, own)| cells[..own.len()].copy_from_slice(own));
        let inputs = GrowthInputs {
            coordinates: &coordinates(points)?,
            targets: &padded,
            has_counts: false,
            weights: None,
            leaf_size,
            candidates,
            rounds: candidates.div_ceil(points.width()),
        };
        let tree = |index: usize| {
            let rows = memory::collect(0..points.height() as u32)?;
            let tree = Tree::grow(
                &inputs,
                rows,
                Thresholds::AcrossRange,
                stream(seed, Purpose::Tree, index),
            );
            Ok(tree
                .nodes
                .iter()
                .map(|&Node { left, axis, threshold, .. }| Branch { left, axis, threshold })
                .collect())
        };
        (0..n_trees).into_par_iter().map(tree).collect()
    }

    fn grow_from(
        inputs: &GrowthInputs,
        ranked_axes: &[Quantiles],
        widths: Widths,
        n_trees: usize,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let n_rows = inputs.targets.height();
        // A row takes up to two nodes in a growing vector, and sampling may list every row.
        let tree_bytes = n_rows.min(MAX_TREE_ROWS) * 5 * size_of::<Node>() + 4 * n_rows;
        let done = AtomicUsize::new(0);
        let trees = (0..n_trees).into_par_iter().map(|index| {
            runtime.check()?;
            memory::require_in_series(index, tree_bytes)?;
            let mut random = stream(seed, Purpose::Tree, index);
            let rows = sample(&mut random, n_rows, MAX_TREE_ROWS).into_iter().map(|row| row as u32);
            let thresholds =
                if index % 2 == 0 { Thresholds::BetweenRows } else { Thresholds::AcrossRange };
            let mut tree = Tree::grow(inputs, rows.collect(), thresholds, random);
            for node in
                tree.nodes.iter_mut().filter(|node| node.left != 0 && !ranked_axes.is_empty())
            {
                node.threshold = ranked_axes[node.axis as usize].threshold(node.threshold);
            }
            if ranked_axes.is_empty() && n_rows >= MIN_SHORTENED_ROWS {
                tree.shorten_thresholds(inputs.coordinates);
            }
            runtime.report("growing trees", done.fetch_add(1, Ordering::Relaxed) + 1, n_trees);
            Ok(PackedTree::new(&tree, widths))
        });
        Ok(Self { widths, trees: trees.collect::<Result<_>>()? })
    }

    /// Each tree shares one vote among the rows of the query's leaf. The weights are then scaled
    /// to sum to their effective sample size, so that they count as that many neighbors would.
    pub fn neighbors(
        &self,
        query: &[f64],
        leaf_size: usize,
        n_rows: usize,
        weights: &mut LeafWeights,
        neighbors: &mut Vec<Neighbor>,
    ) {
        if weights.0.len() < n_rows {
            weights.0.resize(n_rows, 0.0);
        }
        neighbors.clear();
        for (index, tree) in self.trees.iter().enumerate() {
            // Identical points make huge leaves. Each tree then samples other rows of its leaf.
            let leaf = tree.leaf(query, leaf_size, self.widths);
            let step = (leaf.len() / leaf_size.saturating_mul(4).max(LEAF_SAMPLE)).max(1);
            let leaf = (leaf.start + index % step..leaf.end).step_by(step);
            let share = 1.0 / leaf.len() as f64;
            for row in leaf.map(|place| tree.row(place, self.widths)) {
                let weight = &mut weights.0[row];
                if *weight == 0.0 {
                    neighbors.push(Neighbor { row, weight: 0.0 });
                }
                *weight += share;
            }
        }
        let squares: f64 = neighbors.iter().map(|neighbor| weights.0[neighbor.row].powi(2)).sum();
        for neighbor in neighbors {
            neighbor.weight =
                std::mem::take(&mut weights.0[neighbor.row]) * self.trees.len() as f64 / squares;
        }
    }

    /// At most the neighbors of a query. A sampled leaf is under twice the size aimed for.
    pub fn most_neighbors(&self, leaf_size: usize) -> usize {
        leaf_size.saturating_mul(4).max(LEAF_SAMPLE).saturating_mul(2 * self.trees.len())
    }
}

/// The points, with one row for each coordinate.
fn coordinates(points: &Matrix) -> Result<Matrix> {
    let (n_rows, width) = (points.height(), points.width());
    let mut columns = memory::with_capacity(n_rows * width)?;
    columns.extend((0..width).flat_map(|axis| points.rows().map(move |point| point[axis])));
    Ok(Matrix::new(n_rows, columns))
}

/// +1, -1 or 0 for each pair of labels; with many labels, each label's net wins, added with a
/// random sign to one of a fixed number of sums, which keeps distances in expectation.
fn targets(training: &Training, has_counts: bool, seed: u64) -> Result<Matrix<f32>> {
    let n_labels = training.n_labels();
    let by_pairs = n_labels <= MAX_PAIR_LABELS;
    let used = if by_pairs { n_labels * (n_labels - 1) / 2 } else { n_labels.min(SKETCH_WIDTH) };
    let mut random = stream(seed, Purpose::Sketch, 0);
    let signs: Vec<f64> = (0..n_labels).map(|_| if random.random() { 1.0 } else { -1.0 }).collect();
    let padded = used.next_multiple_of(LANES);
    let width = if has_counts { 2 * padded } else { padded };
    let mut targets = Matrix::<f32>::try_zeros(training.n_rows(), width)?;
    targets.values_mut().par_chunks_mut(width).enumerate().for_each(|(index, target)| {
        let (row, weight) = (training.observations.row(index), training.weight(index));
        if by_pairs {
            let pairs = (0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b)));
            for (slot, (a, b)) in pairs.enumerate() {
                let (wins, loses) = (row.beats(a, b), row.beats(b, a));
                target[slot] = weight as f32 * (f32::from(wins) - f32::from(loses));
                if has_counts && (wins || loses || row.ties(a, b)) {
                    target[padded + slot] = weight as f32;
                }
            }
        } else {
            let unit = weight / row.n_observed() as f64;
            for (label, sign) in signs.iter().enumerate() {
                target[label % used] += (unit * sign * row.net_wins(label)) as f32;
            }
        }
    });
    Ok(targets)
}
