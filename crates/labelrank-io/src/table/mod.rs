//! A file of any format as a header and a stream of rows.

mod arff;
mod columns;
mod decoding;
mod delimited;
mod field;
mod header;
mod json;
mod lines;
mod parquet;
mod pipe;
mod positions;
mod preflib;
mod row;
mod source;
mod stream;
mod tidy;
mod two_rows;
mod vectors;
mod workbook;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use columns::{Columns, Value, Values};
pub use field::Field;
pub use header::{Header, Hints};
use labelrank::ColumnKind;
pub use row::{Cell, Row};
use source::Source;

pub use self::parquet::silence_caught_panics;
pub use self::positions::POSITION;
use self::positions::Positions;
use self::row::Rows;
use self::tidy::Tidier;
pub use self::vectors::vectors_among;
use crate::cell::{Missing, Notation};
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::memory::Meter;
use crate::notice::Notice;
use crate::options::{Decimal, ReadOptions};
use crate::wording::Phrase;

/// How many rows are read ahead to learn how the columns are written.
const SAMPLE_ROWS: usize = 1_000;
/// The error that stands for a list which is no ranking.
const OTHER_LIST: &str = "a list that is not of labels";

/// What a file's format says of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    Nothing,
    /// It holds only nulls, for want of any type.
    Empty,
    Kind(ColumnKind),
    /// Rankings of these labels.
    Ranking(Vec<String>),
}

pub struct Table {
    name: String,
    counts_rows: bool,
    has_counts: bool,
    durations: Vec<usize>,
    files: Vec<(String, u64)>,
    pub header: Header,
    header_pairs: Vec<[String; 2]>,
    declared: Vec<Declared>,
    notations: Vec<Notation>,
    decimal: Option<Decimal>,
    delimiter: Option<u8>,
    rows: Rows,
    /// Only for a grid. Where the format declares the columns, every row is data.
    tidier: Option<Tidier>,
    /// A column, and the number that a row must have there to be read.
    filter: Option<(usize, f64)>,
    positions: Option<Positions>,
    notices: Vec<Phrase>,
    meter: Meter,
}

impl Table {
    pub fn open(path: &Path, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let source = Source::open(path, options, hints)
            .map_err(|error| error.in_file(source::display_name(path)))?;
        let (name, files) = (source.name.clone(), source.files.clone());
        Self::new(source, options, hints).map_err(|error| {
            if error.file().is_some() { error } else { error.in_part_of(&files).in_file(name) }
        })
    }

    /// A table in memory. Every row is a case, whatever it holds.
    pub fn of_columns(columns: &Columns, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        Self::new(columns.source(), options, hints).map_err(|error| error.in_file(columns.name()))
    }

    fn new(source: Source, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let (is_grid, counts_rows) = (source.declared.is_none(), source.counts_rows);
        let in_rows = |error: Error| if counts_rows { error.counting_rows() } else { error };
        let (source, spread) = vectors::spread(source, options, hints).map_err(in_rows)?;
        // No request is read ahead, so that its answer does not depend on when the next one comes.
        let n_header_rows = if is_grid { options.header_rows.unwrap_or(1).min(2) } else { 0 };
        let n_ahead = if source.is_served { n_header_rows } else { SAMPLE_ROWS };
        let mut rows =
            Rows::new(source.rows, n_ahead, !is_grid, hints.keeps_going).map_err(in_rows)?;
        let mut notices = Vec::from_iter(source.notice);
        let lines = Vec::from_iter(rows.ahead.iter().map(|row| row.line));
        let is_as_before = is_grid && two_rows::has_the_same(&rows.ahead, &hints.header_pairs);
        let header_rows = options.header_rows.or(is_as_before.then_some(2));
        let header_pairs =
            if header_rows == Some(2) { two_rows::telling_pairs(&rows.ahead) } else { Vec::new() };
        let ((names, aliases), declared) = match (source.declared, header_rows) {
            (Some((names, declared)), None | Some(1)) => ((names, spread), declared),
            (None, None | Some(1)) => {
                ((tidy::take_header(&mut rows.ahead, hints, &mut notices)?, Vec::new()), Vec::new())
            }
            (None, Some(2)) => (two_rows::take_header(&mut rows.ahead, &mut notices)?, Vec::new()),
            _ => refuse!(["`header_rows` must be 1, or 2 for CSV or a workbook"]),
        };
        limits::check("columns", names.width(), limits::MAX_COLUMNS)
            .map_err(|error| Error::from(error).at_line(names.line))?;

        // The header may have taken rows below its names.
        let first_line = lines[..lines.len() - rows.ahead.len()].last().map_or(1, |line| line + 1);
        let header = Header::new(&names, aliases);
        let missing = Arc::new(Missing::new(&options.na));
        let survey = |index| field::survey(rows.ahead.iter().map(|row| row.value(index)), &missing);
        let mut notations: Vec<Notation> = (0..names.width()).map(survey).collect();
        let decimal =
            Notation::settle(&mut notations, options.decimal, hints.decimal, source.delimiter);
        Ok(Self {
            name: source.name,
            counts_rows: source.counts_rows,
            has_counts: source.has_counts,
            durations: source.durations,
            files: source.files,
            tidier: is_grid.then(|| {
                Tidier::new(
                    &header,
                    &rows.ahead,
                    source.is_served,
                    source.delimiter.is_none(),
                    first_line,
                )
            }),
            header,
            header_pairs,
            declared,
            notations,
            decimal,
            delimiter: source.delimiter,
            rows,
            filter: None,
            positions: None,
            notices,
            meter: Meter::default(),
        })
    }

