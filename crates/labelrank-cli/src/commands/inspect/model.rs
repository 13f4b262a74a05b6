//! What a model holds.

use anyhow::Result;
use labelrank::{Column, ColumnKind, Model};
use labelrank_io::Role;
use serde_json::json;

use crate::commands::learned;
use crate::terminal::{self, Page, Table, counted, percent};

pub fn json(model: &Model) -> Result<()> {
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
        "objective": model.objective(),
        "direction": model.direction(),
        "cutoff": model.cutoff(),
        "has_costs": model.has_costs(),
        "options": model.options(),
        "members": Vec::from_iter(model.members().iter().map(member)),
        "calibration": calibration,
        "metadata": model.metadata(),
        "notices": model.notices(),
    }))
}

pub fn page(model: &Model) -> Page {
    let options = model.options();
    let mut facts = vec![
        format!(
            "Method {}, fitted on {} (scale {}, seed {})",
            options.method,
            counted(model.n_rows(), "row"),
            options.scale,
            options.seed
        ),
        format!("Objective {}: it learned {}", model.objective(), learned(model)),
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
