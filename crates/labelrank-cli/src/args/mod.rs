//! The command line. Flags that only one subcommand has stand with that subcommand.

mod decision;
pub mod help;
mod method;
mod query;
mod table;
mod values;

use std::ffi::OsString;

use anyhow::Result;
use clap::{Parser, Subcommand};
pub use decision::{DecisionArgs, DecisionListArgs};
use labelrank::Runtime;
use labelrank::internal::{Flags, Terms};
pub use labelrank_io::internal::one_of as choice;
pub use method::{MethodArgs, check_settings_act, unused_flags};
pub use query::{Mode, QueryArgs};
pub use table::TableArgs;
pub use values::{Names, distinct};

use crate::commands::{
    Completions, Consensus, Evaluate, Examples, Explain, Fit, Inspect, Plan, Predict, Score,
    Simulate,
};

pub const METHOD_HEADING: &str = "The method and its settings";

const EXAMPLES: &str = "\
Examples:
  labelrank examples
  labelrank inspect examples/starwars.csv
  labelrank evaluate examples/starwars.csv --ranks 'rank_*'
  labelrank fit examples/starwars.csv --ranks 'rank_*' -o films.lrk
  labelrank predict films.lrk examples/starwars.csv --top 3";

/// Learn from examples which options to try first
#[derive(Parser)]
#[command(name = "labelrank", bin_name = "labelrank", version, before_help = EXAMPLES)]
#[command(max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Threads to use; results never depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Running")]
    threads: Option<usize>,
}

#[derive(Subcommand)]
enum Command {
    Fit(Fit),
    Predict(Predict),
    Evaluate(Box<Evaluate>),
    Plan(Plan),
    Simulate(Simulate),
    Inspect(Inspect),
    Score(Score),
    Consensus(Consensus),
    Explain(Explain),
    Examples(Examples),
    Completions(Completions),
}

impl Cli {
    /// `words` is the command line as it was given.
    pub fn run(self, words: &[OsString]) -> Result<()> {
        let runtime = &Runtime::new().threads(self.threads.unwrap_or(0));
        match self.command {
            Command::Fit(command) => command.run(runtime),
            Command::Predict(command) => command.run(runtime),
            Command::Evaluate(command) => command.run(runtime, words),
            Command::Plan(command) => command.run(runtime, words),
            Command::Simulate(command) => command.run(runtime, words),
            Command::Inspect(command) => command.run(runtime, words),
            Command::Score(command) => command.run(runtime),
            Command::Consensus(command) => command.run(runtime, words),
            Command::Explain(command) => command.run(runtime),
            Command::Examples(command) => command.run(),
            Command::Completions(command) => command.run(),
        }
    }
}

/// The flag for one of the library's options.
pub fn flag(option: &str) -> String {
    Flags.option(option)
}
