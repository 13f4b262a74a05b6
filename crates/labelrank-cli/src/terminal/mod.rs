//! What people read: text and tables on standard output, notices and progress on standard error.

pub mod measures;
mod progress;
mod table;

use std::io::{self, Write};

use anyhow::Result;
use labelrank::internal::ShortNames;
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
pub struct Page {
    parts: Vec<String>,
    /// Each label's full and short name, the longest first, if those differ.
    names: Vec<[String; 2]>,
    /// It gives the text that was dropped, and is shown if any was.
    note: Option<String>,
    has_dropped: bool,
}

impl Page {
    /// Its tables drop the text that the names of all these labels share.
    pub fn about<'a>(labels: impl IntoIterator<Item = &'a String> + Clone) -> Self {
        let short = ShortNames::new(labels.clone().into_iter().map(String::as_str));
        let pairs = labels.into_iter().zip(&short.names).filter(|(full, short)| full != *short);
        let mut names =
            Vec::from_iter(pairs.map(|(full, &short)| [full.clone(), short.to_owned()]));
        names.sort_by_key(|it| std::cmp::Reverse(it[0].len()));
        Self { names, note: short.note(), ..Self::default() }
    }

    fn shortened(&mut self, mut text: String) -> String {
        for [full, short] in &self.names {
            if text.contains(full) {
                (text, self.has_dropped) = (text.replace(full, short), true);
            }
        }
        text
    }

    pub fn text(&mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) {
        let lines: Vec<String> = lines.into_iter().map(|line| printable(line.as_ref())).collect();
        self.parts.extend((!lines.is_empty()).then(|| lines.join("\n")));
    }

    pub fn table(&mut self, table: Table) {
        let table = table.render(|cell| self.shortened(cell));
        self.parts.push(table);
    }

    pub fn titled(&mut self, title: &str, table: Table) {
        let (title, table) =
            (self.shortened(title.to_owned()), table.render(|cell| self.shortened(cell)));
        self.parts.push(format!("{}\n{table}", printable(&title)));
    }

    fn into_text(mut self) -> String {
        let note = self.note.take().filter(|_| self.has_dropped);
        self.text(note);
        self.parts.join("\n\n")
    }

    /// On standard error, where standard output has a table.
    pub fn print_aside(self) -> Result<()> {
        Ok(writeln!(io::stderr(), "\n{}", self.into_text())?)
    }

    pub fn print(self) -> Result<()> {
        let mut output = Output::stdout();
        writeln!(output, "{}", self.into_text())?;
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
