//! Telling the data in a CSV file or a sheet from what people put around it.

use std::collections::VecDeque;

use super::header::{self, Header, Hints};
use super::row::{Row, Rows};
use super::stream::GRACE;
use crate::error::{Error, Result, refuse};
use crate::wording::{Phrase, Tally, counted, quoted};

const TOTALS: [&str; 4] = ["total", "total:", "totals", "grand total"];
/// These head summaries too, but may as well name cases, so in a table of queries they do.
const STATISTICS: [&str; 11] =
    ["average", "avg", "mean", "median", "sum", "sd", "std", "stdev", "min", "max", "count"];
/// The first so many of them can stand alone.
const CENTERS: usize = 5;

/// Removes the header, and the rows that are no data around it, from the first rows.
pub fn take_header(
    rows: &mut VecDeque<Row>,
    hints: &Hints,
    notices: &mut Vec<Phrase>,
) -> Result<Row> {
    let Some(at) = header::locate(rows.make_contiguous(), hints) else {
        refuse!("the file is empty")
    };
    let n_titles = rows.drain(..at).filter(|row| !row.is_blank()).count();
    let names = rows.pop_front().unwrap_or_default();
    if n_titles > 0 {
        let (line, titles) = (names.line, counted(n_titles, "row"));
        notices.push(format!("took line {line} as the header and skipped {titles} above").into());
    }
    // Qualtrics puts the questions and then their import ids below the names.
    if rows.get(1).is_some_and(has_import_ids) {
        rows.drain(..2);
        notices.push("skipped the 2 rows of questions and import ids".into());
    }
    Ok(names)
}

pub fn has_import_ids(row: &Row) -> bool {
    row.cell(0).starts_with("{\"ImportId\":")
}

/// Skips blank rows, repeated headers and final summaries, and checks the other rows' widths.
#[derive(Default)]
pub struct Tidier {
    /// The columns up to the last one with a name.
    n_named: usize,
    /// The width of most rows, which differs from the header's if only one ends in a delimiter.
    usual_width: usize,
    /// The line after the latest row.
    next_line: u64,
    /// Whether a line without a row may be a case with no cell, as in a sheet or a single column.
    has_gaps: bool,
    are_queries: bool,
    keeps_blanks: bool,
    blanks: Tally,
    /// The blank rows that are known to have data after them.
    inner_blanks: Tally,
    repeated_headers: Tally,
    /// The summary words that head rows of data, and so are names.
    names: Vec<&'static str>,
    n_cases: usize,
    /// The line and the heading of the first row of the final summaries, and their number.
    summaries: Option<(u64, String, usize)>,
    /// Then no row is skipped, since each waits for its answer.
    is_served: bool,
}

impl Tidier {
    pub fn new(
        header: &Header,
        first_rows: &VecDeque<Row>,
        is_served: bool,
        is_sheet: bool,
        first_line: u64,
    ) -> Self {
        let mut widths: Vec<usize> =
            first_rows.iter().filter(|row| !row.is_blank()).map(Row::width).collect();
        widths.sort_unstable();
        Self {
            n_named: (0..header.names().len())
                .rfind(|&at| header.is_named(at))
                .map_or(0, |at| at + 1),
            usual_width: widths
                .get(widths.len().saturating_sub(1) / 2)
                .copied()
                .unwrap_or(header.names().len() + 1),
            is_served,
            next_line: first_line,
            has_gaps: is_sheet || header.names().len() == 1,
            ..Self::default()
        }
    }

    pub fn read_as_queries(&mut self, keeps_blanks: bool) {
        (self.are_queries, self.keeps_blanks) = (true, keeps_blanks);
    }

    /// Overwrites `row` with the next row of data, or returns false at the end.
    pub fn read(&mut self, rows: &mut Rows, header: &Header, row: &mut Row) -> Result<bool> {
        if !self.read_filled(rows, header, row)? {
            return Ok(false);
        }
        self.inner_blanks = self.blanks;
        if let Some(word) = self.summary_word(row).filter(|_| !self.is_served) {
            if (self.n_cases > 1 || TOTALS.contains(&word)) && self.ends_in_summaries(rows, row)? {
                return Ok(false);
            }
            self.names.push(word);
        }
        self.n_cases += 1;
        self.check_width(header, row).map_err(|error| error.at_line(row.line))?;
        Ok(true)
    }

