//! The columns that the user gave no role, but that may change what the target means.
//!
//! Leaving out a status lets a quick crash win, and leaving out a trait averages unlike things.

mod failures;
mod one_case;
mod repeats;

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use self::one_case::OneCase;
use super::Target;
use crate::cases::with_other_roles;
use crate::cell::outcome::{self, Heading};
use crate::cell::{boolean, is_date, is_number};
use crate::error::{Error, Result};
use crate::features::holds_smiles;
use crate::memory::reserve;
use crate::options::{Content, ReadOptions};
use crate::per_label::LabelColumn;
use crate::table::{Cell, Field, Row, Table};
use crate::wording::Phrase;

/// A column with more distinct cells holds measurements or names, not states or settings.
const MAX_LEVELS: usize = 20;
const BLANK: u32 = 0;

/// One column's cells, as their hashes.
struct Watched {
    field: Field,
    /// The first few distinct cells, each with its first line.
    levels: Vec<(u32, String, u64)>,
    /// In a long table: each measurement at which the cell changes, with the new one.
    changes: Vec<(u32, u32)>,
    last: u32,
}

pub struct UnnamedColumns {
    columns: Vec<Watched>,
    is_long: bool,
    has_scores: bool,
    is_choice: bool,
    /// Whether a status has been named.
    has_status: bool,
    id: String,
    /// The words in the names of a wide table's columns of scores.
    label_words: HashSet<String>,
    /// Each measurement's case and label.
    cells: Vec<(u32, u16)>,
    one_case: Option<OneCase>,
}

fn is_plain_text(cell: &str) -> bool {
    !is_number(cell) && !is_date(cell)
}

fn is_availability(name: &str) -> bool {
    outcome::words(name).iter().any(|word| word.starts_with("avail") || word == "av")
}

/// `is_alone` if every other column has a role. Among features, a count may well be one more.
fn is_count(name: &str, is_alone: bool) -> bool {
    let name = outcome::words(name).concat();
    matches!(&*name, "votes" | "voters" | "nvotes" | "nvoters")
        || is_alone && matches!(&*name, "n" | "count" | "counts" | "freq" | "frequency")
}

impl Watched {
    #[inline]
    fn read(&mut self, row: &Row, measurement: Option<u32>) {
        let hash = match self.field.value(row) {
            Cell::Missing => BLANK,
            Cell::Number(number) | Cell::Date(number) => {
                FixedState::default().hash_one(number.to_bits()) as u32 | 1
            }
            _ => FixedState::default().hash_one(self.field.cell(row)) as u32 | 1,
        };
        if hash != self.last
            && self.levels.len() <= MAX_LEVELS
            && self.levels.iter().all(|it| it.0 != hash)
            && !self.field.is_missing(row)
        {
            self.levels.push((hash, self.field.cell(row).to_owned(), row.line));
        }
        self.last = hash;
        if let Some(at) = measurement.filter(|_| self.changes.last().is_none_or(|it| it.1 != hash))
        {
            self.changes.push((at, hash));
        }
    }

    fn spellings(&self) -> impl Iterator<Item = &str> + Clone {
        self.levels.iter().map(|it| it.1.as_str())
    }

    fn at(&self, measurement: usize) -> u32 {
        let next = self.changes.partition_point(|it| it.0 as usize <= measurement);
        next.checked_sub(1).map_or(BLANK, |at| self.changes[at].1)
    }

    /// Whether measurements that have the same `key` differ here.
    fn varies(&self, cells: &[(u32, u16)], key: fn((u32, u16)) -> u32) -> bool {
        let mut first = HashMap::default();
        cells
            .iter()
            .enumerate()
            .any(|(at, &cell)| *first.entry(key(cell)).or_insert(self.at(at)) != self.at(at))
    }

    fn refuse(&self, line: u64, cause: Phrase) -> Result<()> {
        Err(Error::new(cause).at_line(line).in_column(&self.field.name))
    }
}

