//! Deciding by outcomes for a table of queries, or for a stream of them.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Pool;
use crate::base::{Error, Result, Runtime, limits, memory};
use crate::data::{Features, Order, Scores};
use crate::decide::{Advice, BudgetTable, Decision, Lottery, Outlook, Pricing, sort_by_worth};
use crate::features::{ScoreScale, hash_point};
use crate::fit::Reading;
use crate::forecast::Need;
use crate::model::Model;

/// Makes one [`Decision`] for cases that come in batches, with the answers that they would get all
/// at once.
pub struct Decider<'a> {
    model: &'a Model,
    decision: Decision,
    scale: ScoreScale,
    /// The labels that may be used, ascending.
    allowed: Vec<usize>,
    pricing: Pricing,
    lottery: Lottery,
}

impl Model {
    /// Gives each row's expected scores, and what `decision` asks for. The model must have learned
    /// [scores](crate::Objective::Score).
    ///
    /// `observed` holds each row's results so far, NaN for an untried label. The ranking then leads
    /// with the label that is most worth trying next.
    pub fn decide(
        &self,
        features: &Features,
        decision: &Decision,
        observed: Option<&Scores>,
        runtime: &Runtime,
    ) -> Result<Vec<Advice>> {
        self.check_request(decision, observed.is_some())?;
        self.decider(decision)?.decide(features, None, observed, runtime)
    }

    /// Checks that the model can serve `decision`, with or without results so far.
    /// [`decide`](Self::decide) does so too; this lets a caller fail before reading data.
    pub fn check_decision(&self, decision: &Decision, has_observed: bool) -> Result<()> {
        self.check_request(decision, has_observed)?;
        self.decider(decision).map(drop)
    }

    /// The cost weight that `decision` gives, or that its budget implies; 0 if it has neither.
    pub fn cost_weight(&self, decision: &Decision) -> Result<f64> {
        Ok(self.decider(decision)?.cost_weight())
    }

