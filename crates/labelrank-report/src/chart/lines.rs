//! One line for each method.

use askama::Template;

use super::{Axis, Style};
use crate::number::Format;

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub interval: Option<[f64; 2]>,
}

pub struct Line {
    pub name: String,
    pub style: Style,
    /// From left to right.
    pub points: Vec<Point>,
}

#[derive(Template)]
#[template(path = "chart/lines.html")]
pub struct Lines {
    title: &'static str,
    caption: &'static str,
    x_title: &'static str,
    x: Axis,
    y: Axis,
    format: Format,
    lines: Vec<Line>,
}

impl Lines {
    /// The vertical axis holds the points, their intervals and zero.
    pub fn new(
        (title, caption): (&'static str, &'static str),
        (x_title, x): (&'static str, Axis),
        format: Format,
        lines: Vec<Line>,
    ) -> Self {
        let points = lines.iter().flat_map(|line| &line.points);
        let ends = points.flat_map(|point| point.interval.into_iter().flatten().chain([point.y]));
        let y = Axis::spanning(ends.chain([0.0]), format);
        Self { title, caption, x_title, x, y, format, lines }
    }
}
