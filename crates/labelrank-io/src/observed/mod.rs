//! The results so far of the cases to predict for.

mod history;
mod layout;
mod reagents;

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
pub use history::UnitResults;
use labelrank::{Direction, History, Model, Scores};
use layout::Layout;
pub use reagents::{extended, with_observed_labels};

use crate::aslib;
use crate::cases::{self, Cases, Id, Input, Schema, join_key};
use crate::conventions::Conventions;
use crate::error::{Error, Result, refuse};
use crate::memory::reserve;
use crate::notice::{self, Notice};
use crate::options::{Content, ReadOptions};
use crate::table::{Hints, Table};
use crate::target::UnnamedColumns;
use crate::wording::{Tally, counted, phrase, quoted};

/// What the cases are called.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    /// Their own names.
    pub ids: Option<&'a [String]>,
    /// Those of their units.
    pub units: Option<&'a [String]>,
    /// How many they are.
    pub count: usize,
}

#[derive(Default)]
pub struct Observed {
    /// The other rows of each case's unit.
    pub history: Option<History>,
    /// As the table lists them, if the model learned scores.
    results: Option<Scores>,
    /// Each case's row there, if it has one.
    rows: Vec<Option<usize>>,
    pub notices: Vec<Notice>,
}

impl Observed {
    /// Reads a file, or the runs of an ASlib scenario.
    pub fn read(path: &Path, model: &Model, options: &ReadOptions, names: Names) -> Result<Self> {
        let path = if aslib::is_scenario(path) { &path.join(aslib::RUNS) } else { path };
        let mut file = String::new();
        let open = |options: &ReadOptions, hints: &Hints| {
            Table::open(path, options, hints).inspect(|table| file = table.name().to_owned())
        };
        let mut observed = Self::of_table(open, model, options, names)?;
        observed.notices = notice::in_file(&file, observed.notices);
        Ok(observed)
    }

    /// The id, label column and scores of `options` go before those that the model remembers.
    pub fn of_table(
        open: impl FnOnce(&ReadOptions, &Hints) -> Result<Table>,
        model: &Model,
        options: &ReadOptions,
        names: Names,
    ) -> Result<Self> {
        let conventions = Conventions::of(model)?;
        let Names { ids, count: n_cases, .. } = names;
        let as_trained = history::options(model, &conventions, options)?;
        if model.direction().is_none() {
            if names.units.is_none() {
                return Err(history::unnamed(
                    conventions.group.as_ref().or(conventions.id.as_ref()),
                ));
            }
            let mut hints = Schema::Given(model.columns()).hints(&as_trained);
            hints.follow(&conventions);
            return Self::of_units(open(&as_trained, &hints)?, model, as_trained, &hints, names);
        }
        let mut training = conventions.scores.clone().unwrap_or_default();
        if !options.scores.is_empty() {
            training.names.clone_from(&options.scores);
        }
        let has_own_status = options.status.is_some();
        let mut options = ReadOptions {
            id: options.id.clone().or_else(|| conventions.id.clone()),
            label_column: options.label_column.clone().or_else(|| training.label.clone()),
            scores: training.names.clone(),
            na: [&conventions.na[..], &options.na].concat(),
            status: options.status.clone().or_else(|| training.status.clone()),
            ok: [&training.ok[..], &options.ok].concat(),
            failed: [&training.failed[..], &options.failed].concat(),
            ignore: [&training.ignore[..], &options.ignore].concat(),
            cutoff: model.cutoff(),
            worst_score: model.worst_score(),
            content: Content::SoFar,
            features: None,
            sheet: None,
            header_rows: None,
            ..options.clone()
        };
        let mut hints = cases::hints(&options, names_in_header(model, &training.label));
        hints.follow(&conventions);
        let table = open(&options, &hints)?;
        let has_features = as_trained.features.is_some()
            || model.columns().iter().all(|it| Id::is_in(&table, it.name()));
        if names.units.is_some()
            && has_features
            && conventions
                .group
                .is_some_and(|it| as_trained.features.is_some() || Id::is_in(&table, &it))
        {
            return Self::of_units(table, model, as_trained, &hints, names);
        }
        options.label_column.take_if(|name| !Id::is_in(&table, name));
        options
            .status
            .take_if(|name| !has_own_status && table.matching(name).is_ok_and(|it| it.is_empty()));
        let direction = model.direction().unwrap_or(Direction::HigherIsBetter);
        let layout = Layout { model, direction, training };

        let (line, file) = (table.header.line, table.name().to_owned());
        let in_header = |error: Error| error.at_line(line).in_file(&file);
        check_id(&table, &mut options, names).map_err(in_header)?;
        let (mut target, unread) = match &options.label_column {
            Some(label) => layout.long(&table, label, &options).map(|target| (target, None)),
            None => layout.wide(&table, &options),
        }
        .map_err(in_header)?;
        let features = model
            .columns()
            .iter()
            .chain(model.varying_columns())
            .filter_map(|it| table.find(it.name()).ok()?);
        let mut unnamed = UnnamedColumns::new(
            &table,
            &options,
            target.columns().iter().map(|it| it.0).chain(features),
        )?;
        let mut cases = Cases::new(Input::new(table, &options, &hints)?, Vec::new())
            .skipping_missing_ids(options.skip_missing_id);
        let read = || {
            cases.read(usize::MAX, |case, row| {
                target.read(case, row).and_then(|()| unnamed.read(&*target, row))
            })?;
            unnamed.check()?;
            let outcome = target.finish(&cases.lines)?;
            let Some(results) = outcome.scores else { refuse!("the table has no scores") };
            let mut notices = cases.notices();
            let averaged = |notice: &Notice| matches!(notice, Notice::Averaged { .. });
            notices.extend(outcome.notices.into_iter().filter(averaged).chain(unread));
            let rows = match ids {
                Some(ids) => by_id(&mut cases, ids, &mut notices)?,
                None => by_position(cases.lines.len(), n_cases)?,
            };
            Ok(Self { history: None, results: Some(results), rows, notices })
        };
        read().map_err(|error| cases.input.place(error))
    }

