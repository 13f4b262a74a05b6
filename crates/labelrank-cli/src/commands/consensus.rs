//! `labelrank consensus`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use labelrank::internal::MAX_WORTH_LABELS;
use labelrank::{Labels, Runtime, Worth, Worths};
use labelrank_io::format_order;
use labelrank_io::internal::find_labels;
use serde_json::json;

use crate::args::TableArgs;
use crate::files;
use crate::terminal::{self, Page, Table, percent};

/// Sum up a table of rankings: their one best order, and each label's worth
///
/// The worths are those of the Plackett-Luce model. Where rows are partial the order follows them,
/// and otherwise it agrees with the most observed pairs (Kemeny's rule). Features are not needed.
#[derive(Args)]
pub struct Consensus {
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// Measure the worths from this label's, and give the chance of beating it
    #[arg(long, value_name = "LABEL")]
    reference: Option<String>,
    /// Write the results, with a plot of the worths, as one self-contained HTML page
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
        let loaded = labelrank_io::read_targets(&self.data, &self.table.options()?)?;
        terminal::notices(&loaded.notices);
        let (data, labels) = (&loaded.dataset, loaded.dataset.labels());
        let reference =
            find_labels(labels, self.reference.as_slice()).context("--reference")?.pop();
        let has_worths =
            labels.count() <= MAX_WORTH_LABELS || reference.is_some() || self.report.is_some();
        let worths = has_worths.then(|| labelrank::worths(data, reference, runtime)).transpose()?;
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
            super::report::write(path, &self.data, words, render)?;
        }
        if !self.json {
            return page(labels, &found, worths.as_ref()).print();
        }
        terminal::print_json(&json!({
            "labels": labels,
            "order": Vec::from_iter(found.order.as_slice().iter().map(|&label| &labels.names()[label])),
            "agreement": found.agreement,
            "is_exact": found.is_exact,
            "follows_worths": found.follows_worths,
            "pairwise": found.pairwise,
            "n_compared": found.n_compared,
            "reference": reference.map(|label| &labels.names()[label]),
            "worths": worths.map(|it| it.worths).unwrap_or_default(),
        }))
    }
}

fn count(weight: f64) -> String {
    if weight.fract() == 0.0 { format!("{weight:.0}") } else { terminal::amount(weight) }
}

fn page(labels: &Labels, found: &labelrank::Consensus, worths: Option<&Worths>) -> Page {
    let order = found.order.as_slice();
    let mut table = Table::new(["rank", "label", "beats the next", "of"]).numbers([0, 2, 3]);
    for (place, &label) in order.iter().enumerate() {
        let [share, rows] = order.get(place + 1).map_or_else(Default::default, |&next| {
            let rows = found.n_compared[label][next];
            let share = (rows > 0.0).then(|| percent(found.pairwise.probability(label, next)));
            [share.unwrap_or_default(), count(rows)]
        });
        table.row([&(place + 1).to_string(), &labels.names()[label], &share, &rows]);
    }
    let proof = match found.is_exact {
        _ if found.follows_worths => "since rows are partial, it follows the worths",
        true => "no order agrees with more",
        false => "moving any one label would not raise that",
    };
    let mut page = Page::default();
    page.text([format_order(labels, order)]);
    page.table(table);
    page.text([format!(
        "It agrees with {} of the observed pairs; {proof}.",
        percent(found.agreement)
    )]);
    let Some(worths) = worths else { return page };

    let reference = worths.reference.map(|label| labels.names()[label].as_str());
    let header = ["label", "log-worth", "std. error", "quasi-error", "seen"].into_iter();
    let mut table =
        Table::new(header.chain(reference.iter().flat_map(|_| ["beats it", "95% interval"])))
            .numbers(1..);
    let mut sorted = Vec::from_iter(&worths.worths);
    sorted.sort_by(|a, b| b.estimate.total_cmp(&a.estimate));
    for Worth {
        label,
        estimate,
        std_error,
        quasi_std_error,
        n_seen,
        p_beats_reference,
        p_interval,
        ..
    } in sorted
    {
        let mut cells = vec![label.clone()];
        cells.extend([estimate, std_error, quasi_std_error].map(|number| format!("{number:.3}")));
        cells.push(count(*n_seen));
        if let Some((chance, [low, high])) = p_beats_reference.zip(*p_interval) {
            let chances = [percent(chance), format!("{} to {}", percent(low), percent(high))];
            cells.extend(if reference == Some(label) { Default::default() } else { chances });
        }
        table.row(cells);
    }
    page.titled(
        &format!("Plackett-Luce worths, measured from {}", reference.unwrap_or("their mean")),
        table,
    );
    page
}
