//! A file of any format as a header and a stream of rows.

mod arff;
mod columns;
mod delimited;
mod field;
mod header;
mod lines;
mod ods;
mod row;
mod source;
mod workbook;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

pub use columns::{Columns, Strings, Value, Values};
pub use field::Field;
pub use header::{Header, Hints};
use labelrank::ColumnKind;
use row::RowSource;
pub use row::{Cell, Row};
use source::Source;

use crate::cell::{Missing, Notation};
use crate::error::refuse;
use crate::memory::Meter;
use crate::wording::{Tally, counted, quoted};
use crate::{Decimal, Error, ReadOptions, Result, limits};

/// How many rows are read ahead to learn how the columns are written.
const SAMPLE_ROWS: usize = 1_000;
const TOTALS: [&str; 4] = ["total", "total:", "totals", "grand total"];
/// These head summaries too, but may as well be categories, so their rows are kept.
const STATISTICS: [&str; 4] = ["average", "mean", "median", "sum"];

/// What a file's format says of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Declared {
    Nothing,
    Kind(ColumnKind),
    /// A category with these levels, in the source's order, whether they occur or not.
    Levels(Vec<String>),
    /// Rankings of these labels.
    Ranking(Vec<String>),
}

pub struct Table {
    name: String,
    has_records: bool,
    pub header: Header,
    declared: Vec<Declared>,
    notations: Vec<Notation>,
    ahead: VecDeque<Row>,
    rest: Box<dyn RowSource>,
    /// The columns up to the last one with a name.
    n_named: usize,
    /// The width of most rows, which differs from the header's if only one ends in a delimiter.
    usual_width: usize,
    decimal: Option<Decimal>,
    has_total_inside: bool,
    /// The rows headed by one of [`STATISTICS`], and whether the latest row is one.
    statistics: (Tally, bool),
    repeated_headers: Tally,
    /// In a table of one column, the line after the latest row.
    next_line: u64,
    /// Blank rows since the last row of data, and those known to lie between two.
    blanks: (Tally, Tally),
    notices: Vec<String>,
    meter: Meter,
}

impl Table {
    pub fn open(path: &Path, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let source = Source::open(path, options, hints)
            .map_err(|error| error.in_file(source::display_name(path)))?;
        let name = source.name.clone();
        Self::new(source, options, hints).map_err(|error| error.in_file(name))
    }

    /// A table in memory. Every row is a case, whatever it holds.
    pub fn of_columns(columns: &Columns, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        Self::new(columns.source(), options, hints).map_err(|error| error.in_file(columns.name()))
    }

    fn new(mut source: Source, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let mut rows = row::sample(source.rows.as_mut(), SAMPLE_ROWS, source.has_records)?;
        let mut notices = Vec::from_iter(source.notice);
        let (names, declared) = match source.declared {
            Some(declared) => declared,
            None => {
                let Some(at) = header::locate(&rows, hints) else { refuse!("the file is empty") };
                let names = rows.remove(at);
                let n_titles = rows.drain(..at).filter(|row| !row.is_blank()).count();
                if n_titles > 0 {
                    let (line, titles) = (names.line, counted(n_titles, "row"));
                    notices
                        .push(format!("took line {line} as the header and skipped {titles} above"));
                }
                // Qualtrics puts the questions and then their import ids below the names.
                if rows.get(1).is_some_and(|row| row.cell(0).starts_with("{\"ImportId\":")) {
                    rows.drain(..2);
                    notices.push("skipped the 2 rows of questions and import ids".to_owned());
                }
                (names, Vec::new())
            }
        };
        limits::check("columns", names.width(), limits::MAX_COLUMNS)
            .map_err(|error| Error::from(error).at_line(names.line))?;

        let header = Header::new(&names);
        let missing = Arc::new(Missing::new(&options.na));
        let survey = |index| field::survey(rows.iter().map(|row| row.value(index)), &missing);
        let mut notations: Vec<Notation> = (0..names.width()).map(survey).collect();
        let decimal =
            Notation::settle(&mut notations, options.decimal, hints.decimal, source.delimiter);
        let mut widths: Vec<usize> =
            rows.iter().filter(|row| !row.is_blank()).map(Row::width).collect();
        widths.sort_unstable();
        Ok(Self {
            name: source.name,
            has_records: source.has_records,
            n_named: (0..names.width()).rfind(|&at| header.is_named(at)).map_or(0, |at| at + 1),
            usual_width: widths.get(widths.len().saturating_sub(1) / 2).copied().unwrap_or(0),
            header,
            declared,
            notations,
            ahead: rows.into(),
            rest: source.rows,
            decimal,
            has_total_inside: false,
            statistics: Default::default(),
            repeated_headers: Tally::default(),
            next_line: names.line + 1,
            blanks: Default::default(),
            notices,
            meter: Meter::default(),
        })
    }

    /// The file's name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether [`Row::line`] counts rows of data, as in a frame or Parquet, and not lines.
    pub fn counts_rows(&self) -> bool {
        self.has_records
    }

