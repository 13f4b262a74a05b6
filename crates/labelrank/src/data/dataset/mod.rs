//! Features and observations, row by row, with all that may accompany them.

mod counts;
mod propensities;

use super::{Costs, Features, Labels, Observations, Offers, Scores, Shape};
use crate::base::{Error, Result, limits};
use crate::data::Objective;
use crate::math::Matrix;

/// The examples to learn from or to evaluate on.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    labels: Labels,
    features: Features<'a>,
    observations: Observations,
    weights: Option<Vec<f64>>,
    counts: Option<Vec<f64>>,
    groups: Option<Vec<u32>>,
    scores: Option<Scores>,
    costs: Option<Costs>,
    propensities: Option<Matrix>,
    label_features: Option<Features<'static>>,
    feature_seconds: Option<Vec<f64>>,
    presolved: Option<Vec<bool>>,
    ids: Option<Vec<String>>,
    keeps_ids: bool,
    /// If counted rows were dealt out: the row that each came from.
    origins: Option<Vec<usize>>,
}

impl<'a> Dataset<'a> {
    /// Joins features and observations that have the same rows. What a row says of a label that is
    /// not [available](Features::with_offers) to it is left out, but its best label must be available.
    pub fn new(labels: Labels, features: Features<'a>, observations: Observations) -> Result<Self> {
        let mut data = Self {
            labels,
            features,
            observations,
            weights: None,
            groups: None,
            scores: None,
            costs: None,
            propensities: None,
            label_features: None,
            feature_seconds: None,
            presolved: None,
            ids: None,
            counts: None,
            keeps_ids: false,
            origins: None,
        };
        data.check_rows("rankings", data.observations.n_rows())?;
        data.check_labels("rankings", data.observations.n_labels())?;
        if let Some(offers) = data.features.offers() {
            data.check_labels("offers", offers.n_labels())?;
            data.check_best_are_available(offers)?;
            data.observations = data.observations.among(|row, kept| offers.mark(row, kept))?;
        }
        Ok(data)
    }

    fn check_best_are_available(&self, offers: &Offers) -> Result<()> {
        for (index, row) in self.observations.rows().enumerate() {
            let is_best = |label: usize| row.spans[label].lo == 1 && row.n_beaten(label) > 0;
            if !offers.labels(index).iter().any(|&label| is_best(label.into()))
                && let Some(label) = (0..row.n_labels()).find(|&label| is_best(label))
            {
                let name = &self.labels.names()[label];
                let cause = format!("the label {name:?} is chosen or best, but is not available");
                return Err(Error::row(index, None, cause));
            }
        }
        Ok(())
    }

    /// Describes the labels, by a row of features for each. A model can then rank
    /// [new labels](crate::Model::with_labels) too.
    pub fn with_label_features(mut self, features: Features<'static>) -> Result<Self> {
        self.check_labels("label features", features.n_rows())?;
        self.label_features = (!features.columns().is_empty()).then_some(features);
        Ok(self)
    }

    /// Gives the rows sampling weights. Only ratios matter, and a row of weight 0 is left out. For
    /// rows that stand for several, see [`with_counts`](Self::with_counts).
    pub fn with_weights(mut self, weights: Vec<f64>) -> Result<Self> {
        self.check_rows("weights", weights.len())?;
        let limit = limits::MAX_MAGNITUDE;
        if let Some(row) = weights.iter().position(|weight| !(0.0..=limit).contains(weight)) {
            let cause = format!("the weight is {}; weights run from 0 to {limit:e}", weights[row]);
            return Err(Error::row(row, None, cause));
        }
        self.weights = Some(weights);
        Ok(self)
    }

    /// Groups the rows. Those with the same number are one unit: they stay together in every
    /// cross-validation, and count as one in standard errors.
    pub fn with_groups(mut self, groups: Vec<u32>) -> Result<Self> {
        self.check_rows("groups", groups.len())?;
        self.groups = Some(groups);
        Ok(self)
    }

    /// Adds the scores behind the observations, to learn from and to measure regret by.
    pub fn with_scores(mut self, mut scores: Scores) -> Result<Self> {
        self.check_rows("scores", scores.values.height())?;
        self.check_labels("scores", scores.values.width())?;
        if let Some(offers) = self.features.offers() {
            let mut available = vec![true; self.labels.count()];
            for (row, cells) in scores.values.rows_mut().enumerate() {
                offers.mark(row, &mut available);
                cells.iter_mut().zip(&available).filter(|it| !it.1).for_each(|it| *it.0 = f64::NAN);
            }
        }
        self.scores = Some(scores);
        Ok(self)
    }

    /// Adds what each label costs. Models learn them under [`Objective::Score`].
    pub fn with_costs(mut self, costs: Costs) -> Result<Self> {
        if !costs.is_fixed() {
            self.check_rows("costs", costs.values.height())?;
        }
        self.check_labels("costs", costs.values.width())?;
        self.costs = Some(costs);
        Ok(self)
    }

    /// Adds the time that each row's features took to compute, which evaluation charges.
    pub fn with_feature_seconds(mut self, seconds: Vec<f64>) -> Result<Self> {
        self.check_rows("feature times", seconds.len())?;
        let limit = limits::MAX_MAGNITUDE;
        if let Some(row) = seconds.iter().position(|time| !(0.0..=limit).contains(time)) {
            let time = seconds[row];
            let cause = format!("the features took {time} seconds; times run from 0 to {limit:e}");
            return Err(Error::row(row, None, cause));
        }
        self.feature_seconds = Some(seconds);
        Ok(self)
    }

