//! A table in memory, such as a Python frame.

use std::sync::Arc;

use labelrank::ColumnKind;
use serde_json::Value as Json;

use super::row::{Cell, Row, RowSource, ranking_of};
use super::source::Source;
use super::{Declared, OTHER_LIST};
use crate::error::{Error, Result};
use crate::wording::counted;

/// Named columns of equal length. Clones share the cells.
#[derive(Clone, Debug)]
pub struct Columns {
    name: String,
    n_rows: usize,
    columns: Vec<(String, Arc<Values>)>,
}

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum Values {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Truth values.
    Bools(Vec<bool>),
    /// Days since 1970-01-01; NaN is missing.
    Dates(Vec<f64>),
    /// Cells of any types, each distinct one stored once.
    Coded {
        /// The distinct cells.
        values: Vec<Value>,
        /// Each cell's position in `values`; a negative one is missing.
        codes: Vec<i32>,
    },
}

/// One cell that owns its text.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value.
    #[default]
    Missing,
    /// Text that is read as a CSV file's would be.
    Text(Box<str>),
    /// Text that is never a number, a date or a built-in missing word.
    Name(Box<str>),
    /// A [list](Self::list) of labels.
    List(Box<str>),
    /// A list of numbers, of which NaN is missing.
    Numbers(Box<[f64]>),
    /// NaN is missing.
    Number(f64),
    /// A whole number, which keeps every digit as an id.
    Integer(i64),
    /// A number that is shown as a percentage: 0.45 for 45%.
    Percent(f64),
    /// A truth value.
    Bool(bool),
    /// Days since 1970-01-01.
    Date(f64),
    /// A workbook's error, such as `#DIV/0!`.
    Error(Box<str>),
}

impl Columns {
    /// A table without columns yet. Messages call it `name`, such as `X`.
    pub fn new(name: impl Into<String>, n_rows: usize) -> Self {
        Self { name: name.into(), n_rows, columns: Vec::new() }
    }

    /// Adds a column, which must have a cell for every row.
    pub fn push(&mut self, name: impl Into<String>, values: Values) -> Result<()> {
        let name = name.into();
        let fail = |cause: String| Err(Error::new(cause).in_column(&name).in_file(&self.name));
        if values.len() != self.n_rows {
            let (cells, rows) = (counted(values.len(), "cell"), counted(self.n_rows, "row"));
            return fail(format!("the column has {cells}, but the table has {rows}"));
        }
        if let Values::Coded { values, codes } = &values
            && let Some(code) = codes.iter().find(|&&code| i64::from(code) >= values.len() as i64)
        {
            return fail(format!("the code {code} is past {}", counted(values.len(), "level")));
        }
        self.columns.push((name, Arc::new(values)));
        Ok(())
    }

    /// The table's name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    pub(super) fn source(&self) -> Source {
        let mut names = Row::default();
        self.columns.iter().for_each(|(name, _)| names.push(name));
        let declared = self.columns.iter().map(|(_, values)| values.declared()).collect();
        let rows = Cursor { table: self.clone(), n_read: 0 };
        let has_lists = |&at: &usize| matches!(&*self.columns[at].1, Values::Coded { values, .. } if values.iter().any(|it| matches!(it, Value::Numbers(_))));
        let lists = (0..self.columns.len()).filter(has_lists).collect();
        Source { name: self.name.clone(), lists, ..Source::records(rows, names, declared) }
    }
}

impl Values {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(cells) | Self::Dates(cells) => cells.len(),
            Self::Bools(cells) => cells.len(),
            Self::Coded { codes, .. } => codes.len(),
        }
    }

    fn declared(&self) -> Declared {
        match self {
            Self::Numbers(_) => Declared::Kind(ColumnKind::Number),
            Self::Bools(_) => Declared::Kind(ColumnKind::Boolean),
            Self::Dates(_) => Declared::Kind(ColumnKind::Date),
            Self::Coded { .. } => Declared::Nothing,
        }
    }

    fn add_to(&self, row: &mut Row, index: usize) {
        row.push_value(match self {
            Self::Numbers(cells) => Cell::Number(cells[index]),
            Self::Bools(cells) => Cell::Bool(cells[index]),
            Self::Dates(cells) => Cell::Date(cells[index]),
            Self::Coded { values, codes } => match usize::try_from(codes[index]) {
                Ok(at) => return values[at].add_to(row),
                Err(_) => Cell::Missing,
            },
        });
    }
}

impl Value {
    /// A list: of numbers, of labels with the best first, of tied labels, or of a chat's messages.
    pub fn list(items: &[Json]) -> Self {
        let is_label = |item: &Json| item.is_string() || item.is_number();
        let is_class = |item: &Json| {
            is_label(item) || item.as_array().is_some_and(|it| it.iter().all(is_label))
        };
        if items.iter().all(Json::is_string) && items.len() <= labelrank::limits::MAX_LABELS {
            Self::List(ranking_of(items.iter().filter_map(Json::as_str)).into())
        } else if items.iter().all(|item| item.is_number() || item.is_null()) {
            Self::Numbers(items.iter().map(|item| item.as_f64().unwrap_or(f64::NAN)).collect())
        } else if items.iter().all(is_class)
            && items.iter().any(|it| it.is_string() || it[0].is_string())
            || items.iter().all(|it| is_class(it) && (it.is_number() || it[0].is_u64()))
        {
            Self::List(Json::from(items).to_string().into())
        } else {
            chat_text(items)
                .map_or_else(|| Self::Error(OTHER_LIST.into()), |text| Self::Name(text.into()))
        }
    }

    pub(super) fn add_to(&self, row: &mut Row) {
        row.push_value(match *self {
            Self::Integer(number) => return row.push_integer(number),
            Self::List(ref ranking) => return row.push_list(ranking),
            Self::Numbers(ref numbers) => return row.push_numbers(numbers),
            Self::Missing => Cell::Missing,
            Self::Text(ref text) => Cell::Text(text),
            Self::Name(ref text) => Cell::Name(text),
            Self::Number(number) => Cell::Number(number),
            Self::Percent(share) => Cell::Percent(share),
            Self::Bool(truth) => Cell::Bool(truth),
            Self::Date(days) => Cell::Date(days),
            Self::Error(ref text) => Cell::Error(text),
        });
    }
}

/// The user's last message, if these are the messages of a chat. Of its parts, only text counts.
fn chat_text(messages: &[Json]) -> Option<String> {
    messages.iter().all(|message| message["role"].is_string()).then_some(())?;
    let content = &messages.iter().rfind(|message| message["role"] == "user")?["content"];
    let parts = || {
        Some(
            Vec::from_iter(content.as_array()?.iter().filter_map(|part| part["text"].as_str()))
                .join("\n"),
        )
    };
    content.as_str().map(str::to_owned).or_else(parts)
}

struct Cursor {
    table: Columns,
    n_read: usize,
}

impl RowSource for Cursor {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        if self.n_read == self.table.n_rows {
            return Ok(false);
        }
        row.start(self.n_read as u64 + 1);
        self.table.columns.iter().for_each(|(_, values)| values.add_to(row, self.n_read));
        self.n_read += 1;
        Ok(true)
    }
}
