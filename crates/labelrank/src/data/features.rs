//! Feature tables as the user has them, before any encoding.

use std::borrow::Cow;
use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::labels::first_repeat;
use super::{History, Molecule, Offers, SparseRows};
use crate::base::{Error, Random, Result, limits};
use crate::data::stored;
use crate::math::gather;

/// What a column's cells mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum ColumnKind {
    /// A number.
    Number,
    /// 0 for false, 1 for true.
    Boolean,
    /// Days since 1970-01-01, with the time of day as a fraction.
    Date,
    /// An index into the column's [levels](Column::levels).
    Category,
    /// Free text, as an index into the column's levels, which are the distinct texts.
    Text,
    /// A molecule, as an index into the column's levels, which are SMILES strings.
    Molecule,
}

/// The name and kind of a feature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Column {
    name: String,
    kind: ColumnKind,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    levels: Arc<[String]>,
    /// One for each level, if those are SMILES.
    #[serde(skip)]
    molecules: Arc<[Molecule]>,
}

impl Column {
    /// A column of the given kind. For one with levels, see [`Column::category`].
    pub fn new(name: impl Into<String>, kind: ColumnKind) -> Self {
        Self { name: name.into(), kind, levels: Arc::default(), molecules: Arc::default() }
    }

    /// A column whose cells are indices into `levels`. Models match levels by name.
    pub fn category(name: impl Into<String>, levels: Vec<String>) -> Self {
        Self { levels: levels.into(), ..Self::new(name, ColumnKind::Category) }
    }

    /// A column whose cells are indices into distinct `texts`. Models learn from their words.
    pub fn text(name: impl Into<String>, texts: Vec<String>) -> Self {
        Self { kind: ColumnKind::Text, ..Self::category(name, texts) }
    }

    /// A column whose cells are indices into molecules, each with a distinct name such as its SMILES.
    /// Models learn from how alike they are.
    pub fn molecules(name: impl Into<String>, molecules: Vec<(String, Molecule)>) -> Self {
        let (levels, molecules): (Vec<_>, Vec<_>) = molecules.into_iter().unzip();
        Self {
            levels: levels.into(),
            molecules: molecules.into(),
            ..Self::new(name, ColumnKind::Molecule)
        }
    }

    /// The same column under another name.
    #[must_use]
    pub fn named(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The molecule of a cell, unless that is missing.
    pub(crate) fn molecule(&self, cell: f64) -> Option<&Molecule> {
        self.molecules.get(cell as usize).filter(|_| !cell.is_nan())
    }

    /// Whether two cells are the same, as two spellings of one molecule are.
    pub(crate) fn agrees(&self, a: f64, b: f64) -> bool {
        a == b || self.molecule(a).is_some_and(|it| Some(it) == self.molecule(b))
    }

    /// One of its cells, in the user's terms.
    pub(crate) fn spell(&self, cell: f64) -> String {
        let date = || jiff::Timestamp::from_second((cell * 86_400.0).round() as i64).ok();
        match (self.kind, self.levels.get(cell as usize)) {
            (ColumnKind::Category | ColumnKind::Molecule, Some(level)) => level.clone(),
            (ColumnKind::Boolean, _) => (cell > 0.0).to_string(),
            (ColumnKind::Date, _) => date().map_or_else(
                || cell.to_string(),
                |it| {
                    it.strftime("%Y-%m-%d %H:%M").to_string().trim_end_matches(" 00:00").to_owned()
                },
            ),
            _ => format!("{cell:?}").trim_end_matches(".0").to_owned(),
        }
    }

    /// Whether its cells are indices into its levels.
    pub fn is_coded(&self) -> bool {
        matches!(self.kind, ColumnKind::Category | ColumnKind::Text | ColumnKind::Molecule)
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the cells mean.
    pub fn kind(&self) -> ColumnKind {
        self.kind
    }

    /// The names of a category's values; empty for other kinds.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    pub(crate) fn to_record(&self) -> stored::Column {
        stored::Column {
            name: self.name.clone(),
            kind: self.kind,
            levels: self.levels.to_vec(),
            molecules: self.molecules.iter().map(|it| it.counts().to_vec()).collect(),
        }
    }

    pub(crate) fn from_record(
        stored::Column { name, kind, levels, molecules }: stored::Column,
    ) -> Self {
        Self {
            name,
            kind,
            levels: levels.into(),
            molecules: molecules.into_iter().map(|it| Molecule(it.into())).collect(),
        }
    }

    fn check(&self, row: usize, value: f64) -> Result<()> {
        let is_level = value >= 0.0 && value < self.levels.len() as f64 && value.fract() == 0.0;
        let cause = if value.is_infinite() {
            "the number is infinite".to_owned()
        } else if value.abs() > limits::MAX_MAGNITUDE {
            format!("{value:e} is past the limit of {:e}", limits::MAX_MAGNITUDE)
        } else if self.is_coded() && !value.is_nan() && !is_level {
            format!("{value} is not the index of one of the {} levels", self.levels.len())
        } else {
            return Ok(());
        };
        Err(Error::row(row, Some(&self.name), cause))
    }
}

/// A table of features, row after row, in which NaN is a missing cell. It may have no columns.
#[derive(Clone, Debug)]
pub struct Features<'a> {
    columns: Cow<'a, [Column]>,
    n_rows: usize,
    values: Cow<'a, [f64]>,
    offers: Option<Arc<Offers>>,
    sparse: Option<Arc<SparseRows>>,
    history: Option<Arc<History>>,
}

