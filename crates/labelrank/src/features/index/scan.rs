//! Exact search in many dimensions: an integer screen, then the exact distance.
//!
//! The rows are taken a chunk at a time. A first pass, free of branches, keeps only the *peaks* of
//! each tile: the best score in each lane. Tiles with a peak that is high enough are scored again,
//! and those of their rows that could be nearer than the k-th hit so far are measured exactly.
//!
//! The peaks also suggest a score that about k rows reach. Measuring those rows first usually
//! rules out all others. A wrong guess costs time, and never a neighbor.

use std::sync::Arc;

use fearless_simd::{Level, dispatch, i32x16, prelude::*};

use super::grid::{Code, Grid};
use super::metric::Metric;
use super::nearest::{Hit, Nearest};
use super::tiles::{GROUP, Kernel, LINE, Line, QueryBounds, Shorts, TILE, Tiles};
use crate::base::Result;
use crate::math::Matrix;

/// A chunk stays in the second-level cache while all queries of a block pass over it.
const CHUNK_BYTES: usize = 1 << 18;
const MAX_CHUNK_TILES: usize = 256;
/// With more coordinates, a score of shifted bytes could overflow.
const MAX_BYTE_WIDTH: usize = 1 << 15;
/// The search by which bytes are tried: this many training rows look for this many neighbors.
const TEST_SEARCH: (usize, usize) = (8, 10);

pub(super) struct Scan {
    level: Level,
    points: Arc<Matrix>,
    tiles: Tiles,
}

/// Buffers that a thread reuses from block to block.
#[derive(Default)]
pub(super) struct ScanBuffers {
    /// For each group, for each word, its queries' codes.
    words: Vec<[i32; GROUP]>,
    all_bounds: Vec<QueryBounds>,
    /// For each query of a group, for each tile of a chunk.
    peaks: Vec<Line>,
    sieve: Sieve,
}

#[derive(Default)]
struct Sieve {
    best_peaks: Vec<Line>,
    tiles: Vec<usize>,
    /// The rows that wait to be measured.
    rows: Vec<usize>,
    n_measured: usize,
}

/// One query's part in one chunk.
struct Query<'a> {
    point: &'a [f64],
    index: usize,
    words: &'a [[i32; GROUP]],
    bounds: QueryBounds,
    first_tile: usize,
    peaks: &'a [Line],
    admit: &'a dyn Fn(usize, usize) -> bool,
    nearest: &'a mut Nearest,
}

impl Scan {
    /// Screens with bytes if the CPU can and they tell these rows apart, and else with shorts.
    /// Runs in the caller's thread pool.
    pub fn new(level: Level, points: Arc<Matrix>, metric: Metric) -> Result<Self> {
        let with = |code| Self::with_code(level, Arc::clone(&points), metric, code);
        let code = Self::byte_code(level, metric).filter(|_| points.width() <= MAX_BYTE_WIDTH);
        let bytes = code.map(with).transpose()?;
        bytes.filter(Self::screens_well).map_or_else(|| with(Code::Short), Ok)
    }

