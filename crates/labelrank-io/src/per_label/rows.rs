//! A table with a row for each label, which its first column names.

use super::LabelNames;
use crate::error::{Error, Result};
use crate::table::{Field, Row, Table};
use crate::wording::quoted;

pub struct LabelRows {
    pub table: Table,
    pub label: Field,
}

impl LabelRows {
    pub fn new(table: Table) -> Self {
        // pandas and R put row numbers in front, in a column without a name. Such a column may
        // also hold the labels, as that of a saved series does.
        let is_named = |at: &usize| table.header.is_named(*at);
        let named = Vec::from_iter((0..table.header.names().len()).filter(is_named));
        let has_names = |at: usize| table.sample(at).any(|cell| cell.parse::<f64>().is_err());
        let first = match named[..] {
            [first, _, ..] if !has_names(0) => first,
            _ => 0,
        };
        Self { label: table.field(first), table }
    }

    /// The named columns that follow the labels'.
    pub fn value_fields(&self) -> Vec<Field> {
        let rest = self.label.index + 1..self.table.header.names().len();
        rest.filter(|&at| self.table.header.is_named(at)).map(|at| self.table.field(at)).collect()
    }

    /// What `value` makes of each label's row, in label order. Each label must have one row.
    pub fn read<T>(
        mut self,
        names: &LabelNames,
        mut value: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut found = Vec::from_iter((0..names.labels.count()).map(|_| None));
        let mut row = Row::default();
        while self.table.read(&mut row).map_err(|error| self.place(error))? {
            let mut take = || {
                let name = self.label.required_name(&row)?;
                let label = names.require(&name).map_err(|error| self.label.place(&row, error))?;
                if found[label].replace(value(&row)?).is_some() {
                    let cause = format!("the label {} has an earlier row", quoted(&name));
                    return Err(self.label.place(&row, Error::new(cause)));
                }
                Ok(())
            };
            take().map_err(|error| self.place(error))?;
        }
        names.complete(found).map_err(|absent| {
            let error = Error::new(format!("there is no row for {absent}"));
            self.place(error.in_column(&self.label.name))
        })
    }

    fn place(&self, error: Error) -> Error {
        let error = error.in_file(self.table.name());
        if self.table.counts_rows() { error.counting_rows() } else { error }
    }
}
