//! Tables in memory, read by the same code as files.
//!
//! An error has no file, and its line is a row's number from 1.

use labelrank::limits::MAX_FEATURES;
use labelrank::{
    Column, ColumnKind, Features, History, Labels, Model, Objective, Observations, Scores, Unranked,
};

use crate::cases::{Cases, Input, Schema};
use crate::conventions::Conventions;
use crate::dataset::{Loaded, Source};
use crate::error::{Error, Result, refuse};
use crate::features::{ColumnReader, Frame, Repeats, holds_smiles, review_typed};
use crate::limits;
use crate::notice::Notice;
use crate::observed::Observed;
pub use crate::observed::{Names, UnitResults};
use crate::options::ReadOptions;
use crate::queries::{Batch, Queries, open_table};
use crate::screen::Screen;
use crate::table::{Columns, Declared, Hints, Row, Table};
use crate::target::{self, UnnamedColumns};
use crate::wording::counted;

/// Reads every column as a feature to learn from. `kinds` has each one's name and, unless the types
/// of its cells are to decide, its kind.
pub fn training_features(
    columns: &Columns,
    kinds: &[(String, Option<ColumnKind>)],
) -> Result<(Features<'static>, Vec<Notice>)> {
    let read = || {
        let table = open(columns, kinds.len(), &Conventions::default())?;
        let reader = |(at, (name, kind)): (usize, &(String, Option<ColumnKind>))| {
            let kind = kind.or(match table.declared(at) {
                &Declared::Kind(kind) => Some(kind),
                _ => holds_smiles(&table, at).then_some(ColumnKind::Molecule),
            });
            (
                ColumnReader::typed(table.field(at), name, kind, table.sample_values(at)),
                kind.is_none(),
            )
        };
        let (readers, is_inferred): (Vec<_>, Vec<_>) = kinds.iter().enumerate().map(reader).unzip();
        let frame = fill(table, readers)?;
        let inferred =
            frame.readers.iter().zip(is_inferred).filter(|&(_, is_inferred)| is_inferred);
        let doubts = inferred.filter_map(|(reader, _)| {
            Some(Notice::Doubtful { doubt: review_typed(reader)?, column: reader.name.clone() })
        });
        let doubts = doubts.collect();
        finish(frame, doubts)
    };
    read().map_err(Error::in_memory)
}

/// Reads the `expected` columns of a model, which stand in that order, as its own file was read.
/// Without `conventions` it was fitted on a frame, and a category must be spelled as it was there.
pub fn query_features(
    columns: &Columns,
    expected: &[Column],
    conventions: Option<&Conventions>,
) -> Result<(Features<'static>, Vec<Notice>)> {
    let (is_exact, conventions) =
        (conventions.is_none(), &conventions.cloned().unwrap_or_default());
    let read = || {
        let table = open(columns, expected.len(), conventions)?;
        let reader = |(at, column): (usize, &Column)| {
            let mut reader =
                ColumnReader::expected(table.field(at), 0, column).in_frame(column.name());
            reader.follow(conventions.style(column.name()))?;
            reader.match_levels_exactly(is_exact);
            Ok(reader)
        };
        let readers = expected.iter().enumerate().map(reader).collect::<Result<_>>()?;
        finish(fill(table, readers)?, Vec::new())
    };
    read().map_err(Error::in_memory)
}

fn open(columns: &Columns, n_features: usize, conventions: &Conventions) -> Result<Table> {
    limits::check("features", n_features, MAX_FEATURES)?;
    limits::check_table(columns.n_rows(), n_features)?;
    let options = ReadOptions { na: conventions.na.clone(), ..ReadOptions::default() };
    let mut hints = Hints::new([]);
    hints.decimal = conventions.decimal;
    let table = Table::of_columns(columns, &options, &hints)?;
    let width = table.header.names().len();
    if width != n_features {
        refuse!("there are {}, where {n_features} are expected", counted(width, "column"));
    }
    Ok(table)
}

fn fill(mut table: Table, readers: Vec<ColumnReader>) -> Result<Frame> {
    let (mut frame, mut row) = (Frame::new(readers), Row::default());
    while table.read(&mut row)? {
        frame.add_case()?;
        frame.fill(frame.n_rows() - 1, 0, &row, Repeats::Refuse)?;
    }
    Ok(frame)
}

fn finish(mut frame: Frame, mut notices: Vec<Notice>) -> Result<(Features<'static>, Vec<Notice>)> {
    let unexpected = frame.readers.iter().flat_map(ColumnReader::notices);
    notices.extend(unexpected.map(|notice| notice.counting_rows(true)));
    Ok((frame.take(&Vec::from_iter(0..frame.readers.len()))?, notices))
}

