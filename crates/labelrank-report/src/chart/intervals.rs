//! Named values with their intervals, one to a row, on a common axis.

use askama::Template;

use super::{Axis, Style};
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
        Self { title, caption, columns, rows, axis, reference }
    }
}
