//! A square table of shares, in shades of one color.

use std::fmt::Write;

use askama::Template;

use super::{Axis, Position};

const SHADES: usize = 16;
/// With more rows, a number no longer fits into a cell on a phone.
const MAX_NUMBERED: usize = 12;

/// All cells of one shade. A path for each shade, not an element for each cell, keeps a map of
/// 10,000 cells small.
struct Layer {
    opacity: f64,
    path: String,
}

struct Number {
    x: Position,
    y: Position,
    percent: f64,
    is_on_dark: bool,
}

#[derive(Template)]
#[template(path = "chart/heatmap.html")]
pub struct Heatmap {
    title: String,
    caption: String,
    size: usize,
    axis: Axis,
    layers: Vec<Layer>,
    numbers: Vec<Number>,
}

impl Heatmap {
    /// The rows and the columns of `shares` each divide the ranks from 1 to `n_ranks` evenly. The
    /// share `darkest` gets the full color.
    pub fn new(
        (title, caption): (String, String),
        shares: &[Vec<f64>],
        n_ranks: usize,
        darkest: f64,
    ) -> Self {
        let size = shares.len();
        let middle = |cell: usize| Position((cell as f64 + 0.5) / size as f64);
        let layer = |shade| Layer { opacity: shade as f64 / SHADES as f64, path: String::new() };
        let (mut layers, mut numbers): (Vec<_>, _) =
            ((1..=SHADES).map(layer).collect(), Vec::new());
        for (y, row) in shares.iter().enumerate() {
            for (x, &share) in row.iter().enumerate().filter(|&(_, &share)| share > 0.0) {
                let shade = ((share / darkest * SHADES as f64).ceil() as usize).clamp(1, SHADES);
                let layer = &mut layers[shade - 1];
                write!(layer.path, "M{x} {y}h1v1h-1z").expect("a string takes any text");
                let (percent, is_on_dark) = ((100.0 * share).round(), layer.opacity > 0.7);
                if size <= MAX_NUMBERED {
                    numbers.push(Number { x: middle(x), y: middle(y), percent, is_on_dark });
                }
            }
        }
        layers.retain(|layer| !layer.path.is_empty());
        Self { title, caption, size, axis: Axis::counting(n_ranks), layers, numbers }
    }
}
