//! The chance with which each cell was logged, learned as a score of 1 or 0.

use super::cross_fit;
use crate::base::{Result, Runtime, memory};
use crate::data::Direction;
use crate::features::{Measured, Training};
use crate::fit::tuning::quick_blend;
use crate::math::Matrix;
use crate::methods::Reads;

pub(super) struct Chances {
    /// NaN where a label is not available.
    pub table: Matrix,
    pub follow_features: bool,
}

/// For each row and label, 1 if it has a score, 0 if it has none, and NaN if it is not available.
pub(super) fn marks(training: &Training) -> Result<Matrix> {
    let (scores, n_labels) = (&training.measured()?.scores, training.n_labels());
    let mut marks = Matrix::new(n_labels, memory::filled(f64::NAN, scores.values().len())?);
    for (row, (marks, scores)) in marks.rows_mut().zip(scores.rows()).enumerate() {
        let offered = training.points.offered(row, n_labels);
        for label in (0..offered.count).map(|slot| offered.label(slot)) {
            marks[label] = f64::from(!scores[label].is_nan());
        }
    }
    Ok(marks)
}

pub(super) fn estimate(training: &Training, seed: u64, runtime: &Runtime) -> Result<Chances> {
    let outcomes =
        Measured::of(marks(training)?, Direction::HigherIsBetter, None, training.label_order());
    let marks = outcomes.scores.clone();
    let logged = Training { outcomes: Some(outcomes), ..training.clone() };
    let members = quick_blend(&logged, seed, runtime)?;
    let follow_features = members.iter().any(|it| it.options.reads() != Some(Reads::Nothing));
    let mut table = Matrix::new(marks.width(), memory::copy(marks.values())?);
    if follow_features {
        let [guesses, _] = cross_fit(&logged, &members, seed, runtime)?;
        calibrate(guesses.values(), table.values_mut())?;
    } else {
        let shares = marks.column_means(|row| training.weight(row));
        let cells = table.values_mut().iter_mut().zip(shares.iter().cycle());
        cells.filter(|it| !it.0.is_nan()).for_each(|(cell, share)| *cell = *share);
    }
    Ok(Chances { table, follow_features })
}

/// Replaces the marks by their isotonic regression on the guesses. A small chance is then the share
/// of such cells that were logged, which squared error alone leaves far off.
fn calibrate(guesses: &[f64], marks: &mut [f64]) -> Result<()> {
    let mut order = memory::collect(0..marks.len())?;
    order.retain(|&at| !marks[at].is_nan());
    order.sort_unstable_by(|&a, &b| guesses[a].total_cmp(&guesses[b]));
    let mut blocks: Vec<(f64, usize)> = memory::with_capacity(order.len())?;
    for equal in order.chunk_by(|&a, &b| guesses[a] == guesses[b]) {
        let mut block = (equal.iter().map(|&at| marks[at]).sum::<f64>(), equal.len());
        while let Some(last) =
            blocks.pop_if(|last| last.0 * block.1 as f64 >= block.0 * last.1 as f64)
        {
            block = (last.0 + block.0, last.1 + block.1);
        }
        blocks.push(block);
    }
    let mut cells = order.into_iter();
    for (sum, count) in blocks {
        cells.by_ref().take(count).for_each(|at| marks[at] = sum / count as f64);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use crate::testing::{config, randoms};

    proptest! {
        #![proptest_config(config(40))]

        #[test]
        fn calibration_is_the_greatest_of_the_least_means_around_each_guess(mut random in randoms()) {
            let guesses = [(); 14].map(|()| f64::from(random.random_range(0..6)));
            let marks = guesses.map(|guess| f64::from(random.random_bool(0.2 + guess / 10.0)));
            let mean = |low: usize, high: usize| {
                let within = (0..14).filter(|&at| (low..=high).contains(&(guesses[at] as usize)));
                within.clone().map(|at| marks[at]).sum::<f64>() / within.count() as f64
            };
            let mut found = marks;
            super::calibrate(&guesses, &mut found).unwrap();
            for (own, found) in guesses.map(|it| it as usize).into_iter().zip(found) {
                let least = |low| (own..6).map(|high| mean(low, high)).fold(1.0, f64::min);
                prop_assert!(((0..=own).map(least).fold(0.0, f64::max) - found).abs() < 1e-12);
            }
        }
    }
}
