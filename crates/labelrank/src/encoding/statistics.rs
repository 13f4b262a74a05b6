//! Column statistics that do not depend on the order of the rows.
//!
//! After a first pass has found each column's range, values are summed as 31-bit fractions of it.
//! Integer sums are exact, so threads and partitions can be merged in any order to the same bits.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use crate::data::Features;

const STEPS: f64 = (1_u64 << 31) as f64;
/// A column that varies by less than this is constant: dividing by its spread would overflow.
const LEAST_RANGE: f64 = 1e-150;
const ROWS_PER_TASK: usize = 4_096;

#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Range {
    pub min: f64,
    pub max: f64,
}

impl Range {
    const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };

    pub fn of(features: &Features, rows: &[usize]) -> Vec<Self> {
        let add = |range: &mut Self, _, x| *range = range.merge(Self { min: x, max: x });
        summarize(features, rows, Self::EMPTY, add, Self::merge)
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
        let factors: Vec<f64> = ranges.iter().map(factor).collect();
        let add = |moments: &mut Self, column: usize, x: f64| {
            if x.is_nan() {
                moments.missing += 1;
            } else {
                let steps = u64::from(((x - ranges[column].min) * factors[column] + 0.5) as u32);
                moments.count += 1;
                moments.sum += steps;
                moments.squares += u128::from(steps * steps);
            }
        };
        summarize(features, rows, Self::default(), add, Self::merge)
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

fn summarize<T: Copy + Send + Sync>(
    features: &Features,
    rows: &[usize],
    empty: T,
    add: impl Fn(&mut T, usize, f64) + Sync,
    merge: impl Fn(T, T) -> T + Sync,
) -> Vec<T> {
    let start = || vec![empty; features.columns().len()];
    let parts = rows.par_chunks(ROWS_PER_TASK).map(|rows| {
        let mut summaries = start();
        for &row in rows {
            for (column, (summary, &x)) in summaries.iter_mut().zip(features.row(row)).enumerate() {
                add(summary, column, x);
            }
        }
        summaries
    });
    parts.reduce(start, |a, b| a.into_iter().zip(b).map(|(a, b)| merge(a, b)).collect())
}
