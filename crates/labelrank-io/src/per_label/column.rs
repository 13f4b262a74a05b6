//! The column or columns that name the label on each row of a long table.

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::IndexSet;
use labelrank::internal::PART_SEPARATOR;
use labelrank::{Column, Features, Labels};

use crate::cases::Id;
use crate::error::{Error, Result};
use crate::features::Spellings;
use crate::table::{Field, Row, Table};
use crate::wording::{purpose, quoted};

/// With several columns a label is a combination, named `x + y`.
#[derive(Debug)]
pub struct LabelColumn {
    pub name: String,
    pub fields: Vec<Field>,
    /// The parts of the names that cannot be split again, since a part holds the separator.
    awkward: HashMap<String, Vec<String>>,
    spellings: Spellings,
    /// By part and value, the first spelling of each number.
    numbers: HashMap<(usize, u64), String>,
}

impl From<Field> for LabelColumn {
    fn from(field: Field) -> Self {
        Self::new(field.into())
    }
}

impl LabelColumn {
    pub fn require(table: &Table, name: &str) -> Result<Self> {
        Id::require(table, name, &purpose("label_column")).map(Self::new)
    }

    fn new(Id { name, fields }: Id) -> Self {
        Self {
            name,
            fields,
            awkward: HashMap::default(),
            spellings: Spellings::default(),
            numbers: HashMap::default(),
        }
    }

    /// The first spelling of a part's level. 60.0 is 60, but 1.10 beside 1.1 may be another version.
    fn part(&mut self, at: usize, row: &Row) -> Result<String> {
        let field = &self.fields[at];
        let name = self.spellings.first(field.required_name(row)?);
        let is_decimal = !name.contains(char::is_alphabetic);
        let Some(value) = name.parse::<f64>().ok().filter(|it| is_decimal && it.abs() < 1e15)
        else {
            return Ok(name.into_owned());
        };
        let first = self.numbers.entry((at, value.to_bits())).or_insert_with(|| name.to_string());
        if *first == name || value.fract() == 0.0 {
            return Ok(first.clone());
        }
        let cause = format!(
            "{} and {} are one number; spell them alike or, if they are different versions, start them with a letter",
            quoted(&name),
            quoted(first)
        );
        Err(field.place(row, Error::new(cause)))
    }

    pub fn place(&self, row: &Row, error: Error) -> Error {
        error.at_line(row.line).in_column(&self.name)
    }

    /// The cell exactly as given, if there is one column and it is declared to be text.
    #[inline]
    pub fn exact_name<'a>(&self, row: &'a Row) -> Option<&'a str> {
        if let [field] = &self.fields[..] { field.exact_name(row) } else { None }
    }

    #[inline]
    pub fn label<'a>(&mut self, row: &'a Row) -> Result<Cow<'a, str>> {
        if let [field] = &self.fields[..] {
            return Ok(self.spellings.first(field.required_name(row)?));
        }
        let parts = (0..self.fields.len()).map(|at| self.part(at, row));
        let parts = parts.collect::<Result<Vec<String>>>()?;
        let name = parts.join(PART_SEPARATOR);
        if !name.split(PART_SEPARATOR).eq(&parts)
            && *self.awkward.entry(name.clone()).or_insert_with(|| parts.clone()) != parts
        {
            let cause = format!("two different combinations are both named {}", quoted(&name));
            return Err(self.place(row, Error::new(cause)));
        }
        Ok(name.into())
    }

    /// A category for each part, if there are several.
    pub fn parts(&self, labels: &Labels) -> Result<Option<Features<'static>>> {
        if self.fields.len() == 1 {
            return Ok(None);
        }
        let (mut levels, mut values) = (vec![IndexSet::new(); self.fields.len()], Vec::new());
        for name in labels.names() {
            let split = || name.split(PART_SEPARATOR).map(str::to_owned).collect();
            let parts: Vec<String> = self.awkward.get(name).cloned().unwrap_or_else(split);
            if parts.len() != levels.len() {
                let cause =
                    format!("the label {} does not have {} parts", quoted(name), levels.len());
                return Err(Error::new(cause).in_column(&self.name));
            }
            values
                .extend(levels.iter_mut().zip(parts).map(|(all, it)| all.insert_full(it).0 as f64));
        }
        let columns = self.fields.iter().zip(levels);
        let columns =
            columns.map(|(it, all)| Column::category(&it.name, all.into_iter().collect()));
        Ok(Some(Features::new(columns.collect(), labels.count(), values)?))
    }
}
