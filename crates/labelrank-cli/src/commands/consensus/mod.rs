//! `labelrank consensus`.

mod page;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use labelrank::internal::{MAX_WORTH_LABELS, ShortNames};
use labelrank::{Runtime, Worths};
use labelrank_io::Loaded;
use labelrank_io::internal::find_labels;
use serde_json::{Value, json};

use crate::args::TableArgs;
use crate::files;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  labelrank consensus survey.csv --ranks 'rank_*' --by age --report ages.svg
  labelrank consensus farms.csv --options 'variety_*' --best best --worst worst";
const DETAILS: &str = "\
The worths are those of the Plackett-Luce model. Where rows are partial the order follows them,
and otherwise it agrees with the most observed pairs (Kemeny's rule). Features are not needed.";

/// Sum up a table of rankings: their one best order, and each label's worth
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Consensus {
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// Measure the worths from this label's, and give the chance of beating it
    #[arg(long, value_name = "LABEL")]
    reference: Option<String>,
    /// Compare the groups in this column, such as kinds of people or traits
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// Measure how far each case's ranking in the other groups agrees with its ranking in this one
    #[arg(long, value_name = "GROUP", requires = "by")]
    agree_with: Option<String>,
    /// Give the worths as Elo ratings
    #[arg(long)]
    elo: bool,
    /// Write the results as one self-contained HTML page, or for a name in .svg as one chart
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Consensus {
    pub fn run(self, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        let inputs = Vec::from_iter(self.table.files().chain([&*self.data]));
        files::check_beside_results([("--report", self.report.as_ref())], &inputs)?;
        let mut options = self.table.options()?;
        options.by.clone_from(&self.by);
        let loaded = labelrank_io::read_targets(&self.data, &options)?;
        terminal::notices(&loaded.notices);
        let (data, labels) = (&loaded.dataset, loaded.dataset.labels());
        let worths = self.worths(&loaded, runtime)?;
        match &worths {
            Some(worths) => terminal::notices(&worths.notices),
            None => {
                terminal::notices([format!("worths are for at most {MAX_WORTH_LABELS} labels")])
            }
        }
        let found = labelrank::consensus(data, runtime)?;
        if let Some((path, worths)) = self.report.as_ref().zip(worths.as_ref()) {
            let render = |title: &str, command: Option<&str>| {
                labelrank_report::consensus_html(&found, worths, title, command)
            };
            let chart = |title: &str| labelrank_report::consensus_svg(worths, title);
            super::report::write(path, &self.data, words, render, chart)?;
        }
        if !self.json {
            return page::page(labels, &found, worths.as_ref()).print();
        }
        let mut all = json!({
            "labels": labels,
            "order": Vec::from_iter(found.order.as_slice().iter().map(|&label| &labels.names()[label])),
            "agreement": found.agreement,
            "is_exact": found.is_exact,
            "follows_worths": found.follows_worths,
            "pairwise": found.pairwise,
            "n_compared": found.n_compared,
            "reference": worths.as_ref().and_then(|it| it.reference).map(|label| &labels.names()[label]),
            "is_elo": self.elo,
            "worths": worths.as_ref().map_or(&[][..], |it| &it.worths),
        });
        if let (Some(all), Value::Object(groups)) =
            (all.as_object_mut(), json!(worths.and_then(|it| it.groups)))
        {
            all.extend(groups);
        }
        terminal::print_json(&all)
    }

    /// `None` if the labels are too many, and no flag needs worths.
    fn worths(&self, loaded: &Loaded, runtime: &Runtime) -> Result<Option<Worths>> {
        let (data, labels) = (&loaded.dataset, loaded.dataset.labels());
        let short = ShortNames::new(labels.names().iter().map(String::as_str));
        let shown = short.names.iter().position(|&it| Some(it) == self.reference.as_deref());
        let reference = match find_labels(labels, self.reference.as_slice()) {
            Err(_) if shown.is_some() => shown,
            found => found.context("--reference")?.pop(),
        };
        let are_needed =
            reference.is_some() || self.report.is_some() || self.by.is_some() || self.elo;
        if labels.count() > MAX_WORTH_LABELS && !are_needed {
            return Ok(None);
        }
        let mut worths = labelrank::worths(data, reference, runtime)?;
        if let Some(mut grouping) = loaded.by.clone() {
            grouping.agree_with.clone_from(&self.agree_with);
            worths = worths.by(data, &grouping, runtime)?;
        }
        Ok(Some(if self.elo { worths.on_elo_scale() } else { worths }))
    }
}
