//! Deciding by outcomes for a table of queries, or for a stream of them.

mod first_pick;

use std::borrow::Cow;

use self::first_pick::FirstPicks;
use super::Pool;
use crate::base::{Error, Flags, Result, Runtime, Terms, Wording, limits, memory};
use crate::data::{Features, Order, Scores};
use crate::decide::{
    Advice, BudgetTable, Decision, Exploration, Outlook, Override, Pricing, sort_by_worth,
};
use crate::features::{ScoreScale, hash_point};
use crate::model::Model;

/// Makes one [`Decision`] for cases that come in batches, with the answers that they would get all
/// at once.
pub struct Decider<'a> {
    model: Cow<'a, Model>,
    decision: Decision,
    scale: ScoreScale,
    pricing: Pricing,
    picks: FirstPicks,
}

/// What a case asks for is a key or a column, and no flag.
struct Keys;

impl Terms for Keys {
    fn option(&self, name: &str) -> String {
        match name {
            "only" | "budget" | "cost_weight" | "elapsed" => format!("{name:?}"),
            _ => Flags.option(name),
        }
    }

    fn option_set_to(&self, name: &str, value: &str) -> String {
        Flags.option_set_to(name, value)
    }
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
        let pricing = match decision.budget {
            Some(budget) => self.budgets()?.pricing(budget, &self.allowed(decision))?,
            None => Pricing { weight: decision.cost_weight.unwrap_or(0.0), spread: 0.0 },
        };
        let errors = || {
            let errors =
                self.ranker.scoring.as_ref().and_then(|it| it.errors(self.labels().count()));
            errors.ok_or_else(|| {
                Error::option("explore", "needs a model of version 0.3 or later; fit it again")
            })
        };
        let exploration = decision
            .explore
            .then(errors)
            .transpose()?
            .map(|it| Exploration::new(&it, self.options.seed));
        let picks = FirstPicks::new(self.options.seed, scale.direction, exploration);
        Ok(Decider {
            model: Cow::Borrowed(self),
            decision: decision.clone(),
            scale,
            pricing,
            picks,
        })
    }

    /// The labels that may be used, ascending.
    fn allowed(&self, decision: &Decision) -> Vec<usize> {
        let mut labels =
            decision.only.clone().unwrap_or_else(|| (0..self.labels().count()).collect());
        labels.sort_unstable();
        labels.dedup();
        labels
    }

    fn budgets(&self) -> Result<&BudgetTable> {
        let cause = "needs held-out rows with costs; fit the model with {costs} or {costs_file}, and on enough rows or groups";
        self.basis.budgets.as_deref().ok_or_else(|| Error::naming("budget", cause.into()))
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
            ("explore", decision.explore, None),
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
}

