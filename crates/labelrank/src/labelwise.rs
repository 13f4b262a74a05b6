//! The `ordinal` method with a base learner of the caller's own.

use rayon::prelude::*;

use crate::data::{Dataset, Features, Rankings, Ranks};
use crate::encoding::Encoding;
use crate::evidence::Evidence;
use crate::global::Questions;
use crate::training::{Prepared, prepare};
use crate::{Error, Options, Prediction, Result, Runtime};

/// A binary classification problem in which both answers occur.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BinaryTask<'a> {
    /// The encoded and scaled features, row after row, with no missing value.
    pub features: &'a [f64],
    /// The number of values in a row.
    pub n_features: usize,
    /// Each row's answer.
    pub answers: &'a [bool],
    /// Each row's weight, if rows are weighted.
    pub weights: Option<&'a [f64]>,
}

/// A way to learn a probabilistic classifier. It is called from several threads at once.
pub trait BaseLearner: Sync {
    /// What it learns.
    type Classifier: Classifier;

    /// Learns one classifier. An error, such as [`Error::Data`], ends the whole fit.
    fn fit(&self, task: BinaryTask) -> Result<Self::Classifier>;
}

/// A fitted probabilistic classifier.
pub trait Classifier: Send + Sync {
    /// The probability, from 0 to 1, that the answer for one encoded row is true.
    fn probability(&self, features: &[f64]) -> f64;
}

enum Answer<C> {
    Always(bool),
    Learned(C),
}

/// Labelwise decomposition over any [`BaseLearner`].
///
/// For each label and rank t, it learns whether the label's interval of possible ranks starts
/// after t, and whether it ends by t. Those probabilities give the expected loss of each rank, and
/// an optimal assignment gives the ranking. It cannot be saved to a model file.
pub struct LabelwiseRanker<C> {
    n_labels: usize,
    encoding: Encoding,
    questions: Questions,
    answers: Vec<Answer<C>>,
    slope: f64,
}

impl<C: Classifier> LabelwiseRanker<C> {
    /// Fits the classifiers. Of the options, `scale`, `loss` and `tie_break` apply.
    pub fn fit(
        data: &Dataset,
        learner: &impl BaseLearner<Classifier = C>,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        options.check()?;
        runtime.install(|| {
            let Prepared { encoding, training, .. } =
                prepare(data, data.observations(), (0..data.n_rows()).collect(), options.scale)?;
            let (n_labels, points) = (training.n_labels(), &training.points);
            let questions = Questions::new(n_labels, options);
            let answers = (0..questions.count()).into_par_iter().map(|question| {
                runtime.check()?;
                let answers = &questions.answers(question, &training.observations);
                if answers.iter().all(|&answer| answer == answers[0]) {
                    return Ok(Answer::Always(answers[0]));
                }
                let (features, weights) = (points.values(), training.weights.as_deref());
                learner
                    .fit(BinaryTask { features, n_features: points.width(), answers, weights })
                    .map(Answer::Learned)
            });
            let mut ranker = Self {
                n_labels,
                encoding,
                questions,
                answers: answers.collect::<Result<_>>()?,
                slope: 0.0,
            };

            let sample = training.select(&Questions::slope_rows(training.n_rows()));
            let mut positions = Vec::new();
            for point in sample.points.rows() {
                positions.extend(questions.positions(&ranker.probabilities(point)?));
            }
            ranker.slope =
                questions.fit_slope(&sample.observations, sample.weights.as_deref(), &positions);
            Ok(ranker)
        })
    }

    /// Ranks the labels for each row.
    pub fn predict(&self, features: &Features, runtime: &Runtime) -> Result<Rankings> {
        Rankings::new(
            self.n_labels,
            self.map(features, runtime, |evidence| Ranks(evidence.ranks.clone()))?,
        )
    }

    /// Gives each row's pairwise probabilities too.
    pub fn predict_details(
        &self,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<Prediction>> {
        self.map(features, runtime, Prediction::uncalibrated)
    }

    fn map<T: Send>(
        &self,
        features: &Features,
        runtime: &Runtime,
        read: impl Fn(&Evidence) -> T + Sync,
    ) -> Result<Vec<T>> {
        let encoder = self.encoding.bind(features)?;
        let probabilities = |row| self.probabilities(encoder.encode(&[row]).values());
        self.questions.decode_rows(features.n_rows(), probabilities, self.slope, runtime, read)
    }

    fn probabilities(&self, point: &[f64]) -> Result<Vec<f64>> {
        let probability = |answer: &Answer<C>| match answer {
            Answer::Always(answer) => Ok(f64::from(*answer)),
            Answer::Learned(classifier) => check_probability(classifier.probability(point)),
        };
        self.answers.iter().map(probability).collect()
    }
}

pub(crate) fn check_probability(value: f64) -> Result<f64> {
    match (0.0..=1.0).contains(&value) {
        true => Ok(value),
        false => Err(Error::Data(format!("the base learner gave {value} as a probability"))),
    }
}
