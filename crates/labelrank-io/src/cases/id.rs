//! The column or columns that name a case.

use std::borrow::Cow;

use crate::cell::text;
use crate::error::{Error, Result};
use crate::ranking::parse_names;
use crate::table::{Field, Row, Table};
use crate::wording::{Phrase, phrase};

/// An id of several columns is the list of their cells, written as `--id` lists their names.
#[derive(Clone, Debug)]
pub struct Id {
    /// As the header or, for several columns, the user spells it.
    pub name: String,
    pub fields: Vec<Field>,
}

impl From<Field> for Id {
    fn from(field: Field) -> Self {
        Self { name: field.name.clone(), fields: vec![field] }
    }
}

impl Id {
    /// The columns that `name` stands for: the one that is so named, or else those that it lists.
    pub fn column_names(table: &Table, name: &str) -> Vec<String> {
        let is_whole = !matches!(table.find(name), Ok(None));
        let listed = parse_names(name).ok().filter(|_| !is_whole);
        listed.unwrap_or_else(|| vec![name.to_owned()])
    }

    pub fn is_in(table: &Table, name: &str) -> bool {
        Self::column_names(table, name).iter().all(|name| matches!(table.find(name), Ok(Some(_))))
    }

    pub fn require(table: &Table, name: &str, purpose: &Phrase) -> Result<Self> {
        let mut fields = Vec::<Field>::new();
        for name in Self::column_names(table, name) {
            let field = table.require(&name, purpose.clone())?;
            if fields.iter().any(|other| other.index == field.index) {
                let error = Error::new("the list names the column twice");
                return Err(error.in_column(&field.name).in_file(table.name()));
            }
            fields.push(field);
        }
        Ok(match <[Field; 1]>::try_from(fields) {
            Ok([field]) => field.into(),
            Err(fields) => Self { name: name.to_owned(), fields },
        })
    }

    pub fn is_list(&self) -> bool {
        self.fields.len() > 1
    }

    /// Whether any of the row's cells is missing.
    pub fn is_missing(&self, row: &Row) -> bool {
        self.fields.iter().any(|field| field.is_missing(row))
    }

    /// The row's id, whatever its cells hold.
    #[inline]
    pub fn text<'a>(&self, row: &'a Row) -> Cow<'a, str> {
        match &self.fields[..] {
            [field] => text::name(field.cell(row)),
            fields => joined(fields.iter().map(|field| text::name(field.cell(row)))).into(),
        }
    }

    /// The row's id, where rows are joined by it.
    #[inline]
    pub fn required<'a>(&self, row: &'a Row) -> Result<Cow<'a, str>> {
        let required = |field: &Field| {
            field.required_name(row).map_err(|error| match field.cell(row) {
                "" => error
                    .with_remedy(phrase!["; fill it in, or skip such rows with `skip_missing_id`"]),
                _ => error,
            })
        };
        match &self.fields[..] {
            [field] => required(field),
            fields => {
                Ok(joined(fields.iter().map(required).collect::<Result<Vec<_>>>()?.iter()).into())
            }
        }
    }

    /// The cell of each column in an id that [`text`](Self::text) gave.
    pub fn cells(&self, id: &str) -> Vec<String> {
        let cells = self.is_list().then(|| parse_names(id).ok()).flatten();
        cells.unwrap_or_else(|| vec![id.to_owned()])
    }
}

/// The inverse of [`parse_names`].
fn joined(cells: impl Iterator<Item = impl AsRef<str>>) -> String {
    let spelled = |cell: &str| match cell.contains([',', '"']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.to_owned(),
    };
    cells.map(|cell| spelled(cell.as_ref())).collect::<Vec<_>>().join(",")
}

/// Ids match as text, except that `12.0` is `12`; in a list, so does each cell.
#[inline]
pub fn join_key(id: &str, is_list: bool) -> Cow<'_, str> {
    fn key(cell: &str) -> &str {
        text::whole_number(cell).unwrap_or(cell)
    }
    match (is_list && id.contains(".0")).then(|| parse_names(id)) {
        Some(Ok(cells)) => joined(cells.iter().map(|cell| key(cell))).into(),
        _ => key(id).into(),
    }
}
