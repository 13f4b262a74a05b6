//! Each decision beside its baseline, quality against cost, and regret against tries.

use labelrank::evaluation::{DecisionResult, Measure, Metric};

use super::comparison::{difference, mean};
use super::curves::lines;
use crate::chart::{Axis, Figure, Lines, Point};
use crate::lineup::{Entry, Lineup};
use crate::measure::ShownMeasure;

pub struct Decisions {
    pub charts: Vec<Lines>,
    pub tables: Vec<DecisionTable>,
}

/// One method's decisions.
pub struct DecisionTable {
    pub method: String,
    pub has_baseline: bool,
    pub rows: Vec<DecisionRow>,
}

pub struct DecisionRow {
    /// The decision and its baseline, on its first row only.
    pub decision: Option<(String, &'static str)>,
    pub measure: String,
    pub figures: Vec<Figure>,
}

impl Decisions {
    /// `None` if no decision was measured.
    pub fn new(lineup: &Lineup) -> Option<Self> {
        let deciding = lineup.entries.iter().filter(|entry| !entry.main().decisions.is_empty());
        let (baselines, methods): (Vec<_>, Vec<_>) = deciding.partition(|it| it.main().is_baseline);
        let baseline = *baselines.first()?;
        let tables = match methods.is_empty() {
            true => vec![table(lineup, baseline, None)],
            false => methods.iter().map(|entry| table(lineup, entry, Some(baseline))).collect(),
        };
        Some(Self { charts: costs(lineup).into_iter().chain(tries(lineup)).collect(), tables })
    }
}

fn table(lineup: &Lineup, entry: &Entry, baseline: Option<&Entry>) -> DecisionTable {
    let mut rows = Vec::new();
    for (at, result) in entry.main().decisions.iter().enumerate() {
        let mut heading = Some((result.decision.title(), result.decision.baseline_title()));
        for metric in &result.metrics {
            let other = baseline.and_then(|it| it.main().decisions[at].metric_of(metric.measure));
            let shown = lineup.measure(metric.measure);
            let mut figures = vec![mean(metric, &shown)];
            if baseline.is_some() {
                let paired = metric.difference.as_ref().map(|one| difference(one, &shown));
                figures.push(other.map(|other| mean(other, &shown)).unwrap_or_default());
                // One verdict for each decision: a higher cost may well be worth it.
                let is_headline = result.headline() == Some(metric);
                let paired = paired.unwrap_or_default();
                figures.push(Figure { verdict: paired.verdict.filter(|_| is_headline), ..paired });
            }
            let measure = metric.measure.title();
            rows.push(DecisionRow { decision: heading.take(), measure, figures });
        }
    }
    DecisionTable { method: entry.name.clone(), has_baseline: baseline.is_some(), rows }
}

fn costs(lineup: &Lineup) -> Option<Lines> {
    let point = |result: &DecisionResult| {
        let &Metric { mean: y, interval, .. } = result.metric_of(Measure::DecisionScore)?;
        Some(Point { x: result.metric_of(Measure::DecisionCost)?.mean, y, interval })
    };
    let lines = lines(lineup, |entry| {
        let mut points = Vec::from_iter(entry.main().decisions.iter().filter_map(point));
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        points
    });
    let costs = lines.iter().flat_map(|line| &line.points).map(|point| point.x);
    let axis = Axis::spanning(costs, lineup.measure(Measure::DecisionCost).format);
    let ShownMeasure { format, .. } = lineup.measure(Measure::DecisionScore);
    let heading = ("Score against cost", "The first pick at each cost weight and budget.");
    (!lines.is_empty()).then(|| Lines::zoomed(heading, ("Mean cost", axis), format, lines))
}

fn tries(lineup: &Lineup) -> Option<Lines> {
    let point = |(tries, &y): (u32, &f64)| Point { x: f64::from(tries), y, interval: None };
    let lines = lines(lineup, |entry| (1..).zip(&entry.main().curves.tries).map(point).collect());
    let most = lines.iter().map(|line| line.points.len()).max()?;
    let heading = ("Regret against tries", "A method sees each result before its next try.");
    let format = lineup.measure(Measure::Regret(1)).format;
    Some(Lines::new(heading, ("Tries", Axis::counting(most)), format, lines))
}
