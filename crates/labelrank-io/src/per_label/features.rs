//! A table with a row of features for each label.

use labelrank::{Column, ColumnKind, Features};

use super::{LabelNames, LabelRows, Reagents};
use crate::cases::{Cases, Input, Part, Plan, Schema, keep_features};
use crate::error::{Error, Result};
use crate::features::Repeats;
use crate::notice::{self, Notice};
use crate::options::ReadOptions;
use crate::summary::{ColumnSummary, Role};
use crate::wording::quoted;

pub struct LabelTable {
    file: String,
    /// The name of the first column.
    heading: String,
    pub(super) names: Vec<String>,
    lines: Vec<u64>,
    pub(super) features: Features<'static>,
    pub columns: Vec<ColumnSummary>,
    pub notices: Vec<Notice>,
}

impl LabelTable {
    /// Takes those patterns of `ignore`, `categorical` and `smiles` that match its columns. Of these it leaves
    /// in `options` the ones that `is_needed_elsewhere`.
    pub fn read(
        LabelRows { table, label }: LabelRows,
        options: &mut ReadOptions,
        schema: Schema,
        is_needed_elsewhere: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let take = |patterns: &mut Vec<String>| {
            let is_own = |pattern: &String| table.matching(pattern).is_ok_and(|it| !it.is_empty());
            let own = Vec::from_iter(patterns.iter().filter(|it| is_own(it)).cloned());
            patterns.retain(|pattern| !is_own(pattern) || is_needed_elsewhere(pattern));
            own
        };
        let (ignore, categorical) = (take(&mut options.ignore), take(&mut options.categorical));
        let own = ReadOptions {
            ignore,
            categorical,
            smiles: take(&mut options.smiles),
            ..ReadOptions::default()
        };
        let (file, heading) = (table.name().to_owned(), label.name.clone());
        let part =
            Part { table, id: Some(label.into()), repeats: Repeats::Refuse, has_features: true };
        let input = Input { parts: vec![part], is_long: false, by: None };
        let mut plan = Plan::new(&input, &[], schema, &own).map_err(|error| input.place(error))?;
        let mut cases = Cases::new(input, std::mem::take(&mut plan.readers));
        let read = || {
            cases.read(labelrank::limits::MAX_ROWS, |_, _| Ok(()))?;
            let mut notices = cases.notices();
            let kept = keep_features(&mut cases, &mut plan, schema, |_, _| None, &mut notices)?;
            let (lines, features) = (cases.lines.clone(), cases.frame.take(&kept)?);
            let mut columns = plan.columns.concat();
            let described = columns.iter_mut().filter(|column| column.role == Role::Feature);
            described.for_each(|column| column.role = Role::LabelFeature);
            let (names, notices) =
                (cases.take_ids().unwrap_or_default(), notice::in_file(&file, notices));
            Ok(Self { file, heading, names, lines, features, columns, notices })
        };
        read().map_err(|error| cases.input.place(error))
    }

    /// Each label's row, if it has one, and then the other rows.
    pub(super) fn rows(&self, names: &LabelNames) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
        let (mut rows, mut others) = (vec![None; names.labels.count()], Vec::new());
        let mut seen = foldhash::HashSet::default();
        for (row, name) in self.names.iter().enumerate() {
            let is_repeat = match names.find(name) {
                Some(label) => rows[label].replace(row).is_some(),
                None => {
                    others.push(row);
                    !seen.insert(name)
                }
            };
            if is_repeat || name.is_empty() {
                let cause = match is_repeat {
                    true => format!("the label {} has an earlier row", quoted(name)),
                    false => "the first column must name a label, but is empty".to_owned(),
                };
                return Err(self.at_row(row, Error::new(cause)));
            }
        }
        Ok((rows, others))
    }

    pub(super) fn at_row(&self, row: usize, error: Error) -> Error {
        error.at_line(self.lines[row]).in_file(&self.file)
    }

    /// A row for each label, which may have `parts`. Rows of other labels or reagents are passed over.
    pub fn describe(
        &self,
        names: &LabelNames,
        parts: Option<&Features>,
    ) -> Result<Features<'static>> {
        let reagents = Reagents::find(names, parts, &self.heading, &self.names);
        if let Some(reagents) = reagents.map_err(|error| error.in_file(&self.file))? {
            return reagents.describe(names.labels, &self.features);
        }
        let rows = names.complete(self.rows(names)?.0).map_err(|absent| {
            Error::new(format!("there is no row to describe {absent}")).in_file(&self.file)
        })?;
        self.select(&rows)
    }

    pub(super) fn select(&self, rows: &[usize]) -> Result<Features<'static>> {
        let is_blank = |row: &&usize| self.features.row(**row).iter().all(|cell| cell.is_nan());
        match rows.iter().find(is_blank).filter(|_| !self.features.columns().is_empty()) {
            Some(&row) => {
                let cause = format!("the label {} has no description", quoted(&self.names[row]));
                Err(self.at_row(row, Error::new(cause)))
            }
            None => Ok(self.features.select(rows)),
        }
    }
}

/// The columns of all, if there is any table. Of molecules with one name, the first stands.
pub fn side_by_side(tables: &[Features]) -> Result<Option<Features<'static>>> {
    let Some(n_rows) = tables.first().map(Features::n_rows) else { return Ok(None) };
    let (mut columns, mut places) = (Vec::<Column>::new(), Vec::new());
    for table in tables {
        for (at, column) in table.columns().iter().enumerate() {
            if column.kind() != ColumnKind::Molecule
                || columns.iter().all(|it| it.name() != column.name())
            {
                columns.push(column.clone());
                places.push((table, at));
            }
        }
    }
    let values =
        (0..n_rows).flat_map(|row| places.iter().map(move |&(table, at)| table.row(row)[at]));
    Ok(Some(Features::new(columns, n_rows, Vec::from_iter(values))?))
}
