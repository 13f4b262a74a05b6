//! How much each coordinate says, by itself, about the labels' places.

use rayon::prelude::*;

use crate::features::Training;

const BINS: usize = 6;
const MAX_ROWS: usize = 4_000;
/// Keeps a coordinate that matters only together with others.
const FLOOR: f64 = 0.05;

/// A factor for each coordinate: the root of the variance in the labels' net wins that its
/// quantiles explain beyond chance, relative to the mean. Runs in the caller's thread pool.
pub(crate) fn relevance(training: &Training) -> Vec<f64> {
    let rows = Vec::from_iter((0..training.n_rows()).step_by(training.n_rows().div_ceil(MAX_ROWS)));
    let n_labels = training.n_labels();
    let standings = |&index: &usize| {
        let row = training.observations.row(index);
        let (observed, n_observed) =
            ((0..n_labels).filter(|&it| row.observes(it)), row.n_observed());
        Vec::from_iter(observed.map(|label| (label, row.net_wins(label) / n_observed as f64)))
    };
    let standings = Vec::from_iter(rows.iter().map(standings));
    // For each label: the count, sum and sum of squares of its standings.
    let mut totals = vec![[0.0; 3]; n_labels];
    for &(label, x) in standings.iter().flatten() {
        totals[label].iter_mut().zip([1.0, x, x * x]).for_each(|(sum, term)| *sum += term);
    }
    let explained = |axis: usize| {
        let values = Vec::from_iter(rows.iter().map(|&row| training.points.row(row)[axis]));
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let mut edges = Vec::from_iter((1..BINS).map(|at| sorted[at * sorted.len() / BINS]));
        // A rare indicator is equal at every quantile.
        edges.retain(|&edge| edge > sorted[0]);
        if edges.is_empty() {
            edges.push(sorted[0].next_up());
        }
        let mut bins = vec![[[0.0; 2]; BINS]; n_labels];
        for (x, standings) in values.iter().zip(&standings) {
            let bin = edges.partition_point(|edge| edge <= x);
            for &(label, standing) in standings {
                bins[label][bin] = [bins[label][bin][0] + 1.0, bins[label][bin][1] + standing];
            }
        }
        let of_label = |(bins, &[count, sum, squares]): (&[[f64; 2]; BINS], &[f64; 3])| {
            let (mean, filled) = (sum / count, bins.iter().filter(|bin| bin[0] > 0.0));
            let between: f64 = filled.clone().map(|[n, sum]| (sum - n * mean).powi(2) / n).sum();
            between - (filled.count() - 1) as f64 * (squares / count - mean * mean)
        };
        bins.iter().zip(&totals).filter(|it| it.1[0] > 0.0).map(of_label).sum::<f64>().max(0.0)
    };
    let gains: Vec<f64> = (0..training.width()).into_par_iter().map(explained).collect();
    let mean = gains.iter().sum::<f64>() / gains.len() as f64;
    gains.iter().map(|gain| (gain / mean.max(1e-12) + FLOOR).sqrt()).collect()
}
