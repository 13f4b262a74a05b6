//! Training one contestant on one fold, and collecting what it predicts.

use rand::RngExt;

use super::comparison::{Comparison, gains};
use super::estimate::Ratio;
use super::measures::Measure;
use super::totals::TestSet;
use crate::confidence::Confidence;
use crate::data::{Dataset, Features, Observations, Order, Rankings};
use crate::model::Pool;
use crate::notice::Notice;
use crate::random::{Purpose, sample, stream};
use crate::training::{pick, prepare};
use crate::{Method, Model, Options, Result, Runtime, memory};

/// Importance predicts each of these rows once for every feature.
const IMPORTANCE_ROWS: usize = 500;

pub(super) enum Contestant {
    Method(Options),
    /// The labels in order of their mean score on the training rows.
    MeanScore,
}

impl Contestant {
    pub fn name(&self) -> String {
        match self {
            Self::Method(options) => options.method.to_string(),
            Self::MeanScore => "constant-score".into(),
        }
    }

    pub fn is_baseline(&self) -> bool {
        !matches!(self, Self::Method(options) if options.method != Method::Constant)
    }
}

pub(super) struct Fold<'a> {
    pub train_data: &'a Dataset<'a>,
    /// What the rows of `train_data` say after labels were deleted.
    pub observations: &'a Observations,
    pub train: Vec<usize>,
    pub test_set: &'a TestSet<'a>,
    pub test: &'a [usize],
    /// The seed and stream of the permutations, if importance is wanted.
    pub importance: Option<(u64, usize)>,
}

pub(super) struct Outcome {
    pub rankings: Rankings,
    pub confidence: Vec<Confidence>,
    /// For each feature, the tau that is lost without it.
    pub importance: Vec<Ratio>,
    pub notices: Vec<Notice>,
}

impl Fold<'_> {
    /// Runs in the caller's thread pool.
    pub fn run(&self, contestant: &Contestant, runtime: &Runtime) -> Result<Outcome> {
        let Contestant::Method(options) = contestant else {
            let ranks = self.mean_score_order().to_ranks().0;
            memory::require_for::<u16>(self.test.len() * ranks.len())?;
            let rankings = Rankings { n_labels: ranks.len(), ranks: ranks.repeat(self.test.len()) };
            return Ok(Outcome {
                rankings,
                confidence: Vec::new(),
                importance: Vec::new(),
                notices: Vec::new(),
            });
        };
        let train = memory::copy(&self.train)?;
        let prepared = prepare(self.train_data, self.observations, train, options.scale)?;
        let model = Model::train(self.train_data, prepared, options, runtime)?;
        memory::require_for::<f64>(self.test.len() * model.columns().len())?;
        let queries = self.test_set.data.features().select(self.test);
        let (rankings, confidence) = match model.calibration() {
            None => (model.predict_in(Pool::Callers, &queries, runtime)?, Vec::new()),
            Some(_) => model.predict_confidence_in(Pool::Callers, &queries, runtime)?,
        };
        let importance = match self.importance.filter(|_| !contestant.is_baseline()) {
            Some((seed, index)) => self.importance(&model, seed, index, runtime)?,
            None => Vec::new(),
        };
        Ok(Outcome { rankings, confidence, importance, notices: model.typed_notices() })
    }

    /// Deleting labels hides no score, so that the gap to close stays the same. A label with no
    /// score goes last.
    fn mean_score_order(&self) -> Order {
        let mut totals = vec![Ratio::default(); self.observations.n_labels()];
        for (&row, scores) in
            self.train.iter().filter_map(|row| Some((row, self.train_data.scores()?)))
        {
            let weight = self.train_data.weight(row);
            let gain = gains(self.train_data.observations().row(row), scores, row);
            for (label, total) in totals.iter_mut().enumerate() {
                if let Some(gain) = gain(label) {
                    total.add(Ratio { sum: weight * gain, weight });
                }
            }
        }
        let mean = |label: usize| totals[label].value().unwrap_or(f64::NEG_INFINITY);
        let mut order: Vec<usize> = (0..totals.len()).collect();
        order.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        Order(order)
    }

    /// Gives each test row one feature of a random other row. Drawing from all rows, rather than
    /// shuffling the fold, also works for folds of one row or one group.
    fn importance(
        &self,
        model: &Model,
        seed: u64,
        index: usize,
        runtime: &Runtime,
    ) -> Result<Vec<Ratio>> {
        let (data, mut random) = (self.test_set.data, stream(seed, Purpose::Importance, index));
        let rows = pick(self.test, &sample(&mut random, self.test.len(), IMPORTANCE_ROWS));
        let tau = |queries: &Features| -> Result<Ratio> {
            let (rankings, mut total) =
                (model.predict_in(Pool::Callers, queries, runtime)?, Ratio::default());
            for (at, &row) in rows.iter().enumerate() {
                if let Some(tau) =
                    Comparison::new(data.observations().row(row), None, rankings.row(at), None)
                        .value(Measure::KendallTau)
                {
                    total.add(Ratio {
                        sum: self.test_set.weight(row) * tau,
                        weight: self.test_set.weight(row),
                    });
                }
            }
            Ok(total)
        };
        memory::require_for::<f64>(2 * rows.len() * model.columns().len())?;
        let queries = data.features().select(&rows);
        let whole = tau(&queries)?;
        let loss = |column: usize| {
            let cells = std::iter::repeat_with(|| {
                data.features().row(random.random_range(0..data.n_rows()))[column]
            });
            Ok(Ratio { sum: whole.sum - tau(&queries.with_column(column, cells))?.sum, ..whole })
        };
        (0..queries.columns().len()).map(loss).collect()
    }
}
