//! Where a model is wrong on a table too large to hold, and by how much.
//!
//! Trees are grown on the rows that surprised the model most, among which a rare pattern is no
//! longer rare. All rows are then summed in those trees' leaves, and by their words and levels. A
//! node or a column shifts the forecast only where its sum is clear, so the size has a bound.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Branch, Forest, Regressed};
use crate::base::{Reader, Result, intact, memory};
use crate::data::Points;
use crate::math::Matrix;

const TREES: usize = 10;
const LEAF_SIZE: usize = 40;
/// A node tries each axis so often, or less where that would make more splits than this.
const ROUNDS: usize = 8;
const MAX_CANDIDATES: usize = 400;
/// An output's shift is shrunk as if its square in standard errors were less by this much.
const SHRINKAGE: f64 = 3.0;

/// For some rows and one output: their number, their weight, and the weighted sums of the residual
/// and of its square.
pub(crate) type Sums = [f32; 4];

/// The trees, before any row is summed. It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Outline {
    trees: Vec<Vec<Branch>>,
    n_columns: usize,
}

fn leaf(tree: &[Branch], point: &[f64]) -> usize {
    let mut at = 0;
    while let Branch { left: left @ 1.., axis, threshold } = tree[at] {
        at = left as usize + usize::from(point[axis as usize] > threshold);
    }
    at
}

impl Outline {
    /// `n_columns` is the sparse width. Runs in the caller's thread pool.
    pub fn grow(
        points: &Matrix,
        residuals: &Matrix<f32>,
        n_columns: usize,
        seed: u64,
    ) -> Result<Self> {
        let known = memory::collect(
            residuals.values().iter().map(|&it| if it.is_nan() { 0.0 } else { it }),
        )?;
        let targets = &Matrix::new(residuals.width(), known);
        let rows = Regressed {
            points,
            targets,
            weights: None,
            candidates: (ROUNDS * points.width()).min(MAX_CANDIDATES).max(points.width()),
        };
        let trees = match points.height() {
            0 => Vec::new(),
            _ => Forest::outline(&rows, TREES, LEAF_SIZE.max(4 * residuals.width()), seed)?,
        };
        Ok(Self { trees, n_columns })
    }

    fn n_cells(&self) -> usize {
        self.trees.iter().map(Vec::len).sum::<usize>() + self.n_columns
    }

    /// Adds rows to `sums`, which has a row for each node and then for each column, or is empty.
    pub fn add(
        &self,
        points: &Points,
        residuals: &[f32],
        worths: &[[f64; 2]],
        sums: &mut Vec<Sums>,
    ) -> Result<()> {
        let width = residuals.len() / points.height().max(1);
        if sums.is_empty() {
            *sums = memory::filled([0.0; 4], self.n_cells() * width)?;
        }
        for (row, (residuals, worth)) in
            residuals.chunks_exact(width.max(1)).zip(worths).enumerate()
        {
            let ([count, weight], mut start) = (worth.map(|it| it as f32), 0);
            let mut add = |cell: usize| {
                for (sum, &x) in
                    sums[cell * width..].iter_mut().zip(residuals).filter(|it| !it.1.is_nan())
                {
                    *sum = [
                        sum[0] + count,
                        sum[1] + weight,
                        sum[2] + weight * x,
                        sum[3] + weight * x * x,
                    ];
                }
            };
            for tree in &self.trees {
                add(start + leaf(tree, points.row(row)));
                start += tree.len();
            }
            points.sparse_row(row).iter().for_each(|cell| add(start + cell.0 as usize));
        }
        Ok(())
    }

    pub fn settle(&self, sums: &[Sums]) -> Result<Correction> {
        let width = sums.len() / self.n_cells().max(1);
        let mut sums =
            Matrix::new(width.max(1), memory::collect(sums.iter().map(|it| it.map(f64::from)))?);
        // The largest of so many standard normal squares is about this.
        let (clear, mut start) = (2.0 * (sums.values().len() as f64).ln(), 0);
        let mut trees = Vec::new();
        for tree in &self.trees {
            for (at, node) in tree.iter().enumerate().rev().filter(|it| it.1.left > 0) {
                for output in 0..width {
                    let [left, right] =
                        [0, 1].map(|side| sums.row(start + node.left as usize + side)[output]);
                    sums.row_mut(start + at)[output] =
                        std::array::from_fn(|it| left[it] + right[it]);
                }
            }
            let mut shifts = vec![vec![0.0; width]; tree.len()];
            let mut has_moved = vec![false; tree.len()];
            for (at, node) in tree.iter().enumerate() {
                has_moved[at] = follow(&mut shifts[at], sums.row(start + at), clear);
                for child in (node.left as usize..).take(2).filter(|_| node.left > 0) {
                    shifts[child] = shifts[at].clone();
                }
            }
            trees.push(pruned(tree, &shifts, has_moved));
            start += tree.len();
        }
        let columns = sums.rows().skip(start).take(self.n_columns);
        let squares = columns.clone().flatten().filter_map(|sums| surprise(sums, 0.0));
        // Where many columns matter a little, each is shrunk by how much they do on the whole.
        let (excess, count) =
            squares.fold((0.0, 0.0), |all, it| (all.0 + (it.1.min(clear) - 1.0), all.1 + it.2));
        let (n_filled, per_row) =
            (columns.clone().flatten().filter(|it| it[0] > 0.0).count() as f64, excess / count);
        let per_row = if excess > 5.0 * (2.0 * n_filled).sqrt() { per_row } else { 0.0 };
        let shifted = columns.zip(0..).filter_map(|(sums, column)| {
            let mut shift = vec![0.0; width];
            if !follow(&mut shift, sums, clear) && per_row > 0.0 {
                let shrunk = |(mean, _, count)| mean * count * per_row / (1.0 + count * per_row);
                shift =
                    sums.iter().map(|it| surprise(it, 0.0).map_or(0.0, shrunk) as f32).collect();
            }
            shift.iter().any(|&it| it != 0.0).then_some((column, shift))
        });
        Ok(Correction { width, trees, columns: shifted.collect() })
    }
}

