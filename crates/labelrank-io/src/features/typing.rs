//! Telling what a column holds.

use foldhash::HashMap;
use labelrank::ColumnKind;

use crate::cell::{Missing, is_date, is_error, is_number};
use crate::table::Cell;

/// The kind of a file's column with these cells; `None` if none of them has a value.
///
/// A column that is mostly numbers or dates gets that kind, so that its other cells are reported
/// as strays. Booleans count as categories until all cells have been seen.
pub fn guess<'a>(cells: impl Iterator<Item = Cell<'a>>, missing: &Missing) -> Option<ColumnKind> {
    let mut texts = HashMap::<&str, usize>::default();
    let mut typed = HashMap::<_, (ColumnKind, usize)>::default();
    for cell in cells {
        let (kind, bits, name) = match cell {
            Cell::Text(text) if !missing.contains(text) => {
                *texts.entry(text).or_default() += 1;
                continue;
            }
            Cell::Number(x) | Cell::Percent(x) if !missing.has_number(x) => {
                (ColumnKind::Number, x.to_bits(), "")
            }
            Cell::Date(days) => (ColumnKind::Date, days.to_bits(), ""),
            Cell::Bool(truth) => (ColumnKind::Category, truth.into(), ""),
            Cell::Name(name) if !name.is_empty() && !missing.has_code(name) => {
                (ColumnKind::Category, 0, name)
            }
            _ => continue,
        };
        typed.entry((kind as u8, bits, name)).or_insert((kind, 0)).1 += 1;
    }
    prevailing(kinds_of_texts(texts).chain(typed.into_values()))
}

/// The kind that each text looks like. A spreadsheet's error says nothing of its column.
pub fn kinds_of_texts<'a>(
    counts: impl IntoIterator<Item = (&'a str, usize)>,
) -> impl Iterator<Item = (ColumnKind, usize)> {
    let kind = |text: &str| match text.contains(char::is_numeric) {
        true if is_number(text) => ColumnKind::Number,
        true if is_date(text) => ColumnKind::Date,
        _ => ColumnKind::Category,
    };
    counts.into_iter().filter(|(text, _)| !is_error(text)).map(move |(text, n)| (kind(text), n))
}

/// A column's kind, from the kind of each distinct cell and how often that occurs.
pub fn prevailing(counts: impl Iterator<Item = (ColumnKind, usize)>) -> Option<ColumnKind> {
    let counts: Vec<_> = counts.collect();
    // Half the cells fit, or the others are few words repeated, such as `n.d.`.
    let prevails = |wanted: &ColumnKind| {
        let (mut cells, mut distinct) = ([0; 2], [0; 2]);
        for (kind, count) in &counts {
            cells[usize::from(kind == wanted)] += count;
            distinct[usize::from(kind == wanted)] += 1;
        }
        cells[1] >= cells[0] || distinct[1] > 3 * distinct[0]
    };
    let found = [ColumnKind::Number, ColumnKind::Date].into_iter().find(prevails);
    (!counts.is_empty()).then(|| found.unwrap_or(ColumnKind::Category))
}

/// The kind of a frame's column, which its cells' types tell: text is a category unless it stands
/// beside typed values.
pub fn of_types<'a>(cells: impl Iterator<Item = Cell<'a>>) -> Option<ColumnKind> {
    let ranked = cells.filter_map(|cell| match cell {
        Cell::Missing => None,
        Cell::Bool(_) => Some((0, ColumnKind::Boolean)),
        Cell::Date(_) => Some((1, ColumnKind::Date)),
        Cell::Number(_) | Cell::Percent(_) => Some((2, ColumnKind::Number)),
        Cell::Text(_) | Cell::Name(_) | Cell::Error(_) => Some((3, ColumnKind::Category)),
    });
    ranked.min_by_key(|&(rank, _)| rank).map(|(_, kind)| kind)
}
