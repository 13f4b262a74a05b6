//! One column of a table, ready to be read from its rows.

use std::borrow::Cow;
use std::sync::Arc;

use super::row::{Cell, Row};
use crate::cell::{Missing, Notation, is_error, text};
use crate::error::{Error, Result};
use crate::wording::phrase;

#[derive(Clone, Debug)]
pub struct Field {
    pub index: usize,
    pub name: String,
    pub notation: Notation,
}

/// Learns how a column is written from its first cells.
pub fn survey<'a>(cells: impl Iterator<Item = Cell<'a>>, missing: &Arc<Missing>) -> Notation {
    let (mut has_numbers, mut has_percentages) = (false, false);
    let texts = cells.filter_map(|cell| {
        match cell {
            Cell::Text(text) | Cell::Name(text) => return Some(text::trim(text)),
            Cell::Number(number) => has_numbers |= number != 0.0 && !missing.has_number(number),
            Cell::Percent(_) => has_percentages = true,
            _ => {}
        }
        None
    });
    let mut notation = Notation::survey(texts, missing);
    if has_percentages {
        notation.read_as_shares();
    } else if has_numbers {
        notation.add_bare_numbers();
    }
    notation
}

impl Field {
    /// The cell's spelling.
    #[inline]
    pub fn cell<'a>(&self, row: &'a Row) -> &'a str {
        row.cell(self.index)
    }

    #[inline]
    pub fn value<'a>(&self, row: &'a Row) -> Cell<'a> {
        row.value(self.index)
    }

    #[inline]
    pub fn is_missing(&self, row: &Row) -> bool {
        let missing = self.notation.missing();
        match self.value(row) {
            Cell::Missing => true,
            Cell::Text(text) => missing.contains(text),
            Cell::Number(number) | Cell::Percent(number) => missing.has_number(number),
            _ => missing.has_codes() && missing.has_code(self.cell(row)),
        }
    }

    /// Refuses what a failed formula left, where any other text would do.
    #[inline]
    pub fn check_is_no_error(&self, row: &Row) -> Result<()> {
        let code = match self.value(row) {
            Cell::Error(code) => code,
            // People type this one themselves, as an answer.
            Cell::Text(code) if is_error(code) && code != "#N/A" => code,
            _ => return Ok(()),
        };
        self.check_is_plain(row)?;
        Err(self.place(row, Error::bad_cell(code, "is a spreadsheet's error")))
    }

    /// Refuses what has no spelling at all, such as a list in JSON.
    #[inline]
    pub fn check_is_plain(&self, row: &Row) -> Result<()> {
        match self.value(row) {
            Cell::Error(content) if !content.starts_with('#') => {
                let error = Error::new(format!("the cell holds {content}, which cannot be read"));
                let remedy = phrase!["; if the column is not needed, name it in `ignore`"];
                Err(self.place(row, error.with_remedy(remedy)))
            }
            _ => Ok(()),
        }
    }

    /// The cell exactly as given, if it is declared to be text.
    #[inline]
    pub fn exact_name<'a>(&self, row: &'a Row) -> Option<&'a str> {
        if let Cell::Name(name) = self.value(row) { Some(name) } else { None }
    }

    /// The cell as an id or a label, which may be any text but none.
    #[inline]
    pub fn required_name<'a>(&self, row: &'a Row) -> Result<Cow<'a, str>> {
        if let Cell::Text(cell) = self.value(row)
            && !is_error(cell)
        {
            return Ok(text::name(cell));
        }
        self.check_is_no_error(row).map_err(|error| error.with_remedy("; correct it".into()))?;
        match self.cell(row) {
            "" => Err(self.place(row, Error::new("the cell is empty, but every row needs one"))),
            cell => Ok(text::name(cell)),
        }
    }

    /// The cell's number, NaN if it is missing, or `None` if it holds something else.
    #[inline]
    pub fn number(&self, row: &Row) -> Result<Option<f64>> {
        let stored =
            |number, is_percent| self.notation.stored(number, is_percent, || self.cell(row));
        let number = match self.value(row) {
            Cell::Text(text) => self.notation.number(text),

            Cell::Number(number) => stored(number, false).map(Some),
            Cell::Percent(share) => stored(share, true).map(Some),
            Cell::Missing => Ok(Some(f64::NAN)),
            // A name may spell a number, and so may a date, as 20240131 does.
            _ => self.check_is_plain(row).and_then(|()| self.notation.number(self.cell(row))),
        };
        number.map_err(|error| self.place(row, error))
    }

    /// The cell's date, NaN if it is missing, or `None` if it holds something else.
    pub fn date(&self, row: &Row) -> Result<Option<f64>> {
        match self.value(row) {
            Cell::Text(_) | Cell::Name(_) => {
                self.notation.date(self.cell(row)).map_err(|error| self.place(row, error))
            }
            _ if self.is_missing(row) => Ok(Some(f64::NAN)),
            Cell::Date(days) => Ok(Some(days)),
            _ => self.check_is_plain(row).map(|()| None),
        }
    }

    /// The truth value that the cell holds or spells.
    pub fn boolean(&self, row: &Row) -> Option<bool> {
        match self.value(row) {
            Cell::Bool(truth) => Some(truth),
            _ => crate::cell::boolean(self.cell(row)),
        }
    }

    /// A cell that must be 1 or 0, or a truth value.
    pub fn truth(&self, row: &Row) -> Result<bool> {
        let number = self.number(row)?.filter(|number| [0.0, 1.0].contains(number));
        number.map(|number| number == 1.0).or_else(|| self.boolean(row)).ok_or_else(|| {
            let fault = "is not 1 or 0, true or false, yes or no";
            self.place(row, Error::bad_cell(self.cell(row), fault))
        })
    }

    /// Puts an error at this column's cell.
    pub fn place(&self, row: &Row, error: Error) -> Error {
        error.at_line(row.line).in_column(&self.name)
    }
}
