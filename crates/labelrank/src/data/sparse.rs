//! Rows in which most cells are 0.

use crate::base::{Error, Result, limits, memory};

/// Their squares must fit single precision.
const MAX_VALUE: f64 = 1e15;

/// Features in compressed sparse rows, kept in single precision. They have no names and no holes.
#[derive(Clone, Debug)]
pub struct SparseRows {
    width: usize,
    starts: Vec<usize>,
    cells: Vec<(u32, f32)>,
}

impl SparseRows {
    /// Row `r` has the `columns` and `values` from `starts[r]` up to `starts[r + 1]`.
    pub fn new(width: usize, starts: &[usize], columns: &[u32], values: &[f64]) -> Result<Self> {
        limits::check("sparse features", width, u32::MAX as usize)?;
        limits::check("filled cells", values.len(), limits::MAX_CELLS)?;
        let has_ends = starts.first() == Some(&0) && starts.last() == Some(&values.len());
        if !(has_ends && starts.is_sorted() && columns.len() == values.len()) {
            return Err(Error::Data("the starts of the sparse rows do not fit their cells".into()));
        }
        let is_bad = |(&column, x): (&u32, &f64)| {
            column as usize >= width || x.is_nan() || x.abs() > MAX_VALUE
        };
        if let Some(at) = columns.iter().zip(values).position(is_bad) {
            let (row, column) = (starts.partition_point(|&start| start <= at) - 1, columns[at]);
            let cause = format!(
                "column {column} of {width} holds {}; a sparse cell is a number up to {MAX_VALUE:e}",
                values[at]
            );
            return Err(Error::row(row, None, cause));
        }
        let cells = memory::collect(columns.iter().zip(values).map(|(&at, &x)| (at, x as f32)))?;
        Ok(Self { width, starts: memory::copy(starts)?, cells })
    }

    pub(crate) fn empty(width: usize) -> Self {
        Self { width, starts: vec![0], cells: Vec::new() }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.cells[self.starts[row]..self.starts[row + 1]]
    }

    pub(crate) fn push(&mut self, cells: &[(u32, f32)]) {
        self.cells.extend_from_slice(cells);
        self.starts.push(self.cells.len());
    }

    pub(crate) fn n_bytes(&self, rows: &[usize]) -> usize {
        rows.iter().map(|&row| 8 + size_of_val(self.row(row))).sum()
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::empty(self.width);
        selected.cells.reserve_exact(rows.iter().map(|&row| self.row(row).len()).sum());
        rows.iter().for_each(|&row| selected.push(self.row(row)));
        selected
    }
}
