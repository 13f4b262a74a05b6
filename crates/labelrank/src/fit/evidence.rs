//! How well each label's expected score is known, by how often the label was tried.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{Reader, Result, intact, limits};
use crate::features::Training;

/// Labels are taken to differ by at least this share of the noise.
const LEAST_SPREAD: f64 = 0.25;
/// How a label's score depends on the case is as hard to learn as so many means, and varies by this
/// share of the spread between labels.
const CASE_PART: (f64, f64) = (20.0, 0.5);

/// It is its own record.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Evidence {
    /// For each label, the number of equal scores that its own are worth.
    pub counts: Vec<f64>,
    /// The standard deviations of one label's scores, and of the labels' means.
    noise: f64,
    spread: f64,
}

impl Evidence {
    pub fn of(training: &Training) -> Result<Self> {
        let measured = training.measured()?;
        let (means, unit) = (training.label_means(&measured.scores), measured.scale.unit());
        let (mut counts, mut squares, mut n_cells) = (vec![0.0; means.len()], 0.0, 0.0);
        for (row, scores) in measured.scores.rows().enumerate() {
            for (label, score) in scores.iter().enumerate().filter(|it| !it.1.is_nan()) {
                counts[label] += training.count(row) * measured.cell_weight(row, label);
                (squares, n_cells) =
                    (squares + ((score - means[label]) / unit).powi(2), n_cells + 1.0);
            }
        }
        let known = || means.iter().filter(|mean| !mean.is_nan());
        let (count, noise) = (known().count() as f64, f64::sqrt(squares / n_cells));
        let center = known().sum::<f64>() / count;
        let spread =
            (known().map(|mean| ((mean - center) / unit).powi(2)).sum::<f64>() / count).sqrt();
        Ok(Self { counts, noise: unit * noise, spread: unit * spread.max(LEAST_SPREAD * noise) })
    }

    /// The standard error of each of so many labels' expected scores. Those past its own are new.
    pub fn errors(&self, n_labels: usize) -> Vec<f64> {
        let left = |spread: f64, count: f64| match count > 0.0 {
            true => {
                spread / (1.0 + count * (spread / self.noise.max(f64::MIN_POSITIVE)).powi(2)).sqrt()
            }
            false => spread,
        };
        let error = |count: f64| {
            left(self.spread, count).hypot(left(CASE_PART.1 * self.spread, count / CASE_PART.0))
        };
        (0..n_labels).map(|label| error(self.counts.get(label).copied().unwrap_or(0.0))).collect()
    }

    pub fn read(reader: &mut Reader, n_labels: usize) -> Result<Option<Self>> {
        let evidence: Option<Self> = if reader.format < 3 { None } else { reader.read()? };
        let is_sound = |it: &Self| {
            let is_size = |size: &f64| (0.0..=4.0 * limits::MAX_MAGNITUDE).contains(size);
            it.counts.len() == n_labels
                && it.counts.iter().chain([&it.noise, &it.spread]).all(is_size)
        };
        intact(evidence.as_ref().is_none_or(is_sound), "evidence").map(|()| evidence)
    }
}
