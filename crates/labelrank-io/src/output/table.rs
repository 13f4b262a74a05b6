//! Tables that read back unchanged: Parquet, or CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use labelrank::Labels;

use super::parquet::ParquetWriter;
use crate::cell::text;
use crate::options::RANKING;
use crate::ranking::{format_order, format_ties};

/// How a ranking takes up a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RankingFormat {
    /// One column, `ranking`, with cells such as `a>b>c`.
    #[default]
    Ranking,
    /// A column for each label, named after it, with its rank.
    Ranks,
}

/// Writes a table cell by cell. The first row is the header.
pub struct TableWriter<W: Write> {
    sink: Sink<W>,
    ranks: Vec<u16>,
    /// The cells of the header, and whether it has ended.
    header: (usize, bool),
}

enum Sink<W: Write> {
    Csv(Box<csv::Writer<W>>),
    Parquet(Box<ParquetWriter<W>>),
}

impl<W: Write> TableWriter<W> {
    /// Writes CSV, with an apostrophe before text that a spreadsheet would run.
    pub fn new(output: W) -> Self {
        Self::delimited(output, b',')
    }

    /// The same, with this between the cells.
    pub fn delimited(output: W, delimiter: u8) -> Self {
        Self::of(Sink::Csv(Box::new(
            csv::WriterBuilder::new().delimiter(delimiter).from_writer(output),
        )))
    }

    /// Writes Parquet, which is whole only after [`finish`](Self::finish).
    pub fn parquet(output: W) -> Self {
        Self::of(Sink::Parquet(Box::new(ParquetWriter::new(output))))
    }

    fn of(sink: Sink<W>) -> Self {
        Self { sink, ranks: Vec::new(), header: (0, false) }
    }

    /// Adds text to the current row, or to the header the name of a column of text.
    pub fn cell(&mut self, cell: &str) -> io::Result<()> {
        self.header.0 += usize::from(!self.header.1);
        match &mut self.sink {
            Sink::Csv(csv) => {
                csv.write_field(text::escape_formula(cell).as_bytes()).map_err(io_error)
            }
            Sink::Parquet(parquet) => parquet.text(cell),
        }
    }

    /// Adds to the header the name of a column for [`rank`](Self::rank).
    pub fn rank_header(&mut self, name: &str) -> io::Result<()> {
        match &mut self.sink {
            Sink::Csv(_) => self.cell(name),
            Sink::Parquet(parquet) => parquet.rank_header(name),
        }
    }

    /// Adds a rank to the current row; 0 gives an empty cell.
    pub fn rank(&mut self, rank: u16) -> io::Result<()> {
        match &mut self.sink {
            Sink::Csv(_) if rank == 0 => self.cell(""),
            Sink::Csv(_) => self.cell(&rank.to_string()),
            Sink::Parquet(parquet) => parquet.rank(rank),
        }
    }

    /// Adds to the header the name of a column for [`number`](Self::number).
    pub fn number_header(&mut self, name: &str) -> io::Result<()> {
        match &mut self.sink {
            Sink::Csv(_) => self.cell(name),
            Sink::Parquet(parquet) => parquet.number_header(name),
        }
    }

    /// Adds a number to the current row, or an empty cell.
    pub fn number(&mut self, number: Option<f64>) -> io::Result<()> {
        match &mut self.sink {
            // Unlike Display, Debug gives tiny and huge numbers an exponent.
            Sink::Csv(csv) => {
                let text = number.map(|number| format!("{number:?}")).unwrap_or_default();
                csv.write_field(text.trim_end_matches(".0")).map_err(io_error)
            }
            Sink::Parquet(parquet) => parquet.number(number),
        }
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
                shown.iter().try_for_each(|&label| self.rank_header(&labels.names()[label]))
            }
        }
    }

    /// Adds an `order` of some of the labels `shown`; the others get empty rank cells. Labels with
    /// equal `ties` share a rank.
    ///
    /// Panics if a label is not in `labels`.
    pub fn ranking(
        &mut self,
        format: RankingFormat,
        labels: &Labels,
        shown: &[usize],
        order: &[usize],
        ties: Option<&[u16]>,
    ) -> io::Result<()> {
        if format == RankingFormat::Ranking {
            return self.cell(&match ties {
                Some(ties) => format_ties(labels, order, ties),
                None => format_order(labels, order),
            });
        }
        self.ranks.clear();
        self.ranks.resize(labels.count(), 0);
        for (class, rank) in order.chunk_by(|&a, &b| ties.is_some_and(|it| it[a] == it[b])).zip(1..)
        {
            class.iter().for_each(|&label| self.ranks[label] = rank);
        }
        shown.iter().try_for_each(|&label| self.rank(self.ranks[label]))
    }

    /// Writes a row of CSV that is empty but for an error in its last column.
    pub fn failed_row(&mut self, error: &str) -> io::Result<()> {
        (1..self.header.0).try_for_each(|_| self.cell(""))?;
        self.cell(error)?;
        self.end_row()
    }

    /// Ends the current row.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.header.1 = true;
        match &mut self.sink {
            Sink::Csv(csv) => csv.write_record(None::<&[u8]>).map_err(io_error),
            Sink::Parquet(parquet) => parquet.end_row(),
        }
    }

    /// Writes out the rows that are buffered. In Parquet, they make a row group.
    pub fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Csv(csv) => csv.flush(),
            Sink::Parquet(parquet) => parquet.write_group(),
        }
    }

    /// Ends the table.
    pub fn finish(mut self) -> io::Result<()> {
        self.flush()?;
        match self.sink {
            Sink::Csv(_) => Ok(()),
            Sink::Parquet(parquet) => parquet.finish(),
        }
    }
}

/// Keeps the system's error as it is, so that callers can tell a closed pipe.
fn io_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        _ => io::Error::other("the rows differ in length"),
    }
}
