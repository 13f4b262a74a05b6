//! Reading one column's cells as values of one kind.

use indexmap::IndexSet;
use labelrank::{Column, ColumnKind, Molecule};

use super::levels::Levels;
use super::{molecules, typing};
use crate::cell::{Scale, Style, is_date, is_number, short_iso};
use crate::error::{Error, Result};
use crate::notice::{Difference, Notice};
use crate::summary::Role;
use crate::table::{Cell, Field, Row};
use crate::wording::{Tally, phrase, quoted};

/// Where a column's kind comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// The look of a file's cells.
    Guess,
    /// The user, the file's format or a model.
    Given,
    /// The same, or the types of the cells, in a frame. There a date may be a number of days,
    /// or a year or month alone.
    Frame,
}

pub struct ColumnReader {
    /// The feature's name, which a model may spell otherwise than the header does.
    pub name: String,
    pub field: Field,
    /// Which of the input's tables has the column.
    pub part: usize,
    pub role: Role,
    /// Whether the user named it as a feature of some kind.
    pub is_asked: bool,
    /// `None` until a cell has a value.
    pub(super) kind: Option<ColumnKind>,
    pub(super) origin: Origin,
    pub(super) levels: Levels,
    /// One for each level, if those are SMILES.
    molecules: Vec<Molecule>,
    /// The line and text of a category's first cell that is neither a number nor a date.
    pub(super) first_word: Option<(u64, String)>,
    unseen: Tally,
    /// The first few cells that a model does not know.
    unseen_levels: IndexSet<String>,
    /// How many cases have a value.
    pub(super) n_filled: usize,
    /// Where two rows of one id first differ here.
    pub(super) difference: Option<Difference>,
    /// An error that counts only if the column is kept.
    pub(super) fault: Option<Error>,
}

impl ColumnReader {
    pub fn fixed(field: Field, part: usize, role: Role, kind: ColumnKind) -> Self {
        Self {
            name: field.name.clone(),
            field,
            part,
            role,
            is_asked: false,
            kind: Some(kind),
            origin: Origin::Given,
            levels: Levels::default(),
            molecules: Vec::new(),
            first_word: None,
            unseen: Tally::default(),
            unseen_levels: IndexSet::new(),

            n_filled: 0,
            difference: None,
            fault: None,
        }
    }

