//! How units differ: the spread of their tastes, and a screen with its holes filled.

use labelrank::Taste;

use crate::chart::{Figure, Intervals, Mark, Row, ScreenMap};
use crate::lineup::{Entry, Lineup};
use crate::number::Format;

const MAX_TASTES: usize = 40;
/// Four fifths of a normal distribution lie within so many standard deviations.
const REACH: f64 = 1.2816;

pub fn tastes(lineup: &Lineup) -> Vec<Intervals> {
    let chart = |entry: &Entry, are_labels: bool| {
        let mut own = Vec::from_iter(
            entry.main().tastes.as_ref()?.tastes.iter().filter(|it| it.is_label == are_labels),
        );
        own.sort_by(|a, b| b.mean.total_cmp(&a.mean));
        let row = |it: &&Taste| {
            let format = Format::Fixed(
                (1.0 - it.mean.abs().max(it.spread).max(1e-9).log10().floor()).max(2.0) as usize,
            );
            Row {
                name: it.name.clone(),
                style: entry.style,
                value: it.mean,
                interval: Some([it.mean - REACH * it.spread, it.mean + REACH * it.spread]),
                figures: vec![Figure {
                    text: format.signed(it.mean),
                    detail: format!("spread {}", format.plain(it.spread)),
                    verdict: None,
                }],
            }
        };
        let (what, columns): (_, &[&str]) = if are_labels {
            ("labels", &["Label", "Mean"])
        } else {
            ("one more unit of each feature", &["Feature", "Mean"])
        };
        let heading = (
            format!("{}: tastes for {what}", entry.name),
            "Bars hold the middle four fifths of the units, in log-odds.".to_owned(),
        );
        let rows = Vec::from_iter(own.iter().take(MAX_TASTES).map(row));
        (!rows.is_empty())
            .then(|| Intervals::new(heading, columns, rows, Format::Fixed(1), Some(0.0), 0.0))
            .map(|it| if are_labels { it.with_short_names() } else { it })
    };
    lineup
        .entries
        .iter()
        .flat_map(|entry| [false, true].map(|it| chart(entry, it)))
        .flatten()
        .collect()
}

pub fn screens(lineup: &Lineup) -> Vec<ScreenMap> {
    let map = |entry: &Entry| {
        let screen = entry.main().screen.as_ref()?;
        let cell = |&(score, is_measured)| {
            (score, if is_measured { Mark::Measured } else { Mark::Expected })
        };
        let rows = screen
            .cases
            .iter()
            .cloned()
            .zip(screen.cells.iter().map(|row| row.iter().map(cell).collect()));
        Some(ScreenMap::new(entry.name.clone(), "", screen.labels.clone(), rows.collect()))
    };
    lineup.entries.iter().filter_map(map).collect()
}
