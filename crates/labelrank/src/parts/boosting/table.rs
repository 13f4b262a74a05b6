//! A row for each item that trees split, with every coordinate cut into bins.

use rayon::prelude::*;

use crate::base::{Result, memory};
use crate::data::Offered;
use crate::features::Training;
use crate::forecast::LabelSpace;

/// Cases have fewer bins, since each holds all outputs, and of at least so many rows.
const PAIR_BINS: usize = 128;
const CASE_BINS: usize = 64;
const ROWS_PER_BIN: usize = 5;
/// The ends of the bins are quantiles of about this many items.
const SAMPLE: usize = 20_000;

/// Varying coordinates that lie closer differ only by the order in which a case's mean was summed.
const ROUNDING: f64 = 1e-9;

/// One case with its labels. A pair's coordinates are the case's, the label's, the varying ones,
/// and each varying one less its mean over the case's labels.
pub(super) struct Case<'a> {
    pub point: &'a [f64],
    pub offered: Offered<'a>,
    space: &'a LabelSpace,
    means: Vec<f64>,
}

impl<'a> Case<'a> {
    pub fn new(point: &'a [f64], offered: Offered<'a>, space: &'a LabelSpace) -> Self {
        let mut means = vec![0.0; offered.width];
        for slot in 0..offered.count {
            let cells = means.iter_mut().zip(offered.values(slot));
            cells.for_each(|(mean, x)| *mean += x / offered.count as f64);
        }
        Self { point, offered, space, means }
    }

    #[inline]
    pub fn value(&self, slot: usize, axis: usize) -> f64 {
        let Some(axis) = axis.checked_sub(self.point.len()) else { return self.point[axis] };
        let description = self.space.description(self.offered.label(slot));
        let Some(axis) = axis.checked_sub(description.len()) else { return description[axis] };
        let values = self.offered.values(slot);
        match axis.checked_sub(values.len()) {
            Some(axis) => values[axis] - self.means[axis],
            None => values[axis],
        }
    }
}

pub(super) struct Axis {
    /// A value is in the first bin whose end it does not pass.
    pub ends: Vec<f64>,
    pub bins: Vec<u8>,
    /// 1 if the output may only rise along it, -1 if only fall, else 0.
    pub sign: f32,
}

pub(super) struct Table {
    /// Each row's first item, and then the number of items.
    pub starts: Vec<usize>,
    /// Each pair's label; 0 for a case, and for a mere position.
    pub labels: Vec<u16>,
    pub n_labels: usize,
    pub axes: Vec<Axis>,
}

impl Table {
    /// Runs in the caller's thread pool.
    pub fn of_cases(training: &Training) -> Result<Self> {
        let (points, n_rows) = (&training.points, training.n_rows());
        let axis = |axis: usize| {
            let values =
                |stride: usize| points.rows().step_by(stride).map(move |point| point[axis]);
            Axis::new(values, n_rows, (n_rows / ROWS_PER_BIN).clamp(2, CASE_BINS), 0.0, 0.0)
        };
        let axes = (0..points.width()).into_par_iter().map(axis).collect::<Result<_>>()?;
        Ok(Self {
            starts: memory::collect(0..n_rows + 1)?,
            labels: memory::zeros(n_rows)?,
            n_labels: 1,
            axes,
        })
    }

    /// `signs` are those of the varying coordinates. Runs in the caller's thread pool.
    pub fn of_pairs(training: &Training, signs: &[f64]) -> Result<Self> {
        let (space, points, n_labels) =
            (&LabelSpace::of(training), &training.points, training.n_labels());
        let case = |row| Case::new(points.row(row), points.offered(row, n_labels), space);
        let cases = memory::collect_owners((0..training.n_rows()).map(case), 1)?;
        let (mut starts, mut labels) = (memory::with_capacity(cases.len() + 1)?, Vec::new());
        for Case { offered, .. } in &cases {
            starts.push(labels.len());
            memory::reserve(&mut labels, offered.count)?;
            labels.extend((0..offered.count).map(|slot| offered.label(slot) as u16));
        }
        starts.push(labels.len());
        if training.encoding.is_unlabeled {
            labels.fill(0);
        }

        let free = vec![0.0; training.width() + space.description(0).len()];
        let axis = |(axis, sign): (usize, f64)| {
            let values = |stride: usize| {
                let cases = cases.iter().step_by(stride);
                cases.flat_map(move |case| {
                    (0..case.offered.count).map(move |slot| case.value(slot, axis))
                })
            };
            let is_varying = axis >= free.len();
            Axis::new(
                values,
                labels.len(),
                PAIR_BINS,
                sign as f32,
                if is_varying { ROUNDING } else { 0.0 },
            )
        };
        let signs = [&free[..], signs, signs].concat();
        let axes = signs.into_par_iter().enumerate().map(axis).collect::<Result<_>>()?;
        Ok(Self { starts, labels, n_labels, axes })
    }
}

impl Axis {
    /// `values` gives the `count` items' values, or those of every so many rows.
    fn new<I: Iterator<Item = f64>>(
        values: impl Fn(usize) -> I,
        count: usize,
        n_bins: usize,
        sign: f32,
        least_gap: f64,
    ) -> Result<Self> {
        let ends = bin_ends(values(count.div_ceil(SAMPLE)).collect(), n_bins, least_gap);
        let mut bins = memory::with_capacity(count)?;
        bins.extend(values(1).map(|x| ends.partition_point(|&end| end < x) as u8));
        Ok(Self { ends, bins, sign })
    }
}

/// Halfway between distinct values: all of them if they are few, and else at quantiles.
fn bin_ends(mut values: Vec<f64>, n_bins: usize, least_gap: f64) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let gaps =
        Vec::from_iter((1..values.len()).filter(|&at| values[at - 1] + least_gap < values[at]));
    let step = if gaps.len() < n_bins { 0 } else { values.len().div_ceil(n_bins) };
    let (mut ends, mut last) = (Vec::new(), 0);
    for at in gaps {
        if at >= last + step {
            let middle = values[at - 1].midpoint(values[at]);
            ends.push(if middle < values[at] { middle } else { values[at - 1] });
            last = at;
        }
    }
    ends
}
