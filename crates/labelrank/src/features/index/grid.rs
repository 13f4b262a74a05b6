//! Points rounded to small integers, and what their distances prove about the true ones.
//!
//! Points are clamped to a box and rounded to a grid. Clamping never increases a difference, so by
//! the triangle inequality, in units of steps,
//!
//! ```text
//! grid distance <= true distance + the query's rounding error + the row's rounding error
//! ```
//!
//! Grid distances are exact integers. A row whose grid distance is past that bound for the current
//! k-th hit cannot be nearer.

use fearless_simd::{f64x8, prelude::*};

use super::metric::Metric;
use crate::math::Matrix;

const LANES: usize = 8;
/// Differences of a smaller step could underflow when squared, which the bound does not allow for.
const LEAST_STEP: f64 = 1e-100;
/// Adding this rounds a small number, and leaves it in the low bits in two's complement.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The size of a coordinate's code. Codes are packed into words of 32 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) enum Code {
    Byte,
    /// A byte of seven bits, so that four products fit in a short.
    Septet,
    Short,
}

impl Code {
    pub fn words(self, width: usize) -> usize {
        width.div_ceil(if self == Self::Short { 2 } else { 4 })
    }

    /// The byte instructions multiply unsigned by signed, so rows' codes are stored this much higher.
    pub fn shift(self) -> u8 {
        match self {
            Self::Byte => 128,
            Self::Septet => 64,
            Self::Short => 0,
        }
    }
}

pub(super) struct Grid {
    pub metric: Metric,
    pub code: Code,
    /// Padded with zeros.
    center: Vec<[f64; LANES]>,
    steps_per_unit: f64,
    /// The largest code, small enough for a score to fit in an `i32`.
    radius: f64,
}

/// What rounding a point gives besides its codes.
pub(super) struct Rounding {
    /// The codes' sum of squares.
    pub squares: f64,
    /// How far rounding moved the point, in steps.
    pub error: f64,
}

impl Grid {
    pub fn new(points: &Matrix, metric: Metric, code: Code) -> Self {
        let width = points.width();
        let stride = points.height().div_ceil((2_048 / width).clamp(32, 256));
        let sample = || points.rows().step_by(stride);
        let mut center = vec![[0.0; LANES]; width.div_ceil(LANES)];
        for (axis, center) in center.as_flattened_mut()[..width].iter_mut().enumerate() {
            *center = quantile(sample().map(|point| point[axis]).collect(), 0.5);
        }
        let offsets = sample().flat_map(|point| point.iter().zip(center.as_flattened()));
        let offsets = offsets.map(|(x, center)| (x - center).abs()).filter(|&offset| offset > 0.0);
        // A few outliers are clamped, rather than allowed to coarsen the grid for all.
        let reach = quantile(offsets.chain([0.0]).collect(), 0.995);
        let (reach, largest) = match code {
            Code::Byte | Code::Septet => (1.25 * reach, f64::from(code.shift() - 1)),
            Code::Short => (2.0 * reach, 16_000.0),
        };
        let radius = ((f64::from(i32::MAX) / width as f64).sqrt() / 2.0 - 1.0).floor().min(largest);
        let steps_per_unit = (reach / radius).max(LEAST_STEP).recip();
        Self { metric, code, center, steps_per_unit, radius }
    }

    /// Gives each word of signed codes to `store`, with its index.
    #[inline(always)]
    pub fn round<S: Simd>(
        &self,
        simd: S,
        point: &[f64],
        mut store: impl FnMut(usize, i32),
    ) -> Rounding {
        let n_words = self.code.words(point.len());
        let (mut squares, mut error) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 0.0));
        for (block, (x, center)) in point.chunks(LANES).zip(&self.center).enumerate() {
            let x = match x.len() {
                LANES => f64x8::from_slice(simd, x),
                _ => f64x8::from_fn(simd, |lane| x.get(lane).copied().unwrap_or(0.0)),
            };
            let steps = (x - f64x8::from_slice(simd, center)) * self.steps_per_unit;
            let steps = steps.max(-self.radius).min(self.radius);
            let rounded = steps + ROUNDER;
            let codes = rounded - ROUNDER;
            let moved = steps - codes;
            squares += codes * codes;
            error += if self.metric == Metric::Squared { moved * moved } else { moved.abs() };

            let bits = rounded.to_array().map(f64::to_bits);
            let mut store_all = |words: &[[u8; 4]]| {
                let indexed = (block * words.len()..n_words).zip(words);
                indexed.for_each(|(at, &word)| store(at, i32::from_ne_bytes(word)));
            };
            match self.code {
                Code::Byte | Code::Septet => store_all(bits.map(|code| code as u8).as_chunks().0),
                Code::Short => store_all(
                    bits.map(|code| (code as u16).to_ne_bytes()).as_flattened().as_chunks().0,
                ),
            }
        }
        Rounding { squares: squares.reduce_sum(), error: self.metric.root(error.reduce_sum()) }
    }

    /// The distance of an exact `key` in steps, rounded up by more than any floating-point error.
    #[inline(always)]
    pub fn steps(&self, key: f64) -> f64 {
        self.metric.root(key) * self.steps_per_unit * (1.0 + 1e-6) + 1e-3
    }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let rank = (values.len() as f64 * share) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
