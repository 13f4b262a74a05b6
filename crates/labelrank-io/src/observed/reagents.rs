//! Results so far under a label that the model has not met, such as one with a new reagent.

use std::path::Path;

use indexmap::IndexSet;
use labelrank::Model;
use labelrank::internal::{Combinations, PART_SEPARATOR};

use crate::cases::{self, Id};
use crate::cell::text;
use crate::conventions::Conventions;
use crate::error::{Error, Result};
use crate::limits;
use crate::options::ReadOptions;
use crate::per_label::{LabelColumn, LabelNames, level_of};
use crate::ranking::resembles;
use crate::table::{Hints, Row, Table};
use crate::wording::{phrase, quoted};

/// A model that also ranks the combinations of parts that a long table of results adds to its own,
/// so that [`Queries::observe`](crate::Queries::observe) can read the table. It reads the file too,
/// so a pipe will not do.
pub fn with_observed_labels(
    model: &Model,
    path: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<Model> {
    extended(model, |options, hints| Table::open(path.as_ref(), options, hints), options)
}

pub fn extended(
    model: &Model,
    open: impl FnOnce(&ReadOptions, &Hints) -> Result<Table>,
    options: &ReadOptions,
) -> Result<Model> {
    let known = model.label_features().and_then(|it| Combinations::of(model.labels(), it));
    let label_column = options.label_column.clone().or(Conventions::of(model)?.label_column);
    let Some((known, name)) = known.zip(label_column) else { return Ok(model.clone()) };
    let options = ReadOptions { label_column: Some(name.clone()), ..options.beside() };
    let mut table =
        open(&options, &cases::hints(&options, known.parts().iter().map(|it| it.name())))?;
    if !Id::is_in(&table, &name) || Id::column_names(&table, &name).len() != known.parts().len() {
        return Ok(model.clone());
    }
    let (mut column, labels) =
        (LabelColumn::require(&table, &name)?, LabelNames::new(model.labels(), &[]));
    let (mut new, mut row) = (IndexSet::<Vec<String>>::new(), Row::default());
    while table.read(&mut row)? {
        // A fault in the row is reported when the results are read.
        if column.label(&row).map_or(true, |it| labels.find(&it).is_some()) {
            continue;
        }
        let names =
            Vec::from_iter(column.fields.iter().map(|it| text::name(it.cell(&row)).into_owned()));
        for ((field, part), name) in column.fields.iter().zip(known.parts()).zip(&names) {
            let is_slip = |level: &&String| match level_of(part, name) {
                Some(_) => !part.levels().contains(name) && text::fold(level) == text::fold(name),
                // L12 and L13 are no slips of each other.
                None => {
                    letters(level) != letters(name)
                        && resembles(&text::fold(level), &text::fold(name))
                }
            };
            if let Some(level) = part.levels().iter().find(is_slip) {
                let cause = phrase![
                    format!("{} is new, but resembles {}; ", quoted(name), quoted(level)),
                    "correct it or, if it is another reagent, give it a row in `label_features`"
                ];
                let is_added = model
                    .labels()
                    .names()
                    .iter()
                    .any(|it| it.split(PART_SEPARATOR).any(|it| it == name));
                if !is_added {
                    return Err(field.place(&row, Error::new(cause)).in_file(table.name()));
                }
            }
        }
        new.insert(names);
        limits::check("labels", new.len(), labelrank::limits::MAX_LABELS)?;
    }
    let all =
        Vec::from_iter(new.iter().map(|parts| Vec::from_iter(parts.iter().map(String::as_str))));
    Ok(model.with_labels(
        &Vec::from_iter(all.iter().map(|it| it.join(PART_SEPARATOR))),
        &known.describe(&all)?,
    )?)
}

fn letters(name: &str) -> String {
    text::fold(name).replace(|it: char| it.is_ascii_digit() || it == '.', "")
}
