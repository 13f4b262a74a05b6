//! An encoding to and from its stored record.

use serde::{Deserialize, Serialize};

use super::{Bare, Curve, Descriptions, Encoding, MoleculeAxes, Rule};
use crate::base::{Reader, Result, damaged, intact, limits};
use crate::data::{Column, ColumnKind, Distance, Features, stored};

/// The fields of a header that format 1 lacks.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct EncodingAdditions {
    #[serde(skip_serializing_if = "Option::is_none")]
    varying: Option<stored::Encoding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label_features: Option<StoredDescriptions>,
    /// The columns in the order of their coordinates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    layout: Vec<usize>,
    /// Whether the body starts with a sparse encoding.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sparse: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unlabeled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    bare_option: Option<Bare>,
}

#[derive(Serialize, Deserialize)]
struct StoredDescriptions {
    columns: Vec<stored::Column>,
    /// Label after label; null where missing.
    values: Vec<Option<f64>>,
    encoding: stored::Encoding,
}

impl Encoding {
    pub fn to_record(&self) -> stored::Encoding {
        let rules = self.rules.iter().map(|rule| match *rule {
            Rule::Number { center, factor, fill, flag_missing } => {
                stored::Rule::Number { center, factor, fill, flag_missing }
            }
            Rule::Indicators => stored::Rule::Indicators,
            Rule::Curve { ref curve, flag_missing } => {
                stored::Rule::Curve { knots: curve.0.clone(), flag_missing }
            }
            Rule::Levels { ref dense } => stored::Rule::Levels { dense: dense.clone() },
            Rule::Words => stored::Rule::Words,
            Rule::Molecules(ref axes) => axes.to_record(),
        });
        let columns = self.columns.iter().map(Column::to_record);
        stored::Encoding { columns: columns.collect(), rules: rules.collect() }
    }

    pub fn from_record(record: stored::Encoding) -> Result<Self> {
        let rules = record.rules.into_iter().map(|rule| match rule {
            stored::Rule::Number { center, factor, fill, flag_missing } => {
                Rule::Number { center, factor, fill, flag_missing }
            }
            stored::Rule::Indicators => Rule::Indicators,
            stored::Rule::Curve { knots, flag_missing } => {
                Rule::Curve { curve: Curve(knots), flag_missing }
            }
            stored::Rule::Levels { dense } => Rule::Levels { dense },
            stored::Rule::Words => Rule::Words,
            stored::Rule::Molecules { landmarks, axes, are_sample } => {
                Rule::Molecules(MoleculeAxes::from_record(landmarks, axes, are_sample))
            }
        });
        let columns = record.columns.into_iter().map(Column::from_record);
        let encoding =
            Self { columns: columns.collect(), rules: rules.collect(), ..Self::default() };
        intact(encoding.is_intact(), "feature encoding")?;
        Ok(encoding)
    }

    pub fn additions(&self) -> EncodingAdditions {
        EncodingAdditions {
            varying: self.varying.as_ref().map(|varying| varying.to_record()),
            label_features: self.descriptions_record(),
            layout: self.layout.clone(),
            sparse: self.sparse.is_some(),
            unlabeled: self.is_unlabeled,
            bare_option: self.varying.as_ref().and_then(|it| it.bare),
        }
    }

    fn descriptions_record(&self) -> Option<StoredDescriptions> {
        let Descriptions { features, encoding, .. } = self.descriptions.as_deref()?;
        Some(StoredDescriptions {
            columns: features.columns().iter().map(Column::to_record).collect(),
            values: features.values().iter().map(|&x| (!x.is_nan()).then_some(x)).collect(),
            encoding: encoding.to_record(),
        })
    }

    /// Reads any sparse encoding from the body.
    pub fn with_additions(
        mut self,
        additions: EncodingAdditions,
        distance: Option<Distance>,
        body: &mut Reader,
    ) -> Result<Self> {
        let (varying, descriptions) = (additions.varying, additions.label_features);
        self.layout = additions.layout;
        self.is_distances = distance == Some(Distance::Precomputed);
        let mut sorted = self.layout.clone();
        sorted.sort_unstable();
        intact(
            sorted.is_empty() || sorted.into_iter().eq(0..self.columns.len()),
            "feature encoding",
        )?;
        if additions.sparse {
            self.read_sparse(body)?;
        }
        self.varying = varying.map(Self::from_record).transpose()?.map(Box::new);
        self.is_unlabeled = additions.unlabeled;
        self.varying.iter_mut().for_each(|it| it.bare = additions.bare_option);
        intact(self.varying.as_ref().is_none_or(|it| !it.columns.is_empty()), "feature encoding")?;
        if let Some(StoredDescriptions { columns, values, encoding }) = descriptions {
            let n_labels = values.len().checked_div(columns.len()).unwrap_or(0);
            let values = Vec::from_iter(values.into_iter().map(|x| x.unwrap_or(f64::NAN)));
            let columns = columns.into_iter().map(Column::from_record).collect();
            let features = Features::new(columns, n_labels, values).map_err(damaged)?;
            let described = Descriptions::new(features, Self::from_record(encoding)?);
            self.descriptions = Some(Box::new(described.map_err(damaged)?));
        }
        Ok(self)
    }

    fn is_intact(&self) -> bool {
        self.columns.len() == self.rules.len()
            && self.columns.len() <= limits::MAX_FEATURES
            && self.columns.iter().zip(&self.rules).all(|(column, rule)| match *rule {
                Rule::Indicators => column.kind() == ColumnKind::Category,
                Rule::Levels { ref dense } => {
                    column.kind() == ColumnKind::Category
                        && dense.iter().all(|&at| at < column.levels().len())
                }
                Rule::Words => column.kind() == ColumnKind::Text,
                Rule::Molecules(ref axes) => {
                    column.kind() == ColumnKind::Molecule && axes.is_intact()
                }
                Rule::Curve { ref curve, .. } => !column.is_coded() && curve.is_intact(),
                Rule::Number { center, fill, .. } => {
                    !column.is_coded()
                        && center.abs().max(fill.abs()) <= 2.0 * limits::MAX_MAGNITUDE
                }
            })
    }
}
