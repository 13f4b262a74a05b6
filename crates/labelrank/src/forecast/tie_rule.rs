//! The choice of one ranking among those of least cost.
//!
//! 1. Solve for the least cost.
//! 2. Among the assignments that reach it, solve for the least squared distance to the targets.
//! 3. Among those, take the first in label order: the lowest label at rank 1, then at rank 2...
//!
//! Each stage may use only the pairs that the one before left tight, so none can raise the cost.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::forecast::RankCosts;
use crate::math::assignment::{LANES, Solver, Table};

/// RankCosts that differ by less than this share of the largest are equal but for rounding.
const COST_TOLERANCE: f64 = 1e-12;
/// The same for squared distances, for each label; targets are rounded to 2^-30.
const DISTANCE_TOLERANCE: f64 = 1e-8;

/// Among so few labels, the order of the targets gives prices that are good enough.
const FEW_LABELS: usize = 16;
/// The distinct slopes that the price of a cut may pass over, from that of the cut before.
const MAX_MOVES: usize = 6;

/// The buffers of the three stages.
#[derive(Default)]
pub(super) struct TieRule {
    solver: Solver,
    targets: Vec<f64>,
    /// The labels in order of target.
    guess: Vec<usize>,
    distances: Vec<f64>,
    /// For each position, one bit for each label that may take it.
    allowed: Vec<u64>,
    visited: Vec<u64>,
    /// Labels that a search has reached, each with the place in this list of the one before it.
    path: Vec<(usize, usize)>,
}

impl TieRule {
    /// Writes the ranks. A label's `target` is a rank, and need not be whole.
    pub fn decode(&mut self, costs: &RankCosts, target: impl Fn(usize) -> f64, ranks: &mut [u16]) {
        self.targets.clear();
        self.targets.extend((0..costs.n_labels).map(target));
        self.targets.resize(costs.stride, 0.0);

        let order = dispatch!(Level::new(), simd => self.choose(simd, costs));
        for (&label, rank) in order.iter().zip(1..) {
            ranks[label] = rank;
        }
    }

    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, costs: &RankCosts) -> &[usize] {
        let (size, stride) = (costs.n_labels, costs.stride);
        self.order_by_target(simd, size);
        let table = Table { size, stride, values: &costs.values };
        // A label's costs are convex in the rank, so the largest is at one end.
        let ends = table.row(0)[..size].iter().chain(&table.row(size - 1)[..size]);
        let tolerance = COST_TOLERANCE
            * ends.fold(0.0, |largest, &cost| if cost > largest { cost } else { largest });
        let prices = &mut self.solver.position_prices;
        if size <= FEW_LABELS {
            guess_prices(&self.guess, |position, label| costs.at(position, label), prices);
        } else {
            cut_prices(simd, table, prices);
        }
        let guess_is_optimal = self.solver.solve(simd, table, &self.guess, tolerance)
            || (self.guess.iter().enumerate())
                .all(|(at, &label)| self.solver.slack(table, at, label) <= tolerance);
        if guess_is_optimal {
            return &self.guess;
        }

        self.distances.resize(size * stride, 0.0);
        let forbidden = f64x8::splat(simd, f64::INFINITY);
        for (position, distances) in self.distances.chunks_exact_mut(stride).enumerate() {
            for (block, distances) in distances.chunks_exact_mut(LANES).enumerate() {
                let gap = f64x8::from_slice(simd, &self.targets[block * LANES..][..LANES])
                    - (position + 1) as f64;
                let slack = slacks(simd, &self.solver, table, position, block);
                slack.simd_le(tolerance).select(gap * gap, forbidden).store_slice(distances);
            }
            // Rounding must not forbid the assignment that was just found.
            let label = self.solver.label_at[position];
            distances[label] = (self.targets[label] - (position + 1) as f64).powi(2);
        }
        let table = Table { size, stride, values: &self.distances };
        let distance =
            |position: usize, label: usize| (self.targets[label] - (position + 1) as f64).powi(2);
        self.guess.clone_from(&self.solver.label_at);
        guess_prices(&self.guess, distance, &mut self.solver.position_prices);
        self.solver.solve(simd, table, &self.guess, 0.0);

        let (words, tolerance) = (size.div_ceil(64), DISTANCE_TOLERANCE * size as f64);
        self.allowed.clear();
        self.allowed.resize(size * words, 0);
        for (position, allowed) in self.allowed.chunks_exact_mut(words).enumerate() {
            for block in 0..stride / LANES {
                let tight = slacks(simd, &self.solver, table, position, block).simd_le(tolerance);
                allowed[block * LANES / 64] |= tight.to_bitmask() << (block * LANES % 64);
            }
        }
        for position in 0..size - 1 {
            self.give_lowest_label(position, words);
        }
        &self.solver.label_at
    }

    /// Counts the labels before each, which unlike a sort has no branch to mispredict.
    #[inline(always)]
    fn order_by_target<S: Simd>(&mut self, simd: S, size: usize) {
        self.guess.resize(size, 0);
        for (first, own) in (0..).step_by(LANES).zip(self.targets.chunks_exact(LANES)) {
            let (own, lanes) =
                (f64x8::from_slice(simd, own), f64x8::from_fn(simd, |lane| lane as f64));
            let (mut before, mut labels_ahead) = (f64x8::splat(simd, 0.0), lanes + first as f64);
            for &other in &self.targets[..size] {
                let follows = own.simd_gt(other) | (own.simd_eq(other) & labels_ahead.simd_gt(0.0));
                before += follows.select(f64x8::splat(simd, 1.0), f64x8::splat(simd, 0.0));
                labels_ahead -= 1.0;
            }
            for (label, &place) in (first..size).zip(before.as_slice()) {
                self.guess[place as u32 as usize] = label;
            }
        }
    }

    /// Gives `position` the lowest label it can have if the positions before it keep theirs.
    #[inline]
    fn give_lowest_label(&mut self, position: usize, words: usize) {
        let Solver { label_at, position_of, .. } = &mut self.solver;
        let allowed = |position: usize| set_bits(&self.allowed[position * words..][..words]);
        let present = label_at[position];
        let mut searched = false;
        for candidate in allowed(position).take_while(|&label| label < present) {
            if position_of[candidate] < position {
                continue;
            }
            // A label from which one search failed is of no use to the next.
            if !std::mem::replace(&mut searched, true) {
                self.visited.clear();
                self.visited.resize(words, 0);
            }
            self.path.clear();
            let mut visit = |label: usize, from: usize, path: &mut Vec<(usize, usize)>| {
                if position_of[label] >= position
                    && self.visited[label / 64] >> (label % 64) & 1 == 0
                {
                    self.visited[label / 64] |= 1 << (label % 64);
                    path.push((label, from));
                }
            };
            // The position that loses a label takes another, until one takes the label set free.
            visit(candidate, 0, &mut self.path);
            let mut next = 0;
            while let Some(&(label, _)) = self.path.get(next).filter(|step| step.0 != present) {
                allowed(position_of[label]).for_each(|other| visit(other, next, &mut self.path));
                next += 1;
            }
            if next < self.path.len() {
                while next != 0 {
                    let (label, from) = self.path[next];
                    let taker = position_of[self.path[from].0];
                    (label_at[taker], position_of[label]) = (label, taker);
                    next = from;
                }
                (label_at[position], position_of[candidate]) = (candidate, position);
                return;
            }
        }
    }
}

