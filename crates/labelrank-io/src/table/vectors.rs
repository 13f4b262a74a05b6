//! A column of lists of numbers, as a column for each place: `embedding[0]`, `embedding[1]` and so on.

use std::collections::VecDeque;
use std::time::Duration;

use indexmap::IndexMap;
use labelrank::ColumnKind;
use wildmatch::WildMatch;

use super::row::{Cell, Row, RowSource};
use super::source::Source;
use super::{Declared, Hints};
use crate::cell::text;
use crate::error::{Error, Result};
use crate::limits::{self, MAX_COLUMNS};
use crate::options::{Content, RANKING, ReadOptions};
use crate::wording::{counted, phrase, quoted};

/// A column whose first list comes after rows of so many cells is not looked at further.
const MAX_HELD_CELLS: usize = 1 << 22;

/// The vector that a column is a place of, and that place.
pub fn place_of(name: &str) -> Option<(&str, usize)> {
    let (vector, place) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((vector, place.parse().ok().filter(|&it| it < MAX_COLUMNS)?))
}

/// Each vector that has one of these places, with its length.
pub fn vectors_among<'a>(names: impl Iterator<Item = &'a str>) -> Vec<(String, usize)> {
    let mut lengths = IndexMap::<&str, usize>::new();
    for (vector, place) in names.filter_map(place_of) {
        let length = lengths.entry(vector).or_default();
        *length = (place + 1).max(*length);
    }
    lengths.into_iter().map(|(vector, length)| (vector.to_owned(), length)).collect()
}

/// Whether the options read the column as a whole, or not at all.
fn stays_whole(name: &str, options: &ReadOptions) -> bool {
    let is = |pattern: &str| {
        text::fold(pattern) == text::fold(name) || WildMatch::new(pattern).matches(name)
    };
    options.content == Content::Predictions
        || is(options.ranking.as_deref().unwrap_or(RANKING))
        || options.ignore.iter().chain(&options.id).any(|it| is(it))
}

/// Spreads the vectors of a source that declares its columns. Gives what else each column is called.
pub fn spread(
    mut source: Source,
    options: &ReadOptions,
    hints: &Hints,
) -> Result<(Source, Vec<[String; 2]>)> {
    let Some((names, declared)) = &source.declared else { return Ok((source, Vec::new())) };
    let (mut lengths, mut held, mut row) =
        (vec![None; names.width()], VecDeque::new(), Row::default());
    let mut open = std::mem::take(&mut source.lists);
    open.retain(|&at| !stays_whole(names.cell(at), options));
    if let Some(wanted) = &hints.vectors {
        for (vector, length) in wanted {
            let at = names.cells().position(|name| text::fold(name) == text::fold(vector));
            at.into_iter().for_each(|at| lengths[at] = Some(*length));
        }
        open.retain(|&at| lengths[at].is_none() && hints.expects(names.cell(at)) && !hints.streams);
    }
    while !open.is_empty()
        && held.len() * names.width() < MAX_HELD_CELLS
        && source.rows.read(&mut row)?
    {
        open.retain(|&at| {
            lengths[at] = row.numbers(at).map(<[f64]>::len);
            lengths[at].is_none()
        });
        held.push_back(row.clone());
    }
    if held.is_empty() && lengths.iter().all(Option::is_none) {
        return Ok((source, Vec::new()));
    }
    limits::check("columns", lengths.iter().map(|it| it.unwrap_or(1)).sum(), MAX_COLUMNS)?;
    let (mut wider, mut kinds, mut aliases) = (Row::default(), Vec::new(), Vec::new());
    for (at, name) in names.cells().enumerate() {
        match lengths[at] {
            None => wider.push(name),
            Some(length) => (0..length).for_each(|place| wider.push(&format!("{name}[{place}]"))),
        }
        let own = declared.get(at).cloned().unwrap_or(Declared::Nothing);
        kinds
            .resize(wider.width(), lengths[at].map_or(own, |_| Declared::Kind(ColumnKind::Number)));
        aliases.resize(wider.width(), [lengths[at].map_or("", |_| name).to_owned(), String::new()]);
    }
    let start_of = |at: usize| lengths[..at].iter().map(|it| it.unwrap_or(1)).sum();
    source.durations = source.durations.iter().map(|&at| start_of(at)).collect();
    let columns = names.cells().map(str::to_owned).zip(lengths).collect();
    let rows =
        Vectors { rows: source.rows, held, columns, whole: row, is_known: hints.vectors.is_some() };
    Ok((Source { rows: Box::new(rows), declared: Some((wider, kinds)), ..source }, aliases))
}

struct Vectors {
    rows: Box<dyn RowSource>,
    held: VecDeque<Row>,
    /// Each column's name and, if it is a vector, its length.
    columns: Vec<(String, Option<usize>)>,
    whole: Row,
    /// Whether the lengths are a model's.
    is_known: bool,
}

impl RowSource for Vectors {
    fn is_idle(&mut self, limit: Duration) -> Result<bool> {
        Ok(self.held.is_empty() && self.rows.is_idle(limit)?)
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        match self.held.pop_front() {
            Some(held) => self.whole = held,
            None if self.rows.read(&mut self.whole)? => {}
            None => return Ok(false),
        }
        let whole = &self.whole;
        row.start(whole.line);
        for (at, (name, length)) in self.columns.iter().enumerate() {
            let Some(length) = *length else {
                row.push_cell_of(whole, at);
                continue;
            };
            let found = match whole.numbers(at) {
                Some(numbers) if numbers.len() == length => {
                    numbers.iter().for_each(|&number| row.push_value(Cell::Number(number)));
                    continue;
                }
                None if whole.is_list(at) && whole.cell(at).is_empty() => {
                    "the list is empty".into()
                }
                None if whole.value(at) == Cell::Missing => {
                    (0..length).for_each(|_| row.push_value(Cell::Missing));
                    continue;
                }
                Some(numbers) => format!("the list has {}", counted(numbers.len(), "number")),
                None => format!("{} is no list of numbers", quoted(whole.cell(at))),
            };
            let cause = match self.is_known {
                true => phrase![found, format!(", but the model learned from lists of {length}")],
                false => phrase![
                    found,
                    format!(", but the column's first list has {length}"),
                    "; if it is no feature, name it in `ignore`"
                ],
            };
            return Err(Error::new(cause).at_line(whole.line).in_column(name));
        }
        Ok(true)
    }
}