    fn of_units(
        table: Table,
        model: &Model,
        options: ReadOptions,
        hints: &Hints,
        names: Names,
    ) -> Result<Self> {
        let names_cases = model.direction().is_some() && options.id != options.group;
        let Some((results, notices)) = UnitResults::read(table, model, options, hints)? else {
            return Ok(Self::default());
        };
        let mut observed = Self::joining(
            &results,
            model,
            Names { ids: names.ids.filter(|_| names_cases), ..names },
        )?;
        observed.notices.extend(notices);
        Ok(observed)
    }

    /// A case's own scores, which its id finds, are results, and not merely hints of its unit's tastes.
    pub fn joining(results: &UnitResults, model: &Model, names: Names) -> Result<Self> {
        let mut observed = Self::default();
        let own = results.data.ids().zip(names.ids).filter(|_| model.direction().is_some());
        if let Some((found, ids)) = own {
            let key = |units: Option<&[String]>, id: &str, at: usize| {
                [units.filter(|_| names.units.is_some()).map_or("", |it| &it[at]), id]
                    .map(|it| join_key(it, true).into_owned())
            };
            let row_of: HashMap<_, usize> = found
                .iter()
                .enumerate()
                .map(|(row, id)| (key(Some(&results.units), id, row), row))
                .collect();
            observed.rows = ids
                .iter()
                .enumerate()
                .map(|(case, id)| row_of.get(&key(names.units, id, case)).copied())
                .collect();
            observed.results = results.data.scores().cloned();
        }
        let mut is_used = observed.rows.iter().any(Option::is_some);
        if let Some(units) = names.units.filter(|_| own.is_none() || model.knows_units()) {
            let history = results.history(units)?.without(|case| *observed.rows.get(case)?);
            is_used |= (0..names.count).any(|case| history.n_results(case) > 0);
            observed.history = Some(history);
        }
        let examples = results.units.first().zip(names.units.or(names.ids).and_then(<[_]>::first));
        observed.notices.extend(examples.filter(|_| !is_used).map(|(result, case)| {
            Notice::AllStrangers { result: result.clone(), case: case.clone() }
        }));
        Ok(observed)
    }

