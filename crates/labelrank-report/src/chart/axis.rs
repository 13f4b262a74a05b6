//! From values to positions, with round numbers as ticks.

use super::Position;
use crate::number::{self, Format};

const MAX_STEPS: f64 = 5.0;
/// As much text as a phone has room for along an axis.
const MAX_CHARACTERS: usize = 36;

pub struct Tick {
    pub at: Position,
    pub text: String,
}

pub struct Axis {
    low: f64,
    high: f64,
    pub ticks: Vec<Tick>,
}

impl Axis {
    /// An axis that holds all `values`; a lone value is shown against zero.
    pub fn spanning(values: impl IntoIterator<Item = f64>, format: Format) -> Self {
        let (least, most) = values
            .into_iter()
            .fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)));
        let (least, most) = match most - least {
            span if span > 1e-6 * most.abs().max(1e-290) => (least, most),
            _ if least > most || most.abs() < 1e-290 => (0.0, 1.0),
            _ => (least.min(0.0), most.max(0.0)),
        };
        let axis = |steps: f64| Self::stepped(least, most, steps, format);
        let fits = |axis: &Self| axis.ticks.len() * (axis.text_width() + 1) <= MAX_CHARACTERS;
        [MAX_STEPS, 3.0].into_iter().map(axis).find(fits).unwrap_or_else(|| axis(2.0))
    }

    fn stepped(least: f64, most: f64, steps: f64, format: Format) -> Self {
        let step = round_step((most - least) / steps);
        // An end that barely passes a tick, as the interval around a zero does, adds no whole step.
        let (first, last) = ((least / step + 0.25).floor(), (most / step - 0.25).ceil());
        let values = (first as i64..=last as i64).map(|multiple| multiple as f64 * step);
        let format = format.for_step(step);
        Self::with_ticks(
            least.min(first * step),
            most.max(last * step),
            values.map(|value| (value, format.plain(value).replace(".00e", "e"))),
        )
    }

    /// An axis with a tick at each of two or more ascending `shares`, if they leave room for that.
    pub fn of_shares(shares: &[f64]) -> Self {
        let (low, high) = (shares[0], shares[shares.len() - 1]);
        let ticks = shares.iter().map(|&share| (share, number::share(share)));
        let margin = 0.05 * (high - low);
        let axis = Self::with_ticks(low - margin, high + margin, ticks);
        let room = (axis.text_width() + 1) as f64 / MAX_CHARACTERS as f64;
        if axis.ticks.windows(2).all(|pair| pair[1].at.0 - pair[0].at.0 >= room) {
            axis
        } else {
            Self::spanning([low, high], Format::Percent(0))
        }
    }

    /// An axis for the whole numbers from 1 to `most`, each in the middle of its own cell.
    pub fn counting(most: usize) -> Self {
        let step = if most <= 12 { 1 } else { round_step(most as f64 / MAX_STEPS) as usize };
        let values = (1..=most).filter(|value| *value == 1 || value % step == 0);
        let ticks = values.map(|value| (value as f64, Format::Fixed(0).plain(value as f64)));
        Self::with_ticks(0.5, most as f64 + 0.5, ticks)
    }

    fn with_ticks(low: f64, high: f64, ticks: impl Iterator<Item = (f64, String)>) -> Self {
        let mut axis = Self { low, high, ticks: Vec::new() };
        axis.ticks = ticks.map(|(value, text)| Tick { at: axis.at(value), text }).collect();
        axis
    }

    pub fn at(&self, value: f64) -> Position {
        Position((value - self.low) / (self.high - self.low))
    }

    /// The characters in the longest tick.
    pub fn text_width(&self) -> usize {
        self.ticks.iter().map(|tick| tick.text.chars().count()).max().unwrap_or(0)
    }
}

/// The first of 1, 2, 5, 10, 20... (or of their tenths) that is at least `step`.
fn round_step(step: f64) -> f64 {
    let power = 10_f64.powf(step.log10().floor());
    let enough = |factor: &f64| factor * power >= step * (1.0 - 1e-9);
    power * [1.0, 2.0, 5.0].into_iter().find(enough).unwrap_or(10.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|tick| tick.text.as_str()).collect()
    }

    #[test]
    fn ticks_are_round_numbers() {
        let tau = Axis::spanning([-0.02, 0.77], Format::Fixed(3));
        assert_eq!(texts(&tau), ["0.0", "0.2", "0.4", "0.6", "0.8"]);
        let rate = Axis::spanning([0.86, 1.0], Format::Percent(1));
        assert_eq!(texts(&rate), ["85%", "90%", "95%", "100%"]);
        assert_eq!(texts(&Axis::counting(100)), ["1", "20", "40", "60", "80", "100"]);
    }

    #[test]
    fn shares_get_their_own_ticks_unless_they_crowd() {
        assert_eq!(texts(&Axis::of_shares(&[0.0, 0.3, 0.6])), ["0%", "30%", "60%"]);
        assert_eq!(texts(&Axis::of_shares(&[0.0, 0.01, 0.6])), ["0%", "20%", "40%", "60%"]);
    }

    #[test]
    fn every_value_lies_on_the_axis_and_ticks_are_few() {
        let ends = [-2e150, -7.3, -1e-320, 0.0, 1e-300, 0.3, 0.1 + 0.2, 1.0, 1e9, 1e9 + 1.0, 2e150];
        for (a, b) in ends.into_iter().flat_map(|a| ends.map(|b| (a, b))) {
            let axis = Axis::spanning([a, b], Format::Scientific);
            let is_inside = |value| (-1e-9..=1.0 + 1e-9).contains(&axis.at(value).0);
            assert!(is_inside(a) && is_inside(b), "{a} and {b}");
            assert!((2..=7).contains(&axis.ticks.len()), "{a} and {b}: {:?}", texts(&axis));
        }
    }
}
