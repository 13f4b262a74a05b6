//! An encoding to and from its stored record.

use super::{Descriptions, Encoding, Rule};
use crate::Result;
use crate::data::{Column, ColumnKind, Features};
use crate::limits::{MAX_FEATURES, MAX_MAGNITUDE};
use crate::stored::{damaged, intact, v1, v2};

impl Encoding {
    pub fn to_record(&self) -> v1::Encoding {
        let rules = self.rules.iter().map(|rule| match *rule {
            Rule::Number { center, factor, fill, flag_missing } => {
                v1::Rule::Number { center, factor, fill, flag_missing }
            }
            Rule::Indicators => v1::Rule::Indicators,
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
        });
        let columns = record.columns.into_iter().map(Column::from_record);
        let encoding =
            Self { columns: columns.collect(), rules: rules.collect(), ..Self::default() };
        intact(encoding.is_intact(), "feature encoding")?;
        Ok(encoding)
    }

    pub fn varying_record(&self) -> Option<v1::Encoding> {
        self.varying.as_ref().map(|varying| varying.to_record())
    }

    pub fn descriptions_record(&self) -> Option<v2::Descriptions> {
        let Descriptions { features, encoding, .. } = self.descriptions.as_deref()?;
        Some(v2::Descriptions {
            columns: features.columns().iter().map(Column::to_record).collect(),
            values: features.values().iter().map(|&x| (!x.is_nan()).then_some(x)).collect(),
            encoding: encoding.to_record(),
        })
    }

    /// Adds the records about labels.
    pub fn with_records(
        mut self,
        varying: Option<v1::Encoding>,
        descriptions: Option<v2::Descriptions>,
    ) -> Result<Self> {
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
                Rule::Number { center, fill, .. } => {
                    column.kind() != ColumnKind::Category
                        && center.abs().max(fill.abs()) <= 2.0 * MAX_MAGNITUDE
                }
            })
    }
}
