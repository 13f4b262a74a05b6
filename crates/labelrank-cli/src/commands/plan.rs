//! `labelrank plan`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use labelrank::internal::figure;
use labelrank::{Aim, Planner, Runtime};
use labelrank_io::Screen;
use serde_json::json;

use crate::args::{TableArgs, choice};
use crate::files::{self, Output};
use crate::terminal::{self, Page, Table, counted, percent};

const MAX_SHOWN: usize = 10;
pub const GOAL: &str = "Seek the label that is best on average, or a good one for each case [default: general; for one case, each]";

const EXAMPLES: &str = "\
Examples:
  labelrank plan screen.csv --id substrate --label-column base,solvent \\
      --scores yield --batch 24 -o plate.csv";
const DETAILS: &str = "\
Every case and label that the table names is a candidate, and an empty score is unmeasured. The
next cells come as rows of the table: fill in their scores, append them, and plan again.";

/// Choose which cases and labels to measure next
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Plan {
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// How many cells to plan
    #[arg(long, value_name = "N")]
    batch: usize,
    #[arg(long, value_parser = choice(Aim::ALL), help = GOAL)]
    goal: Option<Aim>,
    /// Also consider the combinations of the labels' parts that the table lacks
    #[arg(long)]
    all_combinations: bool,
    /// The same seed gives the same plan
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the rows to this file, and not to standard output
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Draw the screen and the standings as an HTML page, or for a name in .svg the standings as one chart
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    report: Option<PathBuf>,
    /// Print JSON, with the cells and every label's standing
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    table: TableArgs,
}

impl Plan {
    pub fn run(self, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        let mut planner =
            Planner::new(self.batch).seed(self.seed).all_combinations(self.all_combinations);
        planner.goal = self.goal;
        planner.check()?;
        let output = self.output.as_ref().filter(|it| self.json || it.as_os_str() != "-");
        let inputs = Vec::from_iter(self.table.files().chain([&*self.data]));
        files::check_beside_results(
            [("--output", output), ("--report", self.report.as_ref())],
            &inputs,
        )?;
        let ends_in = |wanted: &str| {
            output.and_then(|it| it.extension()).is_some_and(|it| it.eq_ignore_ascii_case(wanted))
        };
        ensure!(
            !ends_in("parquet") && !ends_in("xlsx"),
            "the rows are written as CSV; give the output another name"
        );

        let screen = Screen::read(&self.data, &self.table.options()?)?;
        terminal::notices(&screen.loaded.notices);
        let (plan, ids) = (screen.plan(&planner, runtime)?, screen.loaded.dataset.ids());
        if let Some(path) = &self.report {
            super::report::write(
                path,
                &self.data,
                words,
                |title, command| labelrank_report::plan_html(&plan, ids, title, command),
                |title| labelrank_report::plan_svg(&plan, title),
            )?;
        }
        if output.is_some() || !self.json {
            let mut rows =
                output.map_or_else(|| Ok(Output::stdout()), |path| Output::create(path))?;
            screen.write(&plan, &mut rows, ends_in("tsv"))?;
            rows.commit()?;
        }
        if !self.json {
            return if output.is_some() { page(&plan).print() } else { page(&plan).print_aside() };
        }
        let cells = plan.cells.iter().map(|cell| {
            let (label, expected) = (&plan.labels[cell.label].label, plan.scores(cell.case)[cell.label]);
            json!({ "id": ids.map(|it| &it[cell.case]), "case": cell.case + 1, "label": label, "expected": expected })
        });
        terminal::print_json(&json!({
            "conclusion": plan.conclusion,
            "goal": plan.goal,
            "n_measured": plan.n_measured,
            "n_open": plan.n_open,
            "cells": Vec::from_iter(cells),
            "labels": Vec::from_iter(plan.order().iter().map(|&at| &plan.labels[at])),
        }))
    }
}

fn page(plan: &labelrank::Plan) -> Page {
    let mut page = Page::about(plan.labels.iter().map(|it| &it.label));
    let progress = match plan.n_open {
        0 => "nothing is left to plan".to_owned(),
        n_open => format!("{} planned of {n_open} open", plan.cells.len()),
    };
    page.text([
        plan.conclusion.clone(),
        format!("{} measured; {progress}.", counted(plan.n_measured, "cell")),
    ]);
    let known = plan.order().iter().map(|&at| &plan.labels[at]);
    let known = Vec::from_iter(known.filter_map(|it| Some((it, [it.mean?, it.low?, it.high?]))));
    let width = known.iter().map(|(_, [_, low, high])| high - low).fold(f64::MAX, f64::min);
    let known = Vec::from_iter(
        known.into_iter().map(|(it, all)| (it, all.map(|it| figure(it, width / 10.0)))),
    );
    if !known.is_empty() {
        let mut table = Table::new(["label", "mean", "95% interval", "chance of best", "measured"])
            .numbers(1..);
        for (it, [mean, low, high]) in known.iter().take(MAX_SHOWN) {
            table.row([
                &it.label,
                mean,
                &format!("{low} to {high}"),
                &percent(it.p_best),
                &it.n_measured.to_string(),
            ]);
        }
        page.table(table);
        page.text(
            (known.len() > MAX_SHOWN).then(|| format!("--json has all {} labels.", known.len())),
        );
    }
    page
}
