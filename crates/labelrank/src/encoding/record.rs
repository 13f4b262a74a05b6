//! An encoding to and from its stored record.

use super::{Encoding, Rule};
use crate::Result;
use crate::data::{Column, ColumnKind};
use crate::limits::{MAX_FEATURES, MAX_MAGNITUDE};
use crate::stored::{intact, v1};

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
        let encoding = Self { columns: columns.collect(), rules: rules.collect() };
        intact(encoding.is_intact(), "feature encoding")?;
        Ok(encoding)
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