    /// A feature whose kind follows from its first cells.
    pub fn guessed<'a>(field: Field, part: usize, sample: impl Iterator<Item = Cell<'a>>) -> Self {
        Self {
            kind: typing::guess(sample, field.notation.missing()),
            origin: Origin::Guess,
            ..Self::fixed(field, part, Role::Feature, ColumnKind::Number)
        }
    }

    /// A feature of a frame, of the given kind or else that of its first cells' types.
    pub fn typed<'a>(
        field: Field,
        name: &str,
        kind: Option<ColumnKind>,
        sample: impl Iterator<Item = Cell<'a>>,
    ) -> Self {
        Self {
            kind: kind.or_else(|| typing::of_types(sample)),
            ..Self::fixed(field, 0, Role::Feature, ColumnKind::Number).in_frame(name)
        }
    }

    /// A feature that a model expects.
    pub fn expected(field: Field, part: usize, column: &Column) -> Self {
        // Free text and molecules are expected to be new.
        let known = if column.kind() == ColumnKind::Category { column.levels() } else { &[] };
        Self {
            name: column.name().to_owned(),
            levels: Levels::known(known),
            ..Self::fixed(field, part, Role::Feature, column.kind())
        }
    }

    /// The same for a frame's column, whose name stays exactly as it is.
    pub fn in_frame(mut self, name: &str) -> Self {
        (self.name, self.field.name) = (name.to_owned(), name.to_owned());
        Self { origin: Origin::Frame, ..self }
    }

    /// Reads the column as the training table's was.
    pub fn follow(&mut self, training: Style) -> Result<()> {
        let has_percentages = self.field.notation.style().scale != Scale::Plain;
        if self.kind == Some(ColumnKind::Number)
            && has_percentages
            && training.scale == Scale::Plain
        {
            let cause = "the column has percentages, but the model learned plain numbers, so 45% may be 45 or 0.45; write them as they were in training";
            return Err(Error::new(cause).in_column(&self.field.name));
        }
        self.field.notation.follow(training);
        Ok(())
    }

    /// Whether two rows of one id differ here.
    pub fn varies(&self) -> bool {
        self.difference.is_some()
    }

    /// The line on which they first do.
    pub fn first_difference(&self) -> u64 {
        self.difference.as_ref().map_or(0, |it| it.place.first_line)
    }

    /// Whether two values are the same, as two spellings of one molecule are.
    pub(super) fn agrees(&self, a: f64, b: f64) -> bool {
        a == b || self.molecules.get(a as usize).is_some_and(|it| *it == self.molecules[b as usize])
    }

    pub fn match_levels_exactly(&mut self, is_exact: bool) {
        self.levels.is_exact = is_exact;
    }

    /// What a model should remember of this column.
    pub fn style(&self) -> Style {
        let Style { scale, day_first } = self.field.notation.style();
        match self.kind {
            Some(ColumnKind::Number) => Style { scale, day_first: None },
            Some(ColumnKind::Date) => Style { day_first, ..Style::default() },
            _ => Style::default(),
        }
    }

    /// The value of this column's cell, or NaN if it is missing.
    #[inline]
    pub(super) fn read(&mut self, row: &Row) -> Result<f64> {
        match self.kind {
            Some(ColumnKind::Number) => match self.field.number(row)? {
                Some(count) if self.role == Role::Count && count.fract() > 0.0 => {
                    let cause = phrase![
                        format!("the count {count} is no whole number; "),
                        "sampling weights go in `weight_column`"
                    ];
                    Err(self.field.place(row, Error::new(cause)))
                }
                Some(number) if matches!(self.role, Role::Weight | Role::Count) && number < 0.0 => {
                    let cause = format!("the {} {number} is negative", self.role);
                    Err(self.field.place(row, Error::new(cause)))
                }
                Some(number) => Ok(number),
                None => self.convert(row, ColumnKind::Number),
            },
            Some(ColumnKind::Date) => self.date(row),
            Some(ColumnKind::Boolean) => self.boolean(row),
            Some(_) => self.level(row),
            None => self.first_value(row),
        }
    }

    fn first_value(&mut self, row: &Row) -> Result<f64> {
        let cell = std::iter::once(self.field.value(row));
        self.kind = match self.origin {
            Origin::Frame => typing::of_types(cell),
            _ => typing::guess(cell, self.field.notation.missing()),
        };
        if self.kind.is_some() {
            return self.read(row);
        }
        self.field.check_is_plain(row)?;
        if !self.field.is_missing(row) {
            let error = Error::bad_cell(self.field.cell(row), "is a spreadsheet's error");
            self.fault.get_or_insert(self.field.place(row, error));
        }
        Ok(f64::NAN)
    }

    fn date(&self, row: &Row) -> Result<f64> {
        let date = self.field.date(row).map_err(|error| match self.origin {
            Origin::Guess => error.with_remedy(phrase![", or leave the column out with `ignore`"]),
            _ => error,
        });
        date?.map_or_else(|| self.convert(row, ColumnKind::Date), Ok)
    }

    /// The value of a cell whose type is not the column's.
    fn convert(&self, row: &Row, kind: ColumnKind) -> Result<f64> {
        let spelling = self.field.cell(row);
        let value = match (self.field.value(row), kind, self.origin) {
            (Cell::Bool(truth), ColumnKind::Number, Origin::Given | Origin::Frame) => {
                Some(truth.into())
            }
            (Cell::Number(days), ColumnKind::Date, Origin::Frame) => Some(days),
            (Cell::Name(_), ColumnKind::Date, Origin::Frame) => short_iso(spelling),
            _ => None,
        };
        value.ok_or_else(|| self.field.place(row, self.stray(spelling, kind)))
    }

    fn boolean(&mut self, row: &Row) -> Result<f64> {
        if self.field.is_missing(row) {
            return Ok(f64::NAN);
        }
        self.field.check_is_plain(row)?;
        let truth = self.field.boolean(row);
        if truth.is_none() && !self.field.notation.is_missing(self.field.cell(row)) {
            self.add_unseen(row);
        }
        Ok(truth.map_or(f64::NAN, f64::from))
    }

    fn level(&mut self, row: &Row) -> Result<f64> {
        let cell = self.field.value(row);
        // Text that is a level has passed the checks below. A model's levels have not.
        if let Cell::Text(text) = cell
            && let Some(level) = self.levels.found(text)
        {
            return Ok(level as f64);
        }
        let spelling = self.field.cell(row);
        if self.is_missing_level(row, cell, spelling) {
            return Ok(f64::NAN);
        }
        self.field.check_is_plain(row)?;
        if self.role != Role::Feature {
            let check = self.field.check_is_no_error(row);
            check.map_err(|error| error.with_remedy("; correct it".into()))?;
        }
        if self.origin == Origin::Guess {
            if self.fault.is_none() {
                self.fault = self.field.check_is_no_error(row).err();
            }
            let is_word = |text| !is_number(text) && !is_date(text);
            if self.first_word.is_none() && matches!(cell, Cell::Text(text) if is_word(text)) {
                self.first_word = Some((row.line, spelling.to_owned()));
            }
        }
        let level = self.levels.intern(cell, spelling)?;
        if self.kind == Some(ColumnKind::Molecule) && level >= self.molecules.len() {
            let parsed = molecules::parse(spelling).inspect_err(|_| self.levels.forget_last());
            self.molecules.push(parsed.map_err(|error| self.field.place(row, error))?);
        }
        if self.levels.is_unseen(level) {
            self.add_unseen(row);
        }
        Ok(level as f64)
    }

    fn is_missing_level(&self, row: &Row, cell: Cell, spelling: &str) -> bool {
        let missing = self.field.notation.missing();
        match cell {
            // `NA` may well name a group, as it does North America.
            _ if self.role != Role::Feature => spelling.is_empty(),
            // A model knows best whether `NA` was a level in its own table.
            Cell::Text(_) | Cell::Name(_) if self.levels.has_model() => {
                missing.contains(spelling)
                    && (missing.has_code(spelling) || self.levels.exactly(spelling).is_none())
            }
            Cell::Name(_) if spelling.is_empty() => self.origin != Origin::Frame,
            _ => self.field.is_missing(row),
        }
    }

    fn add_unseen(&mut self, row: &Row) {
        const MAX_NAMED: usize = 10;
        let cell = self.field.cell(row);
        self.unseen.add(row.line);
        if self.unseen_levels.len() < MAX_NAMED && !self.unseen_levels.contains(cell) {
            self.unseen_levels.insert(cell.to_owned());
        }
    }

    pub(super) fn stray(&self, cell: &str, kind: ColumnKind) -> Error {
        let expected = if kind == ColumnKind::Date { "date such as 2024-01-31" } else { "number" };
        if self.origin != Origin::Guess {
            return Error::bad_cell(cell, &format!("is not a {expected}"));
        }
        let cause = format!("{} is not a {expected}, as most of the column is", quoted(cell));
        Error::new(cause).with_remedy(phrase![
            "; correct it, read it as missing with `na`, or name the column in `categorical` or \
             `ignore`"
        ])
    }

    pub fn kind(&self) -> Option<ColumnKind> {
        self.kind
    }

    pub fn n_levels(&self) -> usize {
        self.levels.names().len()
    }

    pub fn level_names(&self) -> impl Iterator<Item = &str> {
        self.levels.names().iter().map(String::as_str)
    }

    /// The column for the values read since the last call.
    pub(super) fn take_column(&mut self) -> Column {
        match self.kind.unwrap_or(ColumnKind::Number) {
            ColumnKind::Category => Column::category(&self.name, self.levels.take()),
            ColumnKind::Text => Column::text(&self.name, self.levels.take()),
            ColumnKind::Molecule => Column::molecules(
                &self.name,
                self.levels.take().into_iter().zip(self.molecules.drain(..)).collect(),
            ),
            kind => Column::new(&self.name, kind),
        }
    }

    /// Where the cells read so far are not what a model expects.
    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        let unseen = self.unseen.any().map(|rows| {
            let levels = self.unseen_levels.iter().cloned().collect();
            Notice::UnseenCategories { column: self.name.clone(), rows, levels }
        });
        unseen.into_iter()
    }
}
