//! The `labelrank` command as a function, so that other front ends can offer it too.

mod args;
mod commands;
mod files;
mod printable;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::FromArgMatches;
use labelrank::internal::{Flags, Wording};

use crate::printable::printable;

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const USAGE: u8 = 2;

/// Runs the command line `args`, whose first item is the program's name.
///
/// Returns the exit code: 0 for success, 1 for input that is refused, 2 for wrong usage.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    let words: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let parser = args::help::command(words.iter().any(|word| word == "-h"));
    let cli =
        match parser.try_get_matches_from(&words).and_then(|it| args::Cli::from_arg_matches(&it)) {
            Ok(cli) => cli,
            Err(error) => {
                let _ = print_usage(&error, &words);
                return if error.use_stderr() { USAGE } else { SUCCESS };
            }
        };
    match cli.run(&words) {
        Ok(()) => SUCCESS,
        // Whoever closed the pipe, as `head` does, has all that they wanted.
        Err(error) if is_closed_pipe(&error) => SUCCESS,
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {}", printable(&message(&error)));
            FAILURE
        }
    }
}

/// A usage error quotes arguments, so it has colors only if none of them could drive the terminal.
fn print_usage(error: &clap::Error, words: &[OsString]) -> io::Result<()> {
    let has_controls = |word: &OsString| word.to_string_lossy().contains(char::is_control);
    if !error.use_stderr() || !words.iter().any(has_controls) {
        return error.print();
    }
    let text = error.to_string();
    text.lines().try_for_each(|line| writeln!(io::stderr(), "{}", printable(line)))
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = (error.downcast_ref().map(io::Error::kind))
        .or_else(|| error.downcast_ref().and_then(serde_json::Error::io_error_kind))
        .or_else(|| error.downcast_ref().and_then(labelrank_io::Error::io_kind));
    kind == Some(io::ErrorKind::BrokenPipe)
}

fn message(error: &anyhow::Error) -> String {
    match error.downcast_ref() {
        Some(error @ labelrank::Error::Option { .. }) => error.words(&Flags),
        _ => format!("{error:#}"),
    }
}
