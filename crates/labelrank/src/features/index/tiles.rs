//! Rounded rows, laid out so that a vector instruction scores sixteen of them against a query.
//!
//! A row's score is `q.x - |x|^2 / 2`, or minus its Manhattan distance: higher is nearer.

use fearless_simd::{Level, dispatch, i16x32, i32x16, prelude::*};
use rayon::prelude::*;

use super::grid::Grid;
use super::metric::Metric;
use crate::base::{Result, memory};
use crate::math::Matrix;

pub(super) const LINE: usize = 16;
pub(super) const LINES: usize = 4;
/// The rows in a tile.
pub(super) const TILE: usize = LINES * LINE;
/// Queries that are scored together, while a tile is at hand.
pub(super) const GROUP: usize = 4;

/// One number for each of sixteen rows, on one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line(pub [i32; LINE]);

impl Line {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn load_all<S: Simd>(simd: S, [a, b, c, d]: &[Self; LINES]) -> [i32x16<S>; LINES] {
        [a.load(simd), b.load(simd), c.load(simd), d.load(simd)]
    }
}

/// The rows' starting scores, then their first words, their second words...
pub(super) type Tile = [[Line; LINES]];

pub(super) struct Tiles {
    grid: Grid,
    n_words: usize,
    /// The last tile is filled up with copies of the last row.
    lines: Vec<[Line; LINES]>,
    /// The largest rounding error of a row.
    error: f64,
}

/// Converts between one query's scores and grid distances.
#[derive(Clone, Copy)]
pub(super) struct QueryBounds {
    metric: Metric,
    /// The squared grid distance is this minus twice the score.
    base: f64,
    /// The most by which a grid distance exceeds the true one.
    margin: f64,
}

impl QueryBounds {
    #[inline(always)]
    pub fn steps(self, score: i32) -> f64 {
        match self.metric {
            Metric::Squared => (self.base - 2.0 * f64::from(score)).max(0.0).sqrt(),
            Metric::Absolute => -f64::from(score),
        }
    }

    /// No row whose true distance is at most `steps` scores less.
    #[inline(always)]
    pub fn least_score(self, steps: f64) -> i32 {
        let score = match self.metric {
            Metric::Squared => (self.base - (steps + self.margin).powi(2)) / 2.0,
            Metric::Absolute => -(steps + self.margin),
        };
        (score - 1.0) as i32
    }
}

impl Tiles {
    /// Runs in the caller's thread pool.
    pub fn new(level: Level, points: &Matrix, grid: Grid) -> Result<Self> {
        let (width, n_words) = (points.width(), grid.code.words(points.width()));
        let length = points.height().div_ceil(TILE) * (1 + n_words);
        let mut lines: Vec<[Line; LINES]> = memory::with_capacity(length)?;
        lines.par_extend(
            rayon::iter::repeat_n(<[Line; LINES]>::default(), length).with_min_len(1 << 12),
        );
        let shift = grid.code.shift();
        let shifted =
            |word: i32| i32::from_ne_bytes(word.to_ne_bytes().map(|it| it.wrapping_add(shift)));
        let tiles = lines.par_chunks_mut(1 + n_words).zip(points.values().par_chunks(TILE * width));
        let errors = tiles.map(|(tile, values)| {
            let mut error = 0.0_f64;
            dispatch!(level, simd => for row in 0..TILE {
                let point = &values[(row * width).min(values.len() - width)..][..width];
                let mut store = |at: usize, word| tile[at][row / LINE].0[row % LINE] = word;
                let rounding = grid.round(simd, point, |at, word| store(1 + at, shifted(word)));
                if grid.metric == Metric::Squared {
                    store(0, -(rounding.squares as i32 / 2));
                }
                error = error.max(rounding.error);
            });
            error
        });
        let error = errors.reduce(|| 0.0, f64::max);
        Ok(Self { grid, n_words, lines, error })
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn n_words(&self) -> usize {
        self.n_words
    }

    pub fn count(&self) -> usize {
        self.lines.len() / (1 + self.n_words)
    }

    #[inline(always)]
    pub fn tile(&self, at: usize) -> &Tile {
        &self.lines[at * (1 + self.n_words)..][..1 + self.n_words]
    }

    /// Gives each of a query's words to `store`, with its index.
    #[inline(always)]
    pub fn bounds<S: Simd>(
        &self,
        simd: S,
        query: &[f64],
        mut store: impl FnMut(usize, i32),
    ) -> QueryBounds {
        let mut byte_sum = 0;
        let rounding = self.grid.round(simd, query, |at, word| {
            byte_sum += word.to_ne_bytes().iter().map(|&code| i64::from(code as i8)).sum::<i64>();
            store(at, word);
        });
        let shifted = 2.0 * f64::from(self.grid.code.shift()) * byte_sum as f64;
        let (base, margin) = (rounding.squares + shifted, rounding.error + self.error);
        QueryBounds { metric: self.grid.metric, base, margin }
    }
}

/// The instructions that score rows.
pub(super) trait Kernel<S: Simd>: Copy {
    fn simd(self) -> S;

    /// Adds the terms of one word of the rows and of the query.
    fn add(self, scores: i32x16<S>, rows: i32x16<S>, query: i32x16<S>) -> i32x16<S>;

    /// The scores of a tile's rows against `Q` queries of a group, from the query `first` on.
    #[inline(always)]
    fn scores<const Q: usize>(
        self,
        tile: &Tile,
        words: &[[i32; GROUP]],
        first: usize,
    ) -> [[i32x16<S>; LINES]; Q] {
        let simd = self.simd();
        assert!(first + Q <= GROUP && tile.len() == 1 + words.len());
        let mut scores = [Line::load_all(simd, &tile[0]); Q];
        for at in 0..words.len() {
            let rows = Line::load_all(simd, &tile[1 + at]);
            for (member, scores) in scores.iter_mut().enumerate() {
                let query = i32x16::splat(simd, words[at][first + member]);
                for line in 0..LINES {
                    scores[line] = self.add(scores[line], rows[line], query);
                }
            }
        }
        scores
    }
}

#[derive(Clone, Copy)]
pub(super) struct Shorts<S>(pub S, pub Metric);

impl<S: Simd> Kernel<S> for Shorts<S> {
    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn add(self, scores: i32x16<S>, rows: i32x16<S>, query: i32x16<S>) -> i32x16<S> {
        let (rows, query): (i16x32<S>, i16x32<S>) = (rows.bitcast(), query.bitcast());
        match self.1 {
            Metric::Squared => scores + rows.pairwise_dot_product(query),
            Metric::Absolute => {
                scores + (rows - query).abs().pairwise_dot_product(i16x32::splat(self.0, -1))
            }
        }
    }
}
