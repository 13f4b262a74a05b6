//! Layouts whose cells name labels.

use labelrank::Unranked;

use super::{Outcome, Target};
use crate::ranking::{Parsed, RankingRows, Vocabulary};
use crate::table::{Field, Row};
use crate::{Result, Role};

/// One column with cells such as `a>b=c`.
pub struct RankingColumn {
    field: Field,
    rows: RankingRows,
    unranked: Unranked,
}

impl RankingColumn {
    pub fn new(field: Field, vocabulary: Vocabulary, unranked: Unranked) -> Self {
        Self { field, rows: RankingRows::new(vocabulary), unranked }
    }
}

impl Target for RankingColumn {
    fn columns(&self) -> Vec<(usize, Role)> {
        vec![(self.field.index, Role::Target)]
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        let cell = self.field.cell(row);
        (self.rows.push_text(cell, self.field.notation.is_missing(cell), row.line))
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
}

impl Choices {
    pub fn new(fields: Vec<Field>, vocabulary: Vocabulary, unranked: Unranked) -> Self {
        Self { fields, rows: RankingRows::new(vocabulary), unranked }
    }
}

impl Target for Choices {
    fn columns(&self) -> Vec<(usize, Role)> {
        self.fields.iter().map(|field| (field.index, Role::Target)).collect()
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        for field in &self.fields {
            let cell = field.cell(row);
            (self.rows.push_choice(cell, field.notation.is_missing(cell)))
                .map_err(|error| field.place(row, error))?;
        }
        self.rows.end_row(row.line)
    }

    fn finish(self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        self.rows.finish(self.unranked).map(Outcome::from)
    }
}

impl From<Parsed> for Outcome {
    fn from(Parsed { labels, observations, notices }: Parsed) -> Self {
        Self { labels, observations, scores: None, notices, has_odd_ranks: false }
    }
}
