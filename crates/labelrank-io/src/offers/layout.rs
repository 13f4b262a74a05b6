//! Finding the columns that say which labels a case has, and what they are like there.

use labelrank::internal::varying_name;
use labelrank::{Column, ColumnKind, Labels};

use super::Expected;
use super::unlabeled::is_opt_out;
use crate::cases::with_other_roles;
use crate::conventions::OfferColumns;
use crate::error::{Error, Result, refuse};
use crate::features::ColumnReader;
use crate::options::ReadOptions;
use crate::per_label::{LabelColumn, LabelNames, paired_columns, some_paired_columns, stem};
use crate::summary::Role;
use crate::table::{Declared, Field, Table};
use crate::wording::{listed, purpose, quoted};

/// The columns of one label in a wide table, or of every label in a long one.
#[derive(Default)]
pub struct Slot {
    pub varying: Vec<Field>,
    pub available: Option<Field>,
    /// Among mere positions, whether it is the option that has no features.
    pub is_bare: bool,
}

pub struct Layout {
    /// In a long table, which has a single slot.
    pub label: Option<LabelColumn>,
    pub slots: Vec<Slot>,
    /// The name of each varying feature.
    pub names: Vec<String>,
}

impl Layout {
    pub fn long(
        table: &Table,
        label: &str,
        columns: &OfferColumns,
        taken: &[usize],
    ) -> Result<Self> {
        let (label, mut slot) = (LabelColumn::require(table, label)?, Slot::default());
        for pattern in &columns.varying {
            let mut matches = table.matching(pattern)?;
            if matches.is_empty() {
                return Err(table.lacks(pattern, purpose("varying")));
            }
            let is_taken =
                |at: &usize| taken.contains(at) || slot.varying.iter().any(|it| it.index == *at);
            matches.retain(|at| !is_taken(at));
            if matches.is_empty() {
                refuse!([
                    "`varying` names ",
                    quoted(pattern),
                    ", which has another role or is named twice"
                ]);
            }
            slot.varying.extend(matches.into_iter().map(|at| table.field(at)));
        }
        slot.available = match &columns.available[..] {
            [] => None,
            [name] => Some(table.require(name, purpose("available"))?),
            _ => refuse!(["in a long table, `available` takes one column"]),
        };
        let names = slot.varying.iter().map(|field| field.name.clone()).collect();
        Ok(Self { label: Some(label), slots: vec![slot], names })
    }

    pub fn wide(
        table: &Table,
        names: &LabelNames,
        columns: &OfferColumns,
        Expected { taken, bare, .. }: &Expected,
    ) -> Result<Self> {
        let is_taken = |at| taken.contains(&at);
        let available =
            some_paired_columns(table, names, &columns.available, "available", is_taken)?;
        let mut unmatched = names.labels.names().iter().zip(&available).filter(|it| it.1.is_none());
        if let Some((name, _)) = unmatched.find(|it| columns.restricted.contains(it.0)) {
            refuse!([
                "`available` matches no column for ",
                quoted(name),
                ", as it did in training"
            ]);
        }
        let mut slots = Vec::from_iter(
            available.into_iter().map(|available| Slot { available, ..Slot::default() }),
        );
        for pattern in columns.varying.chunks(1) {
            let fields = match columns.is_unlabeled {
                true => some_paired_columns(table, names, pattern, "varying", is_taken)?,
                false => paired_columns(table, names, pattern, "varying", is_taken)?
                    .into_iter()
                    .map(Some)
                    .collect(),
            };
            slots.iter_mut().zip(fields).for_each(|(slot, field)| slot.varying.extend(field));
        }
        for (slot, name) in
            slots.iter_mut().zip(names.labels.names()).filter(|_| columns.is_unlabeled)
        {
            if !(slot.varying.is_empty() || slot.varying.len() == columns.varying.len()) {
                refuse!(["`varying` matches only some of its columns for ", quoted(name)]);
            }
            slot.is_bare =
                bare.map_or(slot.varying.is_empty() || is_opt_out(name), |it| it.contains(name));
        }
        Ok(Self {
            label: None,
            slots,
            names: columns.varying.iter().map(|it| varying_name(it)).collect(),
        })
    }

    /// A reader for each varying feature. A model has `expected` ones, which are matched by name.
    pub fn readers(
        &self,
        table: &Table,
        expected: Option<&[Column]>,
        categorical: &[String],
    ) -> Result<Vec<ColumnReader>> {
        let mut named = Vec::new();
        for pattern in categorical {
            named.extend(table.matching(pattern)?);
        }
        if let Some(column) = expected
            .into_iter()
            .flatten()
            .find(|it| !self.names.iter().any(|name| name == it.name()))
        {
            let (name, found) = (quoted(column.name()), listed(&self.names));
            let found = if found.is_empty() { "none".to_owned() } else { found };
            refuse!([
                "the model needs the varying feature ",
                name,
                ", but `varying` gives ",
                found
            ]);
        }
        let reader = |(at, name): (usize, &String)| {
            let fields = self.slots.iter().filter_map(|it| it.varying.get(at));
            let first = fields.clone().next().cloned().unwrap_or_else(|| table.field(0));
            let fixed = |kind| ColumnReader::fixed(first.clone(), 0, Role::Feature, kind);
            let mut reader = match (
                expected.into_iter().flatten().find(|it| it.name() == name),
                table.declared(first.index),
            ) {
                (Some(column), _) => ColumnReader::expected(first.clone(), 0, column),
                _ if named.contains(&first.index) => fixed(ColumnKind::Category),
                (_, &Declared::Kind(kind)) => fixed(kind),
                _ => ColumnReader::guessed(
                    first.clone(),
                    0,
                    fields.flat_map(|it| table.sample_values(it.index)),
                ),
            };
            reader.name.clone_from(name);
            reader
        };
        Ok(self.names.iter().enumerate().map(reader).collect())
    }
}

/// The labels of a wide table, by what the `*` of the first pattern matches.
pub fn labels_in_header(table: &Table, options: &ReadOptions) -> Result<Vec<String>> {
    let Some(pattern) = options.varying.first() else { return Ok(Vec::new()) };
    let mut taken = with_other_roles(table, options)?;
    for name in options.choice.iter().chain(&options.ranking).chain(&options.order) {
        taken.extend(table.matching(name)?);
    }
    let matches = table.matching(pattern)?;
    if matches.is_empty() {
        return Err(table.lacks(pattern, purpose("varying")));
    }
    let names =
        matches.into_iter().filter(|at| !taken.contains(at)).map(|at| &table.header.names()[at]);
    let stems = Vec::from_iter(names.filter_map(|name| stem(pattern, name)).map(str::to_owned));
    if stems.is_empty() {
        refuse!([
            "in a wide table `varying` takes patterns in which one * stands for the label, not ",
            quoted(pattern),
            "; a long table needs `id` and `label_column`"
        ]);
    }
    Labels::new(&stems)
        .map_err(|error| Error::from(error).in_column(pattern).in_file(table.name()))?;
    Ok(stems)
}