    /// What shows that another table has the same header of two rows, if this one has such.
    pub fn header_pairs(&self) -> &[[String; 2]] {
        &self.header_pairs
    }

    /// The file's name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether [`Row::line`] counts rows of data, as in a frame or Parquet, and not lines.
    pub fn counts_rows(&self) -> bool {
        self.counts_rows
    }

    /// Gives an error in this table its word for a line and, in a folder, its file.
    pub fn place(&self, error: Error) -> Error {
        match self.counts_rows && error.file() == Some(&self.name) {
            true => error.counting_rows().in_part_of(&self.files),
            false => error,
        }
    }

    /// Whether [`Row::weight`] is a count.
    pub fn has_counts(&self) -> bool {
        self.has_counts
    }

    pub fn has_durations(&self, index: usize) -> bool {
        self.durations.contains(&index)
    }

    /// Takes every row as a case that waits for its answer. If answers go `by_position`, that is so
    /// even of a blank one.
    pub fn read_as_queries(&mut self, by_position: bool) {
        self.tidier.iter_mut().for_each(|tidier| tidier.read_as_queries(by_position));
    }

    /// The decimal mark that the options or the first rows show.
    pub fn decimal(&self) -> Option<Decimal> {
        self.decimal
    }

    /// What stands between the cells, if the file is CSV or one of its relatives.
    pub fn delimiter(&self) -> Option<u8> {
        self.delimiter
    }

    pub fn declared(&self, index: usize) -> &Declared {
        self.declared.get(index).unwrap_or(&Declared::Nothing)
    }

    pub fn field(&self, index: usize) -> Field {
        let name = self.header.names()[index].clone();
        Field { index, name, notation: self.notations[index].clone() }
    }

    /// The column with this name, if there is one.
    pub fn find(&self, name: &str) -> Result<Option<usize>> {
        self.header.find(name).map_err(|error| error.in_file(&self.name))
    }

    /// The column with this name; `purpose` is such as "for --id".
    pub fn require(&self, name: &str, purpose: impl Into<Phrase>) -> Result<Field> {
        let index = self.find(name)?.ok_or_else(|| self.lacks(name, purpose))?;
        Ok(self.field(index))
    }

    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>> {
        self.header.matching(pattern).map_err(|error| error.in_file(&self.name))
    }

    pub fn lacks(&self, name: &str, purpose: impl Into<Phrase>) -> Error {
        self.header.lacks(name, purpose).in_file(&self.name)
    }

    /// A column's cells that are not missing, in the first rows. Call it before reading them.
    pub fn sample(&self, index: usize) -> impl Iterator<Item = &str> {
        let cells = self.rows.ahead.iter().map(move |row| row.cell(index));
        cells.filter(move |cell| !self.notations[index].is_missing(cell))
    }

    /// A column's cells in the first rows, missing or not. Call it before reading them.
    pub fn sample_values(&self, index: usize) -> impl Iterator<Item = Cell<'_>> + Clone {
        self.rows.ahead.iter().map(move |row| row.value(index))
    }

    /// Overwrites `row` with the next row of data, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        self.read_checked(row).map_err(|error| error.in_file(&self.name))
    }

    fn read_checked(&mut self, row: &mut Row) -> Result<bool> {
        let header = self.positions.as_ref().map_or(&self.header, |it| &it.header);
        while match &mut self.tidier {
            Some(tidier) => tidier.read(&mut self.rows, header, row)?,
            None => self.rows.read(row)?,
        } {
            if self.filter.is_none_or(|(index, number)| row.cell(index).parse() == Ok(number)) {
                self.positions.iter_mut().try_for_each(|it| it.number(row))?;
                // Any cell may be kept, as an id or a category.
                let counted = self.meter.count(row.width(), row.text.len());
                return counted.map(|()| true).map_err(|error| error.at_line(row.line));
            }
        }
        Ok(false)
    }

    /// Whether the rows come from a pipe, and the next has yet to arrive.
    pub fn is_idle(&mut self) -> Result<bool> {
        self.rows.is_idle(Duration::ZERO).map_err(|error| error.in_file(&self.name))
    }

    /// Adds the column [`POSITION`], which numbers the rows that agree in the columns at `id`.
    pub fn number_rows(&mut self, id: Vec<usize>) {
        let wider = self.header.with(POSITION);
        self.positions = Some(Positions::new(id, std::mem::replace(&mut self.header, wider)));
        self.notations.push(field::survey(std::iter::empty(), &Arc::new(Missing::new(&[]))));
    }

    /// The first rows. Call it before reading them.
    pub fn sample_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.ahead.iter().filter(|row| !row.is_blank() && !self.header.is_repeated_by(row))
    }

    /// Passes over the rows that have another number in this column.
    pub fn keep_rows_with(&mut self, index: usize, number: f64) {
        self.filter = Some((index, number));
    }

    /// What there is to say about the rows read, each notice with the file's name.
    pub fn notices(&self) -> impl Iterator<Item = Notice> {
        let skipped = self.tidier.iter().flat_map(Tidier::notices).map(Phrase::from);
        self.notices
            .iter()
            .cloned()
            .chain(skipped)
            .map(|words| Notice::File { file: self.name.clone(), words })
    }
}
