//! The labels' own features, and ranking labels that training never saw.

use std::collections::HashSet;
use std::sync::Arc;

use super::Model;
use crate::base::{Error, Result, limits};
use crate::data::{Column, Combinations, Features, Labels, PART_SEPARATOR};
use crate::features::Descriptions;

impl Model {
    /// The features that it needs for each case and label.
    pub fn varying_columns(&self) -> &[Column] {
        self.encoding.varying.as_ref().map_or(&[], |varying| varying.columns())
    }

    /// The features of the labels that it was fitted with, if they had any.
    pub fn label_features(&self) -> Option<&Features<'static>> {
        self.encoding.descriptions.as_ref().map(|described| &described.features)
    }

    fn descriptions(&self, option: &'static str) -> Result<&Descriptions> {
        let cause = "needs a model that was fitted with {label_features}, or with several columns \
                     in {label_column}";
        self.encoding.descriptions.as_deref().ok_or_else(|| Error::naming(option, cause.into()))
    }

    /// A model that also ranks those of `names` that are new to it, after its own labels. Each name
    /// has a row of `features`; a known label keeps the features that it was trained with.
    ///
    /// Nothing was calibrated for new labels, so with any the model has no confidence or budgets.
    pub fn with_labels(&self, names: &[String], features: &Features) -> Result<Self> {
        let described = self.descriptions("label_features")?;
        if names.len() != features.n_rows() {
            let (names, rows) = (names.len(), features.n_rows());
            return Err(Error::Data(format!(
                "there are {names} labels but {rows} rows of features"
            )));
        }
        let known = HashSet::<&String>::from_iter(self.labels.names());
        let new = Vec::from_iter((0..names.len()).filter(|&at| !known.contains(&names[at])));
        limits::check("labels", known.len() + new.len(), self.most_labels())?;
        let mut model = self.clone();
        if !new.is_empty() {
            let all = self.labels.names().iter().chain(new.iter().map(|&at| &names[at]));
            model.labels = Labels::uncounted(all.cloned().collect())?;
            let points = described.encoding.encode_all(&features.select(&new))?;
            model.ranker = model.ranker.with_labels(points.values());
            (model.calibration, model.basis) = (None, Arc::default());
        }
        Ok(model)
    }

    /// Whether its labels are [only positions](crate::Offers::unlabeled).
    pub fn is_unlabeled(&self) -> bool {
        self.encoding.is_unlabeled
    }

    /// A model that also ranks a new label, which has the constant of the one that it is `like`, and
    /// varying features of its own. As with [`with_labels`](Self::with_labels), it has no confidence.
    pub fn with_option(&self, name: &str, like: &str) -> Result<Self> {
        if self.varying_columns().is_empty() || self.direction().is_some() {
            return Err(Error::naming(
                "like",
                "needs a model of choices or rankings that was fitted with {varying}".into(),
            ));
        }
        let Some(lender) = self.labels.index_of(like) else {
            let known = self.labels.names().join(", ");
            return Err(Error::option(
                "like",
                format!("must name one of the model's labels ({known}), not {like:?}"),
            ));
        };
        if self.labels.index_of(name).is_some() {
            return Err(Error::option(
                "like",
                format!("adds a new label, but the model has {name:?}"),
            ));
        }
        self.with_borrowers(&[name], lender)
    }

    /// Where labels are [only positions](Self::is_unlabeled): a model that also has those of `names` that are new to it.
    pub fn with_positions(&self, names: &[String]) -> Result<Self> {
        if !self.is_unlabeled() {
            return Err(Error::option(
                "unlabeled",
                "must be set when fitting, for a model to take any options",
            ));
        }
        let known = HashSet::<&String>::from_iter(self.labels.names());
        self.with_borrowers(
            &Vec::from_iter(names.iter().filter(|it| !known.contains(it)).map(String::as_str)),
            0,
        )
    }

    fn with_borrowers(&self, names: &[&str], lender: usize) -> Result<Self> {
        let mut model = self.clone();
        if !names.is_empty() {
            model.labels = Labels::new(
                self.labels.names().iter().map(String::as_str).chain(names.iter().copied()),
            )?;
            model.ranker = model.ranker.with_borrowers(&vec![lender; names.len()]);
            (model.calibration, model.basis) = (None, Arc::default());
        }
        Ok(model)
    }

    /// Where each label is a combination, named `x + y` after its first features: a model that
    /// also ranks the combinations of those parts that were never run.
    pub fn with_all_combinations(&self) -> Result<Self> {
        let features = &self.descriptions("all_combinations")?.features;
        let Some(known) = Combinations::of(&self.labels, features) else {
            let cause = "needs a model that was fitted with several columns in {label_column}";
            return Err(Error::naming("all_combinations", cause.into()));
        };
        let all = known.all(self.most_labels())?;
        self.with_labels(
            &Vec::from_iter(all.iter().map(|it| it.join(PART_SEPARATOR))),
            &known.describe(&all)?,
        )
    }

    fn most_labels(&self) -> usize {
        if self.direction().is_some() { limits::MAX_COMBINATIONS } else { limits::MAX_LABELS }
    }

    /// Refuses what takes a table of all pairs of labels, where new ones have made those too many.
    #[doc(hidden)]
    pub fn check_has_pairs(&self) -> Result<()> {
        match self.labels.count() {
            count if count <= limits::MAX_LABELS => Ok(()),
            count => Err(Error::Data(format!(
                "with {count} labels, past {}, a model gives only rankings and expected scores; ask for no chances, JSON, decisions, results so far or model file, or plan the next runs from the table itself",
                limits::MAX_LABELS
            ))),
        }
    }
}
