//! A column that says whether each run succeeded.

use foldhash::HashMap;

use crate::cell::outcome::{self, Heading};
use crate::cell::{boolean, text};
use crate::error::{Error, Result};
use crate::table::{Field, Row};
use crate::wording::{phrase, quoted};

/// The verdicts that are remembered. Messages of errors may all differ.
const MAX_KNOWN: usize = 256;

/// One spelling for `OK` and `ok`, and for `0` and `0.0`.
pub(super) fn key(cell: &str) -> String {
    text::whole_number(cell).unwrap_or(text::trim(cell)).to_lowercase()
}

pub struct Status {
    pub field: Field,
    heading: Option<Heading>,
    /// If there are any, every other cell is a failure.
    ok: Vec<String>,
    known: HashMap<String, bool>,
    has_success: bool,
    /// The first line with a score but no status.
    first_blank: Option<u64>,
}

impl Status {
    pub fn new(field: Field, ok: &[String]) -> Self {
        let (heading, ok) = (Heading::of(&field.name), ok.iter().map(|it| key(it)).collect());
        Self {
            field,
            heading,
            ok,
            known: HashMap::default(),
            has_success: false,
            first_blank: None,
        }
    }

    pub fn has_failed(&mut self, row: &Row, has_score: bool) -> Result<bool> {
        if self.field.is_missing(row) {
            if !has_score || self.heading == Some(Heading::Failure) {
                return Ok(false);
            }
            self.first_blank.get_or_insert(row.line);
            return Ok(!self.ok.is_empty() && !self.ok.contains(&String::new()));
        }
        let cell = self.field.cell(row);
        if let Some(&known) = self.known.get(cell) {
            return Ok(known);
        }
        let Some(is_ok) = self.is_ok(cell) else {
            let cause = phrase![
                quoted(cell),
                " may be a success or a failure; list the cells that mean success in `ok`"
            ];
            return Err(self.field.place(row, Error::new(cause)));
        };
        self.has_success |= is_ok;
        if self.known.len() < MAX_KNOWN {
            self.known.insert(cell.to_owned(), !is_ok);
        }
        Ok(!is_ok)
    }

    fn is_ok(&self, cell: &str) -> Option<bool> {
        if !self.ok.is_empty() {
            let is_same = |ok: &String| {
                *ok == key(cell) || boolean(ok).is_some() && boolean(ok) == boolean(cell)
            };
            return Some(self.ok.iter().any(is_same));
        }
        outcome::is_ok(self.heading, cell)
    }

    /// Call it after the last row.
    pub fn check(&self) -> Result<()> {
        let cause = match self.first_blank {
            _ if !self.ok.is_empty() && !self.has_success && self.known.len() > 1 && self.first_blank.is_none() => {
                Error::new("no cell is one of those in `ok`, so every run would have failed")
            }
            Some(line) if self.ok.is_empty() && self.has_success => Error::new(
                "the run has a score but no status; list the cells that mean success in `ok`, and it counts as failed, or else fill it in",
            ).at_line(line),
            _ => return Ok(()),
        };
        Err(cause.in_column(&self.field.name))
    }
}
