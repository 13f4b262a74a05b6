//! `labelrank evaluate`.

mod campaign;
mod page;
mod predictions;

use std::ffi::OsString;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Result, ensure};
use clap::Args;
use labelrank::evaluation::{DropMode, Evaluation, Folds, HoldOut};
use labelrank::{Method, Runtime};
use labelrank_io::read_test;

use self::campaign::CampaignArgs;
use crate::args::{DecisionListArgs, MethodArgs, TableArgs, choice, distinct};
use crate::files;
use crate::terminal::{self, with_progress};

const EXAMPLES: &str = "\
Examples:
  labelrank evaluate survey.csv --ranks 'rank_*' --report survey.html
  labelrank evaluate yields.csv --id substrate --label-column base --scores yield";
const DETAILS: &str = "\
Every method gets the same folds, and stands beside a baseline that gives all cases one ranking.";

/// Find out how well methods rank cases that they have not seen
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Evaluate {
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// The methods to compare, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = choice(Method::ALL), default_value = "auto")]
    #[arg(help_heading = crate::args::METHOD_HEADING)]
    method: Vec<Method>,
    /// The number of folds, or loo to leave out one row or group at a time
    /// [default: the data's own folds, or 10]
    #[arg(long, value_name = "N|loo", conflicts_with_all = ["fold_column", "test"])]
    #[arg(help_heading = "Protocol")]
    folds: Option<FoldCount>,
    /// Measure on new cases, or on new labels that are known only by their features
    #[arg(long, value_name = "WHAT", value_parser = choice(HoldOut::ALL), default_value_t)]
    #[arg(help_heading = "Protocol")]
    hold_out: HoldOut,
    /// How often to repeat it all, with new folds and deletions [default: 1, or 20 campaigns]
    #[arg(long, value_name = "N")]
    #[arg(help_heading = "Protocol")]
    repeats: Option<usize>,
    /// Train on all the data, and measure on this table
    #[arg(long, value_name = "FILE", conflicts_with = "fold_column")]
    #[arg(help_heading = "Protocol")]
    test: Option<PathBuf>,
    /// Shares of training labels to delete, to imitate incomplete data
    #[arg(long, value_name = "SHARE,...", value_delimiter = ',', default_value = "0")]
    #[arg(allow_negative_numbers = true)]
    #[arg(help_heading = "Protocol")]
    drop: Vec<f64>,
    /// Delete labels at random, or keep only the leading ones
    #[arg(long, value_name = "MODE", value_parser = choice(DropMode::ALL), default_value_t)]
    #[arg(help_heading = "Protocol")]
    drop_mode: DropMode,
    /// The numbers of picks for hit rate and regret
    #[arg(long, value_name = "K,...", value_delimiter = ',', default_value = "1")]
    #[arg(help_heading = "Measures")]
    top: Vec<usize>,
    /// Print every measure, and not only the main ones; JSON and the report have all
    #[arg(long)]
    #[arg(help_heading = "Measures")]
    all_measures: bool,
    /// Measure how much each feature matters, by permuting it
    #[arg(long)]
    #[arg(help_heading = "Measures")]
    importance: bool,
    /// Also measure rankings with ties, by tau-x
    #[arg(long)]
    #[arg(help_heading = "Measures")]
    ties: bool,
    /// Save the out-of-fold rankings as CSV
    #[arg(long, value_name = "FILE")]
    #[arg(help_heading = "Output")]
    predictions: Option<PathBuf>,
    /// Write the results as one self-contained HTML page, or for a name in .svg as one chart
    #[arg(long, value_name = "FILE")]
    #[arg(help_heading = "Output")]
    report: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    #[arg(help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    campaign: CampaignArgs,
    #[command(flatten)]
    decisions: DecisionListArgs,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    settings: MethodArgs,
}

#[derive(Clone)]
struct FoldCount(Folds);

impl FromStr for FoldCount {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let count = || text.parse().map(Folds::Random).map_err(|_| "expected a number or loo");
        if text == "loo" { Ok(Folds::LeaveOneOut) } else { count() }.map(Self)
    }
}

impl Evaluate {
    pub fn run(self, runtime: &Runtime, words: &[OsString]) -> Result<()> {
        let mut plan = self.plan()?;
        let holds_out_cases = self.hold_out != HoldOut::Labels;
        ensure!(
            holds_out_cases || self.predictions.is_none(),
            "--hold-out labels has no --predictions"
        );
        let inputs =
            Vec::from_iter(self.table.files().chain([&*self.data]).chain(self.test.as_deref()));
        files::check_beside_results(
            [("--predictions", self.predictions.as_ref()), ("--report", self.report.as_ref())],
            &inputs,
        )?;
        if let Some(batch) = self.campaign.campaign {
            return self.replay(batch, runtime, words);
        }
        crate::args::check_settings_act(&plan.methods)?;

        let loaded = self.table.read(&self.data)?;
        let data = &loaded.dataset;
        let reading = self.table.options()?;
        let test = self.test.as_ref().map(|path| read_test(path, &reading, &loaded));
        let test = test.transpose()?;
        terminal::notices(test.iter().flat_map(|test| &test.notices));
        if let (None, None, Some(folds)) = (&self.folds, &test, &loaded.folds)
            && holds_out_cases
        {
            plan.folds = Folds::Given(folds.clone());
        }
        let report = with_progress(runtime, |runtime| match &test {
            Some(test) => plan.test(data, &test.dataset, runtime),
            None => plan.cross_validate(data, runtime),
        })?;
        terminal::notices(page::notices(&report, self.folds.is_some()));

        // A disk can fill during the work, and one output that fails must not cost the others.
        let tested = test.as_ref().unwrap_or(&loaded);
        let predicted = (self.predictions.iter())
            .try_for_each(|path| predictions::write(path, &report, tested));
        let reported = self.report.iter().try_for_each(|path| {
            super::report::write(
                path,
                &self.data,
                words,
                |title, command| labelrank_report::html(&report, title, command),
                |title| labelrank_report::svg(&report, title),
            )
        });
        let printed = if self.json {
            terminal::print_json(&report)
        } else {
            page::of(&report, self.all_measures).print()
        };
        predicted.and(reported).and(printed)
    }

    fn plan(&self) -> Result<Evaluation> {
        let options =
            distinct(&self.method).into_iter().map(|method| self.settings.options(method));
        let options = options.collect::<Result<Vec<_>>>()?;
        let seed = options[0].seed;
        let mut plan = (self.decisions.add_to(Evaluation::new(options)))
            .hold_out(self.hold_out)
            .repeats(self.repeats.unwrap_or(1))
            .drop(distinct(&self.drop))
            .drop_mode(self.drop_mode)
            .top(self.top.clone())
            .importance(self.importance)
            .ties(self.ties)
            .effects(self.report.is_some())
            .seed(seed);
        if let Some(FoldCount(folds)) = &self.folds {
            plan.folds = folds.clone();
        }
        plan.check()?;
        Ok(plan)
    }
}
