//! Deciding by outcomes for a table of queries.

use rayon::prelude::*;

use super::prediction::INLINE_ROWS;
use super::{Model, Pool};
use crate::data::{Direction, Features, Order, Scores, par10};
use crate::decision::{Advice, Decision, Forecast, Posterior, sort_by_worth};
use crate::evidence::Need;
use crate::ranker::{Reading, SLAB_BYTES};
use crate::{Error, Result, Runtime, limits, memory};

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
        let (n_rows, n_labels) = (features.n_rows(), self.labels().count());
        self.check_request(decision, observed.is_some())?;
        observed.map(|observed| self.check_observed(observed, n_rows)).transpose()?;
        limits::check_table(n_rows, n_labels)?;
        memory::require_for::<u8>(n_rows.saturating_mul(2 * size_of::<Advice>() + 48 * n_labels))?;
        let (cost_weight, allowed) = (self.cost_weight(decision)?, self.allowed(decision));
        let needs_draws = decision.portfolio.is_some() || decision.schedule || observed.is_some();
        let advise = |row: usize, forecast: Forecast| {
            let given = observed.and_then(|observed| self.given(&forecast, observed.row(row)));
            self.advise(&forecast, given.as_ref(), decision, &allowed, cost_weight)
        };
        let run = |pool| self.map_forecasts(pool, features, needs_draws, &advise, runtime);
        if n_rows <= INLINE_ROWS { run(Pool::Own) } else { runtime.install(|| run(Pool::Callers)) }
    }

    /// Checks that the model can serve `decision`, with or without results so far.
    /// [`decide`](Self::decide) does so too; this lets a caller fail before reading data.
    pub fn check_decision(&self, decision: &Decision, has_observed: bool) -> Result<()> {
        self.check_request(decision, has_observed)?;
        self.cost_weight(decision).map(drop)
    }

    /// The cost weight that `decision` gives, or that its budget implies; 0 if it has neither.
    pub fn cost_weight(&self, decision: &Decision) -> Result<f64> {
        self.check_request(decision, false)?;
        let Some(budget) = decision.budget else { return Ok(decision.cost_weight.unwrap_or(0.0)) };
        let table = self.basis.budgets.as_ref().ok_or_else(|| {
            Error::option("budget", "needs held-out rows; fit the model on more rows or groups")
        })?;
        let allowed = self.allowed(decision);
        table.cost_weight(budget, &Vec::from_iter((0..allowed.len()).filter(|&it| allowed[it])))
    }

    fn check_request(&self, decision: &Decision, has_observed: bool) -> Result<()> {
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
        self.score_direction().map(drop)
    }

    fn score_direction(&self) -> Result<Direction> {
        let cause = "must be score when fitting with {scores}, for a model to expect scores";
        self.direction().ok_or_else(|| Error::naming("objective", cause.to_owned()))
    }

    fn check_observed(&self, observed: &Scores, n_rows: usize) -> Result<()> {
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

    fn allowed(&self, decision: &Decision) -> Vec<bool> {
        let mut allowed = vec![decision.only.is_none(); self.labels().count()];
        decision.only.iter().flatten().for_each(|&label| allowed[label] = true);
        allowed
    }

    fn sign(&self) -> f64 {
        self.direction().map_or(1.0, Direction::sign)
    }

    /// `None` if nothing was tried.
    fn given(&self, forecast: &Forecast, results: &[f64]) -> Option<Posterior> {
        let mut given = None;
        for (label, &score) in results.iter().enumerate().filter(|it| !it.1.is_nan()) {
            let failure = self.cutoff().filter(|&cutoff| score >= cutoff);
            let score = failure.map_or(score, par10);
            given.get_or_insert_with(|| forecast.prior()).enter(label, self.sign() * score);
        }
        given
    }

    fn advise(
        &self,
        forecast: &Forecast,
        given: Option<&Posterior>,
        decision: &Decision,
        allowed: &[bool],
        cost_weight: f64,
    ) -> Advice {
        let usable = forecast.usable(|label| allowed[label]);
        let is_tried = |label: usize| given.is_some_and(|given| given.is_tried(label));
        let (untried, gains) = match given {
            None => (forecast.by_cost_weight(&usable, cost_weight), forecast.gains.clone()),
            Some(given) => {
                (forecast.next_tries(&usable, given, cost_weight), forecast.bounded_gains(given))
            }
        };
        let mut tried = forecast.usable(|label| allowed[label] && is_tried(label));
        sort_by_worth(&mut tried, |label| gains[label]);
        let barred = forecast.usable(|label| !allowed[label]);
        let absent = forecast.order[forecast.n_available..].to_vec();

        let scores = Vec::from_iter(gains.iter().map(|gain| self.sign() * gain + 0.0));
        let score_intervals = match given {
            None => self.score_intervals(forecast),
            Some(given) => self.basis.intervals.map(|rule| {
                let (draws, [low, high]) = (given.draws(), forecast.bounds(given));
                let interval = |(label, &gain): (usize, &f64)| {
                    let [a, b] = rule.interval(&draws, label).map(|end| end.clamp(low, high));
                    self.as_scores(if is_tried(label) {
                        [gain; 2]
                    } else {
                        [a.min(gain), b.max(gain)]
                    })
                };
                gains.iter().enumerate().map(interval).collect()
            }),
        };
        let portfolio = |size| forecast.portfolio(&untried, size, given, cost_weight);
        Advice {
            scores,
            costs: self.has_costs().then(|| forecast.costs.clone()),
            score_intervals,
            portfolio: decision.portfolio.map(portfolio),
            schedule: decision.schedule.then(|| forecast.schedule(&usable)).flatten(),
            ranks: Order([untried, tried, barred, absent].concat()).to_ranks(),
        }
    }

    pub(crate) fn score_intervals(&self, forecast: &Forecast) -> Option<Vec<[f64; 2]>> {
        let rule = self.basis.intervals?;
        let interval = |label| self.as_scores(rule.interval(&forecast.draws, label));
        Some((0..self.labels().count()).map(interval).collect())
    }

    fn as_scores(&self, gains: [f64; 2]) -> [f64; 2] {
        let [a, b] = gains.map(|end| self.sign() * end + 0.0);
        [a.min(b), a.max(b)]
    }

    /// Uses each row's forecast. With [`Pool::Own`] the rows must be few enough for one thread.
    pub(crate) fn map_forecasts<T: Send>(
        &self,
        pool: Pool,
        features: &Features,
        needs_draws: bool,
        then: &(dyn Fn(usize, Forecast) -> T + Sync),
        runtime: &Runtime,
    ) -> Result<Vec<T>> {
        let (direction, n_rows) = (self.score_direction()?, features.n_rows());
        self.bind(features)?;
        let needs_draws = needs_draws || self.basis.intervals.is_some();
        let need = if needs_draws { Need::Draws } else { Need::Ranks };
        let reading = Reading {
            need,
            bytes: Forecast::n_bytes(self.labels().count(), need),
            push: &|evidence, decoder, all| {
                let ranks = decoder.ranks(evidence);
                all.push(Forecast::new(ranks, evidence, need, direction, self.cutoff()));
            },
        };
        let per_slab = (SLAB_BYTES / (reading.bytes + 8 * features.columns().len())).max(1);
        let mut items = memory::with_capacity(n_rows)?;
        for start in (0..n_rows).step_by(per_slab) {
            let rows = Vec::from_iter(start..n_rows.min(start + per_slab));
            memory::require_for::<f64>(rows.len() * features.columns().len())?;
            let forecasts = self.map(pool, &features.select(&rows), &reading, &runtime.silent())?;
            match pool {
                Pool::Own => items.extend((start..).zip(forecasts).map(|it| then(it.0, it.1))),
                Pool::Callers => {
                    runtime.report("predicting", start, n_rows);
                    // A posterior and its draws take up to three more forecasts.
                    memory::require_per_thread(3 * reading.bytes)?;
                    let used = rows.into_par_iter().zip(forecasts).map(|(row, forecast)| {
                        runtime.check()?;
                        memory::require_for_small(row, 6)?;
                        Ok(then(row, forecast))
                    });
                    items.extend(used.collect::<Result<Vec<T>>>()?);
                }
            }
        }
        Ok(items)
    }
}
