//! One tree, grown by its best split first, so that each smaller tree is a start of it.

use rayon::prelude::*;

use crate::base::{Result, Runtime, memory};
use crate::features::Training;

/// Up to this many labels, a target is a pair's outcome; beyond it, a label's net wins.
const MAX_PAIR_LABELS: usize = 16;
/// A node's means are drawn to its parent's as if by this many rows.
const PRIOR_ROWS: f64 = 1.0;

/// For each row, the targets that it observes, each as its slot and value.
pub(crate) struct Targets {
    rows: Vec<Vec<(u16, f32)>>,
    n_slots: usize,
}

impl Targets {
    pub fn new(training: &Training) -> Result<Self> {
        let n_labels = training.n_labels();
        let pairs = || (0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b)));
        let n_slots = if n_labels <= MAX_PAIR_LABELS { pairs().count() } else { n_labels };
        memory::require_for::<u64>(training.n_rows() * (n_slots + 4))?;
        let rows = training.observations.rows().map(|row| {
            if n_labels > MAX_PAIR_LABELS {
                let (observed, count) =
                    ((0..n_labels).filter(|&it| row.observes(it)), row.n_observed());
                return observed
                    .map(|it| (it as u16, (row.net_wins(it) / count as f64) as f32))
                    .collect();
            }
            let outcome = |(slot, (a, b))| {
                let (wins, loses) = (row.beats(a, b), row.beats(b, a));
                (wins || loses || row.ties(a, b))
                    .then_some((slot, f32::from(wins) - f32::from(loses)))
            };
            (0..).zip(pairs()).filter_map(outcome).collect()
        });
        Ok(Self { rows: rows.collect(), n_slots })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Split {
    pub axis: usize,
    /// Points at or below this go left.
    pub threshold: f64,
    gain: f64,
}

pub(crate) struct Cell {
    pub rows: Vec<usize>,
    pub parent: usize,
    /// The best one, whether it was made or not.
    pub split: Option<Split>,
    /// The left child, which the right one follows; 0 for a leaf.
    pub left: usize,
    means: Vec<f64>,
}

/// The first `2 k - 1` cells are the tree with k leaves.
pub(crate) struct Partition(pub Vec<Cell>);

struct Grower<'a> {
    training: &'a Training,
    targets: &'a Targets,
    leaf_size: usize,
}

impl Partition {
    /// Runs in the caller's thread pool.
    pub fn grow(
        training: &Training,
        targets: &Targets,
        rows: Vec<usize>,
        [n_leaves, leaf_size]: [usize; 2],
        runtime: &Runtime,
    ) -> Result<Self> {
        let grower = Grower { training, targets, leaf_size };
        let mut cells = vec![grower.cell(rows, 0, &vec![0.0; targets.n_slots])?];
        while cells.len() < 2 * n_leaves - 1 {
            runtime.check()?;
            let open = cells
                .iter()
                .enumerate()
                .filter_map(|(at, cell)| Some((at, cell.split.filter(|_| cell.left == 0)?)));
            let Some((at, split)) = open.max_by(|a, b| a.1.gain.total_cmp(&b.1.gain)) else {
                break;
            };
            let goes_left = |row: &usize| training.points.row(*row)[split.axis] <= split.threshold;
            let (left, right) = cells[at].rows.iter().copied().partition(goes_left);
            cells[at].left = cells.len();
            for rows in [left, right] {
                cells.push(grower.cell(rows, at, &cells[at].means)?);
            }
        }
        Ok(Self(cells))
    }

    /// A row's mean squared error under the trees with 1 to `n_leaves` leaves.
    pub fn errors(
        &self,
        point: &[f64],
        targets: &Targets,
        row: usize,
        n_leaves: usize,
    ) -> Vec<f32> {
        let (targets, mut cell) = (&targets.rows[row], &self.0[0]);
        let error = |cell: &Cell| {
            let squares = targets
                .iter()
                .map(|&(slot, x)| (f64::from(x) - cell.means[usize::from(slot)]).powi(2));
            (squares.sum::<f64>() / targets.len() as f64) as f32
        };
        let mut errors = Vec::new();
        while let Some(split) = cell.split.filter(|_| cell.left > 0) {
            errors.resize(cell.left.div_ceil(2), error(cell));
            cell = &self.0[cell.left + usize::from(point[split.axis] > split.threshold)];
        }
        errors.resize(n_leaves, error(cell));
        errors
    }
}

