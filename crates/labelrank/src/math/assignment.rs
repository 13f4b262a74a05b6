//! Exact assignment of labels to positions, by shortest augmenting paths.
//!
//! The solver keeps prices for positions and labels whose sum never exceeds a cost, and matches
//! only *tight* pairs, where it equals the cost. At the end, the optimal assignments are exactly
//! the perfect matchings of tight pairs, which is what the tie rule needs.

use fearless_simd::{f64x8, prelude::*};

/// Rows of a table are padded to a multiple of this.
pub(crate) const LANES: usize = 8;
const FREE: usize = usize::MAX;

/// A square table with one row for each position. Infinite costs are forbidden pairs and padding.
#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    pub size: usize,
    pub stride: usize,
    pub values: &'a [f64],
}

impl<'a> Table<'a> {
    #[inline(always)]
    pub fn row(self, position: usize) -> &'a [f64] {
        &self.values[position * self.stride..][..self.stride]
    }
}

#[derive(Default)]
pub(crate) struct Solver {
    /// The label at each position, and the position of each label.
    pub label_at: Vec<usize>,
    pub position_of: Vec<usize>,
    /// Set by the caller as a first guess; any finite values will do.
    pub position_prices: Vec<f64>,
    pub label_prices: Vec<f64>,
    /// One bit for each label that has no position yet.
    free: Vec<u64>,
    /// The labels' prices, but minus infinity for those that the search has settled.
    open_prices: Vec<f64>,
    distances: Vec<f64>,
    /// The position from which each label was reached; a float, to share the distances' lanes.
    parents: Vec<f64>,
    settled: Vec<(usize, f64)>,
}

impl Solver {
    /// Solves a table that has a finite assignment, starting from the order `guess`.
    ///
    /// Returns whether the guess was itself seen to be optimal, to within `tolerance` a label.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        table: Table,
        guess: &[usize],
        tolerance: f64,
    ) -> bool {
        let Table { size, stride, .. } = table;
        self.label_prices.resize(stride, 0.0);
        self.parents.resize(stride, 0.0);
        for first in (0..stride).step_by(LANES) {
            let (mut least, mut parent) =
                (f64x8::splat(simd, f64::INFINITY), f64x8::splat(simd, 0.0));
            for (position, &price) in self.position_prices.iter().enumerate() {
                let cost =
                    f64x8::from_slice(simd, &table.values[position * stride + first..][..LANES])
                        - price;
                parent = cost.simd_lt(least).select(f64x8::splat(simd, position as f64), parent);
                least = least.min(cost);
            }
            least.store_slice(&mut self.label_prices[first..][..LANES]);
            parent.store_slice(&mut self.parents[first..][..LANES]);
        }
        self.label_prices[size..].fill(0.0);

        for matched in [&mut self.label_at, &mut self.position_of] {
            matched.clear();
            matched.resize(size, FREE);
        }
        for (position, &label) in guess.iter().enumerate() {
            if self.slack(table, position, label) <= tolerance {
                (self.label_at[position], self.position_of[label]) = (label, position);
            }
        }
        if !self.label_at.contains(&FREE) {
            return true;
        }
        self.free.clear();
        self.free.resize(stride.div_ceil(64), 0);
        for label in 0..size {
            let cheapest = self.parents[label] as usize;
            if self.position_of[label] == FREE && self.label_at[cheapest] == FREE {
                (self.label_at[cheapest], self.position_of[label]) = (label, cheapest);
            }
            self.free[label / 64] |= u64::from(self.position_of[label] == FREE) << (label % 64);
        }
        for position in 0..size {
            if self.label_at[position] == FREE {
                self.augment(simd, table, position);
            }
        }
        for (position, &label) in self.label_at.iter().enumerate() {
            self.position_prices[position] = table.row(position)[label] - self.label_prices[label];
        }
        false
    }

    /// How far a pair is from being tight.
    #[inline(always)]
    pub fn slack(&self, table: Table, position: usize, label: usize) -> f64 {
        table.row(position)[label] - self.position_prices[position] - self.label_prices[label]
    }

    /// Dijkstra's search from an unmatched position to the nearest unmatched label.
    #[inline(always)]
    fn augment<S: Simd>(&mut self, simd: S, table: Table, start: usize) {
        self.open_prices.clone_from(&self.label_prices);
        self.distances.clear();
        self.distances.resize(table.stride, f64::INFINITY);
        self.settled.clear();
        let (mut position, mut offset) = (start, 0.0);
        let (mut label, length) = loop {
            let mut least = f64x8::splat(simd, f64::INFINITY);
            let from = f64x8::splat(simd, position as f64);
            let known =
                self.distances.chunks_exact_mut(LANES).zip(self.parents.chunks_exact_mut(LANES));
            let edges =
                table.row(position).chunks_exact(LANES).zip(self.open_prices.chunks_exact(LANES));
            for ((distances, parents), (costs, prices)) in known.zip(edges) {
                let new = f64x8::from_slice(simd, costs) - f64x8::from_slice(simd, prices) + offset;
                let old = f64x8::from_slice(simd, distances);
                // A plain select would become a masked store, which is very slow on AMD's AVX2.
                let parent = f64x8::from_slice(simd, parents);
                let change = new.simd_lt(old).select(from - parent, f64x8::splat(simd, 0.0));
                (parent + change).store_slice(parents);
                new.min(old).store_slice(distances);
                least = least.min(new.min(old));
            }
            let least = least.reduce_min();

            // Among equally near labels, an unmatched one ends the search at once.
            let (mut nearest, mut unmatched) = (0, FREE);
            for (word, (distances, &free)) in self.distances.chunks(64).zip(&self.free).enumerate()
            {
                let mut equal = 0;
                for distances in distances.chunks_exact(LANES).rev() {
                    equal = equal << LANES
                        | f64x8::from_slice(simd, distances).simd_eq(least).to_bitmask();
                }
                let first = |labels: u64| 64 * word + labels.trailing_zeros() as usize;
                nearest = std::hint::select_unpredictable(equal != 0, first(equal), nearest);
                unmatched = std::hint::select_unpredictable(
                    equal & free != 0,
                    first(equal & free),
                    unmatched,
                );
            }
            if unmatched != FREE {
                break (unmatched, least);
            }
            self.settled.push((nearest, least));
            (self.open_prices[nearest], self.distances[nearest]) =
                (f64::NEG_INFINITY, f64::INFINITY);
            position = self.position_of[nearest];
            offset = least - (table.row(position)[nearest] - self.label_prices[nearest]);
        };

        for &(settled, distance) in &self.settled {
            self.label_prices[settled] += distance - length;
        }
        self.free[label / 64] &= !(1 << (label % 64));
        while label != FREE {
            let position = self.parents[label] as usize;
            self.position_of[label] = position;
            label = std::mem::replace(&mut self.label_at[position], label);
        }
    }
}
