//! Labels that a model has not met, from a table of their features.

use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use labelrank::internal::{Combinations, PART_SEPARATOR};
use labelrank::{Column, Features, Model, limits};

use super::reagents::level_of;
use super::{LabelNames, LabelRows, LabelTable};
use crate::cases::{Id, OF_PART, Schema};
use crate::cell::text;
use crate::conventions::Conventions;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::wording::{listed, quoted};

/// A model that also ranks the labels that a table of label features adds to its own, and what the
/// user should know of that table. See [`Model::with_labels`].
///
/// Where labels are combinations, the table may have a row for each reagent. A new one is then
/// combined with the other parts of every label.
pub fn with_label_features(
    model: &Model,
    path: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<(Model, Vec<Notice>)> {
    let conventions = Conventions::of(model)?;
    let mut options =
        ReadOptions { na: [&conventions.na[..], &options.na].concat(), ..options.clone() };
    let rows = LabelRows::open(path.as_ref(), &options)?;
    if let Some(features) = model.label_features()
        && let Some(known) = Combinations::of(model.labels(), features)
        && !known.parts().iter().all(|it| Id::is_in(&rows.table, it.name()))
    {
        return with_reagents(model, features, known, rows, &mut options);
    }
    let columns = model.label_features().map_or(&[][..], Features::columns);
    let table = LabelTable::read(rows, &mut options, Schema::Given(columns), |_| true)?;
    let (_, new) = table.rows(&LabelNames::new(model.labels(), &conventions.label_patterns))?;
    let names = Vec::from_iter(new.iter().map(|&row| table.names[row].clone()));
    Ok((model.with_labels(&names, &table.select(&new)?)?, table.notices))
}

fn with_reagents(
    model: &Model,
    features: &Features,
    known: Combinations,
    rows: LabelRows,
    options: &mut ReadOptions,
) -> Result<(Model, Vec<Notice>)> {
    let (parts, heading) = (known.parts(), rows.label.name.clone());
    let named = parts.iter().position(|it| text::fold(it.name()) == text::fold(&heading));
    // Each of the model's columns that describes a part which the table may be about, by its name there.
    let (mut sources, mut wanted) = (Vec::new(), IndexMap::<String, Column>::new());
    for (at, column) in features.columns().iter().enumerate().skip(parts.len()) {
        let Some(part) = known.part_of(at).filter(|&it| named.is_none_or(|named| named == it))
        else {
            continue;
        };
        let name = match column.name().strip_prefix(parts[part].name()) {
            Some(OF_PART) => &heading,
            rest => rest.and_then(|it| it.strip_prefix('.')).unwrap_or(column.name()),
        };
        if named.is_some() || Id::is_in(&rows.table, name) {
            sources.push((at, part, wanted.insert_full(name.to_owned(), column.named(name)).0));
        }
    }
    let wanted = Vec::from_iter(wanted.into_values());
    let table = LabelTable::read(rows, options, Schema::Given(&wanted), |_| true)?;

    let mut new = vec![Vec::new(); parts.len()];
    for row in table.rows(&LabelNames::new(model.labels(), &[]))?.1 {
        let name = &table.names[row];
        let described = sources.iter().filter(|it| !table.features.row(row)[it.2].is_nan());
        let fitting =
            IndexSet::<usize>::from_iter(named.into_iter().chain(described.map(|it| it.1)));
        if (0..parts.len())
            .any(|at| named.is_none_or(|it| it == at) && level_of(&parts[at], name).is_some())
        {
            continue;
        }
        if fitting.len() != 1 {
            let cause = format!(
                "{} is new, and may be any of the parts {}; head the first column with the name of one",
                quoted(name),
                listed(parts.iter().map(Column::name))
            );
            return Err(table.at_row(row, Error::new(cause)));
        }
        new[fitting[0]].push(row);
    }
    let mut model = model.clone();
    for (part, rows) in new.iter().enumerate().filter(|it| !it.1.is_empty()) {
        let with = |label: usize, name| {
            let mut parts = known.parts_of(label);
            parts[part] = name;
            parts
        };
        let others = IndexMap::<_, _>::from_iter(
            (0..features.n_rows()).map(|label| (with(label, ""), label)),
        );
        crate::limits::check("labels", rows.len() * others.len(), limits::MAX_COMBINATIONS)?;
        let pairs = Vec::from_iter(
            rows.iter().flat_map(|&row| others.values().map(move |&label| (row, label))),
        );
        let all = Vec::from_iter(pairs.iter().map(|&(row, label)| with(label, &table.names[row])));
        let following = known.describe(&all)?;
        let (mut columns, mut values) = (following.columns().to_vec(), following.values().to_vec());
        for &(at, _, source) in sources.iter().filter(|it| it.1 == part) {
            columns[at] = table.features.columns()[source].named(columns[at].name());
            let cells = values.iter_mut().skip(at).step_by(columns.len());
            cells.zip(&pairs).for_each(|(cell, &(row, _))| *cell = table.features.row(row)[source]);
        }
        let names = Vec::from_iter(all.iter().map(|it| it.join(PART_SEPARATOR)));
        model = model.with_labels(&names, &Features::new(columns, all.len(), values)?)?;
    }
    Ok((model, table.notices))
}