impl Grower<'_> {
    fn cell(&self, rows: Vec<usize>, parent: usize, prior: &[f64]) -> Result<Cell> {
        memory::require_per_thread(40 * rows.len())?;
        // For each slot, its weight and its weighted sum.
        let mut totals = vec![[0.0; 2]; prior.len()];
        for &row in &rows {
            for &(slot, x) in &self.targets.rows[row] {
                let ([weight, sum], own) =
                    (&mut totals[usize::from(slot)], self.training.weight(row));
                (*weight, *sum) = (*weight + own, *sum + own * f64::from(x));
            }
        }
        let shrunk = |([weight, sum], prior): (&[f64; 2], &f64)| {
            (sum + PRIOR_ROWS * prior) / (weight + PRIOR_ROWS)
        };
        let means = totals.iter().zip(prior).map(shrunk).collect();
        let splits = (0..self.training.width())
            .into_par_iter()
            .filter_map(|axis| self.best_split(&rows, axis, &totals));
        let split = splits.max_by(|a, b| a.gain.total_cmp(&b.gain).then(b.axis.cmp(&a.axis)));
        Ok(Cell { rows, parent, split, left: 0, means })
    }

    /// The split that most lowers the targets' squared error.
    fn best_split(&self, rows: &[usize], axis: usize, totals: &[[f64; 2]]) -> Option<Split> {
        let mut sorted =
            Vec::from_iter(rows.iter().map(|&row| (self.training.points.row(row)[axis], row)));
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        sorted.last().filter(|last| last.0 > sorted[0].0)?;
        // For each slot, on the left: its weight, its sum of differences from the mean, and its gain.
        let (mut left, mut gain, mut best) = (vec![[0.0; 3]; totals.len()], 0.0, None);
        for at in 0..rows.len().saturating_sub(self.leaf_size) {
            let ((value, row), next) = (sorted[at], sorted[at + 1].0);
            let own = self.training.weight(row);
            for &(slot, x) in &self.targets.rows[row] {
                let ([weight, excess, part], [total, sum]) =
                    (&mut left[usize::from(slot)], totals[usize::from(slot)]);
                (*weight, *excess) = (*weight + own, *excess + own * (f64::from(x) - sum / total));
                let now =
                    *excess * *excess / (*weight * (total - *weight) / total + 0.25 * PRIOR_ROWS);
                gain += now - std::mem::replace(part, now);
            }
            if at + 1 >= self.leaf_size
                && value < next
                && gain > best.map_or(1e-9, |(most, _, _)| most)
            {
                best = Some((gain, value, next));
            }
        }
        best.map(|(gain, value, next)| Split { axis, threshold: roundest(value, next), gain })
    }
}

/// The number with the fewest digits in the middle of the gap from `low` up to below `high`.
fn roundest(low: f64, high: f64) -> f64 {
    let (middle, reach) = (low / 2.0 + high / 2.0, (high - low) / 4.0);
    let rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse::<f64>().ok());
    rounded
        .into_iter()
        .find(|&x| (x - middle).abs() <= reach && low <= x && x < high)
        .unwrap_or(low)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::math::Matrix;
    use crate::testing::config;
    use crate::testing::mixed_rows;
    use crate::testing::randoms;

    proptest! {
        #![proptest_config(config(20))]

        #[test]
        fn the_first_split_has_the_greatest_literal_gain(mut random in randoms()) {
            let points = Matrix::new(2, (0..60).map(|_| f64::from(random.random_range(0..9_u8))).collect());
            let training = Training::new(points, mixed_rows(&mut random, 4, 30));
            let targets = Targets::new(&training).unwrap();
            let literal = |axis: usize, threshold: f64| {
                let of_slot = |slot: u16| {
                    let side = |is_left: bool| {
                        let rows = (0..30).filter(|&row| (training.points.row(row)[axis] <= threshold) == is_left);
                        let values = rows.flat_map(|row| &targets.rows[row]).filter(|it| it.0 == slot);
                        values.fold((0.0, 0.0), |(count, sum), it| (count + 1.0, sum + f64::from(it.1)))
                    };
                    let ((n, left), (m, right)) = (side(true), side(false));
                    if n * m == 0.0 { 0.0 } else { ((m * left - n * right) / (n + m)).powi(2) / (n * m / (n + m) + 0.25) }
                };
                (0..6).map(of_slot).sum::<f64>()
            };
            let tree = Partition::grow(&training, &targets, (0..30).collect(), [2, 1], &Runtime::new()).unwrap();
            let found = tree.0[0].split.unwrap();
            let most = (0..18).map(|at| literal(at / 9, (at % 9) as f64)).fold(0.0, f64::max);
            prop_assert!((literal(found.axis, found.threshold) - most).abs() < 1e-9);
        }
    }
}
