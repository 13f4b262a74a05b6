//! Preparing a log for the learners.
//!
//! A label that was logged on easy cases looks better than it is, and one that was seldom tried may
//! look good by luck. So logged cells count by their inverse chance, and the holes are learned too,
//! lightly, as somewhat worse than expected. A label then loses about one standard error where it
//! was seldom tried, and comes after the tried ones where it never was.

use super::{Log, chances};
use crate::base::{Notice, Result, Runtime, memory};
use crate::features::{Guide, Measured, Prepared, Training};
use crate::math::Matrix;

/// With more of its cells than this, or fewer rows or logs of a label, a table is taken as it is.
const MAX_SHARE: f64 = 0.9;
const MIN_ROWS: usize = 40;
const MIN_LOGS: f64 = 10.0;
/// With so many cells in a row and no bias, the labels can be compared within rows.
const CELLS_TO_COMPARE: f64 = 2.0;
/// Given chances are biased if they leave a label less than this share of its logs' worth.
const EVEN: f64 = 0.8;
/// The holes' share of all that is learned of a label.
const HOLE_SHARE: f64 = 0.2;
const LEAST_WEIGHT: f64 = 1e-6;

/// Gives the training set a [`Guide`], if its scores need one. Runs in the caller's thread pool.
pub(crate) fn guide(prepared: &mut Prepared, seed: u64, runtime: &Runtime) -> Result<()> {
    let training = &prepared.training;
    let Some(measured) =
        training.outcomes.as_ref().filter(|it| it.scores.values().iter().any(|it| it.is_nan()))
    else {
        return Ok(());
    };
    let mut shares = chances::marks(training)?.column_means(|_| 1.0);
    shares.retain(|&share| share > 0.0);
    let (n_rows, n_cells) = (training.n_rows(), shares.iter().sum::<f64>());
    let share = n_cells / shares.len() as f64;
    if share > MAX_SHARE || n_rows < MIN_ROWS || share * (n_rows as f64) < MIN_LOGS {
        return Ok(());
    }
    let blind_to_costs =
        Training { outcomes: Some(measured.clone().without_costs()), ..training.clone() };
    let chances = chances::estimate(&blind_to_costs, seed, runtime)?;
    let is_biased = chances.follow_features || are_uneven(measured)?;
    if is_biased || n_cells < CELLS_TO_COMPARE {
        let guide =
            of_log(&Log::with_chances(&blind_to_costs, chances.table, seed, runtime)?, measured)?;
        prepared.training.outcomes = Some(measured.clone().with_guide(guide));
        prepared.notices.extend(is_biased.then_some(Notice::BiasedLog));
    }
    Ok(())
}

fn are_uneven(measured: &Measured) -> Result<bool> {
    let Some(given) = &measured.propensities else { return Ok(false) };
    let cells = given.values().iter().zip(measured.scores.values());
    let inverse = memory::collect(
        cells.map(|(chance, score)| if (chance + score).is_nan() { 0.0 } else { chance.recip() }),
    )?;
    let n_logged = inverse.iter().filter(|&&it| it > 0.0).count() as f64;
    Ok(emphasis(&Matrix::new(given.width(), inverse))?.values().iter().sum::<f64>()
        < EVEN * n_logged)
}

/// The inverse chances, scaled so that a label's sum to the number of equal logs that they are worth.
/// None stands for more than a tenth of the rows, or their root (Ionides, 2008), or one lucky score
/// with a small chance would decide.
pub(super) fn emphasis(inverse: &Matrix) -> Result<Matrix> {
    let n_rows = inverse.height() as f64;
    let most = f64::min(n_rows / 10.0, n_rows.sqrt()).max(2.0);
    let mut weights = Matrix::new(
        inverse.width(),
        memory::collect(inverse.values().iter().map(|it| it.min(most)))?,
    );
    let mut sums = vec![(0.0, f64::MIN_POSITIVE); inverse.width()];
    for row in weights.rows() {
        sums.iter_mut().zip(row).for_each(|(sum, it)| *sum = (sum.0 + it, sum.1 + it * it));
    }
    let cells = weights.values_mut().iter_mut().zip(sums.iter().cycle());
    cells.for_each(|(weight, sum)| *weight *= sum.0 / sum.1);
    Ok(weights)
}

fn of_log(log: &Log, Measured { scores, scale, .. }: &Measured) -> Result<Guide> {
    let (n_rows, n_labels, sign) = (scores.height(), scores.width(), scale.direction.sign());
    let emphasis = emphasis(&log.inverse)?;
    // Each label's weight in a row, on average, and what the expectations miss of its mean.
    let mass = emphasis.column_means(|_| 1.0);
    let mut misses = vec![0.0; n_labels];
    let mut cautious = Matrix::try_zeros(n_rows, n_labels)?;
    let (mut squares, mut n_logged) = (0.0, 0.0);
    for row in 0..n_rows {
        let given_all = log.expect(row, &[]);
        for (label, score) in scores.row(row).iter().enumerate() {
            let expected =
                if score.is_nan() { given_all(label) } else { log.expect(row, &[label])(label) };
            cautious.row_mut(row)[label] = expected;
            if !score.is_nan() {
                misses[label] +=
                    emphasis.row(row)[label] * (score - expected) / (mass[label] * n_rows as f64);
                (squares, n_logged) = (squares + (score - expected).powi(2), n_logged + 1.0);
            }
        }
    }
    let noise = f64::sqrt(squares / n_logged);

    let unknown =
        || memory::filled(f64::NAN, n_rows * n_labels).map(|cells| Matrix::new(n_labels, cells));
    let (mut estimates, mut targets) = (unknown()?, unknown()?);
    let mut weights =
        Matrix::new(n_labels, memory::filled(LEAST_WEIGHT as f32, n_rows * n_labels)?);
    for row in 0..n_rows {
        let expected =
            Vec::from_iter(cautious.row(row).iter().zip(&misses).map(|(own, miss)| own + miss));
        let labels =
            (0..n_labels).filter(|&it| mass[it] > 0.0 && !log.chances.row(row)[it].is_nan());
        let error = |label: usize| noise / (1.0 + log.evidence(row, label)).sqrt();
        let Some(usual) = labels.clone().min_by(|&a, &b| error(a).total_cmp(&error(b))) else {
            continue;
        };
        for label in labels {
            let (doubt, score) = (log.doubt(row, label), scores.row(row)[label]);
            let lead = (sign * (expected[label] - expected[usual])).max(0.0);
            let pull = sign * (error(label) - error(usual) + doubt * lead);
            let weight = emphasis.row(row)[label];
            let surprise =
                if score.is_nan() { 0.0 } else { weight / mass[label] * (score - expected[label]) };
            cautious.row_mut(row)[label] = scale.bound(expected[label] - pull);
            estimates.row_mut(row)[label] = expected[label] - pull + surprise;
            // The holes carry all of the pull, and where nothing was logged they are all there is.
            let share = HOLE_SHARE / (HOLE_SHARE + (1.0 - doubt) * (1.0 - HOLE_SHARE));
            let (target, weight) = match score.is_nan() {
                true => (
                    scale.bound(expected[label] - pull / share),
                    mass[label] * share.min(0.5) / (1.0 - share.min(0.5)),
                ),
                false => (score, weight),
            };
            targets.row_mut(row)[label] = target;
            weights.row_mut(row)[label] = weight.max(LEAST_WEIGHT) as f32;
        }
    }
    Ok(Guide { cautious, estimates, targets, weights })
}