    /// The decimal mark that the options or the first rows show.
    pub fn decimal(&self) -> Option<Decimal> {
        self.decimal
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
    pub fn require(&self, name: &str, purpose: &str) -> Result<Field> {
        let index = self.find(name)?.ok_or_else(|| self.lacks(name, purpose))?;
        Ok(self.field(index))
    }

    pub fn matching(&self, pattern: &str) -> Result<Vec<usize>> {
        self.header.matching(pattern).map_err(|error| error.in_file(&self.name))
    }

    pub fn lacks(&self, name: &str, purpose: &str) -> Error {
        self.header.lacks(name, purpose).in_file(&self.name)
    }

    /// A column's cells that are not missing, in the first rows. Call it before reading them.
    pub fn sample(&self, index: usize) -> impl Iterator<Item = &str> {
        let cells = self.ahead.iter().map(move |row| row.cell(index));
        cells.filter(move |cell| !self.notations[index].is_missing(cell))
    }

    /// A column's cells in the first rows, missing or not. Call it before reading them.
    pub fn sample_values(&self, index: usize) -> impl Iterator<Item = Cell<'_>> + Clone {
        self.ahead.iter().map(move |row| row.value(index))
    }

    /// Overwrites `row` with the next row of data, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        self.read_checked(row).map_err(|error| error.in_file(&self.name))
    }

    fn read_checked(&mut self, row: &mut Row) -> Result<bool> {
        if self.has_records {
            match self.ahead.pop_front() {
                Some(next) => *row = next,
                None if self.rest.read(row)? => {}
                None => return Ok(false),
            }
            self.meter.count(row.width(), row.text.len())?;
            return Ok(true);
        }
        if !self.read_filled(row)? {
            return Ok(false);
        }
        self.blanks.1 = self.blanks.0;
        let first = row.cell(0);
        let is_headed =
            |words: [&str; 4]| words.iter().any(|word| first.eq_ignore_ascii_case(word));
        self.statistics.1 = is_headed(STATISTICS);
        if self.statistics.1 {
            self.statistics.0.add(row.line);
        }
        if !self.has_total_inside && is_headed(TOTALS) {
            let mut next = Row::default();
            if !self.read_filled(&mut next)? {
                let (line, word) = (row.line, quoted(row.cell(0)));
                self.notices.push(format!("skipped the last row (line {line}), headed {word}"));
                return Ok(false);
            }
            self.has_total_inside = true;
            self.ahead.push_front(next);
        }
        // Any cell may be kept, as an id or a category.
        (self.check_width(row).and_then(|()| self.meter.count(row.width(), row.text.len())))
            .map_err(|error| error.at_line(row.line))?;
        Ok(true)
    }

    fn read_filled(&mut self, row: &mut Row) -> Result<bool> {
        loop {
            match self.ahead.pop_front() {
                Some(next) => *row = next,
                None if self.rest.read(row)? => {}
                None => return Ok(false),
            }
            if self.header.is_repeated_by(row) {
                self.repeated_headers.add(row.line);
                continue;
            }
            // In a table of one column, `""` is how tools write a missing cell. An empty line
            // may be one too, so that skipping it moves the later cases up.
            if self.header.names().len() == 1 {
                if self.declared.is_empty() {
                    (self.next_line..row.line).for_each(|line| self.blanks.0.add(line));
                    self.next_line = row.line + 1 + row.cell(0).matches('\n').count() as u64;
                }
                return Ok(true);
            }
            if !row.is_blank() {
                return Ok(true);
            }
            self.blanks.0.add(row.line);
        }
    }

    fn check_width(&self, row: &Row) -> Result<()> {
        let (found, expected) = (row.width(), self.header.names().len());
        let only_ends_otherwise = || {
            (found == self.usual_width || found == self.n_named)
                && found >= self.n_named
                && row.cells().skip(self.n_named).all(str::is_empty)
        };
        if found == expected || only_ends_otherwise() {
            return Ok(());
        }
        let cause =
            format!("the row has {}, but the header has {expected}", counted(found, "cell"));
        Err(match self.header.names().get(found) {
            Some(_) if found == 1 => {
                Error::new(format!("{cause}; if {} is a note, remove it", quoted(row.cell(0))))
            }
            Some(absent) => Error::new(cause).in_column(absent),
            None if found == expected + 1 && found == self.usual_width => Error::new(
                cause + "; if rows start with their names, as R writes them, name that column in \
                         the header too, and else put cells that hold the delimiter in double quotes",
            )
            .in_column(&self.header.names()[expected - 1]),
            None => Error::new(cause + "; put a cell that holds the delimiter in double quotes")
                .in_column(&self.header.names()[expected - 1]),
        })
    }

    /// What there is to say about the rows read, each notice with the file's name.
    pub fn notices(&self) -> impl Iterator<Item = String> {
        let blanks =
            self.blanks.1.describe("row").map(|rows| format!("skipped {rows} of empty cells"));
        let headers = self
            .repeated_headers
            .describe("row")
            .map(|rows| format!("skipped the header again in {rows}"));
        let (statistics, is_last) = self.statistics;
        let summary = (is_last && statistics.count == 1).then(|| {
            "the last row is read as a case; remove it if it sums up the others".to_owned()
        });
        let found = [blanks, headers, summary].into_iter().flatten();
        self.notices.iter().cloned().chain(found).map(|notice| format!("{}: {notice}", self.name))
    }
}
