//! New cases to predict for, in batches.

use std::path::Path;

use indexmap::IndexSet;
use labelrank::{Column, ColumnKind, Features, Labels, Model, Override, Scores};

use crate::aslib::{self, StepSeconds};
use crate::cases::{
    Cases, Id, Input, Plan, Schema, cell_names, feature_seconds, weights_and_counts,
};
use crate::conventions::Conventions;
use crate::error::{Error, Result, refuse};
use crate::notice::Notice;
use crate::observed::{Names, Observed};
use crate::offers::{Expected, OfferReader, labels_in_header, unlabeled};
use crate::options::ReadOptions;
use crate::per_label::{LabelColumn, LabelNames};
use crate::requests::{self, Requests};
use crate::summary::Role;
use crate::table::{Hints, Row, Table};
use crate::wording::purpose;

/// Some consecutive cases.
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The model's columns, in its order.
    pub features: Features<'static>,
    /// Each case's id, if the table has ids. One of several columns lists their cells, as `p1,A3`.
    pub ids: Option<Vec<String>>,
    /// The name of each case's unit, if the model [knows units](Model::knows_units) and the table names them.
    pub units: Option<Vec<String>>,
    /// Each case's scores so far, NaN for a label not yet tried, after [`Queries::observe`].
    pub observed: Option<Scores>,
    /// What each case asks for, under [`ReadOptions::takes_requests`]; empty if none asks for anything.
    pub overrides: Vec<Override>,
    lines: Vec<u64>,
    /// Each case's weight times its count, under [`ReadOptions::weighs_cases`].
    pub weights: Option<Vec<f64>>,
}

/// Reads cases with a model's columns, matched by name; other columns are ignored.
///
/// A plain table streams. A long one gives a case for each id; it is read whole, as is one with
/// a table of features.
pub struct Queries {
    cases: Cases,
    /// The whole input if it cannot stream, and how many of its cases were given out.
    held: Option<(Batch, usize)>,
    observed: Option<Observed>,
    offers: Option<(OfferReader, Labels)>,
    requests: Option<Requests>,
    step_seconds: Option<StepSeconds>,
    ids_are_units: bool,
    keeps_going: bool,
    weighs_cases: bool,
}

impl Queries {
    /// Opens a table, or the folder of an ASlib scenario.
    ///
    /// The id, the label column, the availability and the varying features come from the columns
    /// that `options` names, or else from those that the model remembers. Options that describe the
    /// target are not used.
    pub fn for_model(path: impl AsRef<Path>, model: &Model, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let open = |options: &ReadOptions, hints: &Hints| Table::open(path, options, hints);
        let mut queries = Self::of_input(model, options, |conventions, options| {
            match aslib::is_scenario(path) {
                true => aslib::open_queries(path, options),
                false => open_table(open, model.columns(), conventions, options),
            }
        })?;
        if options.takes_requests && model.cutoff().is_some() && queries.id().is_some() {
            queries.step_seconds = aslib::step_seconds(
                path,
                &Conventions::of(model)?.feature_steps,
                &options.beside(),
            )?;
        }
        Ok(queries)
    }

    /// `open` may complete the options.
    pub(crate) fn of_input(
        model: &Model,
        options: &ReadOptions,
        open: impl FnOnce(&Conventions, &mut ReadOptions) -> Result<Input>,
    ) -> Result<Self> {
        let (conventions, given) = (&Conventions::of(model)?, options);
        let mut options = ReadOptions {
            na: [&conventions.na[..], &options.na].concat(),
            group: None,
            fold_column: None,
            weight_column: None,
            count_column: None,
            ..options.clone()
        };
        let mut input = open(conventions, &mut options)?;
        input.require_constant_features();
        let is_named = |name: &String| input.parts.iter().any(|part| Id::is_in(&part.table, name));
        options.group = conventions
            .group
            .clone()
            .filter(|name| model.knows_units() && !options.keep_going && is_named(name));
        if options.weighs_cases {
            let trained = conventions.layout_under(&ReadOptions::default())?.count_column;
            options.weight_column =
                given.weight_column.clone().or(conventions.weight_column.clone().filter(is_named));
            options.count_column = given.count_column.clone().or(trained.filter(is_named));
        }
        options.feature_seconds = conventions
            .feature_seconds
            .clone()
            .filter(|name| options.takes_requests && is_named(name));
        let requests =
            Requests::open(input.main(), model, conventions).filter(|_| options.takes_requests);
        let ids_are_units = model.knows_units() && conventions.group.is_none();
        let mut plan = Plan::new(&input, &[], Schema::Given(model.columns()), &options)?;
        plan.follow(&input, conventions)?;
        let cases = Cases::new(input, plan.readers).skipping_missing_ids(options.skip_missing_id);
        if options.keep_going && !cases.can_stream() {
            refuse!(["`keep_going` needs one table with a row for each case"]);
        }
        let offers = open_offers(&cases.input, model, conventions, &options)?;
        let offers = offers.map(|reader| (reader, model.labels().clone()));
        Ok(Self {
            cases,
            held: None,
            observed: None,
            offers,
            requests,
            step_seconds: None,
            ids_are_units,
            keeps_going: options.keep_going,
            weighs_cases: options.weighs_cases,
        })
    }

