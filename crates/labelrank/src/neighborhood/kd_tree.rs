//! Exact search in few dimensions.
//!
//! Each node knows its bounding box and its lowest row, which together bound its best possible
//! hit in (distance, row) order. Duplicates are therefore pruned like anything else. Splits fall
//! on multiples of the leaf size, so every leaf but the last is a full SIMD tile.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::metric::Metric;
use super::nearest::{Hit, Nearest};
use crate::data::Matrix;

pub(super) const MAX_WIDTH: usize = 16;
const LEAF: usize = 32;
/// Subtrees with fewer rows are built on one thread.
const PARALLEL_ROWS: usize = 4_096;
const SAMPLE: usize = 15;
const SWAP_BLOCK: usize = 128;

/// Nodes are in pre-order: a left child follows its parent.
#[derive(Clone, Copy, Default)]
struct Node {
    /// The leaves under the left child; 0 for a leaf.
    left_leaves: u32,
    lowest_row: u32,
}

pub(super) struct KdTree {
    metric: Metric,
    width: usize,
    nodes: Vec<Node>,
    /// For each node, (min, max) of each coordinate.
    boxes: Vec<[f64; 2]>,
    /// For each leaf, coordinate after coordinate; infinite where the last leaf has no row.
    tiles: Vec<f64>,
    rows: Vec<u32>,
}

/// The part of the tree's arrays that belongs to one subtree.
struct Subtree<'a> {
    width: usize,
    nodes: &'a mut [Node],
    boxes: &'a mut [[f64; 2]],
    /// Row after row, until a leaf transposes its own.
    points: &'a mut [f64],
    rows: &'a mut [u32],
}

impl KdTree {
    /// Runs in the caller's thread pool.
    pub fn new(points: &Matrix, metric: Metric) -> Self {
        use rayon::prelude::*;
        let (n_rows, width) = (points.height(), points.width());
        let n_leaves = n_rows.div_ceil(LEAF);
        let mut tiles = vec![0.0; n_leaves * LEAF * width];
        (tiles.par_chunks_mut(1 << 16).zip(points.values().par_chunks(1 << 16)))
            .for_each(|(copy, values)| copy[..values.len()].copy_from_slice(values));
        let mut rows: Vec<u32> = (0..n_rows as u32).collect();
        let mut nodes = vec![Node::default(); 2 * n_leaves - 1];
        let mut boxes = vec![[0.0; 2]; nodes.len() * width];
        Subtree {
            width,
            nodes: &mut nodes,
            boxes: &mut boxes,
            points: &mut tiles,
            rows: &mut rows,
        }
        .build();
        Self { metric, width, nodes, boxes, tiles, rows }
    }

    /// A leaf near the query. Queries sorted by it reuse what is in the cache.
    pub fn locate(&self, query: &[f64]) -> u32 {
        let (mut node, mut leaf) = (0, 0);
        while self.nodes[node].left_leaves as usize * LEAF > 256 {
            let left_leaves = self.nodes[node].left_leaves as usize;
            let (left, right) = (node + 1, node + 2 * left_leaves);
            let go_right = self.bound(self.metric, right, query).key
                < self.bound(self.metric, left, query).key;
            (node, leaf) = if go_right { (right, leaf + left_leaves) } else { (left, leaf) };
        }
        leaf as u32
    }

    pub fn search(
        &self,
        level: Level,
        query: &[f64],
        admit: &dyn Fn(usize) -> bool,
        nearest: &mut Nearest,
    ) {
        match self.metric {
            Metric::Squared => {
                dispatch!(level, simd => self.walk(simd, Metric::Squared, query, admit, nearest))
            }
            Metric::Absolute => {
                dispatch!(level, simd => self.walk(simd, Metric::Absolute, query, admit, nearest))
            }
        }
    }

