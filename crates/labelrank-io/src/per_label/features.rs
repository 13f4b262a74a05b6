//! A table with a row of features for each label.

use std::path::Path;

use labelrank::{Features, Model};

use super::{LabelNames, LabelRows};
use crate::cases::{Cases, Input, Part, Plan, Schema, keep_features};
use crate::conventions::Conventions;
use crate::error::{Error, Result};
use crate::features::Repeats;
use crate::notice::{self, Notice};
use crate::options::ReadOptions;
use crate::summary::{ColumnSummary, Role};
use crate::table::{Hints, Table};
use crate::wording::quoted;

pub struct LabelTable {
    file: String,
    names: Vec<String>,
    lines: Vec<u64>,
    features: Features<'static>,
    pub columns: Vec<ColumnSummary>,
    pub notices: Vec<Notice>,
}

impl LabelTable {
    /// Takes those patterns of `ignore` and `categorical` that match its columns. Of these it leaves
    /// in `options` the ones that `is_needed_elsewhere`.
    pub fn read(
        path: &Path,
        options: &mut ReadOptions,
        schema: Schema,
        is_needed_elsewhere: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let file_options = options.beside();
        let LabelRows { table, label } =
            LabelRows::new(Table::open(path, &file_options, &Hints::new([]))?);
        let take = |patterns: &mut Vec<String>| {
            let is_own = |pattern: &String| table.matching(pattern).is_ok_and(|it| !it.is_empty());
            let own = Vec::from_iter(patterns.iter().filter(|it| is_own(it)).cloned());
            patterns.retain(|pattern| !is_own(pattern) || is_needed_elsewhere(pattern));
            own
        };
        let (ignore, categorical) = (take(&mut options.ignore), take(&mut options.categorical));
        let own = ReadOptions { ignore, categorical, ..ReadOptions::default() };
        let file = table.name().to_owned();
        let part =
            Part { table, id: Some(label.into()), repeats: Repeats::Refuse, has_features: true };
        let input = Input { parts: vec![part], is_long: false };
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
            Ok(Self { file, names, lines, features, columns, notices })
        };
        read().map_err(|error| cases.input.place(error))
    }

    /// Each label's row, if it has one, and then the other rows.
    fn rows(&self, names: &LabelNames) -> Result<(Vec<Option<usize>>, Vec<usize>)> {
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
                return Err(Error::new(cause).at_line(self.lines[row]).in_file(&self.file));
            }
        }
        Ok((rows, others))
    }

    /// A row for each label. Those of other labels are passed over.
    pub fn describe(&self, names: &LabelNames) -> Result<Features<'static>> {
        let rows = names.complete(self.rows(names)?.0).map_err(|absent| {
            Error::new(format!("there is no row to describe {absent}")).in_file(&self.file)
        })?;
        self.select(&rows)
    }

    fn select(&self, rows: &[usize]) -> Result<Features<'static>> {
        let is_blank = |row: &&usize| self.features.row(**row).iter().all(|cell| cell.is_nan());
        match rows.iter().find(is_blank).filter(|_| !self.features.columns().is_empty()) {
            Some(&row) => {
                let cause = format!("the label {} has no description", quoted(&self.names[row]));
                Err(Error::new(cause).at_line(self.lines[row]).in_file(&self.file))
            }
            None => Ok(self.features.select(rows)),
        }
    }
}

/// The columns of both.
pub fn side_by_side(left: &Features, right: &Features) -> Result<Features<'static>> {
    let values = (0..left.n_rows()).flat_map(|row| [left.row(row), right.row(row)].concat());
    let columns = [left.columns(), right.columns()].concat();
    Ok(Features::new(columns, left.n_rows(), Vec::from_iter(values))?)
}

/// A model that also ranks the labels that a table of label features adds to its own, and what the
/// user should know of that table. See [`Model::with_labels`].
pub fn with_label_features(
    model: &Model,
    path: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<(Model, Vec<Notice>)> {
    let conventions = Conventions::of(model)?;
    let columns = model.label_features().map_or(&[][..], Features::columns);
    let mut options =
        ReadOptions { na: [&conventions.na[..], &options.na].concat(), ..options.clone() };
    let table = LabelTable::read(path.as_ref(), &mut options, Schema::Given(columns), |_| true)?;
    let (_, new) = table.rows(&LabelNames::new(model.labels(), &conventions.label_patterns))?;
    let names = Vec::from_iter(new.iter().map(|&row| table.names[row].clone()));
    Ok((model.with_labels(&names, &table.select(&new)?)?, table.notices))
}
