//! How much the levels of each large category differ, so that idle categories are shrunk more.

use crate::base::{Result, memory};
use crate::features::Training;
use crate::math::dot;
use crate::parts::{CellLoss, ChainTerms};

/// Even a category that seems idle keeps this share of the widest one's variance.
const FLOOR: f64 = 0.01;

/// For each large category, the variance of its levels' effects as a share of the greatest.
///
/// That variance is estimated by the mean product of the centered slopes of two rows with one
/// level. As many idle pairs as there are rows join in, so that a few pairs prove nothing.
pub(super) fn level_spreads(training: &Training, loss: &CellLoss) -> Result<Vec<f64>> {
    let (ranges, n_labels) = (training.encoding.level_ranges(), training.n_labels());
    if ranges.len() < 2 {
        return Ok(vec![1.0; ranges.len()]);
    }
    let (zeros, mut terms) = (vec![0.0; n_labels], ChainTerms::default());
    let mut slopes_of = |row: usize| {
        let (offered, mut slopes) = (training.points.offered(row, n_labels), zeros.clone());
        let add = |slot, slope, _| slopes[offered.label(slot)] += slope;
        loss.of_row(training, row, &zeros[..offered.count], &mut terms, add);
        slopes
    };
    // For each label: the weight of the rows that say something of it, and their slopes' sum.
    let mut totals = vec![[0.0; 2]; n_labels];
    for row in 0..training.n_rows() {
        for ([weight, sum], slope) in totals.iter_mut().zip(slopes_of(row)) {
            *weight += training.weight(row) * f64::from(slope != 0.0);
            *sum += slope;
        }
    }
    let (first, n_levels) = (ranges[0].start, training.encoding.sparse_width() - ranges[0].start);
    let mut sums: Vec<f64> = memory::zeros(n_levels * n_labels)?;
    // For each level: its weight, and over its pairs of rows their weight and their products.
    let mut levels = memory::filled([0.0; 3], n_levels)?;
    for row in 0..training.n_rows() {
        let (own, mut slopes) = (training.weight(row), slopes_of(row));
        for (slope, [weight, sum]) in slopes.iter_mut().zip(&totals).filter(|it| *it.0 != 0.0) {
            *slope -= own * sum / weight;
        }
        let columns = training.points.sparse_row(row).iter().map(|cell| cell.0 as usize);
        for level in columns.filter_map(|column| column.checked_sub(first)) {
            let ([weight, pairs, products], earlier) =
                (&mut levels[level], &mut sums[level * n_labels..][..n_labels]);
            *products += dot(earlier, &slopes);
            (*pairs, *weight) = (*pairs + *weight * own, *weight + own);
            earlier.iter_mut().zip(&slopes).for_each(|(sum, slope)| *sum += slope);
        }
    }
    let variances = Vec::from_iter(ranges.into_iter().map(|range| {
        let total = |at: usize| range.clone().map(|it| levels[it - first][at]).sum::<f64>();
        total(2) / (total(1) + training.n_rows() as f64)
    }));
    let most = variances.iter().copied().fold(0.0, f64::max);
    Ok(variances.iter().map(|it| if most > 0.0 { (it / most).max(FLOOR) } else { 1.0 }).collect())
}
