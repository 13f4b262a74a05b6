//! What people read: text and tables on standard output, notices and progress on standard error.

pub mod measures;
mod progress;
mod table;

use std::io::{self, Write};

use anyhow::Result;
pub use labelrank_io::internal::counted;
pub use progress::with_progress;
pub use table::Table;

use crate::files::Output;
use crate::printable::printable;

pub fn notices(notices: impl IntoIterator<Item = impl ToString>) {
    for notice in notices {
        // A notice that cannot be shown is no reason to stop.
        let _ = writeln!(io::stderr(), "note: {}", printable(&notice.to_string()));
    }
}

/// Paragraphs and tables, set apart by empty lines.
#[derive(Default)]
pub struct Page(Vec<String>);

impl Page {
    pub fn text(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let lines: Vec<String> = lines.into_iter().map(|line| printable(line.as_ref())).collect();
        self.0.extend((!lines.is_empty()).then(|| lines.join("\n")));
    }

    pub fn table(&mut self, table: Table) {
        self.0.push(table.render());
    }

    pub fn titled(&mut self, title: &str, table: Table) {
        self.0.push(format!("{}\n{}", printable(title), table.render()));
    }

    /// On standard error, where standard output has a table.
    pub fn print_aside(self) -> Result<()> {
        Ok(writeln!(io::stderr(), "\n{}", self.0.join("\n\n"))?)
    }

    pub fn print(self) -> Result<()> {
        let mut output = Output::stdout();
        writeln!(output, "{}", self.0.join("\n\n"))?;
        output.commit()
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut output = Output::stdout();
    serde_json::to_writer_pretty(&mut output, value)?;
    writeln!(output)?;
    output.commit()
}

/// A share from 0 to 1 as a percentage.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A quantity in the user's own unit, to three significant digits and never without its whole part.
pub fn amount(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        1e-3..1e-2 => format!("{value:.5}"),
        1e-2..0.1 => format!("{value:.4}"),
        0.1..1.0 => format!("{value:.3}"),
        1.0..10.0 => format!("{value:.2}"),
        10.0..100.0 => format!("{value:.1}"),
        100.0..1e9 => format!("{value:.0}"),
        _ => format!("{value:.2e}"),
    }
}
