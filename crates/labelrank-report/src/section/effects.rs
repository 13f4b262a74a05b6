//! How the labels move with each of the features that matter most.

use labelrank::Direction;
use labelrank::evaluation::Effect;
use labelrank::internal::ShortNames;

use crate::chart::{Axis, Line, Lines, Point, Style};
use crate::lineup::Lineup;
use crate::number::Format;

/// More lines could not be told apart. The table has all labels.
const MAX_LINES: usize = 6;

pub struct EffectView {
    pub title: String,
    pub caption: String,
    /// For a numeric feature.
    pub chart: Option<Lines>,
    pub values: Vec<String>,
    /// Each label with its cells, those that move most first.
    pub rows: Vec<(String, Vec<Cell>)>,
}

pub struct Cell {
    pub text: String,
    /// Blue where the label does better than it does on average, and orange where worse.
    pub color: String,
}

pub fn effects(lineup: &Lineup) -> Vec<EffectView> {
    let data = &lineup.report.data;
    let n_methods = lineup.entries.iter().filter(|entry| !entry.main().effects.is_empty()).count();
    let all = lineup
        .entries
        .iter()
        .flat_map(|entry| entry.main().effects.iter().map(move |it| (entry, it)));
    all.map(|(entry, effect)| {
        let title = if n_methods > 1 {
            format!("{} ({})", effect.column, entry.name)
        } else {
            effect.column.clone()
        };
        view(
            title,
            effect,
            &data.labels,
            effect.are_scores && data.direction == Some(Direction::HigherIsBetter),
        )
    })
    .collect()
}

fn view(title: String, effect: &Effect, labels: &[String], is_high_good: bool) -> EffectView {
    let short = ShortNames::new(labels.iter().map(String::as_str));
    let curve = |label: usize| effect.means.iter().map(move |means| means[label]);
    let swing = |label: usize| {
        curve(label).fold(f64::MIN, f64::max) - curve(label).fold(f64::MAX, f64::min)
    };
    let mut order = Vec::from_iter(0..labels.len());
    order.sort_by(|&a, &b| swing(b).total_cmp(&swing(a)));
    let largest =
        |values: &mut dyn Iterator<Item = &f64>| values.fold(0.0, |most: f64, x| most.max(x.abs()));
    let format = Format::fit(largest(&mut effect.means.iter().flatten()));
    let caption = format!(
        "Expected {}; {} is better.",
        if effect.are_scores { "score" } else { "rank" },
        if is_high_good { "higher" } else { "lower" }
    );
    let numbers =
        effect.numbers.as_ref().map(|numbers| (numbers, Format::fit(largest(&mut numbers.iter()))));
    let chart = numbers.map(|(numbers, x_format)| {
        let line = |(place, &label): (usize, &usize)| Line {
            name: short.names[label].to_owned(),
            style: Style::new(place, false),
            points: numbers
                .iter()
                .zip(curve(label))
                .map(|(&x, y)| Point { x, y, interval: None })
                .collect(),
        };
        let some = if labels.len() > MAX_LINES {
            format!(" The {MAX_LINES} labels that move most.")
        } else {
            String::new()
        };
        let (x, lines) = (
            Axis::spanning(numbers.iter().copied(), x_format),
            order.iter().take(MAX_LINES).enumerate().map(line),
        );
        Lines::zoomed(
            (&title, &(caption.clone() + &some)),
            (&effect.column, x),
            format,
            lines.collect(),
        )
    });
    let row = |&label: &usize| {
        let mean = curve(label).sum::<f64>() / effect.means.len() as f64;
        let cell = |value: f64| {
            let color = if (value > mean) == is_high_good { "0 114 178" } else { "213 94 0" };
            let strength = 55.0 * (value - mean).abs() / swing(order[0]).max(f64::MIN_POSITIVE);
            Cell { text: format.plain(value), color: format!("rgb({color} / {strength:.0}%)") }
        };
        (short.names[label].to_owned(), curve(label).map(cell).collect())
    };
    // A measurement's quantiles have more digits than a heading has room for.
    let is_long = effect.values.iter().any(|value| value.len() > 7);
    let values = match numbers.filter(|_| is_long) {
        Some((numbers, format)) => numbers.iter().map(|&x| format.plain(x)).collect(),
        None => effect.values.clone(),
    };
    EffectView { title, caption, chart, values, rows: order.iter().map(row).collect() }
}
