//! A long table without an id is one case, unless its rows show that the id was forgotten.

use foldhash::HashMap;

use crate::error::{Error, Result};
use crate::per_label::LabelColumn;
use crate::table::{Field, Row};
use crate::wording::{phrase, quoted};

pub struct OneCase {
    label: LabelColumn,
    /// The columns that may name a case.
    fields: Vec<Field>,
    /// For each label, the first cell that it has in each.
    cells: HashMap<String, Vec<String>>,
}

impl OneCase {
    pub fn new(label: LabelColumn, fields: Vec<Field>) -> Self {
        Self { label, fields, cells: HashMap::default() }
    }

    pub fn read(&mut self, row: &Row) -> Result<()> {
        let name = self.label.label(row)?.into_owned();
        let known =
            self.cells.entry(name).or_insert_with(|| vec![String::new(); self.fields.len()]);
        for (field, first) in self.fields.iter().zip(known).filter(|it| !it.0.is_missing(row)) {
            if first.is_empty() {
                field.cell(row).clone_into(first);
            } else if first != field.cell(row) {
                let cause = phrase![
                    format!(
                        "the column tells apart rows of one label, such as {} and {}; ",
                        quoted(first),
                        quoted(field.cell(row))
                    ),
                    "name the column of the cases in `id` or, if all rows are one case, name this one in `ignore`"
                ];
                return Err(field.place(row, Error::new(cause)));
            }
        }
        Ok(())
    }
}
