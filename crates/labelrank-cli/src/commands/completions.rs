//! `labelrank completions`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

use crate::args::help;
use crate::files::Output;

/// Print a script that completes commands and flags in your shell
#[derive(Args)]
#[command(before_help = "Example:\n  source <(labelrank completions bash)")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        let mut command = help::command(false).mut_subcommands(without_hidden_flags);
        clap_complete::generate(self.shell, &mut command, "labelrank", &mut script);
        let mut output = Output::stdout();
        output.write_all(&script)?;
        output.commit()
    }
}

/// The generator would offer them, and clap cannot remove a flag from a command.
fn without_hidden_flags(command: Command) -> Command {
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .args(command.get_arguments().filter(|flag| !flag.is_hide_set()).cloned())
}
