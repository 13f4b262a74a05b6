//! A grown tree in as few bytes as its numbers need. It runs as it is stored.
//!
//! Only splits are kept, each before those on its left and then those on its right. A split is its
//! threshold, its axis, the rows on its left and the splits on its left.

use borsh::{BorshDeserialize, BorshSerialize};

use super::tree::Tree;
use crate::base::Bytes;
use crate::math::Matrix;

/// Lets any number be read as four bytes.
pub(super) const PADDING: [u8; 3] = [0; 3];
const SAMPLE_ROWS: usize = 1_000;

/// The bytes of each kind of number, which all trees of a forest share.
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(super) struct Widths {
    threshold: u8,
    axis: u8,
    /// Of a training row's index, and of a count.
    row: u8,
}

/// It is the record of format 2.
#[derive(Clone, BorshDeserialize)]
pub(super) struct PackedTree {
    pub splits: Bytes,
    pub rows: Bytes,
}

#[inline(always)]
fn number(bytes: &[u8], at: usize, width: u8) -> usize {
    let word = bytes[at..].first_chunk().map_or(0, |&word| u32::from_le_bytes(word));
    (word & u32::MAX >> (32 - 8 * width)) as usize
}

impl Widths {
    pub fn new(n_rows: usize, n_axes: usize, is_precise: bool) -> Self {
        let width = |most: usize| (1 + most.max(1).ilog2() / 8) as u8;
        Self { threshold: if is_precise { 8 } else { 4 }, axis: width(n_axes), row: width(n_rows) }
    }

    /// With thresholds in single precision, unless that cannot tell these points apart.
    pub fn for_points(points: &Matrix) -> Self {
        let is_blurred = |axis: usize| {
            let rows = points.rows().step_by(points.height().div_ceil(SAMPLE_ROWS));
            let mut values = Vec::from_iter(rows.map(|point| point[axis]));
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            let is_close = |pair: &&[f64]| (pair[1] as f32) <= (pair[0] as f32).next_up().next_up();
            100 * values.windows(2).filter(is_close).count() > values.len()
        };
        Self::new(points.height(), points.width(), (0..points.width()).any(is_blurred))
    }

    pub fn are_sound(self) -> bool {
        [4, 8].contains(&self.threshold)
            && (1..=4).contains(&self.axis)
            && (1..=4).contains(&self.row)
    }

    #[inline(always)]
    pub fn of_split(self) -> usize {
        usize::from(self.threshold + self.axis + 2 * self.row)
    }
}

impl PackedTree {
    /// The tree must be [intact](Tree::is_intact).
    pub fn new(tree: &Tree, widths: Widths) -> Self {
        let nodes = &tree.nodes;
        let mut n_splits = vec![0_u32; nodes.len()];
        for (at, node) in nodes.iter().enumerate().rev().filter(|(_, node)| node.left != 0) {
            n_splits[at] = 1 + n_splits[node.left as usize] + n_splits[node.left as usize + 1];
        }
        let put = |bytes: &mut Vec<u8>, number: u32, width: u8| {
            bytes.extend(&number.to_le_bytes()[..width.into()])
        };
        let mut splits =
            Vec::with_capacity(n_splits[0] as usize * widths.of_split() + PADDING.len());
        let mut pending = vec![0];
        while let Some(node) = pending.pop().map(|at: usize| nodes[at]) {
            let left = node.left as usize;
            if left == 0 {
                continue;
            }
            // Rounded up, so that the rows at the threshold stay on its left.
            let single = node.threshold as f32;
            let single = if f64::from(single) < node.threshold { single.next_up() } else { single };
            match widths.threshold {
                4 => splits.extend(single.to_le_bytes()),
                _ => splits.extend(node.threshold.to_le_bytes()),
            }
            put(&mut splits, node.axis, widths.axis);
            put(&mut splits, nodes[left].end - nodes[left].start, widths.row);
            put(&mut splits, n_splits[left], widths.row);
            pending.extend([left + 1, left]);
        }
        let mut rows =
            Vec::with_capacity(tree.rows.len() * usize::from(widths.row) + PADDING.len());
        tree.rows.iter().for_each(|&row| put(&mut rows, row, widths.row));
        [&mut splits, &mut rows].into_iter().for_each(|bytes| bytes.extend(PADDING));
        Self { splits: Bytes(splits), rows: Bytes(rows) }
    }

    /// Of its splits, and of its rows.
    pub fn counts(&self, widths: Widths) -> (usize, usize) {
        let count =
            |bytes: &Bytes, width: usize| bytes.0.len().saturating_sub(PADDING.len()) / width;
        (count(&self.splits, widths.of_split()), count(&self.rows, widths.row.into()))
    }

    /// The places of the rows of the deepest node on the query's path that has at least `leaf_size`
    /// of them. It is never empty, and a split that makes no sense ends the path.
    #[inline]
    pub fn leaf(&self, query: &[f64], leaf_size: usize, widths: Widths) -> std::ops::Range<usize> {
        let ((mut n_splits, mut end), mut start, mut at) = (self.counts(widths), 0, 0);
        while n_splits > 0 {
            let split = &self.splits.0[at * widths.of_split()..];
            let threshold = match widths.threshold {
                4 => split.first_chunk().map(|&bytes| f32::from_le_bytes(bytes).into()),
                _ => split.first_chunk().map(|&bytes| f64::from_le_bytes(bytes)),
            };
            let counts = usize::from(widths.threshold + widths.axis);
            let middle = start + number(split, counts, widths.row);
            let on_left = number(split, counts + usize::from(widths.row), widths.row);
            let value = query.get(number(split, widths.threshold.into(), widths.axis));
            let goes_right = value.zip(threshold).is_some_and(|(&x, threshold)| x > threshold);
            let (from, to) = if goes_right { (middle, end) } else { (start, middle) };
            if middle >= end || on_left >= n_splits || to - from < leaf_size.max(1) {
                break;
            }
            (start, end) = (from, to);
            (at, n_splits) = if goes_right {
                (at + 1 + on_left, n_splits - 1 - on_left)
            } else {
                (at + 1, on_left)
            };
        }
        start..end
    }

    /// The training row at a place.
    #[inline(always)]
    pub fn row(&self, place: usize, widths: Widths) -> usize {
        number(&self.rows.0, place * usize::from(widths.row), widths.row)
    }

    pub fn is_intact(&self, n_rows: usize, widths: Widths) -> bool {
        let count = self.counts(widths).1;
        count > 0 && (0..count).all(|place| self.row(place, widths) < n_rows)
    }
}
