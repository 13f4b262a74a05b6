//! Every measure of every method, as tables.

use labelrank::evaluation::{Goal, Measure};

use super::comparison::mean;
use crate::chart::Figure;
use crate::lineup::{Entry, Lineup};
use crate::measure::ShownMeasure;

/// More columns would not fit a printed page, so they continue in another table.
const MAX_COLUMNS: usize = 4;

pub struct Table {
    pub condition: Option<String>,
    pub methods: Vec<String>,
    pub rows: Vec<TableRow>,
}

pub struct TableRow {
    pub title: String,
    /// Points the way that is better.
    pub arrow: &'static str,
    pub figures: Vec<Figure>,
}

pub fn measures(lineup: &Lineup) -> Vec<Table> {
    let mut measures: Vec<Measure> = Vec::new();
    for metric in lineup.report.results.iter().flat_map(|result| &result.metrics) {
        if metric.is_informative() && !measures.contains(&metric.measure) {
            measures.push(metric.measure);
        }
    }
    let measures: Vec<ShownMeasure> = measures.iter().map(|&one| lineup.measure(one)).collect();
    let n_entries = lineup.entries.len().max(1);
    let width = n_entries.div_ceil(n_entries.div_ceil(MAX_COLUMNS));
    let mut tables = Vec::new();
    for (round, &share) in lineup.shares.iter().enumerate() {
        tables.extend(lineup.entries.chunks(width).map(|entries| Table {
            condition: lineup.condition(share),
            methods: entries.iter().map(|entry| entry.name.clone()).collect(),
            rows: measures.iter().map(|shown| row(lineup, shown, entries, round)).collect(),
        }));
    }
    tables
}

fn row(lineup: &Lineup, shown: &ShownMeasure, entries: &[Entry], round: usize) -> TableRow {
    let figure = |entry: &Entry| match entry.results[round].metric_of(shown.measure) {
        Some(metric) => mean(metric, shown),
        None => Figure { text: "–".to_owned(), ..Figure::default() },
    };
    let arrow = match shown.measure.goal(lineup.report.data.direction) {
        Goal::High => "↑",
        Goal::Low => "↓",
        Goal::Neither => "",
    };
    TableRow { title: shown.measure.title(), arrow, figures: entries.iter().map(figure).collect() }
}
