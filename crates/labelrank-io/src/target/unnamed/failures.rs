//! Columns that may say that runs failed.

use super::{BLANK, MAX_LEVELS, UnnamedColumns, Watched, is_plain_text};
use crate::cell::outcome::{self, Heading, truth};
use crate::error::Result;
use crate::wording::{phrase, quoted};

impl UnnamedColumns {
    pub(super) fn check_failures(&self, column: &Watched) -> Result<()> {
        let Some((cell, line)) = self.failure_in(column) else { return Ok(()) };
        let remedy = match (self.is_long, self.has_status) {
            (true, true) => {
                " that `status` calls a success; if so, name this column there, and if not, in `ignore`"
            }
            (true, false) => "; if so, name the column in `status`, and if not, in `ignore`",
            (false, _) => {
                "; if so, name the column in `status`, by a pattern such as 'status_*' if each label has one; if it is a feature, in `categorical`; and else in `ignore`"
            }
        };
        column.refuse(line, phrase![cell, " may say that a run failed", remedy])
    }

    /// Such a cell, as a message names it, and its line.
    fn failure_in(&self, column: &Watched) -> Option<(String, u64)> {
        let (heading, levels) = (Heading::of(&column.field.name), &column.levels);
        let find = |wanted: &dyn Fn(&str) -> bool| {
            levels.iter().find(|it| wanted(&it.1)).map(|it| (quoted(&it.1), it.2))
        };
        let is_word = |cell: &&str| outcome::is_success(cell) || outcome::is_failure(cell);
        let n_words = column.spellings().filter(is_word).count();
        if let Some(found) =
            find(&outcome::is_failure).filter(|_| heading.is_some() || 2 * n_words >= levels.len())
        {
            return Some(found);
        }
        // What is the same for all runs of a case describes the case, unless its name says otherwise.
        let varies = |key| self.is_long && column.varies(&self.cells, key);
        let differs_by_run = varies(|cell| cell.0);
        let is_named_so = heading.is_some() && self.names_only_runs(&column.field.name);
        let are_truths = column.spellings().all(|it| truth(it).is_some());
        let is_text = column.spellings().any(is_plain_text);
        let are_codes =
            column.spellings().all(|it| it.parse().is_ok_and(|code: f64| code.fract() == 0.0));
        let is_suspect = match heading {
            _ if !is_named_so && !differs_by_run => false,
            Some(Heading::Failure) => are_truths || is_text,
            Some(Heading::Success) => are_truths || n_words > 0,
            Some(Heading::ExitCode) => are_codes && (levels.len() > 1 || self.has_status),
            Some(Heading::Neutral) => {
                levels.len() <= MAX_LEVELS && (levels.len() > 1 || n_words > 0)
            }
            // Or a truth value of each run, which describes neither the case nor the label.
            None => {
                levels.len() <= MAX_LEVELS && n_words > 0
                    || are_truths && is_text && varies(|cell| cell.1.into())
            }
        };
        // The status has the last word on any cell that is no plain failure.
        let is_doubtful =
            |cell: &str| outcome::is_ok(heading, cell).map_or(!self.has_status, |is_ok| !is_ok);
        let is_blank_beside_success = n_words > 0
            && heading != Some(Heading::Failure)
            && !self.has_status
            && column.changes.iter().any(|it| it.1 == BLANK);
        is_suspect.then(|| {
            find(&is_doubtful)
                .or_else(|| is_blank_beside_success.then(|| ("an empty cell".into(), 0)))
        })?
    }

    /// Whether each word of the name is about runs or is a label's, unlike in `completed_college`.
    fn names_only_runs(&self, name: &str) -> bool {
        let is_filler = |word: &str| {
            matches!(
                word,
                "is" | "was"
                    | "has"
                    | "not"
                    | "run"
                    | "job"
                    | "solver"
                    | "flag"
                    | "code"
                    | "return"
                    | "message"
                    | "timed"
                    | "time"
                    | "out"
            )
        };
        outcome::words(name).iter().all(|word| {
            Heading::of(word).is_some() || is_filler(word) || self.label_words.contains(word)
        })
    }
}
