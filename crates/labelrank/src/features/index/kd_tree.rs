//! Exact search in few dimensions.
//!
//! Each node knows its bounding box and its lowest row, which together bound its best possible
//! hit in (distance, row) order. Duplicates are therefore pruned like anything else.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use rayon::prelude::*;

use super::metric::Metric;
use super::nearest::{Hit, Nearest};
use crate::base::{Result, memory};
use crate::math::Matrix;

pub(super) const MAX_WIDTH: usize = 12;
const LEAF: usize = 64;
const LANES: usize = 8;
/// Subtrees with fewer rows are built on one thread.
const PARALLEL_ROWS: usize = 1 << 15;
/// The rows that choose a split's axis and pivot.
const SAMPLE: usize = 9;
/// Past this depth the pivot is the exact median, which bounds the depth whatever the data.
const MAX_PIVOT_DEPTH: usize = 60;

/// Nodes are in pre-order: a left child follows its parent.
#[derive(Clone, Copy, Default)]
struct Node {
    /// No point on the left is above this on the axis, and none on the right is below it.
    split: f64,
    axis: u32,
    /// How far ahead the right child is; 0 for a leaf.
    right: u32,
    start: u32,
    n_rows: u32,
    lowest_row: u32,
}

#[derive(Default)]
struct Nodes {
    list: Vec<Node>,
    /// For each node, the least and the greatest value of each coordinate.
    boxes: Vec<[f64; 2]>,
}

pub(super) struct KdTree {
    level: Level,
    metric: Metric,
    width: usize,
    nodes: Nodes,
    /// For each leaf, coordinate after coordinate; padded so that a full leaf can be read anywhere.
    tiles: Vec<f64>,
    rows: Vec<u32>,
}

impl KdTree {
    /// The width must be at most [`MAX_WIDTH`]. Runs in the caller's thread pool.
    pub fn new(level: Level, points: &Matrix, metric: Metric) -> Result<Self> {
        let (width, size) = (points.width(), points.values().len());
        let mut tiles = memory::zeros(size + LEAF)?;
        (tiles[..size].par_chunks_mut(1 << 16).zip(points.values().par_chunks(1 << 16)))
            .for_each(|(copy, values)| copy.copy_from_slice(values));
        let mut rows = memory::collect(0..points.height() as u32)?;
        // The nodes with their boxes, in vectors that grow and merge, and the keys of a median.
        let n_nodes = 4 * points.height() / LEAF;
        memory::require_for::<u8>(3 * n_nodes * (32 + 16 * width) + 8 * points.height())?;
        let mut nodes = Nodes::default();
        nodes.build(&mut tiles[..size], &mut rows, 0, 0);
        Ok(Self { level, metric, width, nodes, tiles, rows })
    }

    /// A leaf near the query. Queries sorted by it reuse what is in the cache.
    pub fn locate(&self, query: &[f64]) -> u32 {
        let mut at = 0;
        while let Some(node) =
            self.nodes.list.get(at).filter(|node| node.n_rows as usize > 4 * LEAF)
        {
            at += std::hint::select_unpredictable(
                query[node.axis as usize] > node.split,
                node.right as usize,
                1,
            );
        }
        at as u32
    }

    pub fn search(&self, query: &[f64], admit: &dyn Fn(usize) -> bool, nearest: &mut Nearest) {
        // The metric is a constant in each copy of the loop.
        match self.metric {
            Metric::Squared => {
                dispatch!(self.level, simd => self.walk(simd, Metric::Squared, query, admit, nearest))
            }
            Metric::Absolute => {
                dispatch!(self.level, simd => self.walk(simd, Metric::Absolute, query, admit, nearest))
            }
        }
    }

    /// No row under the node precedes this hit.
    #[inline(always)]
    fn bound(&self, metric: Metric, at: usize, query: &[f64]) -> Hit {
        let sides = &self.nodes.boxes[at * self.width..][..self.width];
        let key = sides.iter().zip(query).fold(0.0, |sum, (&[min, max], &x)| {
            let inside = if x < min { min } else { x };
            sum + metric.term(x - if inside > max { max } else { inside })
        });
        Hit { key, row: self.nodes.list[at].lowest_row as usize }
    }

