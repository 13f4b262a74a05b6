//! How the units of a model differ.

use labelrank::Tastes;

use crate::terminal::{Page, Table, amount, counted};

/// The strongest correlations and effects are shown; JSON has all.
const MAX_SHOWN: usize = 10;

fn figure(value: f64) -> String {
    if value.is_nan() { "not identified".into() } else { amount(value) }
}

pub fn add(page: &mut Page, found: &Tastes) {
    let mut table =
        Table::new(["taste", "mean", "std. error", "spread", "std. error"]).numbers(1..);
    for it in &found.tastes {
        let name = if it.is_label { format!("label {}", it.name) } else { it.name.clone() };
        table.row(
            [name]
                .into_iter()
                .chain([it.mean, it.mean_error, it.spread, it.spread_error].map(figure)),
        );
    }
    page.titled(&format!("Tastes of {}", counted(found.n_units, "unit")), table);

    let pairs = (0..found.tastes.len()).flat_map(|a| (0..a).map(move |b| (b, a)));
    let correlations = pairs.map(|(a, b)| {
        (
            [&found.tastes[a].name, &found.tastes[b].name],
            [found.correlations[a][b], found.correlation_errors[a][b]],
        )
    });
    let effects =
        found.effects.iter().map(|it| ([&it.taste, &it.feature], [it.estimate, it.std_error]));
    let parts = [
        (
            "Clearest correlations",
            ["taste", "with", "correlation", "std. error"],
            Vec::from_iter(correlations),
        ),
        (
            "Clearest effects of a case's features",
            ["taste", "feature", "estimate", "std. error"],
            Vec::from_iter(effects),
        ),
    ];
    for (title, header, mut rows) in parts.into_iter().filter(|it| !it.2.is_empty()) {
        let clarity = |[estimate, error]: [f64; 2]| {
            if error > 0.0 { estimate.abs() / error } else { 1e-9 * estimate.abs() }
        };
        rows.sort_by(|a, b| clarity(b.1).total_cmp(&clarity(a.1)));
        let mut table = Table::new(header).numbers(2..);
        rows.iter().take(MAX_SHOWN).for_each(|(names, figures)| {
            table.row(names.map(String::clone).into_iter().chain(figures.map(figure)))
        });
        page.titled(&format!("{title} ({} of {})", rows.len().min(MAX_SHOWN), rows.len()), table);
    }
}
