//! One column that names the chosen label.

use foldhash::HashMap;
use labelrank::Unranked;

use super::text::text_of;
use super::{Outcome, Target};
use crate::cell::text;
use crate::error::{Error, Result, refuse};
use crate::options::ReadOptions;
use crate::ranking::{RankingRows, Vocabulary};
use crate::summary::Role;
use crate::table::{Field, Row};
use crate::wording::{phrase, quoted};

pub struct Chosen {
    field: Field,
    rows: RankingRows,
    /// By code, the label that it stands for, which is empty for no answer.
    codes: HashMap<String, String>,
}

/// Each code with its label, from texts such as `1=train`.
pub fn codes(options: &ReadOptions) -> Result<Vec<(String, String)>> {
    let mut all = Vec::<(String, String)>::new();
    for pair in &options.choice_codes {
        let Some((code, name)) = pair.split_once('=') else {
            refuse!(["`choice_codes` takes pairs such as 1=train, not ", quoted(pair)]);
        };
        if all.iter().any(|known| known.0 == key(code.trim())) {
            refuse!(["`choice_codes` has the code ", quoted(code), " twice"]);
        }
        all.push((key(code.trim()).to_owned(), name.trim().to_owned()));
    }
    Ok(all)
}

fn key(code: &str) -> &str {
    text::whole_number(code).unwrap_or(code)
}

impl Chosen {
    pub fn new(field: Field, vocabulary: Vocabulary, options: &ReadOptions) -> Result<Self> {
        Ok(Self {
            field,
            rows: RankingRows::new(vocabulary),
            codes: codes(options)?.into_iter().collect(),
        })
    }
}

impl Target for Chosen {
    fn columns(&self) -> Vec<(usize, Role)> {
        vec![(self.field.index, Role::Target)]
    }

    fn read(&mut self, _: usize, row: &Row) -> Result<()> {
        let (cell, is_missing) = text_of(&self.field, row, &self.rows)?;
        let pushed = match self.codes.get(key(cell)) {
            Some(name) => self.rows.push_choice(name, name.is_empty()),
            None if is_missing || self.codes.is_empty() => self.rows.push_choice(cell, is_missing),
            None => Err(Error::new(format!("unknown code {}", quoted(cell)))),
        };
        let remedy = || {
            phrase![
                "; say what each code means in `choice_codes`, such as 1=train, or 0= for no \
                 answer"
            ]
        };
        pushed.map_err(|error| self.field.place(row, error.with_remedy(remedy())))?;
        self.rows.end_row(row.line)
    }

    fn finish(self: Box<Self>, _: &[u64]) -> Result<Outcome> {
        let parsed = self.rows.finish(Unranked::Last);
        parsed.map(Outcome::from).map_err(|error| error.in_column(&self.field.name))
    }
}
