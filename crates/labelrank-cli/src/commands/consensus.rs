//! `labelrank consensus`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use labelrank::Runtime;
use labelrank_io::format_order;
use serde_json::json;

use crate::args::TableArgs;
use crate::terminal::{self, Page, Table, percent};

/// Give the one ranking that best sums up a table of rankings
///
/// It is the order that agrees with the most observed pairs (Kemeny's rule). Features are not
/// needed and not read.
#[derive(Args)]
pub struct Consensus {
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Consensus {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        let loaded = labelrank_io::read_targets(&self.data, &self.table.options())?;
        terminal::notices(&loaded.notices);
        let found = labelrank::consensus(&loaded.dataset, runtime)?;
        let (labels, order) = (loaded.dataset.labels(), found.order.as_slice());
        if self.json {
            return terminal::print_json(&json!({
                "labels": labels,
                "order": Vec::from_iter(order.iter().map(|&label| &labels.names()[label])),
                "agreement": found.agreement,
                "is_exact": found.is_exact,
                "pairwise": found.pairwise,
            }));
        }

        let mut table = Table::new(["rank", "label", "beats the next"]).numbers([0, 2]);
        for (place, &label) in order.iter().enumerate() {
            let share = order.get(place + 1).map(|&next| found.pairwise.probability(label, next));
            table.row([
                &(place + 1).to_string(),
                &labels.names()[label],
                &share.map(percent).unwrap_or_default(),
            ]);
        }
        let proof = match found.is_exact {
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
        page.print()
    }
}