    #[cfg(target_arch = "x86_64")]
    pub fn byte_code(level: Level, metric: Metric) -> Option<Code> {
        let code = level.as_avx512().map(|_| Code::Byte).or(level.as_avx2().map(|_| Code::Septet));
        code.filter(|_| metric == Metric::Squared)
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn byte_code(_: Level, _: Metric) -> Option<Code> {
        None
    }

    pub fn with_code(
        level: Level,
        points: Arc<Matrix>,
        metric: Metric,
        code: Code,
    ) -> Result<Self> {
        let tiles = Tiles::new(level, &points, Grid::new(&points, metric, code))?;
        Ok(Self { level, points, tiles })
    }

    /// Shorts cost as much more as measuring one row in about a hundred.
    fn screens_well(&self) -> bool {
        let ((n_queries, k), n_rows) = (TEST_SEARCH, self.points.height());
        let rows: Vec<usize> = (0..n_queries).map(|at| at * n_rows / n_queries).collect();
        let (mut buffers, mut nearest) =
            (ScanBuffers::default(), vec![Nearest::default(); n_queries]);
        nearest.iter_mut().for_each(|nearest| nearest.reset(k));
        self.search(self.points.select(&rows).values(), &|_, _| true, &mut buffers, &mut nearest);
        buffers.sieve.n_measured / n_queries <= 4 * k + n_rows / 128
    }

    /// Fills `nearest[q]` for each query q, from the rows that `admit(q, row)` allows.
    pub fn search(
        &self,
        queries: &[f64],
        admit: &dyn Fn(usize, usize) -> bool,
        buffers: &mut ScanBuffers,
        nearest: &mut [Nearest],
    ) {
        let Grid { code, metric, .. } = *self.tiles.grid();
        #[cfg(target_arch = "x86_64")]
        if let (Code::Byte, Some(simd)) = (code, self.level.as_avx512()) {
            let kernel = super::bytes::Bytes(simd);
            return simd.vectorize(
                #[inline(always)]
                || self.sweep(kernel, queries, admit, buffers, nearest),
            );
        }
        #[cfg(target_arch = "x86_64")]
        if let (Code::Septet, Some(simd)) = (code, self.level.as_avx2()) {
            return simd.vectorize(
                #[inline(always)]
                || self.sweep(super::bytes::Septets(simd), queries, admit, buffers, nearest),
            );
        }
        assert_eq!(code, Code::Short);
        // The metric is a constant in each copy of the loop.
        match metric {
            Metric::Squared => dispatch!(self.level, simd => {
                self.sweep(Shorts(simd, Metric::Squared), queries, admit, buffers, nearest)
            }),
            Metric::Absolute => dispatch!(self.level, simd => {
                self.sweep(Shorts(simd, Metric::Absolute), queries, admit, buffers, nearest)
            }),
        }
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        kernel: impl Kernel<S>,
        queries: &[f64],
        admit: &dyn Fn(usize, usize) -> bool,
        buffers: &mut ScanBuffers,
        nearest: &mut [Nearest],
    ) {
        let ScanBuffers { words, all_bounds, peaks, sieve } = buffers;
        let (width, n_words) = (self.points.width(), self.tiles.n_words());
        words.clear();
        words.resize(nearest.len().div_ceil(GROUP) * n_words, [0; GROUP]);
        all_bounds.clear();
        for (index, point) in queries.chunks_exact(width).enumerate() {
            let words = &mut words[index / GROUP * n_words..];
            let store = |at: usize, word| words[at][index % GROUP] = word;
            all_bounds.push(self.tiles.bounds(kernel.simd(), point, store));
        }

        let per_chunk = (CHUNK_BYTES / size_of_val(self.tiles.tile(0))).clamp(4, MAX_CHUNK_TILES);
        for first_tile in (0..self.tiles.count()).step_by(per_chunk) {
            let n_tiles = per_chunk.min(self.tiles.count() - first_tile);
            peaks.resize(GROUP * n_tiles, Line::default());
            let groups = words.chunks_exact(n_words).zip(nearest.chunks_mut(GROUP));
            for (group, (words, nearest)) in groups.enumerate() {
                // As many queries at a time as leave the sums in registers.
                if S::i32s::LEN >= LINE {
                    self.find_peaks::<S, GROUP>(kernel, words, first_tile, peaks);
                } else {
                    self.find_peaks::<S, 1>(kernel, words, first_tile, peaks);
                }
                let members = peaks.chunks_exact(n_tiles).zip(nearest);
                for (index, (peaks, nearest)) in (group * GROUP..).zip(members) {
                    let (point, bounds) = (&queries[index * width..][..width], all_bounds[index]);
                    let query =
                        Query { point, index, words, bounds, first_tile, peaks, admit, nearest };
                    self.sift(kernel, query, sieve);
                }
            }
        }
    }

    #[inline(always)]
    fn find_peaks<S: Simd, const Q: usize>(
        &self,
        kernel: impl Kernel<S>,
        words: &[[i32; GROUP]],
        first_tile: usize,
        peaks: &mut [Line],
    ) {
        let n_tiles = peaks.len() / GROUP;
        for at in 0..n_tiles {
            let tile = self.tiles.tile(first_tile + at);
            for first in (0..GROUP).step_by(Q) {
                for (member, [a, b, c, d]) in (first..).zip(kernel.scores::<Q>(tile, words, first))
                {
                    a.max(b).max(c.max(d)).store_array(&mut peaks[member * n_tiles + at].0);
                }
            }
        }
    }

    /// Offers a query every row of the chunk that could precede its k-th hit.
    #[inline(always)]
    fn sift<S: Simd>(&self, kernel: impl Kernel<S>, mut query: Query, sieve: &mut Sieve) {
        let (simd, k) = (kernel.simd(), query.nearest.k());
        let (mut floor, mut ceiling) = (self.cutoff(&query), i32::MAX);
        if floor == i32::MIN || sieve.list_tiles(simd, query.peaks, floor) > 2 * k {
            // Half a step covers most of what rounding took off the k-th distance.
            let guess = query.bounds.steps(sieve.score_of_k(simd, query.peaks, k)) + 0.5;
            floor = floor.max(query.bounds.least_score(guess));
            sieve.list_tiles(simd, query.peaks, floor);
        }
        loop {
            for listed in 0..sieve.tiles.len() {
                let at = query.first_tile + sieve.tiles[listed];
                // No later row precedes an exact match.
                if !(Hit { key: 0.0, row: at * TILE }).precedes(query.nearest.worst()) {
                    break;
                }
                let [scores] = kernel.scores(self.tiles.tile(at), query.words, query.index % GROUP);
                let mut passed = 0;
                for (line, scores) in scores.into_iter().enumerate() {
                    let between = scores.simd_ge(floor) & scores.simd_le(ceiling);
                    passed |= between.to_bitmask() << (line * LINE);
                }
                passed &= u64::MAX >> (TILE - TILE.min(self.points.height() - at * TILE));
                while passed != 0 {
                    sieve.rows.push(at * TILE + passed.trailing_zeros() as usize);
                    passed &= passed - 1;
                }
                if sieve.rows.len() >= TILE {
                    self.measure(simd, &mut query, sieve);
                    floor = floor.max(self.cutoff(&query));
                }
            }
            self.measure(simd, &mut query, sieve);
            let cutoff = self.cutoff(&query);
            if floor <= cutoff {
                return;
            }
            (floor, ceiling) = (cutoff, floor - 1);
            sieve.list_tiles(simd, query.peaks, floor);
        }
    }

    /// The least score of a row that could precede the k-th hit.
    #[inline(always)]
    fn cutoff(&self, query: &Query) -> i32 {
        query.bounds.least_score(self.tiles.grid().steps(query.nearest.worst().key))
    }

    /// Offers the waiting rows at their exact distances.
    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, query: &mut Query, sieve: &mut Sieve) {
        for rows in sieve.rows.chunks(4) {
            let point = |at: usize| self.points.row(rows[at.min(rows.len() - 1)]);
            let points = [point(0), point(1), point(2), point(3)];
            let keys = self.tiles.grid().metric.to_four(query.point, points);
            for (&row, key) in rows.iter().zip(keys) {
                let hit = Hit { key, row };
                if hit.precedes(query.nearest.worst()) && (query.admit)(query.index, row) {
                    query.nearest.insert(simd, hit);
                }
            }
        }
        sieve.n_measured += sieve.rows.len();
        sieve.rows.clear();
    }
}

