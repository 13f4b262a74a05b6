//! Every measure of every method, as tables.

use super::comparison::mean;
use crate::chart::Figure;
use crate::lineup::{Entry, Lineup};
use crate::measure::{Goal, Measure};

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
    let mut names: Vec<&str> = Vec::new();
    for metric in lineup.report.results.iter().flat_map(|result| &result.metrics) {
        let says_nothing = metric.name == "unobserved_pick_rate" && metric.mean == 0.0;
        if !says_nothing && !names.contains(&metric.name.as_str()) {
            names.push(&metric.name);
        }
    }
    let measures: Vec<Measure> = names.iter().map(|name| lineup.measure(name)).collect();
    let n_entries = lineup.entries.len().max(1);
    let width = n_entries.div_ceil(n_entries.div_ceil(MAX_COLUMNS));
    let mut tables = Vec::new();
    for (round, &share) in lineup.shares.iter().enumerate() {
        tables.extend(lineup.entries.chunks(width).map(|entries| Table {
            condition: lineup.condition(share),
            methods: entries.iter().map(|entry| entry.name.clone()).collect(),
            rows: measures.iter().map(|measure| row(measure, entries, round)).collect(),
        }));
    }
    tables
}

fn row(measure: &Measure, entries: &[Entry], round: usize) -> TableRow {
    let figure = |entry: &Entry| match entry.results[round].metric(&measure.name) {
        Some(metric) => mean(metric, measure),
        None => Figure { text: "–".to_owned(), ..Figure::default() },
    };
    let arrow = match measure.goal {
        Goal::High => "↑",
        Goal::Low => "↓",
        Goal::Neither => "",
    };
    TableRow { title: measure.title.clone(), arrow, figures: entries.iter().map(figure).collect() }
}
