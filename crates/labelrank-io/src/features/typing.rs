//! Guessing what a column holds.

use foldhash::HashMap;
use labelrank::ColumnKind;

use crate::cell::{is_date, is_number};

/// The kind of a column with these cells, none of them missing; `None` if there are none.
///
/// A column that is mostly numbers or dates gets that kind, so that its other cells are reported
/// as strays. Booleans count as categories until all cells have been seen.
pub fn guess<'a>(cells: impl Iterator<Item = &'a str>) -> Option<ColumnKind> {
    let mut counts = HashMap::<&str, usize>::default();
    cells.for_each(|cell| *counts.entry(cell).or_default() += 1);
    (!counts.is_empty()).then(|| of_counts(counts.iter().map(|(&cell, &n)| (cell, n))))
}

/// The same from each distinct cell and how often it occurs.
pub fn of_counts<'a>(counts: impl Iterator<Item = (&'a str, usize)> + Clone) -> ColumnKind {
    if prevails(counts.clone(), is_number) {
        ColumnKind::Number
    } else if prevails(counts, is_date) {
        ColumnKind::Date
    } else {
        ColumnKind::Category
    }
}

/// Whether half the cells fit, or the others are few words repeated, such as `n.d.`.
fn prevails<'a>(
    counts: impl Iterator<Item = (&'a str, usize)>,
    fits: impl Fn(&str) -> bool,
) -> bool {
    let (mut cells, mut distinct) = ([0; 2], [0; 2]);
    for (cell, count) in counts {
        let side = usize::from(cell.contains(char::is_numeric) && fits(cell));
        cells[side] += count;
        distinct[side] += 1;
    }
    cells[1] >= cells[0] || distinct[1] > 3 * distinct[0]
}
