//! One row of text cells.

use crate::Result;
use crate::cell::text;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The line on which the row starts, counted from 1.
    pub line: u64,
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
}

impl Row {
    pub(super) fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
    }

    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub(super) fn width(&self) -> usize {
        self.ends.len()
    }

    /// A cell without its padding; empty past the end of the row.
    #[inline]
    pub fn cell(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        text::trim(&self.text[start..end])
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index))
    }

    pub(super) fn n_filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    pub(super) fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty)
    }
}

/// A file format's rows, in order.
pub trait RowSource: Send {
    /// Overwrites `row` with the next one, or returns false at the end.
    fn read(&mut self, row: &mut Row) -> Result<bool>;
}

/// Reads the first rows: the evidence for the header and the columns' kinds.
pub fn sample(source: &mut dyn RowSource, max_rows: usize) -> Result<Vec<Row>> {
    const MAX_BYTES: usize = 1 << 20;
    const MIN_ROWS: usize = 4;
    let (mut rows, mut row) = (Vec::new(), Row::default());
    let (mut n_filled, mut bytes) = (0, 0);
    while n_filled < max_rows
        && (bytes < MAX_BYTES || n_filled < MIN_ROWS)
        && source.read(&mut row)?
    {
        bytes += row.text.len() + row.width();
        n_filled += usize::from(!row.is_blank());
        if !row.is_blank() || bytes < MAX_BYTES {
            rows.push(row.clone());
        }
    }
    Ok(rows)
}
