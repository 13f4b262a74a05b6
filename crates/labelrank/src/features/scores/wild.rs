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
    let farthest = |side: f64| {
        let mut cells = Vec::<(f64, usize)>::new();
        for (at, distance) in values.iter().map(|value| side * (value - median)).enumerate() {
            if distance > 0.0 {
                cells.insert(cells.partition_point(|other| other.0 >= distance), (distance, at));
                cells.truncate(MAX_WILD + TAIL + 1);
            }
        }
        cells
    };
    let on_side = |own: &[(f64, usize)], opposite: &[(f64, usize)]| {
        let are_wild = |&count: &usize| {
            // Where the median is near an end, as among scores of 0 and 1, the other side shows the tail.
            let borrowed = if own.len() < count + MIN_TAIL { opposite } else { &[] };
            let mut tail = Vec::from_iter(own[count..].iter().chain(borrowed).map(|it| it.0.ln()));
            tail.sort_by(|a, b| b.total_cmp(a));
            tail.truncate(TAIL + 1);
            if tail.len() < MIN_TAIL {
                return false;
            }
            let n_gaps = (tail.len() - 1) as f64;
            let index = tail.iter().map(|log| log - tail[tail.len() - 1]).sum::<f64>() / n_gaps;
            let gap = (own[count - 1].0.ln() - tail[0]).max(0.0) / index.max(LEAST_INDEX);
            let label = |at: usize| own[at].1 % table.width();
            (1.0 + gap / n_gaps).powf(-n_gaps) < FALSE_ALARMS
                && (0..count).all(|a| (0..a).all(|b| label(a) != label(b)))
        };
        let count = (1..=MAX_WILD.min(own.len())).rev().find(are_wild).unwrap_or(0);
        let counted = own.get(count).map_or(median, |it| values[it.1]);
        Vec::from_iter(own[..count].iter().map(|it| (it.1, counted)))
    };
    let [above, below] = [1.0, -1.0].map(farthest);
    let tame = |own: &[(f64, usize)], opposite| own[on_side(own, opposite).len()..].to_vec();
    [on_side(&above, &tame(&below, &above)), on_side(&below, &tame(&above, &below))].concat()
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
    fn a_typo_among_scores_of_0_and_1_is_wild_whichever_is_the_median() {
        for (threshold, median) in [(-0.5, 1.0), (0.5, 0.0)] {
            let mut cells = table(1, |z| f64::from(z > threshold));
            assert_eq!(wild_cells(&cells, median), []);
            (cells.values_mut()[7], cells.values_mut()[8]) = (1_000.0, -999.0);
            assert_eq!(wild_cells(&cells, median), [(7, 1.0), (8, 0.0)]);
        }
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