    /// No row under the node precedes this hit.
    #[inline(always)]
    fn bound(&self, metric: Metric, node: usize, query: &[f64]) -> Hit {
        let sides = &self.boxes[node * self.width..][..self.width];
        let key = sides.iter().zip(query).fold(0.0, |sum, (&[min, max], &x)| {
            let inside = if x < min { min } else { x };
            sum + metric.term(x - if inside > max { max } else { inside })
        });
        Hit { key, row: self.nodes[node].lowest_row as usize }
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
        // A child has at most 7/8 of its parent's leaves, rounded up, which bounds the depth.
        let mut stack = [(0.0, 0_u32, 0_u32); 128];
        let mut depth = 1;
        'pending: while depth > 0 {
            depth -= 1;
            let (key, node, leaf) = stack[depth];
            let (mut node, mut leaf) = (node as usize, leaf as usize);
            if key >= nearest.worst().key
                && !self.bound(metric, node, query).precedes(nearest.worst())
            {
                continue;
            }
            while self.nodes[node].left_leaves > 0 {
                let left_leaves = self.nodes[node].left_leaves as usize;
                let (left, right) = (node + 1, node + 2 * left_leaves);
                let left = (self.bound(metric, left, query), left, leaf);
                let right = (self.bound(metric, right, query), right, leaf + left_leaves);
                let (near, far) = std::hint::select_unpredictable(
                    right.0.precedes(left.0),
                    (right, left),
                    (left, right),
                );
                if !near.0.precedes(nearest.worst()) {
                    continue 'pending;
                }
                stack[depth] = (far.0.key, far.1 as u32, far.2 as u32);
                depth += usize::from(far.0.precedes(nearest.worst()));
                (_, node, leaf) = near;
            }

            let mut sums = [f64x8::splat(simd, 0.0); LEAF / 8];
            let tile = &self.tiles[leaf * LEAF * self.width..][..LEAF * self.width];
            for (coordinates, &x) in tile.chunks_exact(LEAF).zip(query) {
                for (sum, lanes) in sums.iter_mut().zip(coordinates.chunks_exact(8)) {
                    let difference = f64x8::from_slice(simd, lanes) - x;
                    *sum += if metric == Metric::Squared {
                        difference * difference
                    } else {
                        difference.abs()
                    };
                }
            }
            let mut keys = [0.0; LEAF];
            let mut close = 0;
            for (part, sum) in sums.into_iter().enumerate() {
                sum.store_slice(&mut keys[8 * part..][..8]);
                close |= sum.simd_le(nearest.worst().key.min(f64::MAX)).to_bitmask() << (8 * part);
            }
            while close != 0 {
                let lane = close.trailing_zeros() as usize;
                close &= close - 1;
                let hit = Hit { key: keys[lane], row: self.rows[leaf * LEAF + lane] as usize };
                if hit.precedes(nearest.worst()) && admit(hit.row) {
                    nearest.insert(hit);
                }
            }
        }
    }
}