impl Decider<'_> {
    /// The cost weight that was given, or around which a budget mixes; 0 if there is neither.
    pub fn cost_weight(&self) -> f64 {
        self.pricing.weight
    }

    /// The same, with a model of its own.
    pub fn into_owned(self) -> Decider<'static> {
        let Self { model, decision, scale, pricing, picks } = self;
        Decider { model: Cow::Owned(model.into_owned()), decision, scale, pricing, picks }
    }

    /// Keeps each budget over all the cases that have it, even if they are unlike the training rows,
    /// by steering the cost weight. An answer then depends on the cases before it.
    #[must_use]
    pub fn steering(mut self) -> Self {
        self.picks.steers = true;
        self
    }

    /// Explores by this seed where cases have no ids, and not by the model's.
    #[must_use]
    pub fn exploring_by(mut self, seed: u64) -> Self {
        self.picks.explore_by(seed);
        self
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
        self.decide_each(features, ids, observed, &[], runtime)
    }

    /// The same, where each case may ask for something of its own. `overrides` may be empty.
    pub fn decide_each(
        &mut self,
        features: &Features,
        ids: Option<&[String]>,
        observed: Option<&Scores>,
        overrides: &[Override],
        runtime: &Runtime,
    ) -> Result<Vec<Advice>> {
        let (model, n_rows) = (&*self.model, features.n_rows());
        model.check_request(&self.decision, observed.is_some())?;
        let observed = model.own_results(observed, n_rows)?;
        let counts = [
            ("ids", ids.map(<[_]>::len)),
            ("overrides", Some(overrides.len()).filter(|&count| count > 0)),
        ];
        if let Some((what, Some(count))) =
            counts.into_iter().find(|it| it.1.is_some_and(|count| count != n_rows))
        {
            return Err(Error::Data(format!(
                "there are {n_rows} rows of features but {count} {what}"
            )));
        }
        limits::check_table(n_rows, model.labels().count())?;
        let (observed, encoder) = (observed.as_deref(), model.bind(features)?);
        let own = |row: usize| {
            overrides
                .get(row)
                .map_or(Cow::Borrowed(&self.decision), |it| Cow::Owned(self.decision.with(it)))
        };
        let mut pricings = self.pricings(features)?;
        for (row, asked) in overrides.iter().enumerate() {
            let mut check = || {
                let decision = own(row);
                model.check_request(&decision, observed.is_some())?;
                if asked.has_price() {
                    pricings[row] = model
                        .decider(&Decision { explore: false, ..decision.into_owned() })?
                        .pricing;
                }
                Ok(())
            };
            check().map_err(|error: Error| Error::row(row, None, error.words(&Keys)))?;
        }

        let advise =
            |row: usize, outlook: Outlook| self.advise(&own(row), outlook, observed.zip(Some(row)));
        let needs_draws =
            self.decision.portfolio.is_some() || self.decision.schedule || observed.is_some();
        let mut all = model.map_outlooks(Pool::Own, features, needs_draws, &advise, runtime)?;
        if let Some(budget) = self
            .decision
            .budget
            .filter(|_| features.offers().is_some() && !self.picks.steers && overrides.is_empty())
        {
            let least = |it: &Advice| {
                let costs = it.costs.iter().flatten().zip(it.ranks.as_slice());
                costs
                    .filter(|cell| usize::from(*cell.1) <= it.n_usable)
                    .map(|cell| *cell.0)
                    .reduce(f64::min)
            };
            model.budgets()?.check_least_costs(
                budget,
                &model.allowed(&self.decision),
                &Vec::from_iter(all.iter().filter_map(least)),
            )?;
        }
        for (row, advice) in all.iter_mut().enumerate().filter(|it| it.1.n_usable > 0) {
            let decision = own(row);
            if let Some(budget) = decision.budget {
                let table = model.budgets()?;
                self.picks.open_account(budget, || table.usual_curves(&model.allowed(&decision)));
            }
            if decision.budget.is_some() || decision.explore {
                let hash = || hash_point(&encoder.encode(&[row]), 0, model.labels().count());
                self.picks.settle(
                    advice,
                    decision.budget,
                    pricings[row],
                    ids.map(|it| &*it[row]),
                    hash,
                );
            }
        }
        Ok(all)
    }

    /// One for each row. A budget takes a case that lacks a label which training always had as if
    /// that label were barred for all.
    pub(crate) fn pricings(&self, features: &Features) -> Result<Vec<Pricing>> {
        let Some((budget, offers)) = self.decision.budget.zip(features.offers()) else {
            return memory::filled(self.pricing, features.n_rows());
        };
        let (table, allowed) = (self.model.budgets()?, self.model.allowed(&self.decision));
        let are_usual = Vec::from_iter(allowed.iter().map(|&label| table.always_has(label)));
        let of_row = |row: usize| {
            let has = |label: usize| offers.labels(row).binary_search(&(label as u16)).is_ok();
            let labels = allowed
                .iter()
                .zip(&are_usual)
                .filter(|(label, is_usual)| !**is_usual || has(**label));
            table.pricing(budget, &Vec::from_iter(labels.map(|it| *it.0)))
        };
        (0..features.n_rows()).map(of_row).collect()
    }

    /// Under a budget it orders by the scores alone, and the first pick is settled later.
    fn advise(
        &self,
        decision: &Decision,
        mut outlook: Outlook,
        observed: Option<(&Scores, usize)>,
    ) -> Advice {
        let (sign, cost_weight) =
            (self.scale.direction.sign(), decision.cost_weight.unwrap_or(0.0));
        let mut is_allowed = vec![decision.only.is_none(); outlook.gains.len()];
        decision.only.iter().flatten().for_each(|&label| is_allowed[label] = true);
        let (usable, barred) =
            (outlook.usable(|it| is_allowed[it]), outlook.usable(|it| !is_allowed[it]));
        let (results, stopped) =
            observed.map_or((&[][..], &[][..]), |(all, row)| (all.row(row), all.stopped(row)));
        let is_tried = |label: usize| results.get(label).is_some_and(|score| !score.is_nan());
        if let Some((all, row)) = observed {
            outlook = outlook.given_row(all, row);
        }
        let (mut tried, untried): (Vec<_>, Vec<_>) =
            usable.iter().partition(|&&label| is_tried(label));
        let untried = outlook.by_worth(&untried, cost_weight);
        sort_by_worth(&mut tried, |label| outlook.gains[label]);
        let scores = Vec::from_iter(outlook.gains.iter().map(|gain| sign * gain + 0.0));
        let mut score_intervals = self.model.score_intervals(&outlook);
        if let Some(intervals) = &mut score_intervals {
            (0..scores.len())
                .filter(|&label| is_tried(label))
                .for_each(|label| intervals[label] = [scores[label]; 2]);
        }
        let elapsed =
            decision.elapsed.unwrap_or(0.0) + stopped.iter().filter(|it| !it.is_nan()).sum::<f64>();
        Advice {
            scores,
            n_usable: usable.len(),
            cost_weight,
            propensity: None,
            costs: self.model.has_costs().then(|| outlook.costs.clone()),
            score_intervals,
            portfolio: decision
                .portfolio
                .map(|size| outlook.portfolio(&untried, size, cost_weight)),
            schedule: decision.schedule.then(|| outlook.schedule(&untried, elapsed)).flatten(),
            ranks: Order(
                [&untried, &tried, &barred, &outlook.order[outlook.n_available..]].concat(),
            )
            .to_ranks(),
        }
    }
}