impl Sieve {
    /// Lists and counts the tiles that have a peak of at least `floor`.
    #[inline(always)]
    fn list_tiles<S: Simd>(&mut self, simd: S, peaks: &[Line], floor: i32) -> usize {
        self.tiles.clear();
        for (word, peaks) in peaks.chunks(64).enumerate() {
            let mut high = 0_u64;
            for peaks in peaks.iter().rev() {
                high = 2 * high + u64::from(peaks.load(simd).simd_ge(floor).any_true());
            }
            while high != 0 {
                self.tiles.push(64 * word + high.trailing_zeros() as usize);
                high &= high - 1;
            }
        }
        self.tiles.len()
    }

    /// A score that a few more than `k` rows reach: about the k-th best of the peaks of 3k shares
    /// of the rows.
    #[inline(always)]
    fn score_of_k<S: Simd>(&mut self, simd: S, peaks: &[Line], k: usize) -> i32 {
        let n_lines = (3 * k).div_ceil(LINE).min(peaks.len());
        if n_lines * LINE < k {
            return i32::MIN;
        }
        let (mut low, mut high) = (i32x16::splat(simd, i32::MAX), i32x16::splat(simd, i32::MIN));
        self.best_peaks.clear();
        for first in 0..n_lines {
            let mut best = peaks[first].load(simd);
            for peaks in peaks[first..].iter().step_by(n_lines) {
                best = best.max(peaks.load(simd));
            }
            (low, high) = (low.min(best), high.max(best));
            self.best_peaks.push(Line(best.to_array()));
        }
        let (mut low, mut high) = (low.reduce_min(), high.reduce_max());
        for _ in 0..8 {
            let (middle, mut count) = (low.midpoint(high), 0);
            for best in &self.best_peaks {
                count += best.load(simd).simd_ge(middle).to_bitmask().count_ones() as usize;
            }
            (low, high) =
                std::hint::select_unpredictable(count >= k, (middle, high), (low, middle));
        }
        low
    }
}
