//! One chart as an SVG file of its own: named rows, with values and intervals in one or more panels.
//!
//! Nothing here can measure text, so its width is estimated, and positions are in pixels.

use askama::Template;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Axis, Style};
use crate::number::Format;

const MARGIN: f64 = 24.0;
const ROW: f64 = 26.0;
const LINE: f64 = 18.0;
/// Of a usual letter in the names, on the generous side.
const LETTER: f64 = 7.8;
const MAX_NAME: usize = 44;
/// The least width of all panels in a band together, and of one, with its figures and without.
const PLOTS: f64 = 640.0;
const PANEL: f64 = 220.0;
const FIGURES: f64 = 64.0;
/// More panels go on in another band below.
const BAND: usize = 4;
const BOLD_LETTER: f64 = 9.5;
const MAX_HEADING: usize = 30;

pub struct Spot {
    pub style: Style,
    pub value: f64,
    pub interval: Option<[f64; 2]>,
    pub text: String,
}

pub struct Panel {
    pub heading: String,
    /// One for each name; `None` where there is no value.
    pub spots: Vec<Option<Spot>>,
}

#[derive(Template)]
#[template(path = "chart/slide.svg")]
pub struct Slide {
    title: String,
    caption: Vec<String>,
    /// In full, and as shown.
    names: Vec<(String, String)>,
    panels: Vec<Panel>,
    axis: Axis,
    /// That of the last panel, if it has its own.
    last_axis: Option<Axis>,
    reference: Option<f64>,
    /// Where the panels start, and the width of each.
    left: f64,
    panel: f64,
    /// The panels in a band.
    band: usize,
}

fn clipped(text: &str, most: usize) -> String {
    let mut width = 0;
    let fits = |c: &char| {
        width += c.width().unwrap_or(1);
        width < most
    };
    if text.width() <= most {
        text.to_owned()
    } else {
        text.chars().take_while(fits).chain(['…']).collect()
    }
}

fn wrapped(text: &str, most: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.width() + word.width() < most) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(clipped(word, most)),
        }
    }
    lines
}

fn axis_of(panels: &[Panel], format: Format, reference: Option<f64>) -> Axis {
    let spots = panels.iter().flat_map(|it| it.spots.iter().flatten());
    let ends = spots.flat_map(|it| it.interval.into_iter().flatten().chain([it.value]));
    Axis::spanning(ends.chain(reference).filter(|it| it.is_finite()), format)
}

impl Slide {
    /// All panels have one axis, which holds their spots and the `reference`.
    pub fn new(
        (title, caption): (&str, &str),
        names: Vec<String>,
        panels: Vec<Panel>,
        format: Format,
        reference: Option<f64>,
    ) -> Self {
        let axis = axis_of(&panels, format, reference);
        let names =
            Vec::from_iter(names.into_iter().map(|name| (name.clone(), clipped(&name, MAX_NAME))));
        let left =
            2.0 * MARGIN + LETTER * names.iter().map(|it| it.1.width()).max().unwrap_or(0) as f64;
        let crowded = (axis.ticks.len() * (axis.text_width() + 1)) as f64 * 6.5 + FIGURES + MARGIN;
        let band = panels.len().div_ceil(panels.len().div_ceil(BAND).max(1)).max(1);
        let heading = panels.iter().map(|it| Self::heading(it).width()).max().unwrap_or(0) as f64
            * BOLD_LETTER;
        let panel = (PLOTS / band as f64).max(PANEL).max(crowded).max(heading).round();
        let mut slide = Self {
            title: String::new(),
            caption: Vec::new(),
            names,
            panels,
            axis,
            last_axis: None,
            reference,
            left: left.round(),
            panel,
            band,
        };
        let room = (slide.width() - 2.0 * MARGIN) / LETTER;
        (slide.title, slide.caption) =
            (clipped(title, (0.72 * room) as usize), wrapped(caption, (1.1 * room) as usize));
        slide
    }

    /// Gives the last panel an axis of its own, as differences need.
    pub fn with_last_apart(mut self, format: Format) -> Self {
        let (others, last) = self.panels.split_at(self.panels.len().saturating_sub(1));
        (self.axis, self.last_axis) =
            (axis_of(others, format, self.reference), Some(axis_of(last, format, self.reference)));
        self
    }

    fn axis(&self, panel: usize) -> &Axis {
        self.last_axis.as_ref().filter(|_| panel + 1 == self.panels.len()).unwrap_or(&self.axis)
    }

    /// Says why there is nothing to draw.
    pub fn empty(title: &str, reason: &str) -> Self {
        Self::new((title, reason), Vec::new(), Vec::new(), Format::Fixed(0), None)
    }

    fn width(&self) -> f64 {
        self.left + self.panel * self.band as f64
    }

    fn height(&self) -> f64 {
        self.top(self.panels.len().next_multiple_of(self.band)) - ROW
    }

    fn rows_height(&self) -> f64 {
        ROW * self.names.len() as f64
    }

    /// Of the first row of a panel.
    fn top(&self, panel: usize) -> f64 {
        let heading = 2.0 * MARGIN + LINE * self.caption.len() as f64 + 1.5 * ROW;
        heading + (panel / self.band) as f64 * (self.rows_height() + 2.5 * ROW)
    }

    fn start(&self, panel: usize) -> f64 {
        self.left + self.panel * (panel % self.band) as f64
    }

    fn heading(panel: &Panel) -> String {
        clipped(&panel.heading, MAX_HEADING)
    }

    /// Within a panel.
    fn x(&self, axis: &Axis, value: &f64) -> String {
        self.place(&axis.at(*value))
    }

    fn place(&self, at: &super::Position) -> String {
        format!("{:.1}", at.0.clamp(0.0, 1.0) * (self.panel - FIGURES - MARGIN))
    }

    fn y(row: &usize) -> f64 {
        ROW * (*row as f64 + 0.5)
    }
}