    #[inline(always)]
    fn walk<S: Simd>(
        &self,
        simd: S,
        metric: Metric,
        query: &[f64],
        admit: &dyn Fn(usize) -> bool,
        nearest: &mut Nearest,
    ) {
        // Far children, each with the distance to its side of the split.
        let mut stack = [(0.0, 0); MAX_PIVOT_DEPTH + 32];
        let mut depth = 1;
        while depth > 0 {
            depth -= 1;
            let (gap, mut at) = stack[depth];
            if gap > nearest.worst().key || !self.bound(metric, at, query).precedes(nearest.worst())
            {
                continue;
            }
            let mut node = &self.nodes.list[at];
            while node.right != 0 {
                let (lead, right) =
                    (query[node.axis as usize] - node.split, at + node.right as usize);
                let near = std::hint::select_unpredictable(lead > 0.0, right, at + 1);
                stack[depth] = (metric.term(lead), right + at + 1 - near);
                depth += usize::from(stack[depth].0 <= nearest.worst().key);
                at = near;
                node = &self.nodes.list[at];
            }
            self.scan_leaf(simd, metric, node, query, admit, nearest);
        }
    }

    #[inline(always)]
    fn scan_leaf<S: Simd>(
        &self,
        simd: S,
        metric: Metric,
        leaf: &Node,
        query: &[f64],
        admit: &dyn Fn(usize) -> bool,
        nearest: &mut Nearest,
    ) {
        let (start, n_rows) = (leaf.start as usize, leaf.n_rows as usize);
        let tile = &self.tiles[start * self.width..];

        // Every leaf is measured as if it were full, since its length could not be predicted.
        let mut keys = Keys {
            vectors: [f64x8::splat(simd, 0.0); LEAF / LANES],
            occupied: u64::MAX >> (LEAF - n_rows),
        };
        for (axis, &x) in query.iter().enumerate() {
            let coordinates = &tile[axis * n_rows..][..LEAF];
            for (sum, coordinates) in keys.vectors.iter_mut().zip(coordinates.chunks_exact(LANES)) {
                let difference = f64x8::from_slice(simd, coordinates) - x;
                *sum += if metric == Metric::Squared {
                    difference * difference
                } else {
                    difference.abs()
                };
            }
        }
        let least = keys.vectors.iter().fold(keys.vectors[0], |least, &keys| least.min(keys));
        if !least.simd_le(nearest.worst().key).any_true() {
            return;
        }
        let mut close = keys.within(nearest.worst().key);
        while close != 0 {
            // The nearest go first, so that fewer are inserted only to be displaced.
            let mut first = close;
            if close.count_ones() as usize > 2 * nearest.k() {
                first = keys.about_k(close, nearest.k());
            }
            close &= !first;
            while first != 0 {
                let lane = first.trailing_zeros() as usize;
                first &= first - 1;
                let hit = Hit {
                    key: keys.vectors[lane / LANES][lane % LANES],
                    row: self.rows[start + lane] as usize,
                };
                if admit(hit.row) {
                    nearest.insert(simd, hit);
                }
            }
            if close != 0 {
                close &= keys.within(nearest.worst().key);
            }
        }
    }
}

/// The keys of a leaf's lanes.
struct Keys<S: Simd> {
    vectors: [f64x8<S>; LEAF / LANES],
    /// A bit for each lane that holds a row.
    occupied: u64,
}

impl<S: Simd> Keys<S> {
    #[inline(always)]
    fn within(&self, limit: f64) -> u64 {
        let mut lanes = 0;
        for keys in self.vectors.iter().rev() {
            lanes = (lanes << LANES) + keys.simd_le(limit).to_bitmask();
        }
        lanes & self.occupied
    }

    /// At least `k` of the `lanes`, with the lowest keys.
    #[inline(always)]
    fn about_k(&self, mut lanes: u64, k: usize) -> u64 {
        let (mut low, mut high) = (0.0, self.vectors[0].reduce_max());
        for _ in 0..4 {
            let middle = (low + high) / 2.0;
            let fewer = lanes & self.within(middle);
            (low, high, lanes) = std::hint::select_unpredictable(
                fewer.count_ones() as usize >= k,
                (low, middle, fewer),
                (middle, high, lanes),
            );
        }
        lanes
    }
}

