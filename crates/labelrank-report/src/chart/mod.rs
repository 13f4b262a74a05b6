//! The charts, as inline SVG.
//!
//! Positions are percentages of a box that the style sheet sizes. A chart therefore fits any
//! screen or sheet while its text and markers keep their size. Names that may be long stand in
//! HTML beside the SVG, where they can wrap.

mod axis;
mod heatmap;
mod intervals;
mod lines;
mod screen;
mod slide;

use std::fmt;

use askama::Template;

pub use self::axis::Axis;
pub use self::heatmap::Heatmap;
pub use self::intervals::{Figure, Intervals, Row};
pub use self::lines::{Line, Lines, Point};
pub use self::screen::{Mark, ScreenMap};
pub use self::slide::{Panel, Slide, Spot};

/// From Okabe and Ito's palette for all kinds of color vision.
const COLORS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const GRAYS: [&str; 2] = ["#555d66", "#1c2127"];
/// Five shapes and six colors give thirty different pairs.
const SHAPES: [&str; 5] = [
    "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z",
    "M-4-4h8v8h-8z",
    "M0-5.5l5 9h-10z",
    "M0-5.5l5.5 5.5-5.5 5.5-5.5-5.5z",
    "M0 5.5l5-9h-10z",
];

/// The look of one method; it renders as its marker. Shapes and dashes repeat what color says, for
/// print in gray.
#[derive(Clone, Copy, Template)]
#[template(path = "chart/marker.svg")]
pub struct Style {
    color: &'static str,
    shape: &'static str,
    is_baseline: bool,
}

impl Style {
    /// The style of the method, or the baseline, at this place among its kind.
    pub fn new(place: usize, is_baseline: bool) -> Self {
        let colors = if is_baseline { &GRAYS[..] } else { &COLORS };
        Self {
            color: colors[place % colors.len()],
            shape: SHAPES[place % SHAPES.len()],
            is_baseline,
        }
    }
}

/// A share of a chart's width or height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position(f64);

impl Position {
    /// SVG measures down from the top, and a vertical axis up from the bottom.
    fn flipped(self) -> Self {
        Self(1.0 - self.0)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.2}%", 100.0 * self.0)
    }
}