    /// Reads the results so far of all cases, from a table that is laid out as the one that `model`
    /// learned from. Call it before [`next_batch`](Self::next_batch).
    ///
    /// A unit's rows are joined by the model's group, or else by id, and become the
    /// [history](Features::history) of its cases. A case's own scores are matched by id, and by
    /// position only if neither table has ids.
    pub fn observe(
        &mut self,
        path: impl AsRef<Path>,
        model: &Model,
        options: &ReadOptions,
    ) -> Result<()> {
        model.check_has_pairs()?;
        let mut all = match self.held.take() {
            Some((all, _)) => all,
            None => self.read(usize::MAX)?,
        };
        let id = self.id().map(|id| id.name.clone());
        let options = ReadOptions { id, ..options.clone() };
        let cases = Names {
            ids: all.ids.as_deref(),
            units: all.units.as_deref(),
            count: all.features.n_rows(),
        };
        let mut observed = Observed::read(path.as_ref(), model, &options, cases)?;
        if let Some(history) = observed.history.take() {
            all.features = all.features.with_history(history)?;
        }
        self.observed = Some(observed);
        self.held = Some((all, 0));
        Ok(())
    }

    /// The name of each column of the id; none if the batches have no ids.
    pub fn id_columns(&self) -> Vec<&str> {
        self.id().iter().flat_map(|id| &id.fields).map(|field| field.name.as_str()).collect()
    }

    /// One of a batch's ids as a cell for each of the [`id_columns`](Self::id_columns).
    pub fn id_cells(&self, id: &str) -> Vec<String> {
        self.id().map(|columns| columns.cells(id)).unwrap_or_default()
    }

    /// The column that gives the batches their units, unless their ids do.
    pub fn group_column(&self) -> Option<&str> {
        Some(&self.cases.frame.readers[self.group()?].name)
    }

    fn group(&self) -> Option<usize> {
        self.cases.frame.readers.iter().position(|reader| reader.role == Role::Group)
    }

    fn id(&self) -> Option<&Id> {
        self.cases.input.parts[0].id.as_ref()
    }

    /// The next cases, at most `max_rows` but at least one, or `None` at the end.
    ///
    /// From standard input, it gives those that have arrived, and waits only for the first.
    pub fn next_batch(&mut self, max_rows: usize) -> Result<Option<Batch>> {
        let max_rows = if self.keeps_going { 1 } else { max_rows.clamp(1, usize::MAX - 1) };
        if self.cases.can_stream() && self.held.is_none() {
            return Ok(Some(self.read(max_rows)?).filter(|batch| batch.features.n_rows() > 0));
        }
        let (all, start) = match self.held.take() {
            Some(held) => held,
            None => (self.read(usize::MAX)?, 0),
        };
        let end = all.features.n_rows().min(start.saturating_add(max_rows));
        let observed = self.observed.as_ref().map(|observed| observed.scores(start..end));
        let observed = observed.transpose()?.flatten();
        let batch = (start < end).then(|| Batch {
            observed,
            overrides: all.overrides.get(start..end).unwrap_or_default().to_vec(),
            lines: all.lines[start..end].to_vec(),
            features: all.features.select(&Vec::from_iter(start..end)),
            ids: all.ids.as_ref().map(|ids| ids[start..end].to_vec()),
            units: all.units.as_ref().map(|units| units[start..end].to_vec()),
            weights: all.weights.as_ref().map(|weights| weights[start..end].to_vec()),
        });
        self.held = Some((all, end));
        Ok(batch)
    }

    /// All the cases, in place of any batches. It waits for the end of a pipe.
    pub fn all(&mut self) -> Result<Batch> {
        let all = self.held.take().map_or_else(|| self.read(usize::MAX), |held| Ok(held.0))?;
        let observed = self.observed.as_ref().map(|it| it.scores(0..all.features.n_rows()));
        Ok(Batch { observed: observed.transpose()?.flatten(), ..all })
    }