/// What a table says about the labels.
#[derive(Debug)]
pub struct Targets {
    /// As declared, or else those found.
    pub labels: Labels,
    /// One for each case, in the order in which they first appear.
    pub observations: Observations,
    /// The scores behind them, if the table has scores.
    pub scores: Option<Scores>,
    /// A cost for each case and label, if the options name columns of them.
    pub costs: Option<Vec<f64>>,
    /// Likewise, the chances of being logged.
    pub propensities: Option<Vec<f64>>,
    /// Each case's id, if the options name a column of them.
    pub ids: Option<Vec<String>>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

/// Reads the target in whichever layout the options describe. No row need be usable.
pub fn targets(columns: &Columns, options: &ReadOptions) -> Result<Targets> {
    let read = || {
        let hints = Hints::new([]);
        let table = Table::of_columns(columns, options, &hints)?;
        let mut target = target::open(&table, options)?;
        let mut unnamed =
            UnnamedColumns::new(&table, options, target.columns().iter().map(|it| it.0))?;
        let mut cases = Cases::new(Input::new(table, options, &hints)?, Vec::new())
            .skipping_missing_ids(options.skip_missing_id);
        cases.read(usize::MAX, |case, row| {
            target.read(case, row).and_then(|()| unnamed.read(&*target, row))
        })?;
        unnamed.check()?;
        let mut outcome = target.finish(&cases.lines)?;
        let on_rows = outcome.take_notices(&cases.lines, None, options.unranked)?;
        let notices = cases.notices().into_iter().chain(on_rows);
        Ok(Targets {
            notices: notices.map(|notice| notice.counting_rows(true)).collect(),
            labels: outcome.labels,
            observations: outcome.observations,
            scores: outcome.scores,
            costs: outcome.costs,
            propensities: outcome.propensities,
            ids: cases.take_ids(),
        })
    };
    read().map_err(Error::without_file)
}

/// Reads a whole data set, as [`read`](crate::read) does from a file.
pub fn read(columns: &Columns, options: &ReadOptions) -> Result<Loaded> {
    let hints = Schema::Inferred.hints(options);
    let source = Source::of_table(Table::of_columns(columns, options, &hints)?, options, &hints)?;
    source.load_usable(Schema::Inferred, Objective::Score)
}

/// Reads some rows of a larger table, none of which need be usable, and gives each row's case. With
/// a `model` they have its columns and labels, and without one no features.
pub fn read_rows(
    columns: &Columns,
    options: &ReadOptions,
    model: Option<&Model>,
) -> Result<(Loaded, Vec<u32>)> {
    let mut options = ReadOptions { label_features: None, ..options.clone() };
    // A few rows cannot tell whether the table has top-k lists.
    options.unranked = options.unranked.or(options.choice.is_none().then_some(Unranked::Unknown));
    match model {
        Some(model) => {
            (options.labels, options.worst_score) =
                (model.labels().names().to_vec(), model.worst_score())
        }
        None => (options.costs_file, options.costs_column) = (None, None),
    }
    let schema = Schema::Given(model.map_or(&[], Model::columns));
    let hints = schema.hints(&options);
    let mut source =
        Source::of_table(Table::of_columns(columns, &options, &hints)?, &options, &hints)?;
    if let Some(model) = model {
        source.training = Some((Conventions::of(model)?, model.varying_columns().to_vec()));
    }
    let mut cases = vec![u32::MAX; columns.n_rows()];
    let note = &mut |case: usize, row: &Row| {
        cases[row.line as usize - 1] = case as u32;
        Ok(())
    };
    Ok((source.load_showing(schema, note)?.0, cases))
}

/// Reads results so far, as [`Screen::read`] does from a file.
pub fn screen(columns: &Columns, options: &ReadOptions) -> Result<Screen> {
    let hints = Schema::Inferred.hints(options);
    let open = |options: &ReadOptions| {
        Source::of_table(Table::of_columns(columns, options, &hints)?, options, &hints)
    };
    Screen::of_source(open, options, false)
}

/// Reads new cases with their offers, as [`Queries::for_model`] does from a file.
pub fn queries(
    columns: &Columns,
    model: &Model,
    weighs_cases: bool,
) -> Result<(Batch, Vec<Notice>)> {
    let options = ReadOptions { weighs_cases, ..ReadOptions::default() };
    let open = |options: &ReadOptions, hints: &Hints| Table::of_columns(columns, options, hints);
    let mut queries = Queries::of_input(model, &options, |conventions, options| {
        open_table(open, model.columns(), conventions, options)
    })?;
    Ok((queries.all()?, queries.notices()))
}

/// Reads the results so far of some cases, as [`Queries::observe`] does from a file: their units'
/// other rows, and their own scores.
pub fn observed(columns: &Columns, model: &Model, cases: Names) -> Result<Joined> {
    let open = |options: &ReadOptions, hints: &Hints| Table::of_columns(columns, options, hints);
    let observed = Observed::of_table(open, model, &ReadOptions::default(), cases)?;
    parts(observed, cases)
}

/// The model as [`with_observed_labels`](crate::with_observed_labels) gives it for a file.
pub fn with_observed_labels(columns: &Columns, model: &Model) -> Result<Model> {
    let open = |options: &ReadOptions, hints: &Hints| Table::of_columns(columns, options, hints);
    crate::observed::extended(model, open, &ReadOptions::default())
}

/// The model as [`with_positions`](crate::with_positions) gives it for a file.
pub fn with_positions(columns: &Columns, model: &Model) -> Result<Model> {
    let open = |options: &ReadOptions, hints: &Hints| Table::of_columns(columns, options, hints);
    crate::queries::positions_in(model, open, &ReadOptions::default())
}

/// Joins results that have been read, as [`observed`] does those of a table.
pub fn join(results: &UnitResults, model: &Model, cases: Names) -> Result<Joined> {
    parts(Observed::joining(results, model, cases)?, cases)
}

/// The cases' history, their own scores, and the notices.
pub type Joined = (Option<History>, Option<Scores>, Vec<Notice>);

fn parts(observed: Observed, cases: Names) -> Result<Joined> {
    let scores = observed.scores(0..cases.count)?;
    Ok((observed.history, scores, observed.notices))
}