impl Subtree<'_> {
    fn build(mut self) {
        let (width, n_rows) = (self.width, self.rows.len());
        if n_rows <= LEAF {
            return self.finish_leaf();
        }
        let left_leaves = self.split();
        let (own_node, nodes) = self.nodes.split_at_mut(1);
        let (own_box, boxes) = self.boxes.split_at_mut(width);
        let left_nodes = 2 * left_leaves - 1;
        let (node_halves, box_halves) =
            (nodes.split_at_mut(left_nodes), boxes.split_at_mut(left_nodes * width));
        let points = self.points.split_at_mut(left_leaves * LEAF * width);
        let rows = self.rows.split_at_mut(left_leaves * LEAF);
        let left = Subtree {
            width,
            nodes: node_halves.0,
            boxes: box_halves.0,
            points: points.0,
            rows: rows.0,
        };
        let right = Subtree {
            width,
            nodes: node_halves.1,
            boxes: box_halves.1,
            points: points.1,
            rows: rows.1,
        };
        if n_rows >= PARALLEL_ROWS {
            rayon::join(|| left.build(), || right.build());
        } else {
            left.build();
            right.build();
        }
        let lowest_row = nodes[0].lowest_row.min(nodes[left_nodes].lowest_row);
        own_node[0] = Node { left_leaves: left_leaves as u32, lowest_row };
        for (own, (a, b)) in own_box.iter_mut().zip(boxes.iter().zip(&boxes[left_nodes * width..]))
        {
            *own = [a[0].min(b[0]), a[1].max(b[1])];
        }
    }

    fn finish_leaf(self) {
        let mut copy = [0.0; LEAF * MAX_WIDTH];
        copy[..self.points.len()].copy_from_slice(self.points);
        for (axis, (lanes, side)) in self.points.chunks_exact_mut(LEAF).zip(self.boxes).enumerate()
        {
            let (mut min, mut max) = (f64::INFINITY, f64::NEG_INFINITY);
            lanes.fill(f64::INFINITY);
            for (row, lane) in lanes[..self.rows.len()].iter_mut().enumerate() {
                *lane = copy[row * self.width + axis];
                min = if *lane < min { *lane } else { min };
                max = if *lane > max { *lane } else { max };
            }
            *side = [min, max];
        }
        self.nodes[0].lowest_row = self.rows.iter().copied().min().unwrap_or(0);
    }

    /// Moves the rows that are low on a wide axis to the front, and says how many leaves they fill.
    fn split(&mut self) -> usize {
        let (n_rows, n_leaves) = (self.rows.len(), self.rows.len().div_ceil(LEAF));
        let sample: [usize; SAMPLE] = std::array::from_fn(|i| (2 * i + 1) * n_rows / (2 * SAMPLE));
        let spread = |axis: usize| {
            let values = sample.map(|at| self.points[at * self.width + axis]);
            values
                .windows(2)
                .map(|pair| (pair[1] - values[0]).abs() + (pair[1] - pair[0]).abs())
                .sum::<f64>()
        };
        let spreads = (0..self.width).map(|axis| (spread(axis), axis));
        let axis = spreads.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |(_, axis)| axis);

        // The first pivot picks the nearest leaf boundary; quickselect then moves the split onto it.
        let (mut start, mut end) = (0, n_rows);
        let mut at = self.partition(axis, start, end, SAMPLE / 2);
        let least = (n_leaves / 8).max(1);
        let left_leaves = ((at + LEAF / 2) / LEAF).clamp(least, n_leaves - least);
        let boundary = left_leaves * LEAF;
        while at != boundary && at + 1 != boundary {
            (start, end) = if at < boundary { (at + 1, end) } else { (start, at) };
            // The boxes keep the search exact wherever the split is, so a large node need not
            // pay for moving a few rows to the right side.
            if n_rows > 64 * LEAF && at.abs_diff(boundary) <= LEAF {
                break;
            }
            at = self.partition(axis, start, end, (boundary - start) * SAMPLE / (end - start + 1));
        }
        left_leaves
    }

    /// Partitions `start..end` by (coordinate, row) around the sample's row of the given rank.
    fn partition(&mut self, axis: usize, start: usize, end: usize, rank: usize) -> usize {
        let key = |tree: &Self, at: usize| Hit {
            key: tree.points[at * tree.width + axis],
            row: tree.rows[at] as usize,
        };
        let sample: [usize; SAMPLE] =
            std::array::from_fn(|i| start + (2 * i + 1) * (end - start) / (2 * SAMPLE));
        let values = sample.map(|at| key(self, at).key);
        let below = |value: f64| values.iter().filter(|&&other| other < value).count();
        let chosen = (0..SAMPLE)
            .min_by_key(|&i| (below(values[i]).abs_diff(rank), i.abs_diff(rank)))
            .unwrap_or(0);
        self.swap(start, sample[chosen]);
        let pivot = key(self, start);

        // Offsets of misplaced rows are gathered without branches, a block from each end at a time.
        let (mut low, mut high) = (start + 1, end);
        let (mut highs, mut lows) = ([0_u32; SWAP_BLOCK], [0_u32; SWAP_BLOCK]);
        let n_low = (low..high).filter(|&at| key(self, at).precedes(pivot)).count();
        let middle = low + n_low;
        let (mut n_highs, mut n_lows) = (0, 0);
        loop {
            if n_highs == 0 {
                let stop = middle.min(low + SWAP_BLOCK);
                for at in low..stop {
                    highs[n_highs] = at as u32;
                    n_highs += usize::from(!key(self, at).precedes(pivot));
                }
                low = stop;
            }
            if n_lows == 0 {
                let stop = middle.max(high.saturating_sub(SWAP_BLOCK));
                for at in stop..high {
                    lows[n_lows] = at as u32;
                    n_lows += usize::from(key(self, at).precedes(pivot));
                }
                high = stop;
            }
            while n_highs > 0 && n_lows > 0 {
                (n_highs, n_lows) = (n_highs - 1, n_lows - 1);
                self.swap(highs[n_highs] as usize, lows[n_lows] as usize);
            }
            if low == middle && n_highs == 0 {
                break;
            }
        }
        self.swap(start, middle - 1);
        middle - 1
    }

    #[inline(always)]
    fn swap(&mut self, a: usize, b: usize) {
        self.rows.swap(a, b);
        for axis in 0..self.width {
            self.points.swap(a * self.width + axis, b * self.width + axis);
        }
    }
}
