//! A measure with the digits that its values are shown in.

use labelrank::evaluation::{Measure, Metric, Unit};

use crate::number::Format;

pub struct ShownMeasure {
    pub measure: Measure,
    pub format: Format,
}

impl ShownMeasure {
    /// `largest` is the greatest magnitude that will be shown.
    pub fn new(measure: Measure, largest: f64) -> Self {
        let format = match measure.unit() {
            Unit::Coefficient => Format::Fixed(3),
            Unit::Share => Format::Percent(1),
            _ => Format::fit(largest),
        };
        Self { measure, format }
    }

    pub fn interval(&self, metric: &Metric) -> String {
        let text = |ends: [f64; 2]| ends.map(|end| self.format.plain(end)).join(" to ");
        metric.interval.map(text).unwrap_or_default()
    }
}