    fn read(&mut self, max_rows: usize) -> Result<Batch> {
        let read = self.cases.read(max_rows, |case, row| {
            self.requests.iter_mut().try_for_each(|it| it.read(case, row))?;
            self.offers.iter_mut().try_for_each(|(offers, _)| offers.read(case, row))
        });
        if read.is_err() && self.keeps_going {
            // Taking the batch clears what the bad row left.
            drop(self.take_batch());
        }
        read.map_err(|error| self.cases.input.place(error))?;
        self.take_batch()
    }

    fn take_batch(&mut self) -> Result<Batch> {
        self.cases.require_working_memory()?;
        let (mut overrides, lines) = (
            self.requests.as_mut().map(Requests::take).unwrap_or_default(),
            self.cases.lines.clone(),
        );
        let seconds = match &self.step_seconds {
            Some(steps) => steps.of(self.cases.ids()).map(Some),
            None => feature_seconds(&self.cases),
        };
        let factors = self.weighs_cases.then(|| weights_and_counts(&self.cases)).transpose();
        let factors =
            factors.map_err(|error| self.cases.input.place(error))?.into_iter().flatten().flatten();
        let weights = factors.reduce(|a, b| a.into_iter().zip(b).map(|(a, b)| a * b).collect());
        let ids = self.cases.take_ids();
        let (frame, group) = (&self.cases.frame, self.group());
        let units = group
            .map(|index| cell_names(frame, index, 0..frame.n_rows()))
            .or_else(|| ids.clone().filter(|_| self.ids_are_units));
        let all = Vec::from_iter(
            (0..frame.readers.len()).filter(|&index| frame.readers[index].role == Role::Feature),
        );
        let mut features = self.cases.frame.take(&all)?;
        if let Some((offers, labels)) = &mut self.offers {
            let offers = offers.take(features.n_rows(), labels, None);
            features =
                features.with_offers(offers.map_err(|error| self.cases.input.place(error))?)?;
        }
        if let Some(seconds) = seconds.map_err(|error| self.cases.input.place(error))? {
            overrides.resize(seconds.len(), Override::default());
            overrides.iter_mut().zip(seconds).for_each(|(own, seconds)| {
                own.feature_seconds = Some(seconds).filter(|it| !it.is_nan())
            });
        }
        Ok(Batch { features, ids, units, observed: None, overrides, lines, weights })
    }

    /// Gives an error in one row of a batch that row's place in the table.
    pub fn place(&self, batch: &Batch, error: labelrank::Error) -> Error {
        match error {
            labelrank::Error::Row { row, cause, .. } if row < batch.lines.len() => {
                self.cases.input.place(Error::new(cause).at_line(batch.lines[row]))
            }
            error => error.into(),
        }
    }

    /// What the user should know about the cases read so far.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = self.cases.notices();
        notices.extend(self.offers.iter().flat_map(|(offers, _)| offers.notices()));
        notices.extend(self.observed.iter().flat_map(|observed| observed.notices.clone()));
        notices
    }
}

impl std::fmt::Debug for Queries {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Queries")
            .field("file", &self.cases.input.main().name())
            .finish_non_exhaustive()
    }
}

/// Where a model's labels are only positions: one that has all those of this table too, so that
/// [`Queries`] can read it. That reads the table, so a pipe will not do.
pub fn with_positions(
    model: &Model,
    path: impl AsRef<Path>,
    options: &ReadOptions,
) -> Result<Model> {
    positions_in(model, |options, hints| Table::open(path.as_ref(), options, hints), options)
}

pub(crate) fn positions_in(
    model: &Model,
    open: impl FnOnce(&ReadOptions, &Hints) -> Result<Table>,
    options: &ReadOptions,
) -> Result<Model> {
    if !model.is_unlabeled() {
        return Ok(model.clone());
    }
    let (conventions, mut options) =
        (Conventions::of(model)?, ReadOptions { features: None, ..options.clone() });
    let mut table =
        open_table(open, model.columns(), &conventions, &mut options)?.parts.swap_remove(0).table;
    let mut names = IndexSet::<String>::new();
    if let Some(name) = &options.label_column {
        let (mut column, mut row) = (LabelColumn::require(&table, name)?, Row::default());
        while table.read(&mut row)? {
            // A fault in the row is reported when the cases are read.
            names.extend(
                column.label(&row).ok().filter(|it| !names.contains(&**it)).map(String::from),
            );
            crate::limits::check("labels", names.len(), labelrank::limits::MAX_LABELS)?;
        }
    } else {
        if options.varying.is_empty() {
            options.varying = conventions.offers.clone().unwrap_or_default().varying;
        }
        names.extend(labels_in_header(&table, &options).unwrap_or_default());
    }
    let known = LabelNames::new(model.labels(), &conventions.label_patterns);
    Ok(model
        .with_positions(&Vec::from_iter(names.into_iter().filter(|it| known.find(it).is_none())))?)
}

