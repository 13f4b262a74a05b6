//! What a text looks like, whatever its column.

use super::date;
use super::number::{self, Reading};

/// Whether the cell has the form of a number, if perhaps an ambiguous one.
pub fn is_number(cell: &str) -> bool {
    number::read(&number::split_symbol(cell).0) != Reading::NotANumber
}

/// Whether the cell has the form of a date, if perhaps an ambiguous one.
pub fn is_date(cell: &str) -> bool {
    let reading = date::read(cell);
    reading.day_first.or(reading.month_first).is_some()
}

/// The truth value that a cell spells.
pub fn boolean(cell: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let is_true = is_any(["true", "yes", "1", "1.0"]);
    (is_true || is_any(["false", "no", "0", "0.0"])).then_some(is_true)
}

/// Whether the cell is how a spreadsheet writes a formula that failed.
#[inline]
pub fn is_error(cell: &str) -> bool {
    const ERRORS: [&str; 9] =
        ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!", "SPILL!", "CALC!"];
    cell.strip_prefix('#').is_some_and(|code| ERRORS.contains(&code))
}
