//! Flags for a table of new cases.

use std::path::Path;

use anyhow::{Result, bail};
use clap::{Arg, Args};
use labelrank::{Column, ColumnKind, Direction, Model, Runtime};
use labelrank_io::internal::{FOR_TRAINING, LABELS};
use labelrank_io::{Queries, ReadOptions};

use super::{Names, TableArgs};
use crate::{files, terminal};

#[derive(Args)]
#[command(mut_args = offered)]
pub struct QueryArgs {
    #[command(flatten)]
    table: TableArgs,
    /// Also rank the combinations of the labels' parts that were never run
    #[arg(long, help_heading = LABELS)]
    all_combinations: bool,
    /// A new label in the table, and the one whose constant it borrows
    #[arg(long, help_heading = LABELS, value_name = "NEW=LABEL")]
    like: Vec<String>,
}

/// How the cases are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    KeepingGoing,
    Weighing,
}

fn is_for_queries(flag: &Arg) -> bool {
    flag.get_id().as_str().starts_with("costs_")
        || flag.get_help_heading().is_none_or(|heading| !FOR_TRAINING.contains(&heading))
}

/// People tend to repeat the flags that described the training table, so those are hidden but
/// taken. `--labels` is not, since a user may well mean `--only`.
fn offered(flag: Arg) -> Arg {
    let refuse =
        |_: &str| Err::<Names, _>("the model has its labels; predict picks some with --only");
    match flag.get_id().as_str() {
        "labels" => flag.hide(true).value_parser(refuse),
        _ if is_for_queries(&flag) => flag,
        _ => flag.hide(true),
    }
}

impl QueryArgs {
    /// Opens a model, and adds the new labels that the flags ask for, that were `observed`, or that are more positions in the `data`.
    pub fn load_model(
        &self,
        path: &Path,
        data: &Path,
        observed: Option<&Path>,
        runtime: &Runtime,
    ) -> Result<Model> {
        let mut model = files::load_model(path, runtime)?;
        let (n_labels, was_calibrated) = (model.labels().count(), model.calibration().is_some());
        let options = self.table.options_of(is_for_queries)?;
        if let Some(path) = &options.label_features {
            let notices;
            (model, notices) = labelrank_io::with_label_features(&model, path, &options)?;
            terminal::notices(notices);
        }
        if self.all_combinations {
            model = model.with_all_combinations()?;
        }
        for pair in &self.like {
            let splits =
                pair.match_indices('=').map(|(at, _)| (pair[..at].trim(), pair[at + 1..].trim()));
            let best = splits.max_by_key(|it| model.labels().index_of(it.1).is_some());
            let Some((name, like)) = best else {
                bail!("--like takes a pair such as tram=bus, not {pair:?}")
            };
            model = model.with_option(name, like)?;
        }
        for path in [data].into_iter().chain(observed).filter(|it| it.is_file()) {
            model = labelrank_io::with_positions(&model, path, &options)?;
        }
        if let Some(path) = observed.filter(|it| it.is_file()) {
            model = labelrank_io::with_observed_labels(&model, path, &options)?;
        }
        if options.costs_file.is_some() || options.costs_column.is_some() {
            model = labelrank_io::with_costs_file(&model, &options)?;
        }
        if was_calibrated && model.labels().count() > n_labels {
            terminal::notices([
                "nothing is calibrated for new labels, so there are no shortlists or intervals",
            ]);
        }
        Ok(model)
    }

    /// Opens the cases, and joins the results that were `observed` so far to them.
    pub fn open(
        &self,
        path: &Path,
        model: &Model,
        observed: Option<&Path>,
        mode: Mode,
    ) -> Result<Queries> {
        // These say how to read the results so far, beyond what the model remembers.
        let reads_results = |flag: &Arg| {
            [
                "scores", "status", "ok", "failed", "ignore", "ranking", "ranks", "choice", "best",
                "worst", "unranked",
            ]
            .contains(&flag.get_id().as_str())
        };
        let is_of_cases = |flag: &Arg| {
            is_for_queries(flag)
                || mode == Mode::Weighing
                    && ["weight_column", "count_column"].contains(&flag.get_id().as_str())
        };
        let is_of_results =
            |flag: &Arg| is_for_queries(flag) || (observed.is_some() && reads_results(flag));
        let is_used = |flag: &Arg| is_of_cases(flag) || is_of_results(flag);
        observed.map(|_| model.check_takes_results()).transpose()?;
        check_agreement(&self.table.options()?, model)?;
        if !self.table.given().iter().all(is_used) {
            terminal::notices([
                "the model remembers its training table, so the flags that describe that are not needed",
            ]);
        }
        let mut options = self.table.options_of(is_of_cases)?;
        (options.keep_going, options.weighs_cases) =
            (mode == Mode::KeepingGoing, mode == Mode::Weighing);
        options.takes_requests = mode != Mode::Weighing;
        let mut queries = Queries::for_model(path, model, &options)?;
        if let Some(observed) = observed {
            queries.observe(observed, model, &self.table.options_of(is_of_results)?)?;
        }
        Ok(queries)
    }

    /// The files that are read beside the table.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.table.files()
    }
}

/// Refuses a flag of training that asks for something other than what the model learned.
fn check_agreement(given: &ReadOptions, model: &Model) -> Result<()> {
    let kind_of =
        |name: &String| model.columns().iter().find(|it| it.name() == name).map(Column::kind);
    let is_other = |names: &[String], kind| names.iter().filter_map(kind_of).any(|it| it != kind);
    let differences = [
        ("cutoff", given.cutoff.is_some() && given.cutoff != model.cutoff()),
        (
            "lower_is_better",
            given.lower_is_better && model.direction() == Some(Direction::HigherIsBetter),
        ),
        ("unlabeled", given.unlabeled && !model.is_unlabeled()),
        ("costs", !given.costs.is_empty()),
        ("ignore", given.ignore.iter().any(|name| kind_of(name).is_some())),
        ("categorical", is_other(&given.categorical, ColumnKind::Category)),
        ("numeric", is_other(&given.numeric, ColumnKind::Number)),
        ("text", is_other(&given.text, ColumnKind::Text)),
        ("smiles", is_other(&given.smiles, ColumnKind::Molecule)),
    ];
    match differences.into_iter().find(|it| it.1) {
        Some((name, _)) => bail!(
            "{} cannot change a model that is fitted; leave it out, or give it to fit",
            super::flag(name)
        ),
        None => Ok(()),
    }
}
