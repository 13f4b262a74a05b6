//! Checks against the [limits](crate::limits), made before memory is taken.

use crate::base::{Error, Result, limits};

/// Refuses a count of `what` that is past its limit.
#[inline]
pub fn check(what: &'static str, found: usize, limit: usize) -> Result<()> {
    if found > limit {
        return Err(Error::Limit { what, found, limit });
    }
    Ok(())
}

/// Refuses a table with too many rows or cells.
#[inline]
pub fn check_table(rows: usize, columns: usize) -> Result<()> {
    check("rows", rows, limits::MAX_ROWS)?;
    check("cells", rows.saturating_mul(columns), limits::MAX_CELLS)
}
