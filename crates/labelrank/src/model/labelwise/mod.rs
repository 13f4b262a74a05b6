//! The `ordinal` method with a base learner of the caller's own.

mod external;

use rayon::prelude::*;

pub use self::external::Decomposition;
use crate::base::{Error, Result, Runtime, memory};
use crate::data::{Dataset, Features, Objective, Rankings, Ranks};
use crate::features::{Encoding, Recipe, prepare};
use crate::forecast::{Decoder, Forecast, Need, Pairwise};
use crate::methods::Options;
use crate::model::Prediction;
use crate::parts::{Answer, ThresholdTasks};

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

/// Labelwise decomposition over any [`BaseLearner`].
///
/// For each label and rank t, it learns whether the label's interval of possible ranks starts
/// after t, and whether it ends by t. Those probabilities give the expected loss of each rank, and
/// an optimal assignment gives the ranking. It cannot be saved to a model file.
pub struct LabelwiseRanker<C> {
    encoding: Encoding,
    tasks: ThresholdTasks,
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
            let data = &*data.dealt()?;
            let rows = memory::collect(0..data.n_rows())?;
            let recipe =
                Recipe { is_settled: true, ..Recipe::new(Objective::Order, options.scale) };
            let training =
                prepare(data, (data.observations(), None), rows, &recipe, None)?.training;
            let tasks = ThresholdTasks::new(training.n_labels(), options.loss, options.tie_break);
            let (features, n_features) = (training.points.values(), training.width());
            let weights = training.weights.as_deref();
            let learn = |answers: &[bool]| {
                learner.fit(BinaryTask { features, n_features, answers, weights })
            };
            // The caller's learner need not treat yes and no alike.
            let answers = tasks.fit(&training.observations, runtime, learn, |_| None)?;
            let slope = tasks.calibrate(&training, |point| probabilities(&answers, point))?;
            Ok(Self { encoding: (*training.encoding).clone(), tasks, answers, slope })
        })
    }

    /// Ranks the labels for each row.
    pub fn predict(&self, features: &Features, runtime: &Runtime) -> Result<Rankings> {
        let ranks = self.map(features, Need::Ranks, runtime, |ranks, _| Ranks(ranks.to_vec()))?;
        Rankings::new(self.tasks.n_labels, ranks)
    }

    /// Gives each row's pairwise probabilities too.
    pub fn predict_details(
        &self,
        features: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<Prediction>> {
        self.map(features, Need::Both, runtime, Prediction::uncalibrated)
    }

    fn map<T: Send>(
        &self,
        features: &Features,
        need: Need,
        runtime: &Runtime,
        read: impl Fn(&[u16], &Pairwise) -> T + Sync,
    ) -> Result<Vec<T>> {
        let encoder = self.encoding.bind(features)?;
        let of_row = |row| probabilities(&self.answers, encoder.encode(&[row]).values());
        decode_rows(self.tasks, self.slope, features.n_rows(), of_row, need, runtime, read)
    }
}

fn probabilities<C: Classifier>(answers: &[Answer<C>], point: &[f64]) -> Result<Vec<f64>> {
    let probability = |answer: &Answer<C>| match answer {
        Answer::Always(answer) => Ok(f64::from(*answer)),
        Answer::Learned(classifier) => check_probability(classifier.probability(point)),
    };
    answers.iter().map(probability).collect()
}

/// What `read` takes from each row's ranks and pairwise table, given the row's `probabilities`.
/// It keeps a copy of the table only if that is in `need`.
fn decode_rows<T: Send, P: AsRef<[f64]>>(
    tasks: ThresholdTasks,
    slope: f64,
    n_rows: usize,
    probabilities: impl Fn(usize) -> Result<P> + Sync,
    need: Need,
    runtime: &Runtime,
    read: impl Fn(&[u16], &Pairwise) -> T + Sync,
) -> Result<Vec<T>> {
    let n_labels = tasks.n_labels;
    let buffers = || (Forecast::new(n_labels), Decoder::default(), Vec::new());
    runtime.install(|| {
        let working = rayon::current_num_threads() * Forecast::working_bytes(n_labels);
        let kept = Prediction::n_bytes(n_labels, need);
        memory::require_for::<u8>(working + n_rows.saturating_mul(kept))?;
        let rows = (0..n_rows).into_par_iter();
        let rows = rows.map_init(buffers, |(forecast, decoder, positions), row| {
            runtime.check()?;
            memory::require_for_small(row, 2)?;
            tasks.fill(probabilities(row)?.as_ref(), slope, need, positions, forecast);
            Ok(read(decoder.ranks(forecast), &forecast.pairwise))
        });
        rows.collect()
    })
}

fn check_probability(value: f64) -> Result<f64> {
    match (0.0..=1.0).contains(&value) {
        true => Ok(value),
        false => Err(Error::Data(format!("the base learner gave {value} as a probability"))),
    }
}
