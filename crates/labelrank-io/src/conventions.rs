//! What a model keeps of the way its table was written.

use std::collections::BTreeMap;

use labelrank::Model;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::cell::{Missing, Scale, Style};
use crate::error::{Error, Result};
use crate::options::{Decimal, ReadOptions};

/// What a model remembers of its training file, so that new files are read in the same way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conventions {
    pub(crate) id: Option<String>,
    pub(crate) label_column: Option<String>,
    pub(crate) na: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) decimal: Option<Decimal>,
    /// The features that have percentages, or dates whose order had to be learned.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) styles: BTreeMap<String, Style>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scores: Option<ScoreColumns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) offers: Option<OfferColumns>,
    /// The columns of free text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) text: Vec<String>,
    /// The patterns that picked the labels' columns, if labels have features.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) label_patterns: Vec<String>,
    /// The column by which rows belonged together: the group, or an id that repeated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) group: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) weight_column: Option<String>,
    /// Where the time of the features came from: a column, or the steps of a scenario.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) feature_seconds: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) feature_steps: Vec<String>,
    /// The options that said where the target was, and how it was written.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) layout: Map<String, Value>,
    /// If the header had two rows: some of its upper cells, each with the one below it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) header_pairs: Vec<[String; 2]>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) skip_missing_id: bool,
    /// Whether durations were read as seconds. Up to version 0.2, each format had its own unit.
    pub(crate) has_seconds: Option<bool>,
}

/// Where a training table said which labels a case had. In a long one, so did its rows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OfferColumns {
    pub varying: Vec<String>,
    pub available: Vec<String>,
    /// In a wide table, the labels that had a column of `available`.
    pub restricted: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unlabeled: bool,
    /// If so, the options that had no features.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bare: Vec<String>,
}

/// Where a training table had its scores, and so where later results are expected.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScoreColumns {
    /// The one of a long table, or the names and patterns that picked those of a wide one.
    pub names: Vec<String>,
    /// The column that names the label, if the table is long.
    pub label: Option<String>,
    /// The column or pattern that marks failed runs.
    pub status: Option<String>,
    pub scale: Scale,
    /// The options of these names.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ok: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore: Vec<String>,
}

impl ScoreColumns {
    pub fn new(names: Vec<String>, scale: Scale, options: &ReadOptions) -> Self {
        let ReadOptions { status, ok, failed, ignore, .. } = options.clone();
        Self { names, label: None, status, scale, ok, failed, ignore }
    }
}

impl Conventions {
    /// The key under which a model's metadata keeps [`to_json`](Self::to_json).
    pub const METADATA_KEY: &str = "table";

    /// Those that a model keeps, or the usual ones if it keeps none.
    pub fn of(model: &Model) -> Result<Self> {
        let stored = model.metadata().get(Self::METADATA_KEY);
        stored.map_or_else(|| Ok(Self::default()), |json| Self::from_json(json))
    }

    /// Whether a plain number may mean something else, as a code for "missing" does.
    #[doc(hidden)]
    pub fn changes_numbers(&self) -> bool {
        Missing::new(&self.na).has_numbers()
            || self.styles.values().any(|style| style.scale == Scale::Shares)
    }

    /// Whether they say more of the table than a frame of its features can.
    #[doc(hidden)]
    pub fn are_special(&self) -> bool {
        self.offers.is_some()
            || self.label_column.is_some()
            || !self.text.is_empty()
            || self.changes_numbers()
    }

    /// Whether the training table said which labels each case had.
    #[doc(hidden)]
    pub fn has_offers(&self) -> bool {
        self.offers.is_some()
    }

    /// Whether the training table said how long its features took.
    #[doc(hidden)]
    pub fn has_feature_time(&self) -> bool {
        self.feature_seconds.is_some() || !self.feature_steps.is_empty()
    }

    /// Whether rows belonged together by some column.
    #[doc(hidden)]
    pub fn has_group(&self) -> bool {
        self.group.is_some()
    }

    /// The options that a table of results needs, as far as they are set.
    pub(crate) fn layout_of(options: &ReadOptions) -> Map<String, Value> {
        const KEPT: &str = "ranking separator ranks scores lower_is_better order repeated options best worst answers skip_contradictions choice choice_codes unlabeled unranked cutoff status ok failed varying available count_column ignore";
        let mut all = set_fields(options);
        all.retain(|name, _| KEPT.split(' ').any(|it| it == name));
        all
    }

    /// The options of the training table, where `given` does not set them.
    pub(crate) fn layout_under(&self, given: &ReadOptions) -> Result<ReadOptions> {
        let mut all = self.layout.clone();
        all.extend(set_fields(given));
        let mut options: ReadOptions = serde_json::from_value(all.into()).map_err(damaged)?;
        options.id = options.id.or_else(|| self.id.clone());
        options.label_column = options.label_column.or_else(|| self.label_column.clone());
        options.na.extend_from_slice(&self.na);
        options.skip_missing_id |= self.skip_missing_id && options.id.is_some();
        Ok(options)
    }

    /// Whether the table was long and had no id.
    pub(crate) fn is_one_case(&self) -> bool {
        self.id.is_none() && self.label_column.is_some()
    }

    pub(crate) fn has_other_durations(&self) -> bool {
        self.has_seconds == Some(false)
    }

    pub(crate) fn style(&self, feature: &str) -> Style {
        self.styles.get(feature).copied().unwrap_or_default()
    }

    /// The name of the training file's id column, or the list of several, such as `plate,well`.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The form to keep in a model's metadata.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: &str) -> Result<Self> {
        let noted = |it: Self| Self { has_seconds: it.has_seconds.or(Some(false)), ..it };
        serde_json::from_str(json).map(noted).map_err(damaged)
    }
}

fn damaged(error: serde_json::Error) -> Error {
    Error::new(format!("the model's notes on its table are damaged: {error}"))
}

/// The options that are not at their defaults.
pub fn set_fields(options: &ReadOptions) -> Map<String, Value> {
    let [Ok(Value::Object(mut all)), Ok(usual)] =
        [options, &ReadOptions::default()].map(serde_json::to_value)
    else {
        return Map::new();
    };
    all.retain(|name, value| usual[name] != *value);
    all
}
