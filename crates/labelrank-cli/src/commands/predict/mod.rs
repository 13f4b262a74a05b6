//! `labelrank predict`.

mod job;
mod json;
mod table;
mod tastes;

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use labelrank::{Calibration, Decision, Labels, Model, Notice, Runtime};
use labelrank_io::Conventions;
use labelrank_io::internal::{TableWriter, find_labels};

use self::job::Job;
use crate::args::{DecisionArgs, Mode, Names, QueryArgs};
use crate::files::{self, Output};
use crate::terminal::{self, amount, with_progress};

const EXAMPLES: &str = "\
Examples:
  labelrank predict model.lrk new.csv --top 3
  labelrank predict model.lrk new.csv --observed results.csv --top 1
  labelrank predict model.lrk - --budget 0.3 --json-lines --keep-going";
const DETAILS: &str = "\
Columns are matched by name, and extra ones are ignored. The model remembers its table's layout.
From standard input, each row is answered as soon as it has arrived, and a budget is
steered to hold. A row may have its own only, budget, cost_weight or elapsed.";

/// Rank the labels for new cases
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Predict {
    /// A model saved by fit
    model: PathBuf,
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// Write to this file, and not to standard output; a name that ends in .parquet gives Parquet
    #[arg(short, long, value_name = "FILE", default_value = "-", hide_default_value = true)]
    #[arg(help_heading = "Output")]
    output: PathBuf,
    /// The form of the table
    #[arg(long, default_value = "ranking")]
    #[arg(help_heading = "Output")]
    format: Format,
    /// Write JSON, with the order, the ranks, any expected scores and the probabilities
    #[arg(long, conflicts_with = "format")]
    #[arg(help_heading = "Output")]
    json: bool,
    /// The same as JSON Lines: one case on each line, with no array around them
    #[arg(long, conflicts_with_all = ["format", "json"])]
    #[arg(help_heading = "Output")]
    json_lines: bool,
    /// Answer a bad row with an error of its own, and go on to the next
    #[arg(long, conflicts_with = "observed")]
    #[arg(help_heading = "Output")]
    keep_going: bool,
    /// Give only the K best labels
    #[arg(long, value_name = "K")]
    #[arg(help_heading = "Ranking")]
    top: Option<NonZeroUsize>,
    /// Let labels tie where similar training rows tie them, as in a>b=c
    #[arg(long, conflicts_with_all = ["cost_weight", "budget", "observed"])]
    #[arg(help_heading = "Ranking")]
    ties: bool,
    /// Rank just these labels
    #[arg(long, value_name = "NAMES")]
    #[arg(help_heading = "Ranking")]
    only: Vec<Names>,
    #[command(flatten)]
    decisions: DecisionArgs,
    #[command(flatten)]
    table: QueryArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A ranking column, such as Pop>Rock>Jazz
    Ranking,
    /// A column of ranks for each label
    Ranks,
    /// A column of expected scores for each label
    Scores,
    /// A row for each unit, with its own tastes or scores and their spreads
    Tastes,
}

impl Predict {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        let inputs = [&*self.model, &self.data].into_iter().chain(self.table.files());
        let observed = self.decisions.observed.as_deref();
        files::check_destination(&self.output, inputs.chain(observed))?;
        ensure!(
            observed != Some(&self.data) || self.data.as_os_str() != "-",
            "standard input can hold the cases or --observed, but not both"
        );
        let is_parquet =
            self.output.extension().is_some_and(|it| it.eq_ignore_ascii_case("parquet"));
        ensure!(
            !(is_parquet && (self.json_lines || self.keep_going)),
            "--json-lines and --keep-going do not write Parquet; give the output another name"
        );
        let model = self.table.load_model(&self.model, &self.data, observed, runtime)?;
        let shown = shown_labels(model.labels(), &Names::flatten(&self.only))?;
        let has_all = shown.len() == model.labels().count();
        let decision = &self.decision(&model, &shown)?;
        let shows_scores = self.format == Format::Scores
            || (self.json || self.json_lines) && model.direction().is_some();
        let has_own_scores = observed.is_some() && model.direction().is_some();
        // Shortlists and rank intervals are those of the model's own order.
        let decision_reorders = has_own_scores
            || decision.explore
            || decision.cost_weight.or(decision.budget).is_some();
        let needs_advice = shows_scores || has_own_scores || self.decisions.is_given();
        match model.calibration().filter(|_| self.format != Format::Scores) {
            Some(_) if !has_all => terminal::notices([
                "shortlists and rank intervals hold among all labels, so --only leaves them out",
            ]),
            calibration => terminal::notices(calibration.and_then(Calibration::shortfall)),
        }

