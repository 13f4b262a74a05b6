//! Cases by labels, with each score as a shade.

use askama::Template;
use labelrank::internal::ShortNames;

use crate::number::Format;

/// With more labels, a number no longer fits into a cell.
const MAX_NUMBERED: usize = 24;

/// How a cell is known.
#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Mark {
    Measured,
    Expected,
    Planned,
}

struct Cell {
    /// In percent of the full color.
    shade: f64,
    text: String,
    mark: Mark,
}

#[derive(Template)]
#[template(path = "chart/screen.html")]
pub struct ScreenMap {
    title: String,
    caption: String,
    labels: Vec<String>,
    rows: Vec<(String, Vec<Cell>)>,
    has_numbers: bool,
}

impl ScreenMap {
    /// A row has a case's name, and its cell for each of the `labels`. A score of NaN stays blank.
    pub fn new(
        title: String,
        note: &str,
        labels: Vec<String>,
        rows: Vec<(String, Vec<(f64, Mark)>)>,
    ) -> Self {
        let scores = || rows.iter().flat_map(|row| &row.1).map(|it| it.0);
        let [low, high] = [scores().fold(f64::NAN, f64::min), scores().fold(f64::NAN, f64::max)];
        let size = if high > low { high - low } else { high.abs().max(1.0) };
        let format = Format::Fixed((1.0 - size.max(1e-9).log10().floor()).max(0.0) as usize);
        let cell = |(score, mark): (f64, Mark)| Cell {
            shade: (100.0 * (score - low) / size).max(0.0).round(),
            text: if score.is_nan() { String::new() } else { format.plain(score) },
            mark,
        };
        let caption = match low.is_nan() {
            true => note.to_owned(),
            false => format!(
                "Shades run from {} to {}. Framed cells were measured, and the others are expected. Labels with the best mean come first. {note}",
                format.plain(low),
                format.plain(high)
            ),
        };
        let rows =
            rows.into_iter().map(|(name, cells)| (name, cells.into_iter().map(cell).collect()));
        Self {
            title,
            caption: caption.trim().into(),
            has_numbers: labels.len() <= MAX_NUMBERED,
            labels: ShortNames::new(labels.iter().map(String::as_str))
                .names
                .into_iter()
                .map(str::to_owned)
                .collect(),
            rows: rows.collect(),
        }
    }
}
