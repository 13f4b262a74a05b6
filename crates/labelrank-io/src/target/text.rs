//! Layouts whose cells name labels.

use labelrank::Unranked;

use super::{Outcome, Target};
use crate::cell::ordinal;
use crate::error::{Result, refuse};
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::ranking::{Parsed, RankingRows, Vocabulary};
use crate::summary::Role;
use crate::table::{Field, Row};
use crate::wording::Tally;

/// One column with cells such as `a>b=c`.
pub struct RankingColumn {
    field: Field,
    rows: RankingRows,
    unranked: Unranked,
}

impl RankingColumn {
    pub fn new(field: Field, vocabulary: Vocabulary, options: &ReadOptions) -> Self {
        let (rows, unranked) =
            (RankingRows::new(vocabulary).reading(options), options.unranked.unwrap_or_default());
        Self { field, rows, unranked }
    }
}

impl Target for RankingColumn {
    fn columns(&self) -> Vec<(usize, Role)> {
        vec![(self.field.index, Role::Target)]
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        let (cell, is_missing) = text_of(&self.field, row, &self.rows)?;
        self.rows.has_lists |= row.is_list(self.field.index);
        // A label called NA is quoted in a ranking, even where text is declared as such.
        let is_missing = is_missing || self.field.notation.is_missing(cell);
        (self.rows.push_text(cell, is_missing, row.line))
            .map_err(|error| self.field.place(row, error))
    }

    fn finish(self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        let parsed = self.rows.finish(self.unranked);
        parsed.map(Outcome::from).map_err(|error| error.in_column(&self.field.name))
    }
}

/// A column for the first choice, one for the second, and so on.
pub struct Choices {
    fields: Vec<Field>,
    rows: RankingRows,
    unranked: Unranked,
    /// Rows in which a choice follows an empty one.
    skipping: Tally,
    are_labels_declared: bool,
}

impl Choices {
    pub fn new(fields: Vec<Field>, vocabulary: Vocabulary, options: &ReadOptions) -> Self {
        let (rows, unranked) =
            (RankingRows::new(vocabulary).reading(options), options.unranked.unwrap_or_default());
        Self {
            fields,
            rows,
            unranked,
            skipping: Tally::default(),
            are_labels_declared: !options.labels.is_empty(),
        }
    }
}

impl Target for Choices {
    fn columns(&self) -> Vec<(usize, Role)> {
        self.fields.iter().map(|field| (field.index, Role::Target)).collect()
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        let (mut has_gap, mut skips) = (false, false);
        for field in &self.fields {
            let (cell, is_missing) = text_of(field, row, &self.rows)?;
            let pushed = match field.exact_name(row).filter(|name| self.rows.is_declared(name)) {
                Some(name) => self.rows.push_next(name),
                None => self.rows.push_choice(cell, is_missing),
            };
            let is_choice = pushed.map_err(|error| field.place(row, error))?;
            skips |= has_gap && is_choice;
            has_gap |= !is_choice;
        }
        if skips {
            self.skipping.add(row.line);
        }
        self.rows.end_row(row.line)
    }

    fn finish(self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        let mut outcome = Outcome { are_lists: true, ..self.rows.finish(self.unranked)?.into() };
        outcome.notices.extend(self.skipping.any().map(Notice::SkippedChoices));
        let is_numbered = |name: &str| {
            name.split([' ', '_']).any(|word| ordinal(word).is_some())
                || name.contains(char::is_numeric)
        };
        let numbers_are_ranks = !self.fields.iter().any(|field| is_numbered(&field.name));
        let is_rank = |name: &String| {
            ordinal(name).is_some()
                || numbers_are_ranks
                    && name.parse().is_ok_and(|rank| (1..=self.fields.len()).contains(&rank))
        };
        if outcome.labels.names().iter().all(is_rank) && !self.are_labels_declared {
            refuse!([
                "the choices look like ranks; if each column is a label, name them in `ranks`, and if the cells are labels, declare those with `labels`"
            ]);
        }
        Ok(outcome)
    }
}

/// A cell that names labels, and whether it is missing.
#[inline]
pub(super) fn text_of<'a>(
    field: &Field,
    row: &'a Row,
    rows: &RankingRows,
) -> Result<(&'a str, bool)> {
    let cell = field.cell(row);
    let is_missing = cell.is_empty() || field.is_missing(row);
    match field.check_is_no_error(row) {
        Err(error) if !is_missing && !rows.is_declared(cell) => Err(error),
        _ => Ok((cell, is_missing)),
    }
}

impl From<Parsed> for Outcome {
    fn from(Parsed { labels, observations, notices, are_lists }: Parsed) -> Self {
        Self { notices, are_lists, ..Self::new(labels, observations) }
    }
}
