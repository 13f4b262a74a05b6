//! New cases to predict for, in batches.

use std::path::Path;

use labelrank::{Column, Features, Model, Scores};

use crate::cases::{Cases, Id, Input, Plan, Schema};
use crate::error::refuse;
use crate::observed::Observed;
use crate::table::Table;
use crate::wording::{option, purpose};
use crate::{Conventions, ReadOptions, Result, aslib, notice};

/// Some consecutive cases.
#[derive(Debug)]
#[non_exhaustive]
pub struct Batch {
    /// The model's columns, in its order.
    pub features: Features<'static>,
    /// Each case's id, if the table has ids. One of several columns lists their cells, as `p1,A3`.
    pub ids: Option<Vec<String>>,
    /// Each case's results so far, NaN for a label not yet tried, after [`Queries::observe`].
    pub observed: Option<Scores>,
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
}

impl Queries {
    /// Opens a table, or the folder of an ASlib scenario.
    ///
    /// The id and label columns of `conventions` are used if the table has them and `options`
    /// names no others. Options that describe the target are not used.
    pub fn open(
        path: impl AsRef<Path>,
        columns: &[Column],
        conventions: &Conventions,
        options: &ReadOptions,
    ) -> Result<Self> {
        let schema = Schema::Given(columns);
        let options = ReadOptions {
            na: [&conventions.na[..], &options.na].concat(),
            group: None,
            fold_column: None,
            weight_column: None,
            ..options.clone()
        };
        let mut input = match path.as_ref() {
            folder if folder.is_dir() => aslib::open_queries(folder, &options)?,
            file => open_table(file, schema, conventions, options.clone())?,
        };
        input.require_constant_features();
        let mut plan = Plan::new(&input, &[], schema, &options)?;
        plan.follow(conventions);
        let cases = Cases::new(input, plan.readers).skipping_missing_ids(options.skip_missing_id);
        Ok(Self { cases, held: None, observed: None })
    }

    /// Reads the results so far of all cases, from a table that is laid out as the one that `model`
    /// learned its scores from. Call it before [`next_batch`](Self::next_batch).
    ///
    /// Rows are matched by id, and by position only if neither table has ids.
    pub fn observe(
        &mut self,
        path: impl AsRef<Path>,
        model: &Model,
        options: &ReadOptions,
    ) -> Result<()> {
        let all = match self.held.take() {
            Some((all, _)) => all,
            None => self.read(usize::MAX)?,
        };
        let id = self.id_column().map(str::to_owned);
        let options = ReadOptions { id, ..options.clone() };
        let (ids, n_cases) = (all.ids.as_deref(), all.features.n_rows());
        self.observed = Some(Observed::read(path.as_ref(), model, &options, ids, n_cases)?);
        self.held = Some((all, 0));
        Ok(())
    }

    /// The name of the id column, or the list of several, if the batches have ids.
    pub fn id_column(&self) -> Option<&str> {
        self.id().map(|id| id.name.as_str())
    }

    /// The name of each column of the id; none if the batches have no ids.
    pub fn id_columns(&self) -> Vec<&str> {
        self.id().iter().flat_map(|id| &id.fields).map(|field| field.name.as_str()).collect()
    }

    /// One of a batch's ids as a cell for each of the [`id_columns`](Self::id_columns).
    pub fn id_cells(&self, id: &str) -> Vec<String> {
        self.id().map(|columns| columns.cells(id)).unwrap_or_default()
    }

    fn id(&self) -> Option<&Id> {
        self.cases.input.parts[0].id.as_ref()
    }

    /// The next cases, at most `max_rows` but at least one, or `None` at the end.
    pub fn next_batch(&mut self, max_rows: usize) -> Result<Option<Batch>> {
        let max_rows = max_rows.max(1);
        if self.cases.can_stream() && self.held.is_none() {
            return Ok(Some(self.read(max_rows)?).filter(|batch| batch.features.n_rows() > 0));
        }
        let (all, start) = match self.held.take() {
            Some(held) => held,
            None => (self.read(usize::MAX)?, 0),
        };
        let end = all.features.n_rows().min(start.saturating_add(max_rows));
        let observed = self.observed.as_ref().map(|observed| observed.scores(start..end));
        let observed = observed.transpose()?;
        let batch = (start < end).then(|| Batch {
            observed,
            features: all.features.select(&Vec::from_iter(start..end)),
            ids: all.ids.as_ref().map(|ids| ids[start..end].to_vec()),
        });
        self.held = Some((all, end));
        Ok(batch)
    }

    fn read(&mut self, max_rows: usize) -> Result<Batch> {
        self.cases.read(max_rows, |_, _| Ok(())).map_err(|error| self.cases.input.place(error))?;
        self.cases.require_working_memory()?;
        let all = Vec::from_iter(0..self.cases.frame.readers.len());
        let features = self.cases.frame.take(&all)?;
        Ok(Batch { features, ids: self.cases.take_ids(), observed: None })
    }

    /// What the user should know about the cases read so far.
    pub fn notices(&self) -> Vec<String> {
        let mut notices = self.cases.notices();
        notices.extend(self.observed.iter().flat_map(|observed| observed.notices.clone()));
        notice::sentences(&notices)
    }
}

impl std::fmt::Debug for Queries {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Queries")
            .field("file", &self.cases.input.main().name())
            .finish_non_exhaustive()
    }
}

fn open_table(
    path: &Path,
    schema: Schema,
    conventions: &Conventions,
    mut options: ReadOptions,
) -> Result<Input> {
    let id = options.id.clone().or_else(|| conventions.id.clone());
    let mut hints = schema.hints(&ReadOptions { id: id.clone(), ..options.clone() });
    hints.decimal = conventions.decimal;
    hints.streams = true;
    let table = Table::open(path, &options, &hints)?;
    let present =
        |name: &Option<String>| name.clone().filter(|name| matches!(table.find(name), Ok(Some(_))));
    if let Some(name) = &options.label_column {
        table.require(name, purpose("label_column"))?;
    }
    let needs_id =
        options.id.is_some() || options.label_column.is_some() || options.features.is_some();
    options.id = id.filter(|id| needs_id || Id::is_in(&table, id));
    if options.skip_missing_id && options.id.is_none() {
        refuse!([option("skip_missing_id"), " needs ", option("id")]);
    }
    if options.id.is_some() && options.label_column.is_none() {
        options.label_column = present(&conventions.label_column);
    }
    Input::new(table, &options, &hints)
}
