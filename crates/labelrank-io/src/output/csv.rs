//! CSV that is safe to open in a spreadsheet, and that reads back unchanged.

use std::io::{self, Write};

use labelrank::Labels;

use crate::cell::text;
use crate::format_order;
use crate::options::RANKING;

/// How a ranking takes up a row of CSV.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RankingFormat {
    /// One column, `ranking`, with cells such as `a>b>c`.
    #[default]
    Ranking,
    /// A column for each label, named after it, with its rank.
    Ranks,
}

/// Writes CSV cell by cell, with an apostrophe before text that a spreadsheet would run.
#[derive(Debug)]
pub struct CsvWriter<W: Write> {
    writer: ::csv::Writer<W>,
    ranks: Vec<usize>,
}

impl<W: Write> CsvWriter<W> {
    /// Buffers its output; call [`flush`](Self::flush) at the end.
    pub fn new(output: W) -> Self {
        Self { writer: ::csv::Writer::from_writer(output), ranks: Vec::new() }
    }

    /// Adds a cell to the current row.
    pub fn cell(&mut self, cell: &str) -> io::Result<()> {
        self.writer.write_field(text::escape_formula(cell).as_bytes()).map_err(io_error)
    }

    /// Adds the names of the columns that [`ranking`](Self::ranking) fills for the labels `shown`.
    pub fn ranking_header(
        &mut self,
        format: RankingFormat,
        labels: &Labels,
        shown: &[usize],
    ) -> io::Result<()> {
        match format {
            RankingFormat::Ranking => self.cell(RANKING),
            RankingFormat::Ranks => {
                shown.iter().try_for_each(|&label| self.cell(&labels.names()[label]))
            }
        }
    }

    /// Adds an `order` of some of the labels `shown`; the others get empty rank cells.
    ///
    /// Panics if a label is not in `labels`.
    pub fn ranking(
        &mut self,
        format: RankingFormat,
        labels: &Labels,
        shown: &[usize],
        order: &[usize],
    ) -> io::Result<()> {
        if format == RankingFormat::Ranking {
            return self.cell(&format_order(labels, order));
        }
        self.ranks.clear();
        self.ranks.resize(labels.count(), 0);
        order.iter().zip(1..).for_each(|(&label, rank)| self.ranks[label] = rank);
        shown.iter().try_for_each(|&label| match self.ranks[label] {
            0 => self.cell(""),
            rank => self.cell(&rank.to_string()),
        })
    }

    /// Ends the current row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(io_error)
    }

    /// Writes out what is buffered.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Keeps the system's error as it is, so that callers can tell a closed pipe.
fn io_error(error: ::csv::Error) -> io::Error {
    match error.into_kind() {
        ::csv::ErrorKind::Io(error) => error,
        _ => io::Error::other("the rows differ in length"),
    }
}
