//! Tau against missing labels, and hit rate and regret against the number of picks.

use labelrank::evaluation::{Curves, Measure, MethodResult};

use crate::chart::{Axis, Line, Lines, Point};
use crate::lineup::{Entry, Lineup};
use crate::number::Format;

/// `None` with only one share, which makes no curve.
pub fn deletion(lineup: &Lineup) -> Option<Lines> {
    let point = |result: &&MethodResult| {
        let tau = result.metric_of(Measure::KendallTau)?;
        Some(Point { x: result.drop, y: tau.mean, interval: tau.interval })
    };
    (lineup.shares.len() > 1).then(|| {
        let shares = Axis::of_shares(&lineup.shares);
        Lines::new(
            ("Kendall tau", "Higher is better. Bars are 95% intervals."),
            ("Training labels deleted", shares),
            Format::Fixed(3),
            lines(lineup, |entry| entry.results.iter().filter_map(point).collect()),
        )
    })
}

pub fn picks(lineup: &Lineup) -> Vec<Lines> {
    let chart = |heading, measure: Measure, curve: fn(&Curves) -> &[f64]| {
        let point = |(picks, &y): (u32, &f64)| Point { x: f64::from(picks), y, interval: None };
        let lines =
            lines(lineup, |entry| (1..).zip(curve(&entry.main().curves)).map(point).collect());
        let most = lines.iter().map(|line| line.points.len()).max()?;
        let format = lineup.measure(measure).format;
        Some(Lines::new(heading, ("Labels picked", Axis::counting(most)), format, lines))
    };
    let hit_rate = ("Hit rate", "How often a truly best label is among the picks.");
    let regret = ("Regret", "How far the best pick's score is from the best score.");
    let charts = [
        chart(hit_rate, Measure::HitRate(1), |curves| &curves.hit_rate),
        chart(regret, Measure::Regret(1), |curves| &curves.regret),
    ];
    charts.into_iter().flatten().collect()
}

/// A line for each entry that has points.
pub(super) fn lines(lineup: &Lineup, points: impl Fn(&Entry) -> Vec<Point>) -> Vec<Line> {
    let line = |entry: &Entry| Line {
        name: entry.name.clone(),
        style: entry.style,
        points: points(entry),
    };
    lineup.entries.iter().map(line).filter(|line| !line.points.is_empty()).collect()
}