/// Prices that prove `order` optimal if no two neighbors in it gain by a swap and costs nest well.
#[inline(always)]
fn guess_prices(order: &[usize], cost: impl Fn(usize, usize) -> f64, prices: &mut Vec<f64>) {
    prices.clear();
    prices.push(0.0);
    for (position, pair) in order.windows(2).enumerate() {
        let slope = |label: usize| cost(position + 1, label) - cost(position, label);
        prices.push(prices[position] + (slope(pair[0]) + slope(pair[1])) / 2.0);
    }
}

/// Prices at which as many labels would rather stand above each cut as there are places above it.
/// They are nearly those of the optimum, since costs are convex, and leave the solver short paths.
#[inline(always)]
fn cut_prices<S: Simd>(simd: S, table: Table, prices: &mut Vec<f64>) {
    let [zero, one, far] = [0.0, 1.0, f64::INFINITY].map(|it| f64x8::splat(simd, it));
    let mut step = 0.0;
    prices.clear();
    prices.push(0.0);
    for cut in 1..table.size {
        for _ in 0..MAX_MOVES {
            let (mut n_steeper, mut n_flatter, mut next_up, mut next_down) =
                (zero, zero, far, -far);
            let rows =
                table.row(cut).chunks_exact(LANES).zip(table.row(cut - 1).chunks_exact(LANES));
            for (below, above) in rows {
                // It is NaN in the padding, and so neither steeper nor flatter.
                let slope = f64x8::from_slice(simd, below) - f64x8::from_slice(simd, above);
                let (is_steeper, is_flatter) = (slope.simd_gt(step), slope.simd_lt(step));
                n_steeper += is_steeper.select(one, zero);
                n_flatter += is_flatter.select(one, zero);
                next_up = next_up.min(is_steeper.select(slope, far));
                next_down = next_down.max(is_flatter.select(slope, -far));
            }
            if n_steeper.reduce_sum() > cut as f64 {
                step = next_up.reduce_min();
            } else if n_flatter.reduce_sum() > (table.size - cut) as f64 {
                step = next_down.reduce_max();
            } else {
                break;
            }
        }
        prices.push(prices[cut - 1] + step);
    }
}

#[inline(always)]
fn slacks<S: Simd>(
    simd: S,
    solver: &Solver,
    table: Table,
    position: usize,
    block: usize,
) -> f64x8<S> {
    let costs = f64x8::from_slice(simd, &table.row(position)[block * LANES..][..LANES]);
    costs
        - solver.position_prices[position]
        - f64x8::from_slice(simd, &solver.label_prices[block * LANES..][..LANES])
}

fn set_bits(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
    })
}
