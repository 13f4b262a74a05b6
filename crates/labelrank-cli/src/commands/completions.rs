//! `labelrank completions`.

use std::io::Write;

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::args::Cli;
use crate::files::Output;

/// Print a script that completes commands and flags in your shell
#[derive(Args)]
#[command(after_help = "Example:\n  source <(labelrank completions bash)")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if a write fails, as it does on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "labelrank", &mut script);
        let mut output = Output::stdout();
        output.write_all(&script)?;
        output.commit()
    }
}
