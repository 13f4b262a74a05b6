//! Columns that tell apart the rows which a long table would average.

use super::{BLANK, UnnamedColumns, Watched, is_plain_text};
use crate::cell::is_number;
use crate::cell::outcome::words;
use crate::error::Result;
use crate::wording::{phrase, quoted};

/// A column whose name has only these words merely numbers the repeats.
const REPEATS: &str = "rep repeat repetition replica replicate seed random run job trial iter iteration round fold sample attempt plate well batch block plot id uuid no nr num number index";

impl UnnamedColumns {
    pub(super) fn check_repeats(&self) -> Result<()> {
        if self.columns.is_empty() || self.cells.is_sorted_by(|a, b| a < b) {
            return Ok(());
        }
        crate::memory::require(4 * self.cells.len())?;
        let mut order = Vec::from_iter(0..self.cells.len() as u32);
        order.sort_by_key(|&at| self.cells[at as usize]);
        let pairs = order
            .windows(2)
            .map(|it| [it[0] as usize, it[1] as usize])
            .filter(|it| self.cells[it[0]] == self.cells[it[1]]);
        for column in self.columns.iter().filter(|it| !counts_repeats(&it.field.name)) {
            let differ = |pair: &[usize; 2]| {
                let [a, b] = pair.map(|at| column.at(at));
                a != b && a != BLANK && b != BLANK
            };
            let Some(pair) = pairs.clone().find(differ) else { continue };
            if column.spellings().any(is_plain_text)
                || is_setting(column) && pairs.clone().all(|it| differ(&it))
            {
                let spelled = pair.map(|at| column.levels.iter().find(|it| it.0 == column.at(at)));
                let (example, line) = match spelled {
                    [Some(a), Some(b)] => {
                        (format!(", such as {} and {}", quoted(&a.1), quoted(&b.1)), a.2.max(b.2))
                    }
                    _ => (String::new(), 0),
                };
                let (id, name) = (&self.id, &column.field.name);
                let group = if id.contains(',') { phrase![""] } else { phrase![" `group` ", id] };
                let cause = phrase![
                    format!(
                        "the column tells apart rows of one id and label{example}; to keep them apart, give "
                    ),
                    "`id` ",
                    format!("{id},{name}"),
                    " `categorical` ",
                    name,
                    group,
                    "; to average them, name it in `ignore`"
                ];
                return column.refuse(line, cause);
            }
        }
        Ok(())
    }
}

fn counts_repeats(name: &str) -> bool {
    let is_listed = |word: &String| REPEATS.split(' ').any(|it| it == word);
    words(name).iter().all(is_listed)
}

/// Whether it has a few numbers, such as temperatures or the codes of traits.
fn is_setting(column: &Watched) -> bool {
    column.spellings().all(is_number) && column.changes.len() > 2 * column.levels.len()
}