/// The mean residual beyond `shift`, its square in standard errors, and the rows. That error goes by the
/// mean square, so a few rows can never be clear.
fn surprise(&[count, weight, sum, squares]: &[f64; 4], shift: f64) -> Option<(f64, f64, f64)> {
    let (mean, squares) =
        (sum / weight - shift, (squares - 2.0 * shift * sum) / weight + shift * shift);
    (squares > 1e-12).then(|| (mean, count * (mean * mean / squares).min(1.0), count))
}

/// Moves the shifts to what the rows show, if any output is `clear`ly off.
fn follow(shifts: &mut [f32], sums: &[[f64; 4]], clear: f64) -> bool {
    let found =
        Vec::from_iter(shifts.iter().zip(sums).map(|(&shift, sums)| surprise(sums, shift.into())));
    let is_off = found.iter().flatten().any(|it| it.1 > clear);
    for (shift, (mean, square, _)) in
        shifts.iter_mut().zip(found).filter_map(|it| Some((it.0, it.1.filter(|_| is_off)?)))
    {
        *shift += (mean * (1.0 - SHRINKAGE / square).max(0.0)) as f32;
    }
    is_off
}

/// Without the splits below which nothing moves. Only leaves have shifts.
fn pruned(
    tree: &[Branch],
    shifts: &[Vec<f32>],
    mut has_moved: Vec<bool>,
) -> (Vec<Branch>, Vec<Vec<f32>>) {
    let mut is_needed = vec![false; tree.len()];
    for (at, node) in tree.iter().enumerate().rev().filter(|it| it.1.left > 0) {
        is_needed[at] = has_moved[node.left as usize] || has_moved[node.left as usize + 1];
        has_moved[at] |= is_needed[at];
    }
    let (mut kept, mut nodes, mut leaves) = (vec![0], Vec::new(), Vec::new());
    while let Some(&at) = kept.get(nodes.len()) {
        nodes.push(Branch { left: if is_needed[at] { kept.len() as u32 } else { 0 }, ..tree[at] });
        leaves.push(if is_needed[at] { Vec::new() } else { shifts[at].clone() });
        kept.extend((tree[at].left as usize..).take(2).filter(|_| is_needed[at]));
    }
    (nodes, leaves)
}

/// It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Correction {
    width: usize,
    /// Each node, and its shifts if it is a leaf.
    trees: Vec<(Vec<Branch>, Vec<Vec<f32>>)>,
    /// Ascending sparse columns, with their shifts.
    columns: Vec<(u32, Vec<f32>)>,
}

impl Correction {
    /// The trees' mean or that of one of the row's columns, whichever is largest. Each was measured
    /// alone, so their sum would count one pattern several times.
    pub fn shifts(&self, points: &Points, row: usize) -> Vec<f64> {
        let mut mean = vec![0.0; self.width];
        for (nodes, shifts) in &self.trees {
            let own = mean.iter_mut().zip(&shifts[leaf(nodes, points.row(row))]);
            own.for_each(|(sum, &shift)| *sum += f64::from(shift) / self.trees.len() as f64);
        }
        let found = points
            .sparse_row(row)
            .iter()
            .filter_map(|cell| self.columns.binary_search_by_key(&cell.0, |it| it.0).ok());
        let size = |shifts: &[f64]| shifts.iter().map(|it| it * it).sum::<f64>();
        let columns =
            found.map(|at| Vec::from_iter(self.columns[at].1.iter().map(|&it| f64::from(it))));
        columns.fold(mean, |most, own| if size(&own) > size(&most) { own } else { most })
    }

    /// `width` is that of a point.
    pub fn read(reader: &mut Reader, width: usize) -> Result<Self> {
        let all: Self = reader.read()?;
        let are_shifts =
            |shifts: &[f32]| shifts.len() == all.width && shifts.iter().all(|it| it.abs() <= 1e6);
        let is_tree = |(nodes, shifts): &(Vec<Branch>, Vec<Vec<f32>>)| {
            let is_node =
                |(at, (node, shifts)): (usize, (&Branch, &Vec<f32>))| match node.left as usize {
                    0 => are_shifts(shifts),
                    left => left > at && left + 1 < nodes.len() && (node.axis as usize) < width,
                };
            !nodes.is_empty()
                && nodes.len() == shifts.len()
                && nodes.iter().zip(shifts).enumerate().all(is_node)
        };
        let is_sound = all.width <= 2 * crate::base::limits::MAX_LABELS
            && all.trees.iter().all(is_tree)
            && all.columns.iter().all(|it| are_shifts(&it.1));
        intact(is_sound, "correction").map(|()| all)
    }
}
