//! A consensus, its worths and their groups in the terminal.

use labelrank::{Groups, Labels, Worth, Worths};
use labelrank_io::format_order;

use crate::terminal::{self, Page, Table, percent};

fn count(weight: f64) -> String {
    if weight.fract() == 0.0 { format!("{weight:.0}") } else { terminal::amount(weight) }
}

pub fn page(labels: &Labels, found: &labelrank::Consensus, worths: Option<&Worths>) -> Page {
    let order = found.order.as_slice();
    let mut table = Table::new(["rank", "label", "beats the next", "of"]).numbers([0, 2, 3]);
    for (place, &label) in order.iter().enumerate() {
        let [share, rows] = order.get(place + 1).map_or_else(Default::default, |&next| {
            let rows = found.n_compared[label][next];
            let share = (rows > 0.0).then(|| percent(found.pairwise.probability(label, next)));
            [share.unwrap_or_default(), count(rows)]
        });
        table.row([&*(place + 1).to_string(), &labels.names()[label], &share, &rows]);
    }
    let proof = match found.is_exact {
        _ if found.follows_worths => "since rows are partial, it follows the worths",
        true => "no order agrees with more",
        false => "moving any one label would not raise that",
    };
    let mut page = Page::about(labels.names());
    page.text([format_order(labels, order)]);
    page.table(table);
    page.text([format!(
        "It agrees with {} of the observed pairs; {proof}.",
        percent(found.agreement)
    )]);
    if let Some(worths) = worths {
        add_worths(&mut page, worths, labels.names());
        worths
            .groups
            .iter()
            .for_each(|groups| add_groups(&mut page, worths, groups, labels.names()));
    }
    page
}

/// Empty for NaN.
fn shown(value: f64, format: impl FnOnce(f64) -> String) -> String {
    if value.is_nan() { String::new() } else { format(value) }
}

fn add_worths(page: &mut Page, worths: &Worths, names: &[String]) {
    let (unit, digits) = if worths.is_elo { ("Elo", 0) } else { ("log-worth", 3) };
    let header =
        ["label", unit, "95% interval", "std. error", "quasi-error", "mean rank", "first", "seen"];
    let chances = worths.reference.iter().flat_map(|_| ["beats it", "95% interval"]);
    let mut table = Table::new(header.into_iter().chain(chances)).numbers(1..);
    for label in worths.order() {
        let (it, is_reference) = (&worths.worths[label], worths.reference == Some(label));
        let number = |value: f64| format!("{value:.digits$}");
        let mut cells = vec![
            names[label].clone(),
            number(it.estimate),
            if is_reference { String::new() } else { it.interval.map(number).join(" to ") },
            number(it.std_error),
            number(it.quasi_std_error),
            shown(it.mean_rank, |rank| format!("{rank:.2}")),
            shown(it.first_share, percent),
            count(it.n_seen),
        ];
        if let Some((chance, ends)) =
            it.p_beats_reference.zip(it.p_interval).filter(|_| !is_reference)
        {
            cells.extend([percent(chance), ends.map(percent).join(" to ")]);
        }
        table.row(cells);
    }
    let reference = worths.reference.map_or("their mean", |label| &names[label]);
    page.titled(&format!("Plackett-Luce worths, measured from {reference}"), table);
}

fn add_groups(page: &mut Page, worths: &Worths, groups: &Groups, names: &[String]) {
    let table = |cell: &dyn Fn(&Worth) -> String| {
        let header = ["label"].into_iter().chain(groups.groups.iter().map(|it| &*it.name));
        let mut table = Table::new(header).numbers(1..);
        for label in worths.order() {
            let own = groups.groups.iter().map(|it| &it.worths[label]);
            let cells =
                own.map(|it| if it.mean_rank.is_nan() { "not seen".into() } else { cell(it) });
            table.row([names[label].clone()].into_iter().chain(cells));
        }
        table
    };
    let digits = if worths.is_elo { 0 } else { 2 };
    let star = |it: &Worth| if it.differs() { "* " } else { "" };
    let mut estimates =
        table(&|it| shown(it.estimate, |value| format!("{}{value:.digits$}", star(it))));
    estimates.row(
        ["(cases)".to_owned()].into_iter().chain(groups.groups.iter().map(|it| count(it.n_cases))),
    );
    page.titled("Worths by group", estimates);
    let has_stars = groups.groups.iter().flat_map(|it| &it.worths).any(Worth::differs);
    let lines = [
        Some(groups.conclusion.clone()),
        has_stars.then(|| "A * marks a label that differs from the other groups', allowing for all comparisons.".into()),
        (groups.n_ungrouped > 0.0).then(|| format!("Cases in no group: {}.", count(groups.n_ungrouped))),
    ];
    page.text(lines.into_iter().flatten());
    let places = |it: &Worth| format!("{:.2} ({:.0}%)", it.mean_rank, 100.0 * it.first_share);
    page.titled("Mean rank, and share of first places", table(&places));

    let Some(chosen) = &groups.agree_with else { return };
    let mut table = Table::new(["group", "Kendall's tau", "95% interval", "cases"]).numbers(1..);
    let mut all = Vec::from_iter(
        groups.groups.iter().filter_map(|it| Some((&it.name, it.agreement.as_ref()?))),
    );
    all.sort_by(|a, b| b.1.tau.total_cmp(&a.1.tau));
    for (name, it) in all {
        let ends = it.interval.map(|ends| ends.map(|end| format!("{end:.2}")).join(" to "));
        table.row([
            name.clone(),
            format!("{:.2}", it.tau),
            ends.unwrap_or_default(),
            it.n_cases.to_string(),
        ]);
    }
    page.titled(&format!("Agreement with {chosen}"), table);
}
