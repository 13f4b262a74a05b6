//! `labelrank simulate`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use labelrank::{Change, Runtime, Scenario, Share, Simulation};
use labelrank_report::{simulation_html, simulation_svg};
use serde::Serialize;
use serde_json::{Value, json};

use crate::args::{Mode, QueryArgs};
use crate::files;
use crate::terminal::{self, Page, Table, counted, percent, with_progress};

const EXAMPLES: &str = "\
Examples:
  labelrank simulate model.lrk trips.csv --change train:cost+20%
  labelrank simulate model.lrk trips.csv --change air:withdraw --report air.svg
  labelrank simulate model.lrk with_tram.csv --like tram=bus";
const DETAILS: &str = "\
A share is a label's mean chance of being first. The cases have the weights that the model was
fitted with, if the table has that column.";

/// Give the labels' shares over a table of cases, and what a change would do
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
#[command(mut_arg("weight_column", |it| it.hide(false)), mut_arg("count_column", |it| it.hide(false)))]
pub struct Simulate {
    /// A model saved by fit
    model: PathBuf,
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// LABEL:FEATURE and then +20%, -5, *1.2 or =30; or LABEL:withdraw. Several are made together
    #[arg(long, value_name = "CHANGE", allow_hyphen_values = true)]
    change: Vec<String>,
    /// Give the percent by which each share changes for 1% more of each label's feature
    #[arg(long, value_name = "COL")]
    elasticity: Option<String>,
    /// The results so far of these cases or their people, laid out as the training table
    #[arg(long, value_name = "FILE")]
    observed: Option<PathBuf>,
    /// Write the results as one self-contained HTML page, or for a name in .svg as one chart
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    table: QueryArgs,
}

impl Simulate {
    pub fn run(self, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        let observed = self.observed.as_deref();
        let inputs = Vec::from_iter(
            [&*self.model, &self.data].into_iter().chain(self.table.files()).chain(observed),
        );
        files::check_beside_results([("--report", self.report.as_ref())], &inputs)?;
        let (model, mut scenario) = (
            self.table.load_model(&self.model, &self.data, observed, runtime)?,
            Scenario::default(),
        );
        scenario.changes =
            self.change.iter().map(|it| Change::parse(it, &model)).collect::<Result<_, _>>()?;
        let mut queries = self.table.open(&self.data, &model, observed, Mode::Weighing)?;
        let batch = queries.all()?;
        terminal::notices(queries.notices());
        (scenario.weights, scenario.elasticity) = (batch.weights, self.elasticity);
        let found = with_progress(runtime, |runtime| {
            model.simulate(&batch.features, batch.observed.as_ref(), &scenario, runtime)
        })?;
        let changes = self.change.join(" and ");
        if let Some(path) = &self.report {
            let html = |title: &str, command: Option<&str>| {
                simulation_html(&found, &changes, title, command)
            };
            super::report::write(path, &self.data, words, html, |title| {
                simulation_svg(&found, &changes, title)
            })?;
        }
        let is_weighted = scenario.weights.is_some();
        if self.json {
            terminal::print_json(&document(&found, is_weighted))
        } else {
            page(&found, &changes, is_weighted).print()
        }
    }
}

/// A heading, its shares, and how to write one.
type Column<'a> = (&'a str, &'a [Share], fn(f64) -> String);

fn by_label(found: &Simulation, cells: impl IntoIterator<Item = impl Serialize>) -> Value {
    Value::Object(found.labels.iter().cloned().zip(cells.into_iter().map(|it| json!(it))).collect())
}

fn document(found: &Simulation, is_weighted: bool) -> Value {
    let mut all = json!({"n_cases": found.n_cases, "is_weighted": is_weighted, "shares": by_label(found, &found.shares)});
    if let Some([after, difference]) = &found.changed {
        (all["after"], all["difference"]) = (by_label(found, after), by_label(found, difference));
    }
    if let Some((_, lines)) = &found.elasticities {
        all["elasticities"] = by_label(found, lines.iter().map(|line| by_label(found, line)));
    }
    all
}

fn page(found: &Simulation, changes: &str, is_weighted: bool) -> Page {
    let labels = Vec::from_iter((0..found.labels.len()).filter(|&it| found.shares[it].share > 0.0));
    let names = Vec::from_iter(labels.iter().map(|&it| &*found.labels[it]));
    let points = |share: f64| format!("{:+.1}", 100.0 * share);
    let columns: Vec<Column> = match &found.changed {
        None => vec![("share", &found.shares, percent)],
        Some([after, difference]) => vec![
            ("before", &found.shares, percent),
            ("after", after, percent),
            ("points", difference, points),
        ],
    };
    let has_intervals = found.shares.iter().any(|it| it.low.is_some());
    let header = columns
        .iter()
        .flat_map(|it| [it.0].into_iter().chain(has_intervals.then_some("95% interval")));
    let mut table = Table::new(["label"].into_iter().chain(header)).numbers(1..);
    for (&label, &name) in labels.iter().zip(&names) {
        let cells = columns.iter().flat_map(|&(_, all, shown)| {
            let Share { share, low, high, .. } = all[label];
            [shown(share)].into_iter().chain(
                low.zip(high).map(|(low, high)| format!("{} to {}", shown(low), shown(high))),
            )
        });
        table.row([name.to_owned()].into_iter().chain(cells));
    }
    let (mut page, cases) = (
        Page::about(&found.labels),
        counted(found.n_cases, if is_weighted { "weighted case" } else { "case" }),
    );
    let what = if found.changed.is_some() {
        format!(", before and after {changes}")
    } else {
        String::new()
    };
    page.titled(&format!("Shares of {cases}{what}"), table);
    if let Some((feature, lines)) = &found.elasticities {
        let mut table =
            Table::new(["share of"].into_iter().chain(names.iter().copied())).numbers(1..);
        for (&label, &name) in labels.iter().zip(&names) {
            table.row(
                [name.to_owned()]
                    .into_iter()
                    .chain(labels.iter().map(|&it| format!("{:+.3}", lines[label][it]))),
            );
        }
        page.titled(
            &format!(
                "The percent by which a share changes for 1% more {feature} in the column's label"
            ),
            table,
        );
    }
    page
}