impl<'a> Features<'a> {
    /// Takes or borrows `n_rows` rows with one value for each column.
    pub fn new(
        columns: Vec<Column>,
        n_rows: usize,
        values: impl Into<Cow<'a, [f64]>>,
    ) -> Result<Self> {
        limits::check("features", columns.len(), limits::MAX_FEATURES)?;
        if let Some(name) = first_repeat(columns.iter().map(Column::name)) {
            return Err(Error::Data(format!("two features are named {name:?}")));
        }
        for column in &columns {
            if let Some(level) = first_repeat(column.levels.iter().map(String::as_str)) {
                return Err(Error::Data(format!(
                    "feature {:?} has two levels named {level:?}",
                    column.name
                )));
            }
        }
        Self::with_checked_columns(columns.into(), n_rows, values.into())
    }

    /// Checks only the values.
    pub(crate) fn with_checked_columns(
        columns: Cow<'a, [Column]>,
        n_rows: usize,
        values: Cow<'a, [f64]>,
    ) -> Result<Self> {
        let width = columns.len();
        limits::check_table(n_rows, width)?;
        if values.len() != n_rows * width {
            let found = values.len();
            return Err(Error::Data(format!(
                "{found} values do not fill {n_rows} rows of {width} features"
            )));
        }
        // Without an early exit, the common all-numeric check vectorises.
        let too_large = values.iter().fold(false, |any, x| any | (x.abs() > limits::MAX_MAGNITUDE));
        if too_large || columns.iter().any(Column::is_coded) {
            for (row, cells) in values.chunks_exact(width).enumerate() {
                columns.iter().zip(cells).try_for_each(|(column, &x)| column.check(row, x))?;
            }
        }
        Ok(Self { columns, n_rows, values, offers: None, sparse: None, history: None })
    }

    /// Takes or borrows rows of `n_features` numbers, and names the columns `x0`, `x1` and so on.
    pub fn numeric(n_features: usize, values: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        limits::check("features", n_features, limits::MAX_FEATURES)?;
        let values = values.into();
        let columns = (0..n_features).map(|j| Column::new(format!("x{j}"), ColumnKind::Number));
        Self::new(columns.collect(), values.len().checked_div(n_features).unwrap_or(0), values)
    }

    /// Says which labels each row can have, and what describes them there. A label that is not
    /// available is never learned from, and is ranked after all that are.
    pub fn with_offers(self, offers: Offers) -> Result<Self> {
        if offers.n_cases() != self.n_rows {
            let (found, expected) = (offers.n_cases(), self.n_rows);
            return Err(Error::Data(format!(
                "there are {expected} rows of features but {found} cases of offers"
            )));
        }
        Ok(Self { offers: Some(Arc::new(offers)), ..self })
    }

    /// Adds sparse features beside the columns.
    pub fn with_sparse(self, sparse: SparseRows) -> Result<Self> {
        if sparse.n_rows() != self.n_rows {
            let (found, expected) = (sparse.n_rows(), self.n_rows);
            return Err(Error::Data(format!(
                "there are {expected} rows of features but {found} sparse ones"
            )));
        }
        Ok(Self { sparse: Some(Arc::new(sparse)), ..self })
    }

    /// Adds the earlier results of each row's unit. Every answer of a model that
    /// [knows units](crate::Model::knows_units) then follows them.
    pub fn with_history(self, history: History) -> Result<Self> {
        if history.rows.len() != self.n_rows {
            let (found, expected) = (history.rows.len(), self.n_rows);
            return Err(Error::Data(format!(
                "there are {expected} rows of features but {found} units"
            )));
        }
        Ok(Self { history: Some(Arc::new(history)), ..self })
    }

    /// The history, if there is one.
    pub fn history(&self) -> Option<&History> {
        self.history.as_deref()
    }

    /// The sparse features, if there are any.
    pub fn sparse(&self) -> Option<&SparseRows> {
        self.sparse.as_deref()
    }

    /// The offers, if there are any.
    pub fn offers(&self) -> Option<&Offers> {
        self.offers.as_deref()
    }

    /// The columns of the offers' varying features.
    pub fn varying_columns(&self) -> &[Column] {
        self.offers().map_or(&[], |offers| offers.features().columns())
    }

    /// The columns.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// All cells, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The cells of one row. Panics if there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns.len()..][..self.columns.len()]
    }

    /// A copy of the given rows. Panics if one does not exist.
    pub fn select(&self, rows: &[usize]) -> Features<'static> {
        let values = gather(&self.values, self.columns.len(), rows).into();
        let offers = self.offers().map(|offers| Arc::new(offers.select(rows)));
        let sparse = self.sparse().map(|sparse| Arc::new(sparse.select(rows)));
        Features {
            columns: self.columns.to_vec().into(),
            n_rows: rows.len(),
            values,
            offers,
            sparse,
            history: self.history().map(|history| Arc::new(history.select(rows))),
        }
    }

    /// A copy in which one column has the same cell in every row.
    pub(crate) fn with_cell(&self, column: usize, cell: f64) -> Self {
        let mut copy = self.clone();
        copy.values
            .to_mut()
            .chunks_exact_mut(self.columns.len())
            .for_each(|row| row[column] = cell);
        copy
    }

    /// A copy in which one column has the cells of random rows of `pool`.
    pub(crate) fn with_cells_of(
        &self,
        pool: &Features,
        column: usize,
        random: &mut Random,
    ) -> Self {
        let mut copy = self.clone();
        for row in copy.values.to_mut().chunks_exact_mut(self.columns.len()) {
            row[column] = pool.row(random.random_range(0..pool.n_rows))[column];
        }
        copy
    }
}
