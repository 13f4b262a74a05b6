//! A table with a row for each label, which its first column names.

use std::path::Path;

use crate::error::{Error, Result};
use crate::options::ReadOptions;
use crate::table::{Field, Hints, Row, Table};

pub struct LabelRows {
    pub table: Table,
    pub label: Field,
}

impl LabelRows {
    pub fn open(path: &Path, options: &ReadOptions) -> Result<Self> {
        let table =
            Table::open(path, &options.beside(), &Hints::new(options.costs_column.as_deref()))?;
        // pandas and R put row numbers in front, in a column without a name. Such a column may
        // also hold the labels, as that of a saved series does.
        let is_named = |at: &usize| table.header.is_named(*at);
        let named = Vec::from_iter((0..table.header.names().len()).filter(is_named));
        let has_names = |at: usize| table.sample(at).any(|cell| cell.parse::<f64>().is_err());
        let first = match named[..] {
            [first, _, ..] if !has_names(0) => first,
            _ => 0,
        };
        Ok(Self { label: table.field(first), table })
    }

    /// The named columns that follow the labels'.
    pub fn value_fields(&self) -> Vec<Field> {
        let rest = self.label.index + 1..self.table.header.names().len();
        rest.filter(|&at| self.table.header.is_named(at)).map(|at| self.table.field(at)).collect()
    }

    /// Every row.
    pub fn read(&mut self) -> Result<Vec<Row>> {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        while self.table.read(&mut row)? {
            crate::limits::check("rows", rows.len() + 1, labelrank::limits::MAX_ROWS)?;
            rows.push(row.clone());
        }
        Ok(rows)
    }

    pub fn place(&self, error: Error) -> Error {
        let error = error.in_file(self.table.name());
        if self.table.counts_rows() { error.counting_rows() } else { error }
    }
}