/// Sets the id and label columns of `options` to those that the table has.
pub(crate) fn open_table(
    open: impl FnOnce(&ReadOptions, &Hints) -> Result<Table>,
    columns: &[Column],
    conventions: &Conventions,
    options: &mut ReadOptions,
) -> Result<Input> {
    let schema = Schema::Given(columns);
    let id = options.id.clone().or_else(|| conventions.id.clone());
    let mut hints = schema.hints(&ReadOptions { id: id.clone(), ..options.clone() });
    hints.follow(conventions);
    hints.streams = true;
    hints.optional.extend(
        requests::KEYS.iter().filter(|_| options.takes_requests).map(|&key| key.to_owned()),
    );
    let mut texts = columns.iter().filter(|it| it.kind() == ColumnKind::Text);
    hints.chat = texts.next().filter(|_| texts.next().is_none()).map(|it| it.name().to_owned());
    if options.keep_going {
        hints.id = id.clone().filter(|name| !name.contains(','));
        (hints.keeps_going, hints.features) =
            (true, columns.iter().map(|it| it.name().to_owned()).collect());
    }
    let mut table = open(options, &hints)?;
    let is_unlabeled = conventions.offers.as_ref().is_some_and(|it| it.is_unlabeled);
    let lacks_labels = conventions.label_column.as_ref().is_some_and(|it| !Id::is_in(&table, it));
    if is_unlabeled && lacks_labels && options.label_column.is_none() {
        options.id.clone_from(&id);
        unlabeled::number_rows(&mut table, options)?;
    }
    let present = |name: &Option<String>| name.clone().filter(|name| Id::is_in(&table, name));
    if let Some(name) = &options.label_column {
        LabelColumn::require(&table, name)?;
    }
    let needs_id =
        options.id.is_some() || options.label_column.is_some() || options.features.is_some();
    options.id = id.filter(|id| needs_id || Id::is_in(&table, id));
    // A stream answers every request.
    options.skip_missing_id |=
        conventions.skip_missing_id && options.id.is_some() && !options.keep_going;
    if options.skip_missing_id && options.id.is_none() {
        refuse!(["`skip_missing_id` needs `id`"]);
    }
    if (options.id.is_some() || conventions.is_one_case()) && options.label_column.is_none() {
        options.label_column = present(&conventions.label_column);
    }
    if conventions.is_one_case() {
        options.scores.extend(conventions.scores.iter().flat_map(|it| it.names.clone()));
    }
    table.read_as_queries(options.id.is_none());
    Input::new(table, options, &hints)
}

/// `None` if every case has every label, and the model has no varying features.
fn open_offers(
    input: &Input,
    model: &Model,
    conventions: &Conventions,
    options: &ReadOptions,
) -> Result<Option<OfferReader>> {
    let mut columns = conventions.offers.clone().unwrap_or_default();
    columns.is_unlabeled = model.is_unlabeled();
    if !options.varying.is_empty() {
        columns.varying.clone_from(&options.varying);
    }
    if !options.available.is_empty() {
        columns.available.clone_from(&options.available);
        columns.restricted.clear();
    }
    let lists_labels = conventions.offers.is_some() && options.label_column.is_some();
    let mut names = columns.varying.iter().chain(&columns.available).peekable();
    if names.peek().is_none() && !lists_labels && model.varying_columns().is_empty() {
        return Ok(None);
    }
    if let (None, Some(label)) = (&options.label_column, &conventions.label_column)
        && names.any(|name| !name.contains('*'))
    {
        if let Some(id) = &conventions.id {
            Id::require(input.main(), id, &purpose("id"))?;
        }
        LabelColumn::require(input.main(), label)?;
    }
    let expected = Expected {
        labels: Some(model.labels()),
        label_patterns: &conventions.label_patterns,
        columns: Some(model.varying_columns()),
        bare: Some(&columns.bare),
        taken: Vec::new(),
    };
    let reader = OfferReader::open(input.main(), options, &columns, expected);
    let mut reader = reader.map_err(|error| input.place(error))?;
    reader.follow(conventions);
    Ok(Some(reader))
}
