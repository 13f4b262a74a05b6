//! The largest text that the readers accept, beside the limits of [`labelrank::limits`].

use crate::{Error, Result};

/// The most bytes in one row of a text file.
pub const MAX_ROW_BYTES: usize = 64 << 20;
/// The most columns in a table: room for as many labels and ignored columns as features.
pub const MAX_COLUMNS: usize = 2 * labelrank::limits::MAX_FEATURES;
/// The most filled cells in a sheet of a workbook, which is held in memory whole.
pub const MAX_SHEET_CELLS: usize = 20_000_000;
/// The most bytes in the name of a label.
pub const MAX_LABEL_BYTES: usize = 1_000;

pub(crate) fn check(what: &str, found: usize, limit: usize) -> Result<()> {
    if found > limit {
        return Err(Error::new(format!("too many {what}: {found}, where the limit is {limit}")));
    }
    Ok(())
}

/// Checks a table's size before memory is taken for it.
pub(crate) fn check_table(rows: usize, columns: usize) -> Result<()> {
    check("rows", rows, labelrank::limits::MAX_ROWS)?;
    check("cells", rows.saturating_mul(columns), labelrank::limits::MAX_CELLS)
}

/// Makes room for more of a table's cells. A short file can describe a table larger than memory.
pub(crate) fn reserve(cells: &mut Vec<f64>, more: usize) -> Result<()> {
    cells.try_reserve(more).map_err(|_| {
        Error::new(format!("out of memory after {} cells, of 8 bytes each", cells.len()))
    })
}
