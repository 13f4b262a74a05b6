//! Features and observations, row by row, with all that may accompany them.

use super::{Features, Labels, Observations, Scores, Shape};
use crate::{Error, Result, limits};

/// The examples to learn from or to evaluate on.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    labels: Labels,
    features: Features<'a>,
    observations: Observations,
    weights: Option<Vec<f64>>,
    groups: Option<Vec<u32>>,
    scores: Option<Scores>,
    ids: Option<Vec<String>>,
}

impl<'a> Dataset<'a> {
    /// Joins features and observations that have the same rows.
    pub fn new(labels: Labels, features: Features<'a>, observations: Observations) -> Result<Self> {
        let data = Self {
            labels,
            features,
            observations,
            weights: None,
            groups: None,
            scores: None,
            ids: None,
        };
        data.check_rows("rankings", data.observations.n_rows())?;
        data.check_labels("rankings", data.observations.n_labels())?;
        Ok(data)
    }

    /// Weighs the rows. Only ratios matter, and a row of weight 0 is left out.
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

    /// Groups the rows. Rows with the same number stay together in every cross-validation.
    pub fn with_groups(mut self, groups: Vec<u32>) -> Result<Self> {
        self.check_rows("groups", groups.len())?;
        self.groups = Some(groups);
        Ok(self)
    }

    /// Adds the scores behind the observations, so that evaluation can report regret.
    pub fn with_scores(mut self, scores: Scores) -> Result<Self> {
        self.check_rows("scores", scores.values.height())?;
        self.check_labels("scores", scores.values.width())?;
        self.scores = Some(scores);
        Ok(self)
    }

    /// Names the rows, so that explanations can refer to them.
    pub fn with_ids(mut self, ids: Vec<String>) -> Result<Self> {
        self.check_rows("ids", ids.len())?;
        self.ids = Some(ids);
        Ok(self)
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

    /// The rows' names, if any.
    pub fn ids(&self) -> Option<&[String]> {
        self.ids.as_deref()
    }

    /// Whether models learn from the row: it states a preference and has a positive weight.
    pub fn is_usable(&self, row: usize) -> bool {
        self.is_usable_with(&self.observations, row)
    }

    /// The same, if the rows said this instead, as they do after labels were deleted.
    #[inline]
    pub(crate) fn is_usable_with(&self, observations: &Observations, row: usize) -> bool {
        observations.shape(row) != Shape::Unusable && self.weight(row) > 0.0
    }

    #[inline]
    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }
}