impl Nodes {
    /// Appends the subtree of `rows`, reordering them and their `points`, which leaves transpose.
    fn build(&mut self, points: &mut [f64], rows: &mut [u32], start: usize, depth: usize) {
        let (n_rows, width, at) = (rows.len(), points.len() / rows.len(), self.list.len());
        self.list.push(Node { start: start as u32, n_rows: n_rows as u32, ..Node::default() });
        if n_rows <= LEAF {
            self.list[at].lowest_row = rows.iter().copied().min().unwrap_or(0);
            let mut copy = [0.0; LEAF * MAX_WIDTH];
            copy[..points.len()].copy_from_slice(points);
            for (axis, lanes) in points.chunks_exact_mut(n_rows).enumerate() {
                let (mut min, mut max) = (f64::INFINITY, f64::NEG_INFINITY);
                for (lane, point) in lanes.iter_mut().zip(copy.chunks_exact(width)) {
                    *lane = point[axis];
                    (min, max) = (
                        if *lane < min { *lane } else { min },
                        if *lane > max { *lane } else { max },
                    );
                }
                self.boxes.push([min, max]);
            }
            return;
        }

        let (axis, pivot) = choose_split(points, rows, depth);
        let n_left = partition(points, rows, axis, pivot);
        let (points, rows) = (points.split_at_mut(n_left * width), rows.split_at_mut(n_left));
        self.boxes.resize((at + 1) * width, [0.0; 2]);
        let right;
        if n_rows >= PARALLEL_ROWS {
            let mut other = Self::default();
            rayon::join(
                || self.build(points.0, rows.0, start, depth + 1),
                || other.build(points.1, rows.1, start + n_left, depth + 1),
            );
            right = self.list.len();
            self.list.extend(other.list);
            self.boxes.extend(other.boxes);
        } else {
            self.build(points.0, rows.0, start, depth + 1);
            right = self.list.len();
            self.build(points.1, rows.1, start + n_left, depth + 1);
        }
        let lowest_row = self.list[at + 1].lowest_row.min(self.list[right].lowest_row);
        self.list[at] = Node {
            split: pivot.key,
            axis: axis as u32,
            right: (right - at) as u32,
            lowest_row,
            ..self.list[at]
        };
        for axis in 0..width {
            let (a, b) = (self.boxes[(at + 1) * width + axis], self.boxes[right * width + axis]);
            self.boxes[at * width + axis] = [a[0].min(b[0]), a[1].max(b[1])];
        }
    }
}

/// The axis on which a sample spreads most, and its median there by (coordinate, row).
fn choose_split(points: &[f64], rows: &[u32], depth: usize) -> (usize, Hit) {
    let width = points.len() / rows.len();
    let sample: [usize; SAMPLE] = std::array::from_fn(|i| (2 * i + 1) * rows.len() / (2 * SAMPLE));
    let spread = |axis: usize| {
        let values = sample.map(|at| points[at * width + axis]);
        let mean = values.iter().sum::<f64>() / SAMPLE as f64;
        values.iter().map(|value| (value - mean).abs()).sum::<f64>()
    };
    let axis = (0..width)
        .map(|axis| (spread(axis), axis))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(0, |widest| widest.1);
    let key = |at: usize| Hit { key: points[at * width + axis], row: rows[at] as usize };
    let median = |hits: &mut [Hit]| *hits.select_nth_unstable_by(hits.len() / 2, Hit::compare).1;
    match depth < MAX_PIVOT_DEPTH {
        true => (axis, median(&mut sample.map(key))),
        false => (axis, median(&mut (0..rows.len()).map(key).collect::<Vec<_>>())),
    }
}

/// Moves the rows that precede `pivot` to the front, and counts them.
fn partition(points: &mut [f64], rows: &mut [u32], axis: usize, pivot: Hit) -> usize {
    /// Swaps on every step, so that no branch depends on the data.
    fn with_width<const WIDTH: usize>(
        points: &mut [f64],
        rows: &mut [u32],
        axis: usize,
        pivot: Hit,
    ) -> usize {
        let (points, mut n_left) = (&mut points.as_chunks_mut::<WIDTH>().0[..rows.len()], 0);
        for at in 0..rows.len() {
            let (point, row) = (points[at], rows[at]);
            let goes_left = Hit { key: points[at][axis], row: row as usize }.precedes(pivot);
            (points[at], rows[at]) = (points[n_left], rows[n_left]);
            (points[n_left], rows[n_left]) = (point, row);
            n_left += usize::from(goes_left);
        }
        n_left
    }
    macro_rules! for_widths {
        ($($width:literal)*) => { [$(with_width::<$width>),*] };
    }
    type Partition = fn(&mut [f64], &mut [u32], usize, Hit) -> usize;
    let by_width: [Partition; MAX_WIDTH] = for_widths!(1 2 3 4 5 6 7 8 9 10 11 12);
    by_width[points.len() / rows.len() - 1](points, rows, axis, pivot)
}
