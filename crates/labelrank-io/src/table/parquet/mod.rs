//! Parquet, read a batch of rows at a time.

mod arrow;
mod chunk;
mod folder;
mod guard;
mod logical;
mod schema;

use std::fs::File;
use std::sync::Arc;

use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};

use self::chunk::Chunk;
pub use self::folder::open as open_folder;
pub use self::guard::silence_caught_panics;
use self::guard::{damaged, guarded};
use self::schema::{Column, Content};
use super::row::{Cell, Row, RowSource};
use super::source::Source;
use super::{Hints, OTHER_LIST};
use crate::error::{Result, refuse};
use crate::limits::{self, MAX_COLUMNS, MAX_ROW_BYTES};

/// About how many cells are decoded at once.
const BATCH_CELLS: usize = 1 << 16;

/// The signature is followed by a page's header or the metadata, and never by a column's name.
pub fn is_parquet(start: &[u8]) -> bool {
    start
        .strip_prefix(b"PAR1")
        .and_then(<[u8]>::first)
        .is_some_and(|&byte| matches!(byte, 0..=8 | 14..=31))
}

pub fn open(file: File, hints: &Hints) -> Result<Source> {
    open_counted(file, hints).map(|it| it.0)
}

/// Also gives the number of rows.
fn open_counted(file: File, hints: &Hints) -> Result<(Source, u64)> {
    let footer = guarded(|| ParquetMetaDataReader::new().parse_and_finish(&file))?;
    let metadata = footer.file_metadata();
    limits::check("columns", metadata.schema_descr().num_columns(), MAX_COLUMNS)?;
    let mut sizes = footer.row_groups().iter().map(|group| group.num_rows());
    let n_rows = sizes.try_fold(0_i64, |sum, size| sum.checked_add(size).filter(|_| size >= 0));
    // Some writers leave the total at 0.
    let Some(n_rows) = n_rows.filter(|&sum| [0, sum].contains(&metadata.num_rows())) else {
        return Err(damaged("its counts of rows differ"));
    };
    if !hints.streams {
        limits::check(
            "rows",
            usize::try_from(n_rows).unwrap_or(usize::MAX),
            labelrank::limits::MAX_ROWS,
        )?;
    }
    let columns = schema::columns(metadata);
    if columns.is_empty() {
        refuse!("the file has no columns");
    }
    let mut names = Row::default();
    columns.iter().for_each(|column| names.push(&column.name));
    let declared = columns.iter().map(Column::declared).collect();
    let is_duration =
        |&at: &usize| matches!(columns[at].content, Content::Leaf(_, logical::Logical::Time(_)));
    let durations = (0..columns.len()).filter(is_duration).collect();
    let is_list = |&at: &usize| matches!(columns[at].content, Content::List(_, logical) if logical.kind().is_some());
    let lists = (0..columns.len()).filter(is_list).collect();
    let rows = Parquet {
        file: Arc::new(file),
        footer,
        batch_rows: 1,
        columns,
        chunks: Vec::new(),
        next_group: 0,
        left_in_group: 0,
        left_in_batch: 0,
        n_read: 0,
    };
    Ok((Source { durations, lists, ..Source::records(rows, names, declared) }, n_rows as u64))
}

struct Parquet {
    file: Arc<File>,
    footer: ParquetMetaData,
    /// How many of the group's rows are decoded at once.
    batch_rows: usize,
    columns: Vec<Column>,
    /// Each column's part of the current row group, if it is stored and can be read.
    chunks: Vec<Option<Chunk>>,
    next_group: usize,
    /// The group's rows that are not decoded yet.
    left_in_group: usize,
    left_in_batch: usize,
    n_read: u64,
}

impl Parquet {
    fn open_group(&mut self) -> Result<()> {
        let group = self.footer.row_group(self.next_group);
        self.next_group += 1;
        self.left_in_group = group.num_rows() as usize;
        let width = |column: &ColumnChunkMetaData| {
            (column.num_values() / group.num_rows().max(1)).clamp(1, MAX_COLUMNS as i64) as usize
        };
        self.batch_rows = (BATCH_CELLS / group.columns().iter().map(width).sum::<usize>().max(1))
            .clamp(1, 1 << 10);
        self.chunks.clear();
        for column in &self.columns {
            let chunk = match column.content {
                Content::Leaf(index, logical) | Content::List(index, logical)
                    if self.left_in_group > 0 =>
                {
                    Chunk::open(&self.file, group, index, logical)
                        .map_err(|error| error.in_column(&column.name))?
                }
                _ => None,
            };
            self.chunks.push(chunk);
        }
        Ok(())
    }

    /// Returns false at the end of the file.
    fn decode_batch(&mut self) -> Result<bool> {
        while self.left_in_group == 0 {
            if self.next_group == self.footer.num_row_groups() {
                return Ok(false);
            }
            self.open_group()?;
        }
        let n_rows = self.batch_rows.min(self.left_in_group);
        for (chunk, column) in self.chunks.iter_mut().zip(&self.columns) {
            let decoded = chunk.as_mut().map_or(Ok(()), |chunk| chunk.decode(n_rows));
            decoded.map_err(|error| error.in_column(&column.name))?;
        }
        self.left_in_group -= n_rows;
        self.left_in_batch = n_rows;
        Ok(true)
    }
}

impl RowSource for Parquet {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        if self.left_in_batch == 0 && !self.decode_batch()? {
            return Ok(false);
        }
        row.start(self.n_read + 1);
        for (chunk, column) in self.chunks.iter_mut().zip(&self.columns) {
            match (chunk, &column.content) {
                (Some(chunk), _) => {
                    let added = chunk.add_to(row).and_then(|()| check_size(row.text.len()));
                    added.map_err(|error| error.at_line(row.line).in_column(&column.name))?;
                }
                (None, &Content::Range { start, step }) => {
                    row.push_integer(start.wrapping_add(step.wrapping_mul(self.n_read as i64)));
                }
                (None, _) => row.push_value(Cell::Error(OTHER_LIST)),
            }
        }
        self.n_read += 1;
        self.left_in_batch -= 1;
        Ok(true)
    }
}

fn check_size(row_bytes: usize) -> Result<()> {
    if row_bytes > MAX_ROW_BYTES {
        refuse!("the row is past the limit of {} MiB", MAX_ROW_BYTES >> 20);
    }
    Ok(())
}
