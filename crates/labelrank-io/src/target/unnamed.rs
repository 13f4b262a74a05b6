//! The columns that the user gave no role, but that may change what the target means.
//!
//! Leaving out a status lets a quick crash win, and leaving out a trait averages unlike things.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use super::Target;
use crate::cases::with_other_roles;
use crate::cell::outcome::{self, Heading};
use crate::cell::{boolean, is_date, is_number};
use crate::error::{Error, Result};
use crate::memory::reserve;
use crate::options::{Content, ReadOptions};
use crate::table::{Cell, Field, Row, Table};
use crate::wording::{Phrase, phrase, quoted};

/// A column with more distinct cells holds measurements or names, not states or settings.
const MAX_LEVELS: usize = 20;
/// Numbers under these names tell repeats apart, and are no reason not to average them.
const REPEATS: [&str; 14] = [
    "rep",
    "repeat",
    "repetition",
    "replicate",
    "seed",
    "run",
    "trial",
    "iteration",
    "fold",
    "sample",
    "attempt",
    "plate",
    "batch",
    "id",
];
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
    /// Each measurement's case and label.
    cells: Vec<(u32, u16)>,
}

fn is_plain_text(cell: &str) -> bool {
    !is_number(cell) && !is_date(cell)
}

fn is_availability(name: &str) -> bool {
    outcome::words(name).iter().any(|word| word.starts_with("avail") || word == "av")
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
        let mut named: HashSet<usize> =
            with_other_roles(table, options)?.into_iter().chain(taken).collect();
        for pattern in options.categorical.iter().chain(&options.numeric).chain(&options.text) {
            named.extend(table.matching(pattern)?);
        }
        let may_matter = |at: &usize| {
            let name = &table.header.names()[*at];
            let is_word = |cell: &str| outcome::is_success(cell) || outcome::is_failure(cell);
            match is_long && options.choice.is_none() {
                true => true,
                false if is_long => is_availability(name),
                false => {
                    has_scores
                        && (Heading::of(name).is_some() || table.sample(*at).take(20).all(is_word))
                }
            }
        };
        let unnamed = (0..table.header.names().len())
            .filter(|at| !named.contains(at) && table.header.is_named(*at));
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
            cells: Vec::new(),
        })
    }

    /// Takes a row that `target` has just read.
    #[inline]
    pub fn read(&mut self, target: &dyn Target, row: &Row) -> Result<()> {
        if self.columns.is_empty() {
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
            if let Some((_, cell, line)) = self.failure_in(column).filter(|_| self.has_scores) {
                let remedy = match self.is_long {
                    true => ", and if not, in `ignore`",
                    false => {
                        ", by a pattern such as 'status_*' if each label has one; if it is a feature, in `categorical`; and else in `ignore`"
                    }
                };
                let cause = phrase![
                    quoted(cell),
                    " may say that a run failed; if so, name the column in `status`",
                    remedy
                ];
                return column.refuse(*line, cause);
            }
        }
        self.check_repeats()
    }

    /// A cell that may say that a run failed.
    fn failure_in<'a>(&self, column: &'a Watched) -> Option<&'a (u32, String, u64)> {
        let (heading, levels) = (Heading::of(&column.field.name), &column.levels);
        let find = |wanted: &dyn Fn(&str) -> bool| levels.iter().find(|it| wanted(&it.1));
        if self.has_status && self.is_long {
            return None;
        }
        let n_words = column
            .spellings()
            .filter(|it| outcome::is_success(it) || outcome::is_failure(it))
            .count();
        if let Some(level) =
            find(&outcome::is_failure).filter(|_| heading.is_some() || 2 * n_words >= levels.len())
        {
            return Some(level);
        }
        let are_truths = column.spellings().all(|it| boolean(it).is_some());
        let is_text = column.spellings().any(is_plain_text);
        let varies = |key| self.is_long && column.varies(&self.cells, key);
        match heading {
            Some(Heading::Failure) if are_truths => find(&|it| boolean(it) == Some(true)),
            Some(Heading::Failure) => find(&|it| is_plain_text(it) && !outcome::is_success(it)),
            Some(Heading::Success) if are_truths => find(&|it| boolean(it) == Some(false)),
            Some(Heading::ExitCode)
                if column
                    .spellings()
                    .all(|it| it.parse().is_ok_and(|code: f64| code.fract() == 0.0)) =>
            {
                find(&|it| boolean(it) != Some(false)).filter(|_| levels.len() > 1)
            }
            _ if levels.len() == 1 || levels.len() > MAX_LEVELS => None,
            Some(Heading::Neutral) if n_words > 0 || varies(|cell| cell.0) => {
                find(&|it| !outcome::is_success(it) && boolean(it) != Some(true))
            }
            None if n_words > 0 && varies(|cell| cell.0) => find(&outcome::is_setback),
            // A truth value of each run, which describes neither the case nor the label.
            None if are_truths
                && is_text
                && varies(|cell| cell.0)
                && varies(|cell| cell.1.into()) =>
            {
                find(&|it| boolean(it) == Some(false))
            }
            _ => None,
        }
    }

    fn check_repeats(&self) -> Result<()> {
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
        for column in &self.columns {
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

/// Whether a few numbers are settings, such as temperatures, and do not merely count repeats.
fn is_setting(column: &Watched) -> bool {
    let counts = |cell: &str| {
        cell.parse::<f64>()
            .is_ok_and(|it| it.fract() == 0.0 && (0.0..=column.levels.len() as f64).contains(&it))
    };
    column.spellings().all(is_number)
        && !column.spellings().all(counts)
        && !outcome::words(&column.field.name).iter().any(|word| REPEATS.contains(&word.as_str()))
        && column.changes.len() > 2 * column.levels.len()
}
