//! Exact search in many dimensions: a 16-bit integer screen, then the exact distance.
//!
//! Points are clamped to a box and rounded to a grid. Clamping never increases a difference and
//! rounding changes it by at most one step, so in d dimensions and in units of steps
//!
//! ```text
//! grid distance <= true distance + sqrt(d)    (Euclidean)
//! grid distance <= true distance + d          (Manhattan)
//! ```
//!
//! Grid distances are exact integers. A row whose grid distance is past that bound for the
//! current k-th hit cannot be nearer, and every other row is measured exactly.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, prelude::*};
use rayon::prelude::*;

use super::metric::Metric;
use super::nearest::{Hit, Nearest};
use crate::data::Matrix;

/// Rows in a panel: two vectors of the widest SIMD level.
const PANEL: usize = 32;
/// Queries that share each load of a panel.
const GROUP: usize = 4;
/// Differences of a smaller step could underflow when squared, which the bound does not allow for.
const LEAST_STEP: f64 = 1e-100;

struct Grid {
    center: Vec<f64>,
    steps_per_unit: f64,
    /// The largest code, small enough for a distance to fit in an `i32`.
    radius: f64,
}

impl Grid {
    fn new(points: &Matrix) -> Self {
        let stride = points.height().div_ceil((2_048 / points.width()).clamp(32, 256));
        let sample = || points.rows().step_by(stride);
        let median = |axis: usize| quantile(sample().map(|point| point[axis]).collect(), 0.5);
        let center: Vec<f64> = (0..points.width()).map(median).collect();
        let offsets =
            sample().flat_map(|point| point.iter().zip(&center).map(|(x, c)| (x - c).abs()));
        // A few outliers are clamped, rather than allowed to coarsen the grid for all.
        let reach =
            2.0 * quantile(offsets.filter(|&offset| offset > 0.0).chain([0.0]).collect(), 0.995);
        let radius = ((f64::from(i32::MAX) / points.width() as f64).sqrt() / 2.0 - 1.0)
            .floor()
            .min(16_000.0);
        Self { center, steps_per_unit: (reach / radius).max(LEAST_STEP).recip(), radius }
    }

