//! Names as people type them.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Removes padding, visible or not.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => text,
        _ => text.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\0' | '\x1a' | '\u{200b}' | '\u{feff}')
        }),
    }
}

/// One spelling for names that look the same: composed accents and ordinary spaces.
pub fn normalize(name: &str) -> Cow<'_, str> {
    if name.is_ascii() {
        return name.into();
    }
    name.nfc().map(|c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c }).collect()
}

/// The name that a cell holds.
pub fn name(cell: &str) -> Cow<'_, str> {
    normalize(unescape_formula(cell))
}

/// A key that is equal for `Plant height`, `plant_height` and `PLANT-HEIGHT`.
pub fn fold(name: &str) -> String {
    normalize(trim(name)).to_lowercase().replace(['_', '-'], " ")
}

/// `12` for `12.0`, as tools write whole numbers once a column has a missing cell.
pub fn whole_number(name: &str) -> Option<&str> {
    name.strip_suffix(".0").filter(|whole| whole.parse::<i128>().is_ok())
}

/// Puts an apostrophe before text that a spreadsheet would run as a formula.
///
/// Text that already looks escaped gets one more, so that [`unescape_formula`] is an inverse.
pub fn escape_formula(text: &str) -> Cow<'_, str> {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    match looks_like_formula(text) && !is_number() {
        true => format!("'{text}").into(),
        false => text.into(),
    }
}

pub fn unescape_formula(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| looks_like_formula(rest)).unwrap_or(cell)
}

fn looks_like_formula(text: &str) -> bool {
    text.trim_start_matches(['\'', ' ']).starts_with(FORMULA_STARTS)
}
