//! `labelrank fit`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use labelrank::Notice;
use labelrank::{Method, Model, Runtime};
use labelrank_io::Conventions;

use crate::args::{self, MethodArgs, TableArgs, choice};
use crate::files::{self, Output};
use crate::terminal::{self, counted, with_progress};

const EXAMPLES: &str = "\
Examples:
  labelrank fit survey.csv --ranks 'rank_*' -o model.lrk
  labelrank fit runs.csv --id instance --label-column solver --scores time \\
      --lower-is-better -o model.lrk";
const DETAILS: &str = "\
labelrank inspect FILE proposes the flags for a table.";

/// Learn from a table and save the model
#[derive(Args)]
#[command(before_help = EXAMPLES, after_help = DETAILS)]
pub struct Fit {
    #[arg(help = super::DATA)]
    data: PathBuf,
    /// Where to save the model
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
    /// The way to learn; auto tunes several and blends them
    #[arg(long, value_parser = choice(Method::ALL), default_value_t)]
    #[arg(help_heading = crate::args::METHOD_HEADING)]
    method: Method,
    /// Keep the cases' ids in the model, for explain to show in place of row numbers
    #[arg(long)]
    keep_ids: bool,
    #[command(flatten)]
    table: TableArgs,
    #[command(flatten)]
    settings: MethodArgs,
}

impl Fit {
    pub fn run(self, runtime: &Runtime) -> Result<()> {
        let options = self.settings.options(self.method)?;
        files::check_destination(&self.output, self.table.files().chain([&*self.data]))?;
        files::check_holds_no_other(&self.output)?;
        args::check_settings_act(std::slice::from_ref(&options))?;
        let mut loaded = self.table.read(&self.data)?;
        ensure!(!self.keep_ids || loaded.dataset.ids().is_some(), "--keep-ids needs --id");
        loaded.dataset = loaded.dataset.keep_ids(self.keep_ids);
        let mut model =
            with_progress(runtime, |runtime| Model::fit(&loaded.dataset, &options, runtime))?;
        model
            .metadata_mut()
            .insert(Conventions::METADATA_KEY.to_owned(), loaded.conventions.to_json());

        let mut output = Output::create(&self.output)?;
        model.write(&mut output)?;
        output.commit()?;

        // The reader has named a wild cell already, and more exactly.
        let is_told =
            |notice: &Notice| matches!(notice, Notice::WildCells(_)) && loaded.has_wild_cells();
        let notices = model.notices().into_iter().filter(|notice| !is_told(notice));
        terminal::notices(
            unused_settings(&model).into_iter().chain(notices.map(|it| it.to_string())),
        );
        if io::stderr().is_terminal() {
            let (what, rows) = (super::learned(&model), counted(model.n_rows(), "row"));
            let path = self.output.display();
            terminal::notices([format!("learned {what} from {rows}; saved {path}")]);
        }
        Ok(())
    }
}

/// A notice for each setting that went to a member which then got no weight.
fn unused_settings(model: &Model) -> Vec<String> {
    let members = model.members().iter().map(|member| &member.options);
    let unused = args::unused_flags(model.options(), members).into_iter();
    unused.map(|flag| format!("{flag} applies to none of the members that auto chose")).collect()
}