    #[inline]
    fn summary_word(&self, row: &Row) -> Option<&'static str> {
        let first = row.cell(0);
        if !first.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return None;
        }
        let statistics = STATISTICS.iter().filter(|_| !self.are_queries);
        let word = TOTALS.iter().chain(statistics).find(|word| first.eq_ignore_ascii_case(word))?;
        (!self.names.contains(word)).then_some(word)
    }

    /// Whether this row and all that follow sum up the others. If not, those are left to be read.
    fn ends_in_summaries(&mut self, rows: &mut Rows, first: &Row) -> Result<bool> {
        let (mut words, mut held, mut next) =
            (Vec::from_iter(self.summary_word(first)), Vec::new(), Row::default());
        let is_end = loop {
            if rows.is_idle(GRACE)? {
                break false;
            }
            if !rows.read(&mut next)? {
                break true;
            }
            if next.is_blank() && !self.keeps_blanks {
                continue;
            }
            held.push(next.clone());
            match self.summary_word(&next).filter(|word| !words.contains(word)) {
                Some(word) => words.push(word),
                None if next.is_blank() && held.len() < STATISTICS.len() => {}
                None => break false,
            }
        };
        if is_end && words.iter().any(|word| !STATISTICS[CENTERS..].contains(word)) {
            self.summaries = Some((first.line, first.cell(0).to_owned(), words.len()));
            return Ok(true);
        }
        held.into_iter().rev().for_each(|row| rows.ahead.push_front(row));
        Ok(false)
    }

    fn read_filled(&mut self, rows: &mut Rows, header: &Header, row: &mut Row) -> Result<bool> {
        let width = header.names().len();
        while rows.read(row)? {
            if self.has_gaps && self.keeps_blanks && self.next_line < row.line {
                rows.ahead.push_front(row.clone());
                row.start(self.next_line);
                (0..width).for_each(|_| row.push(""));
            }
            if width == 1 {
                // Here `""` is how tools write a missing cell. An empty line may be one too.
                (self.next_line..row.line).for_each(|line| self.blanks.add(line));
                self.next_line = row.line + 1 + row.cell(0).matches('\n').count() as u64;
                return Ok(true);
            }
            self.next_line = row.line + 1;
            if header.is_repeated_by(row) {
                if self.is_served {
                    return Err(Error::new("the row is the header again").at_line(row.line));
                }
                self.repeated_headers.add(row.line);
            } else if row.is_blank()
                && !self.is_served
                && !(self.keeps_blanks && row.width() >= self.n_named.max(2))
            {
                self.blanks.add(row.line);
            } else {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn check_width(&self, header: &Header, row: &Row) -> Result<()> {
        let (found, expected) = (row.width(), header.names().len());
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
        Err(match header.names().get(found) {
            Some(_) if found == 1 => {
                Error::new(format!("{cause}; if {} is a note, remove it", quoted(row.cell(0))))
            }
            Some(absent) => Error::new(cause).in_column(absent),
            None if found == expected + 1 && found == self.usual_width && !self.is_served => Error::new(
                cause + "; if rows start with their names, as R writes them, name that column in \
                         the header too, and else put cells that hold the delimiter in double quotes",
            )
            .in_column(&header.names()[expected - 1]),
            None => Error::new(cause + "; put a cell that holds the delimiter in double quotes")
                .in_column(&header.names()[expected - 1]),
        })
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        let total = self.summaries.as_ref().map(|(line, heading, count)| match count {
            1 => format!("skipped the last row (line {line}), headed {}", quoted(heading)),
            _ => format!(
                "skipped the last {count} rows (from line {line}), headed {} and the like",
                quoted(heading)
            ),
        });
        let blanks = self.inner_blanks.describe("row");
        let headers = self.repeated_headers.describe("row");

        [
            total,
            blanks.map(|rows| format!("skipped {rows} of empty cells")),
            headers.map(|rows| format!("skipped the header again in {rows}")),
        ]
        .into_iter()
        .flatten()
    }
}