    /// A row for each of these cases, NaN where a label was not tried; `None` if they have no scores of their own.
    pub fn scores(&self, cases: Range<usize>) -> Result<Option<Scores>> {
        let Some(results) = &self.results else { return Ok(None) };
        let (untried, mut values, mut stopped) =
            (vec![f64::NAN; results.n_labels()], Vec::new(), Vec::new());
        reserve!(values, cases.len() * untried.len());
        reserve!(stopped, cases.len() * untried.len());
        for row in &self.rows[cases] {
            values.extend(row.map_or(&untried[..], |row| results.row(row)));
            stopped.extend(
                row.map(|row| results.stopped(row)).filter(|it| !it.is_empty()).unwrap_or(&untried),
            );
        }
        Ok(Some(Scores::new(untried.len(), values, results.direction())?.with_stopped(stopped)?))
    }
}

/// The labels head a wide table. In a long one they are cells, and any row may hold numbers.
fn names_in_header<'a>(model: &'a Model, label: &Option<String>) -> impl Iterator<Item = &'a str> {
    let names = if label.is_none() { model.labels().names() } else { &[] };
    names.iter().map(String::as_str).filter(|name| name.parse::<f64>().is_err())
}

/// Matching by position is safe only if nothing suggests another order.
fn check_id(table: &Table, options: &mut ReadOptions, cases: Names) -> Result<()> {
    let cases_have_ids = cases.ids.is_some();
    match &options.id {
        Some(id) if cases_have_ids => {
            Id::require(table, id, &"to match the results to the cases".into())?;
        }
        Some(id) if Id::is_in(table, id) => {
            refuse!("the results have the id {}, but the cases have none to match", quoted(id))
        }
        _ if cases_have_ids || options.label_column.is_some() && cases.count > 1 => refuse!([
            "these results can be matched to the cases only by an id; give both tables one, and \
             name it in `id`"
        ]),
        _ => options.id = None,
    }
    Ok(())
}

fn by_id(
    cases: &mut Cases,
    ids: &[String],
    notices: &mut Vec<Notice>,
) -> Result<Vec<Option<usize>>> {
    let id = cases.input.parts[0].id.as_ref();
    let (column, is_list) = id.map(|id| (id.name.clone(), id.is_list())).unwrap_or_default();
    let lines = std::mem::take(&mut cases.lines);
    let found = cases.take_ids().unwrap_or_default();
    let mut row_of = HashMap::default();
    reserve!(row_of, found.len());
    for (row, id) in found.iter().enumerate() {
        let fault = match row_of.insert(join_key(id, is_list), row) {
            _ if id.is_empty() => "the cell is empty, but every row needs one".to_owned(),
            Some(_) => format!("the id {} has an earlier row; put its results in one", quoted(id)),
            None => continue,
        };
        return Err(Error::new(fault).at_line(lines[row]).in_column(&column));
    }
    let rows = Vec::from_iter(ids.iter().map(|id| row_of.get(&join_key(id, is_list)).copied()));
    let mut is_used = vec![false; found.len()];
    rows.iter().flatten().for_each(|&row| is_used[row] = true);
    if let Some(first) = is_used.iter().position(|is_used| !is_used) {
        if let Some(own) = ids.first().filter(|_| !is_used.contains(&true)) {
            notices.push(Notice::AllStrangers { result: found[0].clone(), case: own.clone() });
            return Ok(rows);
        }
        let count = is_used.iter().filter(|&is_used| !is_used).count();
        let counts_rows = cases.input.main().counts_rows();
        let cases = Tally { count, first_line: lines[first], counts_rows };
        notices.push(Notice::SpareResults { id: found[first].clone(), cases });
    }
    Ok(rows)
}

fn by_position(n_rows: usize, n_cases: usize) -> Result<Vec<Option<usize>>> {
    if n_rows != 0 && n_rows != n_cases {
        return Err(Error::new(phrase![
            format!("the table has {} for {}; ", counted(n_rows, "row"), counted(n_cases, "case")),
            "write NA in the row of a case without results, or give both tables an id and name it \
             in `id`"
        ]));
    }
    Ok((0..n_cases).map(|case| (n_rows > 0).then_some(case)).collect())
}
