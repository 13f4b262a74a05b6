//! Best-worst answers as Qualtrics exports them: a column for each item, with 1 for the best and 2
//! for the worst, and one that lists the items that were shown.

use crate::cell::text;
use crate::error::{Error, Result};
use crate::table::{Field, Row, Table};
use crate::wording::quoted;

pub struct Shown {
    pub field: Field,
    /// For each column of ranks, what stands for it in the list.
    codes: Vec<String>,
}

impl Shown {
    /// For columns such as `Q1_3`, the list is in `DO-Q-Q1` or `Q1_DO`.
    pub fn find(table: &Table, ranks: &[Field]) -> Result<Option<Self>> {
        let parts =
            ranks.iter().map(|field| field.name.rsplit_once('_')).collect::<Option<Vec<_>>>();
        let Some(parts) =
            parts.filter(|all| !all.is_empty() && all.iter().all(|it| it.0 == all[0].0))
        else {
            return Ok(None);
        };
        let question = parts[0].0;
        let list =
            table.find(&format!("DO-Q-{question}"))?.or(table.find(&format!("{question}_DO"))?);
        // A question that ranks all that it shows has such a list too.
        let has_two_marks = |field: &Field| {
            table
                .sample(field.index)
                .all(|cell| matches!(text::whole_number(cell).unwrap_or(cell), "1" | "2"))
        };
        let list = list.filter(|&at| {
            table.sample(at).any(|cell| cell.contains('|')) && ranks.iter().all(has_two_marks)
        });
        Ok(list.map(|at| Self {
            field: table.field(at),
            codes: parts.iter().map(|it| it.1.to_owned()).collect(),
        }))
    }

    /// Takes each column's mark, and ranks the shown items without one between the best and the worst.
    pub fn complete(&self, row: &Row, marks: &mut [f64]) -> Result<()> {
        let mut is_shown = vec![false; marks.len()];
        for code in self.field.cell(row).split('|').map(text::trim).filter(|it| !it.is_empty()) {
            let unknown = || {
                self.field.place(
                    row,
                    Error::new(format!("no column is that of the item {}", quoted(code))),
                )
            };
            is_shown[self.codes.iter().position(|it| it == code).ok_or_else(unknown)?] = true;
        }
        if let Some(at) = (0..marks.len())
            .find(|&at| !marks[at].is_nan() && (!is_shown[at] || !matches!(marks[at], 1.0 | 2.0)))
        {
            let cause = format!(
                "the item {} must be listed here, and be marked 1 for best or 2 for worst",
                quoted(&self.codes[at])
            );
            return Err(self.field.place(row, Error::new(cause)));
        }
        let (has_best, has_answer) = (marks.contains(&1.0), marks.iter().any(|it| !it.is_nan()));
        let has_middle = marks.iter().zip(&is_shown).any(|it| it.0.is_nan() && *it.1);
        let middle = 1.0 + f64::from(has_best);
        for (mark, _) in marks.iter_mut().zip(is_shown).filter(|it| it.1 && has_answer) {
            *mark = if mark.is_nan() {
                middle
            } else if *mark == 2.0 {
                middle + f64::from(has_middle)
            } else {
                1.0
            };
        }
        Ok(())
    }
}
