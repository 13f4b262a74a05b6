//! Flags for a table of new cases.

use std::path::Path;

use anyhow::Result;
use clap::{Arg, Args};
use labelrank::{Model, Runtime};
use labelrank_io::Queries;
use labelrank_io::internal::{FOR_TRAINING, LABELS};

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
}

fn is_for_queries(flag: &Arg) -> bool {
    flag.get_help_heading().is_none_or(|heading| !FOR_TRAINING.contains(&heading))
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
    /// Opens a model, and adds the new labels that the flags ask for.
    pub fn load_model(&self, path: &Path, runtime: &Runtime) -> Result<Model> {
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
        keep_going: bool,
    ) -> Result<Queries> {
        // --scores names the results so far, if the model does not remember their column.
        let is_used =
            |flag: &Arg| is_for_queries(flag) || (observed.is_some() && flag.get_id() == "scores");
        if !self.table.given().iter().all(is_used) {
            terminal::notices([
                "a prediction needs no target, and the model has its features, so the flags that \
                 describe training data are not used",
            ]);
        }
        let mut options = self.table.options_of(is_for_queries)?;
        options.keep_going = keep_going;
        let mut queries = Queries::for_model(path, model, &options)?;
        if let Some(observed) = observed {
            queries.observe(observed, model, &self.table.options_of(is_used)?)?;
        }
        Ok(queries)
    }

    /// The files that are read beside the table.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.table.files()
    }
}
