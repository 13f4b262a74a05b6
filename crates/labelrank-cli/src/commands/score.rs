//! `labelrank score`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use labelrank::Runtime;
use labelrank_io::{Predicted, read_predictions, read_truth};

use crate::args::{TableArgs, choice};
use crate::terminal::{self, Page, Table, measures};

const EXAMPLES: &str = "\
Examples:
  labelrank score truth.csv predictions.csv --id person --top 1,3";
const DETAILS: &str = "\
The flags for the target describe the truth. The predictions may be a ranking column, a column
for each label, or a long table. Rows are joined by --id (or by a column called id), and else by
position. Labels that a prediction leaves out go last, and label order breaks its ties.";

/// Measure any tool's predictions against the truth
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Score {
    #[arg(help = super::DATA)]
    truth: PathBuf,
    /// A table with a prediction for each case of the truth
    predictions: PathBuf,
    /// What the predictions' numbers are; scores run in the truth's direction [default: ranks]
    #[arg(long, value_name = "KIND", value_parser = choice(Predicted::ALL))]
    predicted: Option<Predicted>,
    /// The numbers of picks for hit rate and regret
    #[arg(long, value_name = "K,...", value_delimiter = ',', default_value = "1")]
    top: Vec<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Score {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        let options = self.table.options()?;
        let truth = read_truth(&self.truth, &options)?;
        let predictions = read_predictions(&self.predictions, &options, &truth, self.predicted)?;
        terminal::notices(truth.notices.iter().chain(&predictions.notices));
        let card = labelrank::evaluation::score(
            &truth.dataset,
            &predictions.rankings,
            &self.top,
            runtime,
        )?;
        terminal::notices(&card.notices);
        if self.json {
            return terminal::print_json(&card);
        }

        let mut table = Table::new(["measure", "mean", "95% interval"]).numbers(1..);
        for metric in &card.metrics {
            table.row([
                &metric.name,
                &measures::mean(metric),
                &measures::interval(metric.measure, metric.interval),
            ]);
        }
        let mut page = Page::default();
        page.text(
            [super::describe(&card.data, None)].into_iter().chain(measures::left_out(&card.data)),
        );
        page.table(table);
        page.print()
    }
}
