//! Named values with their intervals, one to a row, on a common axis.

use askama::Template;
use labelrank::internal::ShortNames;

use super::{Axis, Panel, Slide, Spot, Style};
use crate::number::Format;

/// A number in a table, with smaller text below it.
#[derive(Default)]
pub struct Figure {
    pub text: String,
    pub detail: String,
    /// A word that judges it.
    pub verdict: Option<String>,
}

pub struct Row {
    pub name: String,
    pub style: Style,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    /// One for each of the chart's columns.
    pub figures: Vec<Figure>,
}

#[derive(Template)]
#[template(path = "chart/intervals.html")]
pub struct Intervals {
    title: String,
    caption: String,
    /// The headings of the names, and then of the figures.
    columns: &'static [&'static str],
    rows: Vec<Row>,
    axis: Axis,
    format: Format,
    /// Where to draw a line to compare the rows with.
    reference: Option<f64>,
}

impl Intervals {
    /// The axis holds the rows, the `reference` and the `anchor`.
    pub fn new(
        (title, caption): (String, String),
        columns: &'static [&'static str],
        rows: Vec<Row>,
        format: Format,
        reference: Option<f64>,
        anchor: f64,
    ) -> Self {
        let ends =
            rows.iter().flat_map(|row| row.interval.into_iter().flatten().chain([row.value]));
        let axis = Axis::spanning(ends.chain(reference).chain([anchor]), format);
        Self { title, caption, columns, rows, axis, format, reference }
    }

    /// Drops the text that all names share, and says so in the caption.
    pub fn with_short_names(mut self) -> Self {
        let short = ShortNames::new(self.rows.iter().map(|row| &*row.name));
        self.caption.extend(short.note().map(|note| format!(" {note}")));
        let names = Vec::from_iter(short.names.into_iter().map(str::to_owned));
        self.rows.iter_mut().zip(names).for_each(|(row, name)| row.name = name);
        self
    }

    /// The same as a chart of its own, with each row's first figure.
    pub fn into_slide(self, title: &str) -> Slide {
        let split = |Row { name, style, value, interval, mut figures }| {
            (name, Some(Spot { style, value, interval, text: figures.swap_remove(0).text }))
        };
        let (names, spots) = self.rows.into_iter().map(split).unzip();
        let panels = vec![Panel { heading: self.title, spots }];
        Slide::new((title, &self.caption), names, panels, self.format, self.reference)
    }
}
