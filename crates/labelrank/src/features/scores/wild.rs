//! Telling a mistyped cell from a heavy tail.
//!
//! The cells beyond a candidate show how heavy the tail is: under Pareto's law, the logarithms of
//! their distances from the median have exponential gaps (Hill, 1975). A cell is wild if no tail
//! like that leaves such a gap before it. Extremes that recur in a label, as jackpots do, are a tail.

use crate::math::Matrix;

/// The most cells that may be wild together, each of another label.
const MAX_WILD: usize = 3;
/// The cells after them from which the tail is judged, and the fewest that will do.
const TAIL: usize = 20;
const MIN_TAIL: usize = 8;
/// A tail counts as at least this heavy, so that a bounded one makes no modest gap wild.
const LEAST_INDEX: f64 = 0.15;
/// The chance that a true tail has a gap that is taken for wild.
const FALSE_ALARMS: f64 = 1e-3;

/// Each wild cell's place among the values, with the most extreme value on its side that is not wild.
pub(super) fn wild_cells(table: &Matrix, median: f64) -> Vec<(usize, f64)> {
    let values = table.values();
    let on_side = |side: f64| {
        let distance = |at: usize| side * (values[at] - median);
        let mut farthest = Vec::new();
        for at in (0..values.len()).filter(|&at| distance(at) > 0.0) {
            let place = farthest.partition_point(|&other| distance(other) >= distance(at));
            farthest.insert(place, at);
            farthest.truncate(MAX_WILD + TAIL + 1);
        }
        let are_wild = |&count: &usize| {
            let logs = Vec::from_iter(farthest.iter().map(|&at| distance(at).ln()));
            let tail = &logs[count..logs.len().min(count + TAIL + 1)];
            let n_gaps = (tail.len() - 1) as f64;
            let index = tail.iter().map(|log| log - tail[tail.len() - 1]).sum::<f64>() / n_gaps;
            let gap = (logs[count - 1] - logs[count]) / index.max(LEAST_INDEX);
            let label = |at: usize| farthest[at] % table.width();
            (1.0 + gap / n_gaps).powf(-n_gaps) < FALSE_ALARMS
                && (0..count).all(|a| (0..a).all(|b| label(a) != label(b)))
        };
        let most = MAX_WILD.min(farthest.len().saturating_sub(MIN_TAIL));
        let count = (1..=most).rev().find(are_wild).unwrap_or(0);
        Vec::from_iter(farthest[..count].iter().map(|&at| (at, values[farthest[count]])))
    };
    [on_side(1.0), on_side(-1.0)].concat()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;
    use crate::base::Purpose;
    use crate::base::stream;

    fn table(seed: u64, of_normal: impl Fn(f64) -> f64) -> Matrix {
        let mut random = stream(seed, Purpose::Imputation, 0);
        Matrix::new(3, (0..1_200).map(|_| of_normal(random.sample(StandardNormal))).collect())
    }

    fn wild_places(table: &Matrix, median: f64) -> Vec<usize> {
        wild_cells(table, median).into_iter().map(|cell| cell.0).collect()
    }

    #[test]
    fn typos_on_either_side_count_as_the_next_most_extreme_cells() {
        let mut cells = table(1, |z| 50.0 + 10.0 * z);
        let extreme = |of: fn(f64, f64) -> f64| cells.values().iter().copied().fold(50.0, of);
        let (least, most) = (extreme(f64::min), extreme(f64::max));
        for (at, typo) in [(1, 9_999.0), (5, 620.0), (9, -999.0)] {
            cells.values_mut()[at] = typo;
        }
        assert_eq!(wild_cells(&cells, 50.0), [(1, most), (5, most), (9, least)]);
    }

    #[test]
    fn heavy_tails_and_jackpots_that_recur_are_not_wild() {
        for seed in 0..100 {
            assert_eq!(wild_places(&table(seed, |z| (2.5 * z).exp()), 1.0), [0; 0]);
            assert_eq!(wild_places(&table(seed, |z| z), 0.0), [0; 0]);
        }
        let mut cells = table(1, |z| z);
        (cells.values_mut()[1], cells.values_mut()[4]) = (1_000.0, 1_010.0);
        assert_eq!(wild_places(&cells, 0.0), [0; 0]);
    }
}
