//! How a table was read.

use std::collections::HashSet;

use anyhow::Result;
use labelrank::evaluation::DataSummary;
use labelrank::{Dataset, Direction, Objective, Scores};
use labelrank_io::{ColumnSummary, Loaded, Role};
use serde_json::json;

use super::proposal::Reading;
use crate::commands::describe;
use crate::terminal::{self, Page, Table, amount, counted, percent};

fn n_folds(loaded: &Loaded) -> Option<usize> {
    loaded.folds.as_ref().map(|folds| folds.iter().collect::<HashSet<_>>().len())
}

pub fn json(Reading { loaded, command, is_guessed, .. }: &Reading) -> Result<()> {
    terminal::print_json(&json!({
        "data": DataSummary::new(&loaded.dataset),
        "cutoff": loaded.dataset.scores().and_then(Scores::cutoff),
        "has_costs": loaded.dataset.costs().is_some(),
        "mean_feature_seconds": mean_feature_seconds(&loaded.dataset),
        "n_folds": n_folds(loaded),
        "columns": loaded.columns,
        "command": command,
        "is_guessed": is_guessed,
        "notices": Vec::from_iter(loaded.notices.iter().map(ToString::to_string)),
    }))
}

pub fn page(Reading { loaded, command, is_guessed, as_long }: &Reading) -> Page {
    let data = DataSummary::new(&loaded.dataset);
    let folds = n_folds(loaded).map(|count| format!("Folds: {count}, given by the data"));
    let mut page = Page::default();
    page.text(
        [describe(&data, Some(data.n_features))]
            .into_iter()
            .chain(folds)
            .chain(outcomes(&loaded.dataset)),
    );

    let mut rankings = Table::new(["ranking", "rows", "share"]).numbers(1..);
    let shapes = [
        ("complete", data.n_complete),
        ("tied", data.n_tied),
        ("partial", data.n_partial),
        ("unusable", data.n_unusable),
    ];
    shapes.into_iter().for_each(|(name, count)| rankings.row(share(name, count, &data)));
    page.table(rankings);
    page.text(lone_scores(&loaded.dataset));
    page.table(labels(&loaded.dataset, &data));

    for columns in loaded.columns.chunk_by(|a, b| a.file == b.file) {
        let mut table = Table::new(["column", "read as", "missing"]).numbers([2]);
        for column in columns {
            let missing = column.n_missing.map(|count| count.to_string()).unwrap_or_default();
            table.row([&column.name, &reading(column), &missing]);
        }
        page.titled(&format!("Columns of {}", columns[0].file), table);
    }
    let advice = match is_guessed {
        true => "The layout above is a guess from the names and cells. If it is right, learn with:",
        false => "To learn from it:",
    };
    page.text([advice.to_owned(), format!("  {command}")]);
    if *is_guessed && data.direction == Some(Direction::HigherIsBetter) {
        page.text([
            "It takes high scores for the good ones. If low ones are, add --lower-is-better.",
        ]);
    }
    if let Some(command) = as_long {
        page.text([
            "But it looks like a long table, with a row for each case and option. If so:"
                .to_owned(),
            format!("  {command}"),
        ]);
    }
    page
}

fn share(name: &str, count: usize, data: &DataSummary) -> [String; 3] {
    [name.to_owned(), count.to_string(), percent(count as f64 / data.n_rows as f64)]
}

/// The mean of the values that are not missing, if there are any.
fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let known = values.filter(|value| !value.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

fn mean_feature_seconds(data: &Dataset) -> Option<f64> {
    mean(data.feature_seconds()?.iter().copied())
}

fn outcomes(data: &Dataset) -> impl Iterator<Item = String> {
    let cutoff = data.scores().and_then(Scores::cutoff);
    let cutoff = cutoff.map(|cutoff| format!("Cutoff: {cutoff} s; a failure counts ten times it"));
    let features = mean_feature_seconds(data).map(amount);
    cutoff.into_iter().chain(features.map(|mean| format!("Features take {mean} s on average")))
}

fn lone_scores(data: &Dataset) -> Option<String> {
    let is_lone = |&row: &usize| !data.is_usable(row) && data.is_usable_for(row, Objective::Score);
    let rows = (0..data.n_rows()).filter(is_lone).count();
    (rows > 0 && data.scores().is_some()).then(|| {
        format!(
            "Under --objective score, {} with a score but no order can be used too.",
            counted(rows, "row")
        )
    })
}

fn labels(data: &Dataset, summary: &DataSummary) -> Table {
    let (scores, costs) = (data.scores(), data.costs());
    let means = [scores.map(|_| "mean score"), costs.map(|_| "mean cost")];
    let header = ["label", "observed", "share"].into_iter().chain(means.into_iter().flatten());
    let mut table = Table::new(header).numbers(1..);
    let rows = || 0..data.n_rows();
    for (label, name) in summary.labels.iter().enumerate() {
        let column = scores.map(|scores| rows().map(move |row| scores.row(row)[label]));
        let count = match column.clone() {
            Some(column) => column.filter(|score| !score.is_nan()).count(),
            None => summary.times_observed[label],
        };
        let cost = costs.map(|costs| mean(rows().map(|row| costs.row(row)[label])));
        let means = column.map(mean).into_iter().chain(cost);
        let means = means.map(|mean| mean.map(amount).unwrap_or_default());
        table.row(share(name, count, summary).into_iter().chain(means));
    }
    table
}

fn reading(column: &ColumnSummary) -> String {
    match (column.kind, column.n_levels, &column.reason) {
        (.., Some(reason)) if column.role == Role::LeftOut => format!("left out: it {reason}"),
        (Some(kind), Some(levels), _) => format!("{kind}, {}", counted(levels, "level")),
        (Some(kind), None, _) => kind.to_string(),
        _ => column.role.to_string(),
    }
}
