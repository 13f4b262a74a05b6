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
    title: String,
    caption: String,
    x_title: String,
    x: Axis,
    y: Axis,
    format: Format,
    lines: Vec<Line>,
}

type Heading<'a> = (&'a str, &'a str);

impl Lines {
    /// The vertical axis holds the points, their intervals and zero.
    pub fn new(heading: Heading, x: (&str, Axis), format: Format, lines: Vec<Line>) -> Self {
        let y = Axis::spanning(heights(&lines).chain([0.0]), format);
        Self { y, ..Self::zoomed(heading, x, format, lines) }
    }

    /// For values whose zero means nothing: the vertical axis holds only the points and intervals.
    pub fn zoomed(
        (title, caption): Heading,
        (x_title, x): (&str, Axis),
        format: Format,
        lines: Vec<Line>,
    ) -> Self {
        let y = Axis::spanning(heights(&lines), format);
        let [title, caption, x_title] = [title, caption, x_title].map(str::to_owned);
        Self { title, caption, x_title, x, y, format, lines }
    }
}

fn heights(lines: &[Line]) -> impl Iterator<Item = f64> {
    let points = lines.iter().flat_map(|line| &line.points);
    points.flat_map(|point| point.interval.into_iter().flatten().chain([point.y]))
}
