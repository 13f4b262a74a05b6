//! Training one contestant on one fold, and collecting what it predicts.

use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::comparison::Comparison;
use super::decision_row::{ModelPolicy, Policy, RowOutcome, carry_out};
use super::deletion::Deleted;
use super::estimate::Ratio;
use super::fixed::Fixed;
use super::measures::Measure;
use super::own::OwnResults;
use super::picks::Charge;
use super::totals::TestSet;
use super::{Evaluation, HoldOut};
use crate::base::{Notice, Purpose, Result, Runtime, memory, sample, stream};
use crate::data::{Dataset, Features, Order, Rankings, Scores, TiedRanks};
use crate::decide::{Decision, Outlook};
use crate::features::prepare;
use crate::fit::{Confidence, Reading};
use crate::forecast::Need;
use crate::math::pick;
use crate::methods::{Options, Reads};
use crate::model::{Model, Pool, Prediction};

/// Importance predicts each of these rows once for every feature.
const IMPORTANCE_ROWS: usize = 500;

pub(super) fn is_baseline(options: &Options) -> bool {
    options.reads() == Some(Reads::Nothing)
}

pub(super) struct Fold<'a> {
    pub train_data: &'a Dataset<'a>,
    pub plan: &'a Evaluation,
    /// What is left of `train_data` after labels were deleted.
    pub deleted: &'a Deleted,
    /// Whether `constant-score` is to expect scores and make decisions, as some method does.
    pub has_outcomes: bool,
    pub train: Vec<usize>,
    pub test_set: &'a TestSet<'a>,
    pub test: &'a [usize],
    /// The seed and stream of the permutations, if importance is wanted.
    pub importance: Option<(u64, usize)>,
    /// If results are held out.
    pub own: Option<&'a OwnResults>,
}

pub(super) struct Outcome {
    pub rankings: Rankings,
    /// For each row, each label's chance of being best; empty if the contestant gives none.
    pub first: Vec<Vec<f64>>,
    /// Empty unless ties are measured.
    pub tied: Vec<TiedRanks>,
    pub confidence: Vec<Confidence>,
    /// For each feature, the tau that is lost without it.
    pub importance: Vec<Ratio>,
    pub notices: Vec<Notice>,
    /// Empty if the contestant expects no scores.
    pub rows: Vec<RowOutcome>,
    /// Whether it pays for the features' time.
    pub uses_features: bool,
}

impl Outcome {
    pub fn new(rankings: Rankings) -> Self {
        Self {
            rankings,
            first: Vec::new(),
            tied: Vec::new(),
            confidence: Vec::new(),
            importance: Vec::new(),
            notices: Vec::new(),
            rows: Vec::new(),
            uses_features: false,
        }
    }
}

