//! Column statistics that do not depend on the order of the rows.
//!
//! After a first pass has found each column's range, values are summed as 31-bit fractions of it.
//! Integer sums are exact, so threads and partitions can be merged in any order to the same bits.

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::stripes;
use crate::data::Features;

const STEPS: f64 = (1_u64 << 31) as f64;
/// A column that varies by less than this is constant: dividing by its spread would overflow.
const LEAST_RANGE: f64 = 1e-150;
const ROWS_PER_TASK: usize = 4_096;

// Pickles of partitioned models hold the bytes of this and of `Moments`.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Range {
    pub min: f64,
    pub max: f64,
}

impl Range {
    const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };

    pub fn of(features: &Features, rows: &[usize]) -> Vec<Self> {
        let length = stripes::length(features.columns().len());
        summarize(features, rows, Self::EMPTY, Self::merge, |rows| {
            let (mut mins, mut maxes) =
                (vec![Self::EMPTY.min; length], vec![Self::EMPTY.max; length]);
            dispatch!(Level::new(), _ => for cells in stripes::of(features, rows) {
                for ((min, max), &x) in mins.iter_mut().zip(&mut maxes).zip(cells) {
                    Self { min: *min, max: *max } = Self { min: *min, max: *max }.merge(Self { min: x, max: x });
                }
            });
            mins.into_iter().zip(maxes).map(|(min, max)| Self { min, max }).collect()
        })
    }

    /// Comparisons with NaN are false, so a missing cell changes nothing.
    #[inline]
    pub fn merge(self, other: Self) -> Self {
        Self {
            min: if other.min < self.min { other.min } else { self.min },
            max: if other.max > self.max { other.max } else { self.max },
        }
    }

    /// 0 for a constant or empty column.
    pub fn width(self) -> f64 {
        Some(self.max - self.min).filter(|&width| width >= LEAST_RANGE).unwrap_or(0.0)
    }
}

#[derive(Clone, Copy, Debug, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Moments {
    pub missing: u64,
    count: u64,
    sum: u64,
    squares: u128,
}

impl Moments {
    pub fn of(features: &Features, rows: &[usize], ranges: &[Range]) -> Vec<Self> {
        let factor = |range: &Range| if range.width() > 0.0 { STEPS / range.width() } else { 0.0 };
        let factors = stripes::repeat(ranges.iter().map(factor));
        let mins = stripes::repeat(ranges.iter().map(|range| range.min));
        summarize(features, rows, Self::default(), Self::merge, |rows| {
            let [mut missing, mut count, mut sum, mut low, mut high] =
                [(); 5].map(|()| vec![0_u64; mins.len()]);
            dispatch!(Level::new(), _ => for cells in stripes::of(features, rows) {
                let n = cells.len();
                let (missing, count, sum) = (&mut missing[..n], &mut count[..n], &mut sum[..n]);
                let (low, high, mins, factors) = (&mut low[..n], &mut high[..n], &mins[..n], &factors[..n]);
                for at in 0..n {
                    let steps = nearest_step((cells[at] - mins[at]) * factors[at]);
                    missing[at] += u64::from(cells[at].is_nan());
                    count[at] += u64::from(!cells[at].is_nan());
                    sum[at] += steps;
                    // Squares are summed in halves, since no vector holds 128-bit numbers.
                    low[at] += (steps * steps) & 0xffff_ffff;
                    high[at] += (steps * steps) >> 32;
                }
            });
            let squares = |at: usize| u128::from(low[at]) + (u128::from(high[at]) << 32);
            (0..mins.len())
                .map(|at| Self {
                    missing: missing[at],
                    count: count[at],
                    sum: sum[at],
                    squares: squares(at),
                })
                .collect()
        })
    }

    pub fn merge(self, other: Self) -> Self {
        Self {
            missing: self.missing + other.missing,
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
        }
    }

    /// The mean and standard deviation; both 0 for a column with no values.
    pub fn mean_and_deviation(self, range: Range) -> (f64, f64) {
        if self.count == 0 {
            return (0.0, 0.0);
        }
        let unit = range.width() / STEPS / self.count as f64;
        let spread = u128::from(self.count) * self.squares - u128::from(self.sum).pow(2);
        (range.min + self.sum as f64 * unit, (spread as f64).sqrt() * unit)
    }
}

/// Rounds half up, and gives 0 for NaN. A cast would do, but does not vectorize.
#[inline(always)]
fn nearest_step(steps: f64) -> u64 {
    let within = if steps > 0.0 { steps } else { 0.0 };
    ((within + 0.5).floor() + (1_u64 << 52) as f64).to_bits() & 0xffff_ffff
}

/// Merges by column what `of_stripes` finds, in some of the rows, for each cell of a stripe.
fn summarize<T: Copy + Send + Sync>(
    features: &Features,
    rows: &[usize],
    empty: T,
    merge: impl Fn(T, T) -> T + Sync,
    of_stripes: impl Fn(&[usize]) -> Vec<T> + Sync + Send,
) -> Vec<T> {
    let width = features.columns().len();
    let parts: Vec<Vec<T>> = rows.par_chunks(ROWS_PER_TASK).map(of_stripes).collect();
    let mut summaries = vec![empty; width];
    for part in parts {
        for (column, summary) in (0..width).cycle().zip(part) {
            summaries[column] = merge(summaries[column], summary);
        }
    }
    summaries
}
