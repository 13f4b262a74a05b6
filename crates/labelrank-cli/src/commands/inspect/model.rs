//! What a model holds.

use labelrank::{Coefficient, Coefficients, Column, ColumnKind, Features, Model, TreeNode};
use labelrank_io::Role;
use serde_json::{Value, json};

use crate::commands::learned;
use crate::terminal::{Page, Table, counted, percent};

pub fn json(model: &Model) -> Value {
    let calibration = model.calibration().map(|calibration| {
        json!({
            "confidence": calibration.confidence(),
            "n_shortlist_rows": calibration.n_shortlist_rows(),
            "n_interval_rows": calibration.n_interval_rows(),
            "n_groups": calibration.n_groups(),
        })
    });
    // What a model shares with a table has the same place and name.
    let column = |(column, role): (&Column, Role)| {
        let levels = (column.kind() == ColumnKind::Category).then(|| column.levels());
        json!({
            "name": column.name(),
            "role": role,
            "kind": column.kind(),
            "n_levels": levels.map(<[String]>::len),
            "levels": levels,
        })
    };
    let member = |member: &labelrank::Member| json!({"method": member.options.method, "weight": member.weight, "options": member.options});
    let mut document = json!({
        "data": {
            "n_rows": model.n_rows(),
            "n_features": model.columns().len(),
            "labels": model.labels(),
        },
        "columns": Vec::from_iter(columns(model).map(column)),
        "objective": model.objective(),
        "direction": model.direction(),
        "cutoff": model.cutoff(),
        "is_unlabeled": model.is_unlabeled(),
        "has_costs": model.has_costs(),
        "presolver": model.presolver().map(|run| json!({"label": model.labels().names()[run.label], "seconds": run.seconds})),
        "options": model.options(),
        "members": Vec::from_iter(model.members().iter().map(member)),
        "calibration": calibration,
        "metadata": model.metadata(),
        "notices": model.notices(),
    });
    if let Some(table) = model.coefficients() {
        let coefficient = |it: &Coefficient| {
            let label = it.label.map(|label| &model.labels().names()[label]);
            json!({
                "feature": it.feature,
                "label": label,
                "estimate": it.estimate,
                "std_error": it.std_error,
                "interval": (!it.estimate.is_nan()).then(|| it.interval()),
                "p": it.p_value(),
            })
        };
        document["log_likelihood"] = json!(table.log_likelihood);
        document["n_clusters"] = json!(table.n_clusters);
        document["coefficients"] = table.coefficients.iter().map(coefficient).collect();
        document["covariance"] = json!(table.covariance);
    }
    if let Some(tastes) = model.tastes() {
        document["population"] = json!(tastes);
    }
    if let Some(nodes) = model.tree() {
        document["tree"] = json!(nodes);
    }
    document
}

fn tree_lines(node: &TreeNode) -> impl Iterator<Item = String> {
    let indent = "|  ".repeat(node.depth);
    let labels =
        node.order.iter().zip(&node.worths).map(|(label, worth)| format!("{label} {worth:+.2}"));
    let leaf = (!node.order.is_empty())
        .then(|| format!("{indent}   {}", Vec::from_iter(labels).join(" > ")));
    [format!("{indent}{} ({})", node.condition, counted(node.n_rows, "row"))]
        .into_iter()
        .chain(leaf)
}

fn columns(model: &Model) -> impl Iterator<Item = (&Column, Role)> {
    let described = model.label_features().map_or(&[][..], Features::columns);
    let kinds = [
        (model.columns(), Role::Feature),
        (model.varying_columns(), Role::Varying),
        (described, Role::LabelFeature),
    ];
    kinds.into_iter().flat_map(|(columns, role)| columns.iter().map(move |column| (column, role)))
}

fn add_coefficients(page: &mut Page, model: &Model, found: &Coefficients) {
    let ratio = if found.coefficients.iter().any(|it| it.freedom.is_finite()) { "t" } else { "z" };
    let mut table =
        Table::new(["feature", "label", "estimate", "std. error", ratio, "p"]).numbers(2..);
    for it @ Coefficient { feature, label, estimate, std_error, .. } in &found.coefficients {
        let label = label.map(|label| model.labels().names()[label].clone()).unwrap_or_default();
        let ratio = Some(estimate / std_error).filter(|it| it.is_finite());
        // Enough digits to show four of the standard error.
        let digits = (3.0 - std_error.log10().floor()).clamp(4.0, 12.0) as usize;
        let [estimate, std_error] = match estimate.is_nan() {
            true => ["not identified".to_owned(), String::new()],
            false => [estimate, std_error].map(|number| format!("{number:.digits$}")),
        };
        let [ratio, p] = ratio
            .map(|ratio| [format!("{ratio:.2}"), format!("{:.4}", it.p_value())])
            .unwrap_or_default();
        table.row([feature.clone(), label, estimate, std_error, ratio, p]);
    }
    let clusters =
        found.n_clusters.map(|count| format!("; standard errors clustered in {count} groups"));
    let title =
        format!("Log-likelihood {:.3}{}", found.log_likelihood, clusters.unwrap_or_default());
    page.titled(&title, table);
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
        format!(
            "{}: {}",
            if model.is_unlabeled() { "Positions" } else { "Labels" },
            model.labels().names().join(", ")
        ),
    ];
    if let Some(calibration) = model.calibration() {
        facts.push(format!(
            "Confidence {}, calibrated on {} for shortlists and {} for rank intervals",
            calibration.confidence(),
            counted(calibration.n_shortlist_rows(), "row"),
            calibration.n_interval_rows()
        ));
    }
    facts.extend(model.presolver().map(|run| {
        format!(
            "Presolver: {} for {} seconds, before the features",
            model.labels().names()[run.label],
            run.seconds
        )
    }));
    let mut page = Page::about(model.labels().names());
    page.text(facts);

    let mut members = Table::new(["member", "weight", "settings"]).numbers([1]);
    for member in model.members() {
        let settings = labelrank::internal::settings(&member.options).into_iter();
        let objective = member.options.objective.map(|it| ("objective", it.to_string()));
        let directions = [
            ("decreasing", &member.options.decreasing),
            ("increasing", &member.options.increasing),
        ];
        let directions =
            directions.into_iter().filter(|it| !it.1.is_empty()).map(|it| (it.0, it.1.join(",")));
        let settings: Vec<_> = objective
            .into_iter()
            .chain(settings)
            .chain(directions)
            .map(|(name, value)| format!("{} {value}", crate::args::flag(name)))
            .collect();
        members.row([
            member.options.method.to_string(),
            percent(member.weight),
            settings.join(" "),
        ]);
    }
    page.table(members);
    if let Some(found) = model.coefficients() {
        add_coefficients(&mut page, model, found);
    }
    model.tastes().iter().for_each(|tastes| super::tastes::add(&mut page, tastes));
    if let Some(nodes) = model.tree() {
        let title = "The tree, with each leaf's order and log-worths".to_owned();
        page.text([title].into_iter().chain(nodes.iter().flat_map(tree_lines)));
    }

    let mut features = Table::new(["feature", "kind"]);
    for (column, role) in columns(model) {
        features.row([
            &match role {
                Role::Feature => column.name().to_owned(),
                Role::Varying => format!("{} (of each case and label)", column.name()),
                _ => format!("{} (of the label)", column.name()),
            },
            &match column.levels().len() {
                0 => column.kind().to_string(),
                levels => format!("{}, {}", column.kind(), counted(levels, "level")),
            },
        ]);
    }
    page.table(features);
    page
}