    /// Prepares `decision` for any number of batches.
    pub fn decider(&self, decision: &Decision) -> Result<Decider<'_>> {
        let scale = self.check_request(decision, false)?;
        let is_allowed = |label: &usize| decision.only.as_ref().is_none_or(|it| it.contains(label));
        let allowed = Vec::from_iter((0..self.labels().count()).filter(is_allowed));
        let pricing = match decision.budget {
            Some(budget) => self.budgets()?.pricing(budget, &allowed)?,
            None => Pricing { weight: decision.cost_weight.unwrap_or(0.0), spread: 0.0 },
        };
        let (decision, lottery) = (decision.clone(), Lottery::new(self.options.seed));
        Ok(Decider { model: self, decision, scale, allowed, pricing, lottery })
    }

    fn budgets(&self) -> Result<&BudgetTable> {
        let cause = "needs held-out rows; fit the model on more rows or groups";
        self.basis.budgets.as_ref().ok_or_else(|| Error::option("budget", cause))
    }

    fn check_request(&self, decision: &Decision, has_observed: bool) -> Result<ScoreScale> {
        decision.check_with(has_observed)?;
        let n_labels = self.labels().count();
        if let Some(label) = decision.only.iter().flatten().find(|&&label| label >= n_labels) {
            let cause = format!("has the index {label}, but there are only {n_labels} labels");
            return Err(Error::option("only", cause));
        }
        let (costs, cutoff) = (("{costs} or {costs_file}", self.has_costs()), self.cutoff());
        let requests = [
            ("cost_weight", decision.cost_weight.is_some(), Some(costs)),
            ("budget", decision.budget.is_some(), Some(costs)),
            ("schedule", decision.schedule, Some(("{cutoff}", cutoff.is_some()))),
            ("portfolio", decision.portfolio.is_some(), None),
            ("observed", has_observed, None),
        ];
        for (name, _, extra) in requests.into_iter().filter(|request| request.1) {
            let remedy = match (self.direction(), extra) {
                (Some(_), None | Some((_, true))) => continue,
                (Some(_), Some((extra, false))) => extra.to_owned(),
                (None, None) => "{scores} and {objective score}".to_owned(),
                (None, Some((extra, _))) => format!("{{scores}}, {{objective score}} and {extra}"),
            };
            return Err(Error::naming(
                name,
                format!("needs a model that was fitted with {remedy}"),
            ));
        }
        self.scale()
    }

    pub(super) fn scale(&self) -> Result<ScoreScale> {
        let cause = "must be score when fitting with {scores}, for a model to expect scores";
        let scale = self.ranker.scoring.as_ref().map(|scoring| scoring.scale);
        scale.ok_or_else(|| Error::naming("objective", cause.to_owned()))
    }

    /// The checked results of so many cases, in which failures have their score.
    pub(super) fn own_results<'a>(
        &self,
        observed: Option<&'a Scores>,
        n_rows: usize,
    ) -> Result<Option<Cow<'a, Scores>>> {
        observed.map(|observed| self.check_observed(observed, n_rows)).transpose()?;
        Ok(observed.zip(self.worst_score()).map(|(it, worst)| it.failing_at(worst)))
    }

    fn check_observed(&self, observed: &Scores, n_rows: usize) -> Result<()> {
        self.scale()?;
        let (n_labels, values) = (self.labels().count(), &observed.values);
        if !values.has_shape(n_rows, n_labels) {
            let found = format!("{} rows of {} labels", values.height(), values.width());
            return Err(Error::option(
                "observed",
                format!("has {found}, not {n_rows} of {n_labels}"),
            ));
        }
        if Some(observed.direction()) != self.direction() {
            return Err(Error::option("observed", "must have the direction of the model's scores"));
        }
        match values.values().iter().position(|&time| time < 0.0 && self.cutoff().is_some()) {
            Some(cell) => {
                let label = &self.labels().names()[cell % n_labels];
                Err(Error::row(cell / n_labels, Some(label), "the run time is negative"))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn score_intervals(&self, outlook: &Outlook) -> Option<Vec<[f64; 2]>> {
        let (intervals, sign) = (
            self.basis
                .intervals_given
                .as_ref()
                .filter(|_| outlook.has_results())
                .or(self.basis.intervals.as_ref())?,
            self.direction()?.sign(),
        );
        let interval = |(label, &gain): (usize, &f64)| {
            let [a, b] =
                intervals.interval(&outlook.draws, label, gain).map(|end| sign * end + 0.0);
            [a.min(b), a.max(b)]
        };
        Some(outlook.gains.iter().enumerate().map(interval).collect())
    }

    /// What `then` makes of each row's outlook, which has draws if they are needed.
    pub(crate) fn map_outlooks<T: Send>(
        &self,
        pool: Pool,
        features: &Features,
        needs_draws: bool,
        then: &(dyn Fn(usize, Outlook) -> T + Sync),
        runtime: &Runtime,
    ) -> Result<Vec<T>> {
        let scale = self.scale()?;
        let reading = Reading {
            need: if needs_draws || self.basis.intervals.is_some() {
                Need::Draws
            } else {
                Need::Ranks
            },
            bytes: 2 * size_of::<T>() + 48 * self.labels().count(),
            push: &|row, forecast, decoder, all| {
                all.push(then(row, Outlook::new(forecast, decoder, &scale)))
            },
        };
        self.map(pool, features, &reading, runtime)
    }
}

impl Decider<'_> {
    /// The cost weight that was given, or around which a budget mixes; 0 if there is neither.
    pub fn cost_weight(&self) -> f64 {
        self.pricing.weight
    }

    /// As [`Model::decide`]. Where a budget mixes picks, a case with one of `ids` gets the same pick
    /// whenever it comes. Without ids, cases with the same features take turns.
    pub fn decide(
        &mut self,
        features: &Features,
        ids: Option<&[String]>,
        observed: Option<&Scores>,
        runtime: &Runtime,
    ) -> Result<Vec<Advice>> {
        let (model, n_rows) = (self.model, features.n_rows());
        model.check_request(&self.decision, observed.is_some())?;
        let observed = model.own_results(observed, n_rows)?;
        if let Some(ids) = ids.filter(|ids| ids.len() != n_rows) {
            return Err(Error::Data(format!(
                "there are {n_rows} rows of features but {} ids",
                ids.len()
            )));
        }
        limits::check_table(n_rows, model.labels().count())?;

        let observed = observed.as_deref();
        let (encoder, pricings) = (model.bind(features)?, self.pricings(features)?);
        let is_mixed = pricings.iter().any(|pricing| pricing.spread > 0.0);
        let weight = |(row, pricing): (usize, &Pricing)| {
            pricing.weight_for(match ids {
                _ if !is_mixed => 0.5,
                Some(ids) => self.lottery.for_id(&ids[row]),
                None => self.lottery.for_next(hash_point(
                    &encoder.encode(&[row]),
                    0,
                    model.labels().count(),
                )),
            })
        };
        let weights = memory::collect(pricings.iter().enumerate().map(weight))?;
        let Decision { portfolio, schedule, budget, .. } = self.decision;
        let advise = |row: usize, outlook: Outlook| {
            let costs =
                self.usable(&outlook).into_iter().filter_map(|it| outlook.costs.get(it).copied());
            let results = observed.map_or(&[][..], |observed| observed.row(row));
            (costs.reduce(f64::min), self.advise(outlook, results, weights[row]))
        };
        let needs_draws = portfolio.is_some() || schedule || observed.is_some();
        let rows = model.map_outlooks(Pool::Own, features, needs_draws, &advise, runtime)?;
        if let Some(budget) = budget.filter(|_| features.offers().is_some()) {
            let least_costs = Vec::from_iter(rows.iter().filter_map(|row| row.0));
            model.budgets()?.check_least_costs(budget, &self.allowed, &least_costs)?;
        }
        memory::collect(rows.into_iter().map(|row| row.1))
    }

    /// One for each row. A budget takes a case that lacks a label which training always had as if
    /// that label were barred for all.
    pub(crate) fn pricings(&self, features: &Features) -> Result<Vec<Pricing>> {
        let Some((budget, offers)) = self.decision.budget.zip(features.offers()) else {
            return memory::filled(self.pricing, features.n_rows());
        };
        let (table, mut known) = (self.model.budgets()?, HashMap::new());
        let are_usual = Vec::from_iter(self.allowed.iter().map(|&label| table.always_has(label)));
        let of_row = |row: usize| {
            let has = |label: usize| offers.labels(row).binary_search(&(label as u16)).is_ok();
            let labels = self
                .allowed
                .iter()
                .zip(&are_usual)
                .filter(|(label, is_usual)| !**is_usual || has(**label));
            let labels = Vec::from_iter(labels.map(|it| *it.0));
            if let Some(&pricing) = known.get(&labels) {
                return Ok(pricing);
            }
            let pricing = table.pricing(budget, &labels)?;
            Ok(*known.entry(labels).or_insert(pricing))
        };
        (0..features.n_rows()).map(of_row).collect()
    }

    fn usable(&self, outlook: &Outlook) -> Vec<usize> {
        outlook.usable(|label| self.allowed.binary_search(&label).is_ok())
    }

    fn advise(&self, mut outlook: Outlook, results: &[f64], cost_weight: f64) -> Advice {
        let (direction, usable) = (self.scale.direction, self.usable(&outlook));
        let is_tried = |label: usize| results.get(label).is_some_and(|score| !score.is_nan());
        outlook = outlook.given_results(results, direction);
        let (mut tried, untried): (Vec<_>, Vec<_>) =
            usable.iter().partition(|&&label| is_tried(label));
        let untried = outlook.by_worth(&untried, cost_weight);
        sort_by_worth(&mut tried, |label| outlook.gains[label]);
        let barred = outlook.usable(|label| self.allowed.binary_search(&label).is_err());
        let scores = Vec::from_iter(outlook.gains.iter().map(|gain| direction.sign() * gain + 0.0));
        let mut score_intervals = self.model.score_intervals(&outlook);
        if let Some(intervals) = &mut score_intervals {
            (0..scores.len())
                .filter(|&label| is_tried(label))
                .for_each(|label| intervals[label] = [scores[label]; 2]);
        }
        Advice {
            scores,
            costs: self.model.has_costs().then(|| outlook.costs.clone()),
            score_intervals,
            portfolio: self
                .decision
                .portfolio
                .map(|size| outlook.portfolio(&untried, size, cost_weight)),
            schedule: self.decision.schedule.then(|| outlook.schedule(&usable)).flatten(),
            ranks: Order(
                [&untried, &tried, &barred, &outlook.order[outlook.n_available..]].concat(),
            )
            .to_ranks(),
        }
    }
}
