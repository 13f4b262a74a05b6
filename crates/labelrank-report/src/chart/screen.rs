//! Cases by labels, with each score as a shade.

use askama::Template;

use crate::number::Format;

/// With more labels, a number no longer fits into a cell.
const MAX_NUMBERED: usize = 24;

struct Cell {
    /// In percent of the full color.
    shade: f64,
    text: String,
    is_measured: bool,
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
    pub fn new(title: String, screen: &labelrank::evaluation::Screen) -> Self {
        let scores = || screen.cells.iter().flatten().map(|it| it.0);
        let [low, high] = [scores().fold(f64::MAX, f64::min), scores().fold(f64::MIN, f64::max)];
        let format =
            Format::Fixed((1.0 - (high - low).max(1e-9).log10().floor()).max(0.0) as usize);
        let cell = |&(score, is_measured): &(f64, bool)| Cell {
            shade: (100.0 * (score - low) / (high - low).max(f64::MIN_POSITIVE)).round(),
            text: format.plain(score),
            is_measured,
        };
        let caption = format!(
            "Shades run from {} to {}. Framed cells were measured, and the others are expected. Labels with the best mean come first.",
            format.plain(low),
            format.plain(high)
        );
        let rows = screen
            .cases
            .iter()
            .cloned()
            .zip(screen.cells.iter().map(|row| row.iter().map(cell).collect()));
        Self {
            title,
            caption,
            labels: screen.labels.clone(),
            rows: rows.collect(),
            has_numbers: screen.labels.len() <= MAX_NUMBERED,
        }
    }
}
