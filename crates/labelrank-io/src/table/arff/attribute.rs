//! An ARFF attribute's declaration, and its values as typed cells.

use foldhash::HashSet;
use labelrank::ColumnKind;

use super::date::DateFormat;
use super::syntax::{self, after};
use crate::cell::{Missing, text};
use crate::error::{Error, Result, refuse};
use crate::table::{Cell, Declared, Row};
use crate::wording::quoted;

pub struct Attribute {
    pub name: String,
    kind: Kind,
}

enum Kind {
    Numeric,
    Nominal {
        first: String,
        levels: HashSet<String>,
        has_percent_sign: bool,
    },
    String,
    Date(DateFormat),
    /// A ranking, or a date whose form is left to the column's notation.
    Untyped,
}

impl Attribute {
    /// Reads what follows `@attribute`.
    pub fn parse(text: &str) -> Result<(Self, Declared)> {
        let mut name = String::new();
        let (_, rest) = syntax::value(text, |c| c.is_whitespace() || c == '{', &mut name)?;
        let rest = rest.trim();
        let (kind, declared) = if rest.starts_with('{') {
            let levels = syntax::list(rest)?;
            let kind = Kind::Nominal {
                first: levels.first().cloned().unwrap_or_default(),
                has_percent_sign: levels.iter().any(|level| level.contains('%')),
                levels: levels.iter().map(|level| text::trim(level).to_owned()).collect(),
            };
            (kind, Declared::Kind(ColumnKind::Category))
        } else if let Some(labels) = after("ranking", rest) {
            (Kind::Untyped, Declared::Ranking(syntax::list(labels)?))
        } else if ["numeric", "real", "integer"].iter().any(|word| after(word, rest).is_some()) {
            (Kind::Numeric, Declared::Kind(ColumnKind::Number))
        } else if after("string", rest).is_some() {
            (Kind::String, Declared::Nothing)
        } else if let Some(rest) = after("date", rest) {
            let mut pattern = String::new();
            syntax::value(rest, |_| false, &mut pattern)?;
            match DateFormat::new(pattern) {
                Some(format) => (Kind::Date(format), Declared::Kind(ColumnKind::Date)),
                None => (Kind::Untyped, Declared::Nothing),
            }
        } else {
            refuse!(
                "attribute {} has the type {}; expected numeric, string, date, {{a,b}} or \
                 RANKING {{a,b}}",
                quoted(&name),
                quoted(rest)
            );
        };
        Ok((Self { name, kind }, declared))
    }

    /// The value where a sparse row omits it.
    pub fn sparse_default(&self) -> &str {
        match &self.kind {
            Kind::Numeric => "0",
            Kind::Nominal { first, .. } => first,
            _ => "",
        }
    }

    pub fn has_percent_sign(&self) -> bool {
        matches!(self.kind, Kind::Nominal { has_percent_sign: true, .. })
    }

    /// Adds a value to the row. One that does not fit the type stays text, as `NA` from R does.
    pub fn add_to(&self, row: &mut Row, value: &str, is_quoted: bool) -> Result<()> {
        let value = text::trim(value);
        let cell = match &self.kind {
            _ if value.is_empty() || (value == "?" && !is_quoted) => Cell::Missing,
            Kind::Numeric => value.parse().map_or(Cell::Text(value), Cell::Number),
            Kind::Nominal { levels, .. } if levels.contains(value) => Cell::Name(value),
            Kind::String => Cell::Name(value),
            Kind::Date(format) => match format.read(value) {
                Some(days) => Cell::Date(days),
                None if format.is_iso() || Missing::default().contains(value) => Cell::Text(value),
                None => {
                    let (value, pattern) = (quoted(value), quoted(&format.pattern));
                    let cause = format!("{value} is not a date of the declared form {pattern}");
                    return Err(Error::new(cause).in_column(&self.name));
                }
            },
            Kind::Nominal { .. } | Kind::Untyped => Cell::Text(value),
        };
        row.push_spelled(cell, value);
        Ok(())
    }
}
