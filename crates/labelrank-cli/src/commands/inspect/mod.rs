//! `labelrank inspect`.

mod model;
mod proposal;
mod table;
mod tastes;
mod willingness;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use labelrank::Runtime;
use labelrank_report::{willingness_html, willingness_svg};

use crate::args::TableArgs;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  labelrank inspect survey.csv
  labelrank inspect model.lrk --price cost";
const DETAILS: &str = "\
Given a table and no target, it guesses the layout, and proposes the fit command.";

/// Show how a table is read, or what a model holds
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Inspect {
    /// A table or an ASlib folder, - for standard input, or a model saved by fit
    file: PathBuf,
    /// For a logit or mixed model: give what each feature is worth in the units of this one
    #[arg(long, value_name = "COL")]
    price: Option<String>,
    /// Write that as one self-contained HTML page, or for a name in .svg as one chart
    #[arg(long, value_name = "FILE", requires = "price")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Inspect {
    pub fn run(self, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        // A model that is cut off inside its signature should still be reported as a model.
        if files::is_model(&self.file) || self.file.extension().is_some_and(|end| end == "lrk") {
            return self.model(runtime, words);
        }
        ensure!(self.price.is_none(), "--price needs a model; fit one with --method logit");
        let reading = proposal::read(&self.file, self.table.options()?)?;
        terminal::notices(&reading.loaded.notices);
        if self.json { table::json(&reading) } else { table::page(&reading).print() }
    }

    fn model(&self, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        files::check_beside_results([("--report", self.report.as_ref())], &[&self.file])?;
        let model = files::load_model(&self.file, runtime)?;
        terminal::notices(model.notices());
        let priced = self.price.as_ref().map(|it| model.willingness_to_pay(it)).transpose()?;
        if let Some((path, found)) = self.report.as_ref().zip(priced.as_ref()) {
            let html = |title: &str, command: Option<&str>| willingness_html(found, title, command);
            super::report::write(path, &self.file, words, html, |title| {
                willingness_svg(found, title)
            })?;
        }
        if self.json {
            let mut document = model::json(&model);
            priced.iter().for_each(|found| willingness::add_json(&mut document, found));
            return terminal::print_json(&document);
        }
        let mut page = model::page(&model);
        priced.iter().for_each(|found| willingness::add(&mut page, found));
        page.print()
    }
}
