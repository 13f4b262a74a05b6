//! Reading one column's cells as values of one kind.

use indexmap::IndexSet;
use labelrank::{Column, ColumnKind};

use super::levels::Levels;
use super::typing;
use crate::cell::{boolean, is_date, is_number};
use crate::error::refuse;
use crate::notice::Notice;
use crate::table::{Field, Row};
use crate::wording::{Tally, option, phrase, quoted};
use crate::{Error, Result, Role};

pub struct ColumnReader {
    /// The feature's name, which a model may spell otherwise than the header does.
    pub name: String,
    pub field: Field,
    /// Which of the input's tables has the column.
    pub part: usize,
    pub role: Role,
    /// `None` until a cell is not missing.
    pub(super) kind: Option<ColumnKind>,
    /// Whether the kind comes from the cells, and not from the user, the format or a model.
    pub(super) is_guessed: bool,
    pub(super) levels: Levels,
    /// The line and text of a category's first cell that is neither a number nor a date.
    pub(super) first_word: Option<(u64, String)>,
    unseen: Tally,
    /// The first few cells that a model does not know.
    unseen_levels: IndexSet<String>,
    /// How many cases have a value.
    pub(super) n_filled: usize,
    /// Whether two rows of one id differ here.
    pub(super) varies: bool,
    /// An error that counts only if the column is kept.
    pub(super) fault: Option<Error>,
}

impl ColumnReader {
    pub fn fixed(field: Field, part: usize, role: Role, kind: ColumnKind) -> Self {
        Self {
            name: field.name.clone(),
            field,
            part,
            role,
            kind: Some(kind),
            is_guessed: false,
            levels: Levels::default(),
            first_word: None,
            unseen: Tally::default(),
            unseen_levels: IndexSet::new(),
            n_filled: 0,
            varies: false,
            fault: None,
        }
    }

    /// A feature whose kind follows from its first cells.
    pub fn guessed<'a>(field: Field, part: usize, sample: impl Iterator<Item = &'a str>) -> Self {
        let kind = typing::guess(sample);
        Self {
            kind,
            is_guessed: true,
            ..Self::fixed(field, part, Role::Feature, ColumnKind::Number)
        }
    }

    /// A feature that a model expects.
    pub fn expected(field: Field, part: usize, column: &Column) -> Self {
        Self {
            name: column.name().to_owned(),
            levels: Levels::known(column.levels()),
            ..Self::fixed(field, part, Role::Feature, column.kind())
        }
    }

    /// The value of this column's cell, or NaN if it is missing.
    #[inline]
    pub(super) fn read(&mut self, row: &Row) -> Result<f64> {
        self.value(self.field.cell(row), row.line).map_err(|error| self.field.place(row, error))
    }

    #[inline]
    fn value(&mut self, cell: &str, line: u64) -> Result<f64> {
        let notation = &self.field.notation;
        match self.kind {
            Some(ColumnKind::Number) => match notation.number(cell)? {
                Some(weight) if self.role == Role::Weight && weight < 0.0 => {
                    refuse!("the weight {weight} is negative")
                }
                Some(number) => Ok(number),
                None => Err(self.stray(cell, ColumnKind::Number)),
            },
            Some(ColumnKind::Date) => {
                notation.date(cell)?.ok_or_else(|| self.stray(cell, ColumnKind::Date))
            }
            // `NA` may well name a group, as it does North America.
            _ if notation.is_missing(cell) && (self.role == Role::Feature || cell.is_empty()) => {
                Ok(f64::NAN)
            }
            Some(ColumnKind::Boolean) => Ok(boolean(cell).map(f64::from).unwrap_or_else(|| {
                self.add_unseen(cell, line);
                f64::NAN
            })),
            Some(_) => Ok(self.level(cell, line)? as f64),
            None => {
                self.kind = typing::guess([cell].into_iter());
                self.value(cell, line)
            }
        }
    }

    fn level(&mut self, cell: &str, line: u64) -> Result<usize> {
        if self.is_guessed && self.first_word.is_none() {
            let is_word = !is_number(cell) && !is_date(cell);
            self.first_word = is_word.then(|| (line, cell.to_owned()));
        }
        let level = self.levels.intern(cell)?;
        if self.levels.is_unseen(level) {
            self.add_unseen(cell, line);
        }
        Ok(level)
    }

    fn add_unseen(&mut self, cell: &str, line: u64) {
        const MAX_NAMED: usize = 10;
        self.unseen.add(line);
        if self.unseen_levels.len() < MAX_NAMED && !self.unseen_levels.contains(cell) {
            self.unseen_levels.insert(cell.to_owned());
        }
    }

    pub(super) fn stray(&self, cell: &str, kind: ColumnKind) -> Error {
        let expected = if kind == ColumnKind::Date { "date such as 2024-01-31" } else { "number" };
        let remedy = match self.is_guessed {
            true => phrase![
                ", as most of the column is; correct it, read it as missing with ",
                option("na"),
                ", or name the column in ",
                option("categorical"),
                " or ",
                option("ignore")
            ],
            false => phrase!["; correct it, or read it as missing with ", option("na")],
        };
        Error::new(phrase![quoted(cell), " is not a ", expected, remedy])
    }

    pub fn n_levels(&self) -> usize {
        self.levels.names().len()
    }

    pub fn level_names(&self) -> impl Iterator<Item = &str> {
        self.levels.names().iter().map(String::as_str)
    }

    /// The column for the values read since the last call.
    pub(super) fn take_column(&mut self) -> Column {
        match self.kind.unwrap_or(ColumnKind::Number) {
            ColumnKind::Category => Column::category(&self.name, self.levels.take()),
            kind => Column::new(&self.name, kind),
        }
    }

    pub fn unseen_notice(&self) -> Option<Notice> {
        let levels = self.unseen_levels.iter().cloned().collect();
        Some(Notice::UnseenCategories {
            rows: self.unseen.any()?,
            column: self.name.clone(),
            levels,
        })
    }
}