    /// Gives each word of two codes to `store`, and returns the codes' sum of squares.
    #[inline]
    fn encode(&self, point: &[f64], mut store: impl FnMut(usize, i32)) -> i32 {
        // Shifted to be positive, so that truncation rounds to nearest.
        let code = |x: f64, center: f64| {
            let steps = ((x - center) * self.steps_per_unit).clamp(-self.radius, self.radius);
            (steps + 32_768.5) as i32 - 32_768
        };
        let mut squares = 0;
        for (word, (x, center)) in point.chunks(2).zip(self.center.chunks(2)).enumerate() {
            let (low, high) = (code(x[0], center[0]), x.get(1).map_or(0, |&x| code(x, center[1])));
            squares += low * low + high * high;
            store(word, high << 16 | low & 0xffff);
        }
        squares
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

pub(super) struct Scan {
    metric: Metric,
    points: Arc<Matrix>,
    grid: Grid,
    /// For each panel: its rows' starting scores, then their first words, their second words...
    panels: Vec<i32>,
    /// Where the panels start: on a cache line, so that no load straddles two.
    start: usize,
}

/// The encoded queries of a block.
#[derive(Default)]
pub(super) struct ScanSpace {
    /// For each group, for each word, its queries' codes.
    words: Vec<[i32; GROUP]>,
    squares: Vec<i32>,
    /// The score that a row needs to be measured.
    cutoffs: Vec<i32>,
}

impl Scan {
    /// Runs in the caller's thread pool.
    pub fn new(points: Arc<Matrix>, metric: Metric) -> Self {
        let grid = Grid::new(&points);
        let panel_len = (1 + points.width().div_ceil(2)) * PANEL;
        let mut panels = vec![0; points.height().div_ceil(PANEL) * panel_len + 16];
        let start = panels.as_ptr().align_offset(64).min(16);
        let sources = points.values().par_chunks(PANEL * points.width());
        panels[start..].par_chunks_exact_mut(panel_len).zip(sources).for_each(|(panel, source)| {
            for (lane, point) in source.chunks_exact(points.width()).enumerate() {
                let squares =
                    grid.encode(point, |word, codes| panel[(1 + word) * PANEL + lane] = codes);
                panel[lane] = if metric == Metric::Squared { -(squares / 2) } else { 0 };
            }
        });
        Self { metric, points, grid, panels, start }
    }

    /// Fills `nearest[q]` for each query q, from the rows that `admit(q, row)` allows.
    pub fn search(
        &self,
        level: Level,
        queries: &[f64],
        admit: &dyn Fn(usize, usize) -> bool,
        space: &mut ScanSpace,
        nearest: &mut [Nearest],
    ) {
        let n_words = self.points.width().div_ceil(2);
        let n_groups = nearest.len().div_ceil(GROUP);
        space.words.clear();
        space.words.resize(n_groups * n_words, [0; GROUP]);
        space.squares.clear();
        for (query, point) in queries.chunks_exact(self.points.width()).enumerate() {
            let words = &mut space.words[query / GROUP * n_words..];
            space
                .squares
                .push(self.grid.encode(point, |word, codes| words[word][query % GROUP] = codes));
        }
        space.cutoffs.clear();
        space.cutoffs.resize(nearest.len(), i32::MIN);
        space.cutoffs.resize(n_groups * GROUP, i32::MAX);
        match self.metric {
            Metric::Squared => {
                dispatch!(level, simd => self.sweep(simd, Metric::Squared, queries, admit, space, nearest))
            }
            Metric::Absolute => {
                dispatch!(level, simd => self.sweep(simd, Metric::Absolute, queries, admit, space, nearest))
            }
        }
    }

    /// A row's score is `q.x - |x|^2 / 2`, or minus its Manhattan distance: higher is nearer.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        metric: Metric,
        queries: &[f64],
        admit: &dyn Fn(usize, usize) -> bool,
        space: &mut ScanSpace,
        nearest: &mut [Nearest],
    ) {
        let (width, lanes) = (self.points.width(), S::i32s::LEN);
        let n_words = width.div_ceil(2);
        let ones = S::i16s::splat(simd, 1);
        for (panel_index, panel) in
            self.panels[self.start..].chunks_exact((1 + n_words) * PANEL).enumerate()
        {
            let (starts, codes) = panel.split_at(PANEL);
            for (group, words) in space.words.chunks_exact(n_words).enumerate() {
                let cutoffs = &mut space.cutoffs[group * GROUP..][..GROUP];
                for offset in (0..PANEL).step_by(2 * lanes) {
                    let first = S::i32s::from_slice(simd, &starts[offset..][..lanes]);
                    let second = S::i32s::from_slice(simd, &starts[offset + lanes..][..lanes]);
                    let mut scores = [[first, second]; GROUP];
                    for (codes, words) in codes.chunks_exact(PANEL).zip(words) {
                        let first: S::i16s =
                            S::i32s::from_slice(simd, &codes[offset..][..lanes]).bitcast();
                        let second: S::i16s =
                            S::i32s::from_slice(simd, &codes[offset + lanes..][..lanes]).bitcast();
                        for (scores, &word) in scores.iter_mut().zip(words) {
                            let query: S::i16s = S::i32s::splat(simd, word).bitcast();
                            if metric == Metric::Squared {
                                scores[0] += first.pairwise_dot_product(query);
                                scores[1] += second.pairwise_dot_product(query);
                            } else {
                                scores[0] -= (first - query).abs().pairwise_dot_product(ones);
                                scores[1] -= (second - query).abs().pairwise_dot_product(ones);
                            }
                        }
                    }
                    let mut passed = [0; GROUP];
                    for ((passed, scores), &cutoff) in passed.iter_mut().zip(scores).zip(&*cutoffs)
                    {
                        *passed = scores[0].simd_ge(cutoff).to_bitmask()
                            | scores[1].simd_ge(cutoff).to_bitmask() << lanes;
                    }
                    if passed.iter().fold(0, |any, passed| any | passed) == 0 {
                        continue;
                    }
                    for (member, passed) in
                        passed.into_iter().enumerate().filter(|&(_, passed)| passed != 0)
                    {
                        let query = group * GROUP + member;
                        let point = &queries[query * width..][..width];
                        let first_row = panel_index * PANEL + offset;
                        self.measure(
                            point,
                            first_row,
                            passed,
                            &|row| admit(query, row),
                            &mut nearest[query],
                        );
                        cutoffs[member] =
                            self.cutoff(nearest[query].worst().key, space.squares[query]);
                    }
                }
            }
        }
    }

    /// Offers the rows whose bits are set in `passed`.
    #[inline(always)]
    fn measure(
        &self,
        query: &[f64],
        first_row: usize,
        mut passed: u64,
        admit: &impl Fn(usize) -> bool,
        nearest: &mut Nearest,
    ) {
        while passed != 0 {
            let row = first_row + passed.trailing_zeros() as usize;
            passed &= passed - 1;
            if row * query.len() < self.points.values().len() {
                let hit = Hit { key: self.metric.between(query, self.points.row(row)), row };
                if hit.precedes(nearest.worst()) && admit(row) {
                    nearest.insert(hit);
                }
            }
        }
    }

    /// The least score of a later row that could precede a hit at `key`.
    ///
    /// The margins of a thousandth of a step and a millionth cover all floating-point error.
    #[inline(always)]
    fn cutoff(&self, key: f64, query_squares: i32) -> i32 {
        if key == 0.0 {
            return i32::MAX;
        }
        let (width, stretch) =
            (self.points.width() as f64, self.grid.steps_per_unit * (1.0 + 1e-6));
        let score = match self.metric {
            Metric::Squared => {
                (f64::from(query_squares) - (key.sqrt() * stretch + 1.001 * width.sqrt()).powi(2))
                    / 2.0
            }
            Metric::Absolute => -(key * stretch + 1.001 * width),
        };
        (score - 1.0) as i32
    }
}
