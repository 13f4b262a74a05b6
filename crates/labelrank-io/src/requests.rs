//! What single cases ask for, in columns of their own.

use labelrank::{Labels, Model, Override};

use crate::conventions::Conventions;
use crate::error::{Error, Result, refuse};
use crate::memory::reserve;
use crate::per_label::LabelNames;
use crate::ranking::{each_item, each_listed, json_items};
use crate::table::{Field, Row, Table};

pub const ONLY: &str = "only";
/// The names of the columns.
pub const KEYS: [&str; 4] = [ONLY, "budget", "cost_weight", "elapsed"];

pub struct Requests {
    /// For each of the keys.
    fields: [Option<Field>; 4],
    labels: Labels,
    patterns: Vec<String>,
    read: Vec<Override>,
}

impl Requests {
    /// `None` if the table has no such column. One that was in the training table is none.
    pub fn open(table: &Table, model: &Model, conventions: &Conventions) -> Option<Self> {
        let trained = conventions.scores.iter().flat_map(|it| it.ignore.iter().chain(&it.names));
        let columns = model.columns().iter().chain(model.varying_columns()).map(|it| it.name());
        let names = columns.chain(
            trained.chain(model.labels().names()).chain(&conventions.id).map(String::as_str),
        );
        let found = KEYS.map(|key| table.find(key).ok().flatten());
        found.iter().flatten().next()?;
        let taken = Vec::from_iter(names.filter_map(|name| table.find(name).ok()?));
        let mut fields = found.map(|at| Some(table.field(at.filter(|at| !taken.contains(at))?)));
        // Without scores there is no decision, and such a column is just an extra one.
        fields[1..]
            .iter_mut()
            .for_each(|field| drop(field.take_if(|_| model.direction().is_none())));
        let patterns = conventions.scores.as_ref().map(|it| it.names.clone()).unwrap_or_default();
        Some(Self { fields, labels: model.labels().clone(), patterns, read: Vec::new() })
    }

    /// Of a long table's rows for one case, any may have its request.
    pub fn read(&mut self, case: usize, row: &Row) -> Result<()> {
        reserve!(self.read, 1);
        self.read.resize(self.read.len().max(case + 1), Override::default());
        let [only, numbers @ ..] = &self.fields;
        if let Some(field) = only.as_ref().filter(|it| row.is_list(it.index) || !it.is_missing(row))
        {
            self.read[case].only =
                Some(self.labels_in(field, row).map_err(|error| field.place(row, error))?);
        }
        let own = &mut self.read[case];
        for (field, slot) in
            numbers.iter().zip([&mut own.budget, &mut own.cost_weight, &mut own.elapsed])
        {
            let Some(field) = field else { continue };
            match field.number(row)? {
                None => {
                    return Err(
                        field.place(row, Error::bad_cell(field.cell(row), "is not a number"))
                    );
                }
                Some(number) if !number.is_nan() => *slot = Some(number),
                _ => {}
            }
        }
        Ok(())
    }

    fn labels_in(&self, field: &Field, row: &Row) -> Result<Vec<usize>> {
        let (cell, names, mut labels) =
            (field.cell(row), LabelNames::new(&self.labels, &self.patterns), Vec::new());
        let mut take = |name: &str| names.require(name).map(|label| labels.push(label));
        match json_items(cell) {
            Some(items) => each_item(&items, |_, name| take(name))?,
            None if row.is_list(field.index) => each_listed(cell, ">", take)?,
            None if names.find(cell).is_some() => take(cell)?,
            None => each_listed(cell, ",", take)?,
        }
        if labels.is_empty() {
            refuse!("the list is empty, so no label could be picked");
        }
        Ok(labels)
    }

    /// Those of the cases read since the last call; none if no case asked for anything.
    pub fn take(&mut self) -> Vec<Override> {
        let mut all = std::mem::take(&mut self.read);
        if all.iter().all(|it| *it == Override::default()) {
            all.clear();
        }
        all
    }
}
