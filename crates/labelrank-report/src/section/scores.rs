//! True against expected scores.

use labelrank::evaluation::ScoreBand;

use crate::chart::{Axis, Line, Lines, Point, Style};
use crate::lineup::{Entry, Lineup};
use crate::number::Format;

/// A chart for each method that expects scores.
pub fn scores(lineup: &Lineup) -> Vec<Lines> {
    lineup.entries.iter().filter(|entry| !entry.main().is_baseline).filter_map(chart).collect()
}

fn chart(entry: &Entry) -> Option<Lines> {
    let bands = &entry.main().score_bands;
    let ends = [bands.first()?.expected, bands.last()?.expected];
    let format = Format::fit(ends[0].abs().max(ends[1].abs()));
    let point =
        |band: &ScoreBand| Point { x: band.expected, y: band.mean, interval: Some(band.range) };
    let points = bands.iter().map(point).collect();
    let lines = vec![
        Line { name: entry.name.clone(), style: entry.style, points },
        Line {
            name: "as expected".to_owned(),
            style: Style::new(0, true),
            points: ends.map(|end| Point { x: end, y: end, interval: None }).into(),
        },
    ];
    let heading = ("True score", "Points are means. Bars hold the middle 80% of the true scores.");
    Some(Lines::zoomed(heading, ("Expected score", Axis::spanning(ends, format)), format, lines))
}
