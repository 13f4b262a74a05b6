//! An encoding to and from its stored record.

use super::{Curve, Descriptions, Encoding, Rule};
use crate::data::{Column, ColumnKind, Features};
use crate::limits::{MAX_FEATURES, MAX_MAGNITUDE};
use crate::stored::{Reader, damaged, intact, v1, v2};
use crate::{Distance, Options, Result};

impl Encoding {
    pub fn to_record(&self) -> v1::Encoding {
        let rules = self.rules.iter().map(|rule| match *rule {
            Rule::Number { center, factor, fill, flag_missing } => {
                v1::Rule::Number { center, factor, fill, flag_missing }
            }
            Rule::Indicators => v1::Rule::Indicators,
            Rule::Curve { ref curve, flag_missing } => {
                v1::Rule::Curve { knots: curve.0.clone(), flag_missing }
            }
            Rule::Levels { ref dense } => v1::Rule::Levels { dense: dense.clone() },
            Rule::Words => v1::Rule::Words,
        });
        let columns = self.columns.iter().map(Column::to_record);
        v1::Encoding { columns: columns.collect(), rules: rules.collect() }
    }

    pub fn from_record(record: v1::Encoding) -> Result<Self> {
        let rules = record.rules.into_iter().map(|rule| match rule {
            v1::Rule::Number { center, factor, fill, flag_missing } => {
                Rule::Number { center, factor, fill, flag_missing }
            }
            v1::Rule::Indicators => Rule::Indicators,
            v1::Rule::Curve { knots, flag_missing } => {
                Rule::Curve { curve: Curve(knots), flag_missing }
            }
            v1::Rule::Levels { dense } => Rule::Levels { dense },
            v1::Rule::Words => Rule::Words,
        });
        let columns = record.columns.into_iter().map(Column::from_record);
        let encoding =
            Self { columns: columns.collect(), rules: rules.collect(), ..Self::default() };
        intact(encoding.is_intact(), "feature encoding")?;
        Ok(encoding)
    }

    /// The parts of the header that only format 2 has.
    pub fn additions(&self) -> v2::Additions {
        v2::Additions {
            varying: self.varying.as_ref().map(|varying| varying.to_record()),
            label_features: self.descriptions_record(),
            layout: self.layout.clone(),
            sparse: self.sparse.is_some(),
            ..v2::Additions::default()
        }
    }

    pub fn has_curves(&self) -> bool {
        self.rules.iter().any(|rule| matches!(rule, Rule::Curve { .. }))
    }

    fn descriptions_record(&self) -> Option<v2::Descriptions> {
        let Descriptions { features, encoding, .. } = self.descriptions.as_deref()?;
        Some(v2::Descriptions {
            columns: features.columns().iter().map(Column::to_record).collect(),
            values: features.values().iter().map(|&x| (!x.is_nan()).then_some(x)).collect(),
            encoding: encoding.to_record(),
        })
    }

    /// Takes its own parts out of `additions`, and reads any sparse encoding from the body.
    pub fn with_additions(
        mut self,
        additions: &mut v2::Additions,
        options: &Options,
        body: &mut Reader,
    ) -> Result<Self> {
        let (varying, descriptions) = (additions.varying.take(), additions.label_features.take());
        self.layout = std::mem::take(&mut additions.layout);
        self.is_distances = options.distance_in_use() == Some(Distance::Precomputed);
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
        intact(self.varying.as_ref().is_none_or(|it| !it.columns.is_empty()), "feature encoding")?;
        if let Some(v2::Descriptions { columns, values, encoding }) = descriptions {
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
            && self.columns.len() <= MAX_FEATURES
            && self.columns.iter().zip(&self.rules).all(|(column, rule)| match *rule {
                Rule::Indicators => column.kind() == ColumnKind::Category,
                Rule::Levels { ref dense } => {
                    column.kind() == ColumnKind::Category
                        && dense.iter().all(|&at| at < column.levels().len())
                }
                Rule::Words => column.kind() == ColumnKind::Text,
                Rule::Curve { ref curve, .. } => !column.is_coded() && curve.is_intact(),
                Rule::Number { center, fill, .. } => {
                    !column.is_coded() && center.abs().max(fill.abs()) <= 2.0 * MAX_MAGNITUDE
                }
            })
    }
}
