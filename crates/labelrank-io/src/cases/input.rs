//! The tables that make up one input.

use std::path::Path;

use super::Id;
use crate::error::{Error, Result, refuse};
use crate::features::Repeats;
use crate::options::ReadOptions;
use crate::table::{Field, Hints, Table};
use crate::wording::purpose;

pub struct Part {
    pub table: Table,
    pub id: Option<Id>,
    pub repeats: Repeats,
    /// Whether columns with no other role are features.
    pub has_features: bool,
}

/// The main table first, then those that are joined to it by id.
pub struct Input {
    pub parts: Vec<Part>,
    /// Whether rows with the same id are one case. Without an id, all rows then are.
    pub is_long: bool,
    /// The column by which the rows of one id are several cases.
    pub by: Option<Field>,
}

impl Input {
    /// Takes the main table, and opens the one of `--features` if there is one.
    pub fn new(table: Table, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let is_long = options.label_column.is_some();
        let require = |name| Id::require(&table, name, &purpose("id"));
        let mut id = options.id.as_deref().map(require).transpose()?;
        if is_long && id.is_none() && options.scores.is_empty() {
            refuse!([
                "`label_column` needs `id`, the column that tells which rows belong together"
            ]);
        }
        let by =
            options.by.as_ref().filter(|_| is_long && id.is_some()).map(|name| table.find(name));
        let by = by.transpose()?.flatten().map(|index| table.field(index));
        // The cases of one unit are found by the rest of their id.
        if let Some((id, by)) =
            id.as_mut().zip(by.as_ref()).filter(|it| it.0.is_list() && options.features.is_none())
        {
            id.fields.retain(|field| field.index != by.index);
        }
        let repeats = if is_long { Repeats::LeaveOut } else { Repeats::Refuse };
        let mut parts = vec![Part { table, id, repeats, has_features: true }];
        if let Some(path) = &options.features {
            parts.push(Part::features(path, options, hints)?);
        }
        Ok(Self { parts, is_long, by })
    }

    /// Makes a feature that varies within an id an error, for when none may be left out.
    pub fn require_constant_features(&mut self) {
        let lenient = self.parts.iter_mut().filter(|part| part.repeats == Repeats::LeaveOut);
        lenient.for_each(|part| part.repeats = Repeats::Refuse);
    }

    /// Gives an error its file, and that file's word for a line.
    pub fn place(&self, error: Error) -> Error {
        self.parts
            .iter()
            .fold(error.in_file(self.main().name()), |error, part| part.table.place(error))
    }

    pub fn main(&self) -> &Table {
        &self.parts[0].table
    }
}

impl Part {
    pub fn features(path: &Path, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let Some(id) = &options.id else {
            refuse!([
                "`features` needs `id`, since tables are joined by id and never by row order"
            ]);
        };
        let options = ReadOptions { sheet: options.features_sheet.clone(), ..options.beside() };
        let table = Table::open(path, &options, hints)?;
        let id = Some(Id::require(&table, id, &"to join by".into())?);
        Ok(Self { table, id, repeats: Repeats::Refuse, has_features: true })
    }
}
