//! The largest text that the readers accept, beside the limits of [`labelrank::limits`].

pub(crate) use labelrank::internal::size::{check, check_table};

/// The most bytes in one row, once it is unpacked.
pub const MAX_ROW_BYTES: usize = 64 << 20;
/// The most empty lines one after another, which a small compressed file can hold without end.
pub const MAX_EMPTY_LINES: usize = 3_000_000;
/// The most columns in a table: room for as many labels and ignored columns as features.
pub const MAX_COLUMNS: usize = 2 * labelrank::limits::MAX_FEATURES;
/// The most filled cells in a sheet of a workbook, which is held in memory whole.
///
/// For ods and xls, it is also the most cells, empty or not, that all sheets together may span.
pub const MAX_SHEET_CELLS: usize = 20_000_000;
