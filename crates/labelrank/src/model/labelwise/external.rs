//! Labelwise decomposition with base learners that live outside Rust.
//!
//! The caller trains one classifier for each question, and passes back, row after row, the
//! probability of a yes to each.

use super::{check_probability, decode_rows};
use crate::base::{Error, Result, Runtime};
use crate::data::Observations;
use crate::forecast::Need;
use crate::methods::Options;
use crate::model::Prediction;
use crate::parts::ThresholdTasks;

/// The binary questions of a problem, and how their answers become rankings.
pub struct Decomposition {
    tasks: ThresholdTasks,
}

impl Decomposition {
    /// Of the options, `loss` and `tie_break` apply.
    pub fn new(n_labels: usize, options: &Options) -> Result<Self> {
        Observations::new(n_labels)?;
        Ok(Self { tasks: ThresholdTasks::new(n_labels, options.loss, options.tie_break) })
    }

    /// The number of questions. They come in twos: "lo > t", then "hi <= t", for one label and t.
    pub fn n_questions(&self) -> usize {
        self.tasks.count()
    }

    /// Each row's answer to one question. Train only on rows that are not unusable.
    pub fn answers(&self, question: usize, rows: &Observations) -> Result<Vec<bool>> {
        if question >= self.n_questions() || rows.n_labels() != self.tasks.n_labels {
            return Err(Error::Data("there is no such question about these labels".into()));
        }
        self.tasks.answers(question, rows)
    }

    /// Calibrates pairwise probabilities on some training rows and the probabilities for them.
    pub fn fit_slope(
        &self,
        rows: &Observations,
        weights: Option<&[f64]>,
        probabilities: &[f64],
        runtime: &Runtime,
    ) -> Result<f64> {
        if (self.count_rows(probabilities)?, self.tasks.n_labels)
            != (rows.n_rows(), rows.n_labels())
            || weights.is_some_and(|weights| weights.len() != rows.n_rows())
        {
            return Err(Error::Data("the probabilities or weights do not match the rows".into()));
        }
        let probabilities = probabilities.chunks_exact(self.n_questions()).map(Ok);
        runtime.install(|| self.tasks.fit_slope(rows, weights, probabilities))
    }

    /// What `read` takes from the prediction for each row.
    pub fn decode<T: Send>(
        &self,
        probabilities: &[f64],
        slope: f64,
        runtime: &Runtime,
        read: impl Fn(Prediction) -> T + Sync,
    ) -> Result<Vec<T>> {
        let (n_rows, width) = (self.count_rows(probabilities)?, self.n_questions());
        let of_row = |row: usize| Ok(&probabilities[row * width..][..width]);
        decode_rows(self.tasks, slope, n_rows, of_row, Need::Both, runtime, |ranks, pairwise| {
            read(Prediction::uncalibrated(ranks, pairwise))
        })
    }

    fn count_rows(&self, probabilities: &[f64]) -> Result<usize> {
        probabilities.iter().try_for_each(|&value| check_probability(value).map(drop))?;
        match probabilities.len().is_multiple_of(self.n_questions()) {
            true => Ok(probabilities.len() / self.n_questions()),
            false => Err(Error::Data(format!("a row needs {} probabilities", self.n_questions()))),
        }
    }
}
