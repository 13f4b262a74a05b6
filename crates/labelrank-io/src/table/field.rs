//! One column of a table, ready to be read from its rows.

use std::borrow::Cow;

use super::Row;
use crate::cell::{Notation, text};
use crate::wording::{option, phrase, quoted};
use crate::{Error, Result};

#[derive(Clone, Debug)]
pub struct Field {
    pub index: usize,
    pub name: String,
    pub notation: Notation,
}

impl Field {
    #[inline]
    pub fn cell<'a>(&self, row: &'a Row) -> &'a str {
        row.cell(self.index)
    }

    /// The cell as an id or a label, which may be any text but none.
    pub fn required_name<'a>(&self, row: &'a Row) -> Result<Cow<'a, str>> {
        match self.cell(row) {
            "" => Err(self.place(row, Error::new("the cell is empty, but every row needs one"))),
            cell => Ok(text::name(cell)),
        }
    }

    /// The cell as a number, or NaN if it is missing.
    #[inline]
    pub fn number(&self, row: &Row) -> Result<f64> {
        let cell = self.cell(row);
        let number = self.notation.number(cell).and_then(|number| {
            number.ok_or_else(|| {
                let cause = " is not a number; correct it, or read it as missing with ";
                Error::new(phrase![quoted(cell), cause, option("na")])
            })
        });
        number.map_err(|error| self.place(row, error))
    }

    /// Puts an error at this column's cell.
    pub fn place(&self, row: &Row, error: Error) -> Error {
        error.at_line(row.line).in_column(&self.name)
    }
}