impl Fold<'_> {
    /// An outcome for each contestant and then, if results are held out, one for each method on
    /// strangers. Runs in the caller's thread pool.
    pub fn run_all(&self, contestants: &[Options], runtime: &Runtime) -> Result<Vec<Outcome>> {
        let mut strangers = Vec::new();
        let all = contestants
            .iter()
            .map(|it| self.run(it, &mut strangers, runtime))
            .collect::<Result<Vec<_>>>()?;
        Ok(all.into_iter().chain(strangers).collect())
    }

    fn run(
        &self,
        options: &Options,
        strangers: &mut Vec<Outcome>,
        runtime: &Runtime,
    ) -> Result<Outcome> {
        if is_baseline(options) && self.plan.hold_out == HoldOut::Labels {
            return self.guess();
        }
        if is_baseline(options) && options.learns_scores() {
            return self.run_fixed(options, runtime);
        }
        if is_baseline(options) && !self.states_an_order() {
            return self.in_order(Order((0..self.train_data.labels().count()).collect()));
        }
        let (Deleted { observations, hidden }, train) = (self.deleted, memory::copy(&self.train)?);
        let prepared = prepare(
            self.train_data,
            (observations, hidden.as_deref()),
            train,
            &options.recipe(self.train_data)?,
            None,
        )?;
        let model = Model::train(self.train_data, prepared, options, self.plan.ties, runtime)?;
        memory::require_for::<f64>(self.test.len() * model.columns().len())?;
        let queries = self.test_set.data.features().select(self.test);
        let outcome = self.measure((&model, options), &queries, runtime)?;
        let Some(own) = self.own.filter(|_| !is_baseline(options)) else { return Ok(outcome) };
        strangers.push(outcome);
        match own.reveal((&model, options), &queries, self.test)? {
            (queries, Some(results)) => self.measure_given(&model, &queries, &results, runtime),
            (queries, None) => self.measure((&model, options), &queries, runtime),
        }
    }

    fn measure_given(
        &self,
        model: &Model,
        queries: &Features,
        results: &Scores,
        runtime: &Runtime,
    ) -> Result<Outcome> {
        self.require_row_outcomes()?;
        let (data, direction) = (self.test_set.data, results.direction());
        let of_row = |at: usize, outlook: Outlook| {
            let outlook = outlook.given_results(results.row(at), direction);
            let (Prediction { ranks, p_first, .. }, score_intervals) =
                (outlook.prediction(direction), model.score_intervals(&outlook));
            let policy = ModelPolicy { outlook, pricings: Vec::new(), presolver: None };
            (
                ranks.0,
                p_first,
                RowOutcome {
                    score_intervals,
                    ..carry_out(
                        &policy,
                        &[],
                        (self.test_set, self.test[at]),
                        Charge::new(data, self.test[at], true),
                    )
                },
            )
        };
        let mut outcome =
            Outcome::new(Rankings { n_labels: model.labels().count(), ranks: Vec::new() });
        for (ranks, first, row) in
            model.map_outlooks(Pool::Callers, queries, true, &of_row, runtime)?
        {
            outcome.rankings.ranks.extend(ranks);
            outcome.first.push(first);
            outcome.rows.push(row);
        }
        Ok(Outcome { uses_features: true, notices: model.notices(), ..outcome })
    }

    fn measure(
        &self,
        (model, options): (&Model, &Options),
        queries: &Features,
        runtime: &Runtime,
    ) -> Result<Outcome> {
        let mut outcome = predict(model, queries, runtime)?;
        if self.plan.ties {
            outcome.tied = model.predict_ties_in(Pool::Callers, queries, runtime)?;
        }
        outcome.importance = match self.importance.filter(|_| !is_baseline(options)) {
            Some((seed, index)) => self.importance(model, seed, index, runtime)?,
            None => Vec::new(),
        };
        outcome.uses_features = !is_baseline(options);
        outcome.rows = match model.direction().and(self.test_set.data.scores()) {
            Some(_) => self.decide(model, queries, runtime)?,
            None => Vec::new(),
        };
        Ok(Outcome { notices: model.notices(), ..outcome })
    }

    /// Without their features, nothing tells unseen labels apart.
    fn guess(&self) -> Result<Outcome> {
        let n_labels = self.train_data.labels().count();
        let mut outcome = self.in_order(Order((0..n_labels).collect()))?;
        let mut random = stream(self.plan.seed, Purpose::Guess, self.test[0]);
        let rows = outcome.rankings.ranks.chunks_exact_mut(n_labels);
        rows.for_each(|ranks| ranks.shuffle(&mut random));
        self.put_unavailable_last(&mut outcome.rankings);
        outcome.first = memory::collect_owners(self.test.iter().map(|_| vec![1.0; n_labels]), 1)?;
        Ok(outcome)
    }

    /// False if no training row prefers one label to another.
    pub fn states_an_order(&self) -> bool {
        self.train
            .iter()
            .any(|&row| self.train_data.is_usable_with(&self.deleted.observations, row))
    }

    fn in_order(&self, order: Order) -> Result<Outcome> {
        let ranks = order.to_ranks().0;
        memory::require_for::<u16>(self.test.len() * ranks.len())?;
        let mut rankings = Rankings { n_labels: ranks.len(), ranks: ranks.repeat(self.test.len()) };
        self.put_unavailable_last(&mut rankings);
        Ok(Outcome::new(rankings))
    }

    fn put_unavailable_last(&self, Rankings { n_labels, ranks }: &mut Rankings) {
        let Some(offers) = self.test_set.data.features().offers() else { return };
        let mut available = vec![true; *n_labels];
        for (ranks, &row) in ranks.chunks_exact_mut(*n_labels).zip(self.test) {
            offers.mark(row, &mut available);
            let mut order = Order::from_ranks(ranks);
            order.0.sort_by_key(|&label| !available[label]);
            ranks.copy_from_slice(&order.to_ranks().0);
        }
    }

    fn run_fixed(&self, options: &Options, runtime: &Runtime) -> Result<Outcome> {
        let fixed = Fixed::fit(self.train_data, &self.train, options, &self.plan.budgets, runtime)?;
        let mut outcome = self.in_order(Order(fixed.outlook().order.clone()))?;
        if self.has_outcomes {
            self.require_row_outcomes()?;
            let decisions = &self.test_set.decisions;
            let decide = |&row: &usize| {
                runtime.check()?;
                Ok(carry_out(&fixed, decisions, (self.test_set, row), Charge::default()))
            };
            outcome.rows = self.test.par_iter().map(decide).collect::<Result<_>>()?;
        }
        Ok(outcome)
    }

    fn decide(
        &self,
        model: &Model,
        queries: &Features,
        runtime: &Runtime,
    ) -> Result<Vec<RowOutcome>> {
        self.require_row_outcomes()?;
        let (TestSet { data, decisions, .. }, plan) = (self.test_set, self.plan);
        let implied =
            |&budget: &f64| model.decider(&Decision::new().budget(budget))?.pricings(queries);
        let pricings = &plan.budgets.iter().map(implied).collect::<Result<Vec<_>>>()?;
        let decide = |at: usize, outlook| {
            let (row, score_intervals) = (self.test[at], model.score_intervals(&outlook));
            let (policy, charge) = (
                ModelPolicy {
                    outlook,
                    pricings: pricings.iter().map(|all| all[at]).collect(),
                    presolver: model.presolver(),
                },
                Charge::new(data, row, true),
            );
            RowOutcome {
                score_intervals,
                ..carry_out(&policy, decisions, (self.test_set, row), charge)
            }
        };
        let needs_draws = plan.schedule || !plan.portfolios.is_empty() || !plan.tries.is_empty();
        model.map_outlooks(Pool::Callers, queries, needs_draws, &decide, runtime)
    }

    fn require_row_outcomes(&self) -> Result<()> {
        let per_row = self.train_data.labels().count() + self.test_set.decisions.len() + 8;
        memory::require_for::<[f64; 12]>(self.test.len() * per_row)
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
                    Comparison::new(data.observations().row(row), rankings.row(at), None)
                        .number(Measure::KendallTau)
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
        let n_own = queries.columns().len();
        let loss = |column: usize| {
            let permuted =
                match (column.checked_sub(n_own), queries.offers().zip(data.features().offers())) {
                    (Some(column), Some((own, all))) => {
                        let features =
                            own.features().with_cells_of(all.features(), column, &mut random);
                        queries.clone().with_offers(own.with_features(features))?
                    }
                    _ => queries.with_cells_of(data.features(), column, &mut random),
                };
            Ok(Ratio { sum: whole.sum - tau(&permuted)?.sum, ..whole })
        };
        (0..n_own + queries.varying_columns().len()).map(loss).collect()
    }
}

/// Runs in the caller's thread pool.
fn predict(model: &Model, queries: &Features, runtime: &Runtime) -> Result<Outcome> {
    let n_labels = model.labels().count();
    let reading = Reading {
        need: Need::Both,
        bytes: Prediction::n_bytes(n_labels, Need::Ranks),
        push: &|_, forecast, decoder, all| {
            let ranks = decoder.ranks(forecast);
            let confidence = model.calibration().map(|it| it.apply(ranks, forecast));
            all.push((ranks.to_vec(), forecast.first_chances(), confidence))
        },
    };
    let rows = model.map(Pool::Callers, queries, &reading, runtime)?;
    let ranks = memory::with_capacity(rows.len() * n_labels)?;
    let mut outcome = Outcome::new(Rankings { n_labels, ranks });
    memory::require_for::<[Confidence; 3]>(rows.len())?;
    for (ranks, first, confidence) in rows {
        outcome.rankings.ranks.extend(ranks);
        outcome.first.push(first);
        outcome.confidence.extend(confidence);
    }
    Ok(outcome)
}
