//! What a model that learned scores expects of each case, as decisions read it.

use std::borrow::Cow;
use std::sync::Arc;

use super::{DecisionBasis, Model, Pool};
use crate::base::{Error, Result, Runtime};
use crate::data::{Costs, Features, Scores};
use crate::decide::{Outlook, Run};
use crate::features::ScoreScale;
use crate::fit::Reading;
use crate::forecast::Need;

impl Model {
    /// A model in which each label has this [fixed](Costs::fixed) cost, in place of what it learned.
    /// Its budgets follow.
    pub fn with_costs(&self, costs: &Costs) -> Result<Self> {
        let mut model = self.clone();
        let Some(scoring) = &mut model.ranker.scoring else {
            return Err(Error::naming(
                "costs_file",
                "needs a model that was fitted with {scores} and {objective score}".into(),
            ));
        };
        if !costs.is_fixed() || costs.row(0).len() != self.labels().count() {
            return Err(Error::Data(format!(
                "the model needs one fixed cost for each of its {} labels",
                self.labels().count()
            )));
        }
        scoring.set_costs(costs.row(0).to_vec());
        let budgets = self.basis.budgets.as_ref().map(|it| Arc::new(it.with_costs(costs.row(0))));
        model.basis = Arc::new(DecisionBasis { budgets, ..DecisionBasis::clone(&self.basis) });
        Ok(model)
    }

    /// A short run to try before computing a case's features, if that saved time on held-out rows.
    /// It takes run times with a cutoff, and the [features' time](crate::Dataset::with_feature_seconds).
    pub fn presolver(&self) -> Option<Run> {
        self.basis.presolver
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
        if self.cutoff().is_none() && n_rows > 0 && !observed.stopped(0).is_empty() {
            return Err(Error::naming(
                "observed",
                "has stopped runs, which need a model that was fitted with {cutoff}".into(),
            ));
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
