//! Telling the data in a CSV file or a sheet from what people put around it.

use std::collections::VecDeque;

use super::header::{self, Header, Hints};
use super::row::{Row, Rows};
use super::stream::GRACE;
use crate::error::{Error, Result, refuse};
use crate::wording::{Phrase, Tally, counted, quoted};

const TOTALS: [&str; 4] = ["total", "total:", "totals", "grand total"];
/// These head summaries too, but may as well be categories, so their rows are kept.
const STATISTICS: [&str; 4] = ["average", "mean", "median", "sum"];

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

/// Skips blank rows, repeated headers and a final total, and checks the other rows' widths.
#[derive(Default)]
pub struct Tidier {
    /// The columns up to the last one with a name.
    n_named: usize,
    /// The width of most rows, which differs from the header's if only one ends in a delimiter.
    usual_width: usize,
    /// In a table of one column, the line after the latest row.
    next_line: u64,
    blanks: Tally,
    /// The blank rows that are known to have data after them.
    inner_blanks: Tally,
    repeated_headers: Tally,
    has_total_inside: bool,
    skipped_total: Option<Row>,
    n_statistics: usize,
    ends_in_statistic: bool,
    /// Then no row is skipped, since each waits for its answer.
    is_served: bool,
}

impl Tidier {
    pub fn new(header: &Header, first_rows: &VecDeque<Row>, is_served: bool) -> Self {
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
            next_line: header.line + 1,
            ..Self::default()
        }
    }

    /// Overwrites `row` with the next row of data, or returns false at the end.
    pub fn read(&mut self, rows: &mut Rows, header: &Header, row: &mut Row) -> Result<bool> {
        if !self.read_filled(rows, header, row)? {
            return Ok(false);
        }
        self.inner_blanks = self.blanks;
        let first = row.cell(0);
        let is_headed =
            |words: [&str; 4]| words.iter().any(|word| first.eq_ignore_ascii_case(word));
        self.ends_in_statistic = is_headed(STATISTICS);
        self.n_statistics += usize::from(self.ends_in_statistic);
        if !self.has_total_inside && is_headed(TOTALS) && !self.is_served && !rows.is_idle(GRACE)? {
            let mut next = Row::default();
            if !self.read_filled(rows, header, &mut next)? {
                self.skipped_total = Some(row.clone());
                return Ok(false);
            }
            self.has_total_inside = true;
            rows.ahead.push_front(next);
        }
        self.check_width(header, row).map_err(|error| error.at_line(row.line))?;
        Ok(true)
    }

    fn read_filled(&mut self, rows: &mut Rows, header: &Header, row: &mut Row) -> Result<bool> {
        while rows.read(row)? {
            if header.names().len() == 1 {
                // Here `""` is how tools write a missing cell. An empty line may be one too, so
                // that skipping it moves the later cases up.
                (self.next_line..row.line).for_each(|line| self.blanks.add(line));
                self.next_line = row.line + 1 + row.cell(0).matches('\n').count() as u64;
                return Ok(true);
            } else if header.is_repeated_by(row) {
                if self.is_served {
                    return Err(Error::new("the row is the header again").at_line(row.line));
                }
                self.repeated_headers.add(row.line);
            } else if row.is_blank() && !self.is_served {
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
        let total = self.skipped_total.as_ref().map(|row| {
            format!("skipped the last row (line {}), headed {}", row.line, quoted(row.cell(0)))
        });
        let blanks = self.inner_blanks.describe("row");
        let headers = self.repeated_headers.describe("row");
        let summary = "the last row is read as a case; remove it if it sums up the others";
        [
            total,
            blanks.map(|rows| format!("skipped {rows} of empty cells")),
            headers.map(|rows| format!("skipped the header again in {rows}")),
            (self.ends_in_statistic && self.n_statistics == 1).then(|| summary.to_owned()),
        ]
        .into_iter()
        .flatten()
    }
}