impl UnnamedColumns {
    /// Call it before any row is read. `taken` are the columns that other readers have.
    pub fn new(
        table: &Table,
        options: &ReadOptions,
        taken: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let (is_long, has_scores) = (options.label_column.is_some(), !options.scores.is_empty());
        let taken = Vec::from_iter(taken);
        let label_words = taken
            .iter()
            .filter(|_| !is_long)
            .flat_map(|&at| outcome::words(&table.header.names()[at]))
            .collect();
        let mut named: HashSet<usize> =
            with_other_roles(table, options)?.into_iter().chain(taken).collect();
        let free = Vec::from_iter(
            (0..table.header.names().len())
                .filter(|at| !named.contains(at) && table.header.is_named(*at)),
        );
        let label = options.label_column.as_ref().filter(|_| options.id.is_none());
        let label = label.map(|it| LabelColumn::require(table, it)).transpose()?;
        let one_case = label
            .map(|label| OneCase::new(label, free.iter().map(|&at| table.field(at)).collect()));
        for pattern in [&options.categorical, &options.numeric, &options.text, &options.smiles]
            .into_iter()
            .flatten()
        {
            named.extend(table.matching(pattern)?);
        }
        let is_propensity = |&at: &usize| {
            let name = outcome::words(&table.header.names()[at]).concat();
            !named.contains(&at) && (name.starts_with("propensit") || name == "pscore")
        };
        let learns_scores =
            has_scores && options.propensity.is_none() && options.content == Content::Examples;
        if let Some(at) = free.iter().copied().find(is_propensity).filter(|_| learns_scores) {
            let cause = "this may be the chance with which a score was logged; if so, name it in `propensity`; if it is a feature, in `numeric`; and else in `ignore`";
            return Err(Error::new(cause).in_column(&table.header.names()[at]));
        }
        let may_matter = |at: &usize| {
            let name = &table.header.names()[*at];
            let is_word = |cell: &str| outcome::is_success(cell) || outcome::is_failure(cell);
            match is_long && options.choice.is_none() {
                true => !holds_smiles(table, *at),
                false if is_long => is_availability(name),
                false if !has_scores => {
                    options.count_column.is_none()
                        && options.weight_column.is_none()
                        && is_count(name, table.header.names().len() == named.len() + 1)
                }
                false => Heading::of(name).is_some() || table.sample(*at).take(20).all(is_word),
            }
        };
        let unnamed = free.iter().copied().filter(|at| !named.contains(at));
        let watched = |at| Watched {
            field: table.field(at),
            levels: Vec::new(),
            changes: Vec::new(),
            last: BLANK,
        };
        Ok(Self {
            columns: unnamed
                .filter(|_| options.content != Content::Predictions)
                .filter(may_matter)
                .map(watched)
                .collect(),
            is_long,
            has_scores,
            is_choice: options.choice.is_some(),
            has_status: options.status.is_some(),
            id: options.id.clone().unwrap_or_default(),
            label_words,
            cells: Vec::new(),
            one_case,
        })
    }

    /// Takes a row that `target` has just read.
    #[inline]
    pub fn read(&mut self, target: &dyn Target, row: &Row) -> Result<()> {
        self.one_case.iter_mut().try_for_each(|it| it.read(row))?;
        if self.columns.is_empty() || self.has_status && target.has_last_failed() {
            return Ok(());
        }
        let (cell, mut has_many) = (target.last_cell(), false);
        let measurement = cell.map(|_| self.cells.len() as u32);
        for column in &mut self.columns {
            reserve!(column.changes, 1);
            let n_levels = column.levels.len();
            column.read(row, measurement);
            has_many |= n_levels == MAX_LEVELS && column.levels.len() > n_levels;
        }
        if has_many {
            self.columns
                .retain(|it| it.levels.len() <= MAX_LEVELS || it.spellings().any(is_plain_text));
        }
        reserve!(self.cells, 1);
        self.cells.extend(cell.map(|(case, label)| (case as u32, label as u16)));
        Ok(())
    }

    /// Call it after the last row.
    pub fn check(&self) -> Result<()> {
        for column in self.columns.iter().filter(|it| !it.levels.is_empty()) {
            if self.is_choice
                && column.levels.len() == 2
                && column.spellings().all(|it| boolean(it).is_some())
            {
                return column.refuse(0, "this may say which labels were on offer; name it in `available`, or in `ignore`".into());
            }
            if self.has_scores {
                self.check_failures(column)?;
            } else if !self.is_long
                && column.spellings().all(|it| it.parse::<u64>().is_ok())
                && column.levels.len() > 1
            {
                return column.refuse(0, "this may say how many cases a row stands for; if so, name it in `count_column`; if it is a feature, in `numeric`; and else in `ignore`".into());
            }
        }
        self.check_repeats()
    }
}