        let is_plain = !(self.ties || self.keep_going || self.decisions.is_given())
            && has_all
            && self.top.is_none();
        ensure!(
            self.format != Format::Tastes || is_plain,
            "--format tastes ranks nothing, and takes only --observed"
        );
        ensure!(!(self.ties && self.format == Format::Scores), "--format scores has no --ties");
        terminal::notices(
            (self.ties && !model.knows_ties())
                .then_some("the model learned no tie, so no labels tie"),
        );
        terminal::notices(self.top.and_then(|top| Notice::of_picks(&[top.get()], shown.len())));

        let mode = if self.keep_going { Mode::KeepingGoing } else { Mode::Plain };
        let mut queries = self.table.open(&self.data, &model, observed, mode)?;
        let mut output = Output::create(&self.output)?;
        let (n_failed, knows_elapsed) =
            (self.keep_going.then(Cell::default), Cell::new(decision.elapsed.is_some()));
        let mut write = |runtime: &Runtime| {
            let top = self.top.map_or(usize::MAX, NonZeroUsize::get);
            let has_confidence = has_all && model.calibration().is_some() && !decision_reorders;
            let (model, shown, has_ties) = (&model, shown.clone(), self.ties);
            let mut decider = model.direction().map(|_| model.decider(decision)).transpose()?;
            // Without ids, a new process would otherwise explore just as the last one did.
            if !self.data.is_file() && !self.data.is_dir() {
                decider =
                    decider.map(|it| it.steering().exploring_by(RandomState::new().hash_one(())));
            }
            let job = Job {
                model,
                runtime,
                shown,
                top,
                has_confidence,
                decision,
                decider: decider.map(RefCell::new),
                needs_advice,
                knows_elapsed: &knows_elapsed,
                has_ties,
                n_failed: n_failed.as_ref(),
            };
            if self.json || self.json_lines {
                return json::write(&job, &mut queries, self.json, &mut output);
            }
            let writer = match is_parquet {
                true => TableWriter::parquet(&mut output),
                false => TableWriter::new(&mut output),
            };
            match self.format {
                Format::Tastes => tastes::write(&job, &mut queries, writer),
                format => table::write(&job, format, &mut queries, writer),
            }
        };
        // A bar would get in the way of rows on the terminal.
        let n_rows = if self.output.as_os_str() == "-" {
            write(runtime)
        } else {
            with_progress(runtime, write)
        }?;
        output.commit()?;
        terminal::notices(queries.notices());
        let lacks_time = decision.schedule
            && !knows_elapsed.get()
            && Conventions::of(&model)?.has_feature_time();
        terminal::notices(lacks_time.then_some("the schedules fill the whole cutoff; give the time that the features took in --elapsed"));
        terminal::notices((n_rows == 0).then_some("the table has a header but no rows"));
        let n_failed = n_failed.map_or(0, Cell::into_inner);
        ensure!(
            n_failed == 0,
            "{n_failed} of {} could not be read",
            terminal::counted(n_rows, "row")
        );
        Ok(())
    }

    /// The decision among the labels `shown`, checked against the model.
    fn decision(&self, model: &Model, shown: &[usize]) -> Result<Decision> {
        let mut decision = self.decisions.decision();
        if shown.len() < model.labels().count() {
            decision = decision.only(shown);
        }
        if self.decisions.is_given() {
            model.check_decision(
                &decision,
                self.decisions.observed.is_some() && model.direction().is_some(),
            )?;
        }
        ensure!(
            self.format != Format::Scores || model.direction().is_some(),
            "--format scores needs a model that learned scores; fit it with --scores and \
             --objective score"
        );
        if let Some(budget) = self.decisions.budget {
            let weight = amount(model.cost_weight(&decision)?);
            terminal::notices([format!("--budget {budget} gives a cost weight of {weight}")]);
        }
        Ok(decision)
    }
}

fn shown_labels(labels: &Labels, only: &[String]) -> Result<Vec<usize>> {
    if only.is_empty() {
        return Ok((0..labels.count()).collect());
    }
    let mut shown = find_labels(labels, only).context("--only")?;
    shown.sort_unstable();
    ensure!(shown.windows(2).all(|pair| pair[0] != pair[1]), "--only names a label twice");
    Ok(shown)
}