    /// Marks the rows that computing their features solved. Those take just the
    /// [features' time](Self::with_feature_seconds).
    pub fn with_presolved(mut self, presolved: Vec<bool>) -> Result<Self> {
        self.check_rows("presolved", presolved.len())?;
        self.presolved = Some(presolved);
        Ok(self)
    }

    /// Names the rows. Without groups, those of one name are a unit. Explanations refer to the
    /// names, so a model holds them unless [`keep_ids`](Self::keep_ids) says otherwise.
    pub fn with_ids(mut self, ids: Vec<String>) -> Result<Self> {
        self.check_rows("ids", ids.len())?;
        (self.ids, self.keeps_ids) = (Some(ids), true);
        Ok(self)
    }

    /// Sets whether a model may hold the ids. Those that were read from a table are not kept.
    #[must_use]
    pub fn keep_ids(self, keeps_ids: bool) -> Self {
        Self { keeps_ids, ..self }
    }

    pub(crate) fn kept_ids(&self) -> Option<&[String]> {
        self.ids().filter(|_| self.keeps_ids)
    }

    /// A copy that borrows nothing.
    pub fn to_owned(&self) -> Dataset<'static> {
        self.with_features(self.features.select(&Vec::from_iter(0..self.n_rows())))
    }

    fn with_features<'b>(&self, features: Features<'b>) -> Dataset<'b> {
        let Self {
            labels,
            observations,
            weights,
            counts,
            groups,
            scores,
            costs,
            propensities,
            label_features,
            feature_seconds,
            presolved,
            ids,
            keeps_ids,
            origins,
            ..
        } = self.clone();
        Dataset {
            labels,
            features,
            observations,
            weights,
            counts,
            groups,
            scores,
            costs,
            propensities,
            label_features,
            feature_seconds,
            presolved,
            ids,
            keeps_ids,
            origins,
        }
    }

    /// What the rows say of the labels that these features of theirs offer.
    pub(crate) fn among<'b>(&self, features: Features<'b>) -> Result<Dataset<'b>> {
        let mut data = self.with_features(features);
        if let Some(offers) = data.features.offers() {
            data.observations = data.observations.among(|row, kept| offers.mark(row, kept))?;
        }
        match data.scores.take() {
            Some(scores) => data.with_scores(scores),
            None => Ok(data),
        }
    }

    fn check_rows(&self, what: &str, found: usize) -> Result<()> {
        match self.n_rows() {
            expected if expected == found => Ok(()),
            expected => Err(Error::Data(format!(
                "there are {expected} rows of features but {found} of {what}"
            ))),
        }
    }

    fn check_labels(&self, what: &str, found: usize) -> Result<()> {
        match self.labels.count() {
            expected if expected == found => Ok(()),
            expected => Err(Error::Data(format!(
                "there are {expected} label names but the {what} have {found} labels"
            ))),
        }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.features.n_rows()
    }

    /// The labels.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The features.
    pub fn features(&self) -> &Features<'a> {
        &self.features
    }

    /// What each row says about the labels.
    pub fn observations(&self) -> &Observations {
        &self.observations
    }

    /// The row weights, if any.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Each row's group, if rows are grouped.
    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.as_deref()
    }

    /// The scores, if any.
    pub fn scores(&self) -> Option<&Scores> {
        self.scores.as_ref()
    }

    /// The labels' features, if any.
    pub fn label_features(&self) -> Option<&Features<'static>> {
        self.label_features.as_ref()
    }

    /// The costs, if any.
    pub fn costs(&self) -> Option<&Costs> {
        self.costs.as_ref()
    }

    /// The time that each row's features took, if it is known.
    pub fn feature_seconds(&self) -> Option<&[f64]> {
        self.feature_seconds.as_deref()
    }

    /// Whether each row's features solved it, if that is known.
    pub fn presolved(&self) -> Option<&[bool]> {
        self.presolved.as_deref()
    }

    /// The rows' names, if any.
    pub fn ids(&self) -> Option<&[String]> {
        self.ids.as_deref()
    }

    /// Whether the order is learned from the row: it states a preference and has a positive weight.
    pub fn is_usable(&self, row: usize) -> bool {
        self.is_usable_with(&self.observations, row)
    }

    /// Whether a model with this objective learns from the row. For scores, one is enough.
    pub fn is_usable_for(&self, row: usize, objective: Objective) -> bool {
        match objective {
            Objective::Order => self.is_usable(row),
            Objective::Score => self.shows_score(row, |_| false),
        }
    }

    /// Whether the row has a positive weight, and a score for a label that is not hidden.
    pub(crate) fn shows_score(&self, row: usize, is_hidden: impl Fn(usize) -> bool) -> bool {
        let scores = self.scores().map_or(&[][..], |scores| scores.row(row));
        self.weight(row) > 0.0
            && scores.iter().enumerate().any(|(label, score)| !score.is_nan() && !is_hidden(label))
    }

    /// As [`is_usable`](Self::is_usable), if the rows said this instead, as they do after labels were deleted.
    #[inline]
    pub(crate) fn is_usable_with(&self, observations: &Observations, row: usize) -> bool {
        observations.shape(row) != Shape::Unusable && self.weight(row) > 0.0
    }

    /// The sampling weight times the count.
    #[inline]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row]) * self.count(row)
    }
}
