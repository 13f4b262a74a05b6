//! Numbers with either decimal mark, and with marks between thousands.

use crate::options::Decimal;

const SYMBOLS: [char; 5] = ['%', '$', '€', '£', '¥'];
const THOUSANDS: [char; 7] = ['.', ',', ' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// What a cell is worth under each decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    NotANumber,
    /// The mark makes no difference.
    Plain(f64),
    /// Only one mark makes it a number.
    Marked(f64, Decimal),
    /// Such as `1,234`.
    Ambiguous {
        point: f64,
        comma: f64,
    },
}

pub fn read(cell: &str) -> Reading {
    let ascii: String = cell.chars().map(to_ascii).collect();
    match (with_mark(&ascii, '.'), with_mark(&ascii, ',')) {
        (None, None) => Reading::NotANumber,
        (Some(value), None) => Reading::Marked(value, Decimal::Point),
        (None, Some(value)) => Reading::Marked(value, Decimal::Comma),
        (Some(point), Some(comma)) if point.total_cmp(&comma).is_eq() => Reading::Plain(point),
        (Some(point), Some(comma)) => Reading::Ambiguous { point, comma },
    }
}

/// A quick [`read`] of the usual form `12,5`, which takes no memory.
pub fn with_comma(cell: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    let bytes = buffer.get_mut(..cell.len())?;
    for (slot, byte) in bytes.iter_mut().zip(cell.bytes()) {
        *slot = match byte {
            b',' => b'.',
            b'.' => return None,
            _ => byte,
        };
    }
    std::str::from_utf8(bytes).ok()?.parse().ok()
}

/// A quick [`read`] of a number that has no mark to doubt.
pub fn without_mark(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|_| !cell.contains('.'))
}

/// The cell without its percent or currency sign, and that sign.
pub fn split_symbol(cell: &str) -> (String, Option<char>) {
    match cell.chars().find(|c| SYMBOLS.contains(c)) {
        Some(symbol)
            if cell.ends_with(symbol) || cell.trim_start_matches('-').starts_with(symbol) =>
        {
            (cell.replacen(symbol, "", 1).trim().to_owned(), Some(symbol))
        }
        _ => (cell.to_owned(), None),
    }
}

/// The typographic minus and full-width forms as their ASCII twins.
fn to_ascii(c: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = '０' as u32 - '0' as u32;
    match c {
        '\u{2212}' => '-',
        '＋'..='９' => char::from_u32(c as u32 - FULL_WIDTH_OFFSET).unwrap_or(c),
        _ => c,
    }
}

fn with_mark(text: &str, mark: char) -> Option<f64> {
    let (whole, fraction) = text.split_once(mark).map_or((text, None), |(a, b)| (a, Some(b)));
    if whole.contains(THOUSANDS) && !is_grouped(whole.trim_start_matches(['-', '+'])) {
        return None;
    }
    let mut plain = whole.replace(THOUSANDS, "");
    if let Some(fraction) = fraction {
        plain.extend([".", fraction]);
    }
    plain.parse().ok()
}

fn is_grouped(digits: &str) -> bool {
    let has_length = |group: &str, lengths: std::ops::RangeInclusive<usize>| {
        lengths.contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    let mut groups = digits.split(THOUSANDS);
    groups.next().is_some_and(|first| has_length(first, 1..=3) && !first.starts_with('0'))
        && groups.all(|group| has_length(group, 3..=3))
}

/// Drops the error of one or two operations, so that the result equals the same number as typed.
pub fn to_15_digits(value: f64) -> f64 {
    format!("{value:.14e}").parse().unwrap_or(value)
}
