//! `labelrank inspect`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use labelrank::evaluation::DataSummary;
use labelrank::{Column, ColumnKind, Model, Runtime};
use labelrank_io::{ColumnSummary, Loaded, Role};
use serde_json::json;

use crate::args::TableArgs;
use crate::files;
use crate::terminal::{self, Page, Table, counted, percent};

/// Show how a table is read, or what a model holds
#[derive(Args)]
pub struct Inspect {
    /// A table or an ASlib folder, - for standard input, or a model saved by fit
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Inspect {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        // A model that is cut off inside its signature should still be reported as a model.
        if files::is_model(&self.file) || self.file.extension().is_some_and(|end| end == "lrk") {
            let model = files::load_model(&self.file, runtime)?;
            terminal::notices(model.notices());
            return if self.json { model_json(&model) } else { model_page(&model).print() };
        }
        let loaded = self.table.read(&self.file)?;
        if self.json { table_json(&loaded) } else { table_page(&loaded).print() }
    }
}

fn n_folds(loaded: &Loaded) -> Option<usize> {
    loaded.folds.as_ref().map(|folds| folds.iter().collect::<HashSet<_>>().len())
}

fn table_json(loaded: &Loaded) -> Result<()> {
    terminal::print_json(&json!({
        "data": DataSummary::new(&loaded.dataset),
        "n_folds": n_folds(loaded),
        "columns": loaded.columns,
        "notices": loaded.notices,
    }))
}

fn table_page(loaded: &Loaded) -> Page {
    let data = DataSummary::new(&loaded.dataset);
    let folds = n_folds(loaded).map(|count| format!("Folds: {count}, given by the data"));
    let mut page = Page::default();
    page.text([super::describe(&data, Some(data.n_features))].into_iter().chain(folds));

    let counts = |header: [&str; 2], rows: &mut dyn Iterator<Item = (&str, usize)>| {
        let mut table = Table::new([header[0], header[1], "share"]).numbers(1..);
        for (name, count) in rows {
            table.row([name, &count.to_string(), &percent(count as f64 / data.n_rows as f64)]);
        }
        table
    };
    let shapes = [
        ("complete", data.n_complete),
        ("tied", data.n_tied),
        ("partial", data.n_partial),
        ("unusable", data.n_unusable),
    ];
    page.table(counts(["ranking", "rows"], &mut shapes.into_iter()));
    let labels = data.labels.iter().map(String::as_str);
    page.table(counts(["label", "observed"], &mut labels.zip(data.times_observed.iter().copied())));

    for columns in loaded.columns.chunk_by(|a, b| a.file == b.file) {
        let mut table = Table::new(["column", "read as", "missing"]).numbers([2]);
        for column in columns {
            let missing = column.n_missing.map(|count| count.to_string()).unwrap_or_default();
            table.row([&column.name, &reading(column), &missing]);
        }
        page.titled(&format!("Columns of {}", columns[0].file), table);
    }
    page
}

fn reading(column: &ColumnSummary) -> String {
    match (column.kind, column.n_levels, &column.reason) {
        (.., Some(reason)) if column.role == Role::LeftOut => format!("left out: it {reason}"),
        (Some(kind), Some(levels), _) => format!("{kind}, {}", counted(levels, "level")),
        (Some(kind), None, _) => kind.to_string(),
        _ => column.role.to_string(),
    }
}

fn model_json(model: &Model) -> Result<()> {
    let calibration = model.calibration().map(|calibration| {
        json!({
            "confidence": calibration.confidence(),
            "n_shortlist_rows": calibration.n_shortlist_rows(),
            "n_interval_rows": calibration.n_interval_rows(),
            "n_groups": calibration.n_groups(),
        })
    });
    // What a model shares with a table has the same place and name.
    let column = |column: &Column| {
        let levels = (column.kind() == ColumnKind::Category).then(|| column.levels());
        json!({
            "name": column.name(),
            "role": Role::Feature,
            "kind": column.kind(),
            "n_levels": levels.map(<[String]>::len),
            "levels": levels,
        })
    };
    let member = |member: &labelrank::Member| json!({"method": member.options.method, "weight": member.weight, "options": member.options});
    terminal::print_json(&json!({
        "data": {
            "n_rows": model.n_rows(),
            "n_features": model.columns().len(),
            "labels": model.labels(),
        },
        "columns": Vec::from_iter(model.columns().iter().map(column)),
        "options": model.options(),
        "members": Vec::from_iter(model.members().iter().map(member)),
        "calibration": calibration,
        "metadata": model.metadata(),
        "notices": model.notices(),
    }))
}

fn model_page(model: &Model) -> Page {
    let options = model.options();
    let mut facts = vec![
        format!(
            "Method {}, fitted on {} (scale {}, seed {})",
            options.method,
            counted(model.n_rows(), "row"),
            options.scale,
            options.seed
        ),
        format!("Labels: {}", model.labels().names().join(", ")),
    ];
    if let Some(calibration) = model.calibration() {
        facts.push(format!(
            "Confidence {}, calibrated on {} for shortlists and {} for rank intervals",
            calibration.confidence(),
            counted(calibration.n_shortlist_rows(), "row"),
            calibration.n_interval_rows()
        ));
    }
    let mut page = Page::default();
    page.text(facts);

    let mut members = Table::new(["member", "weight", "settings"]).numbers([1]);
    for member in model.members() {
        let settings = labelrank::internal::settings(&member.options).into_iter();
        let settings: Vec<_> =
            settings.map(|(name, value)| format!("{} {value}", crate::args::flag(name))).collect();
        members.row([
            member.options.method.to_string(),
            percent(member.weight),
            settings.join(" "),
        ]);
    }
    page.table(members);

    let mut features = Table::new(["feature", "kind"]);
    for column in model.columns() {
        features.row([
            column.name(),
            &match column.levels().len() {
                0 => column.kind().to_string(),
                levels => format!("{}, {}", column.kind(), counted(levels, "level")),
            },
        ]);
    }
    page.table(features);
    page
}
