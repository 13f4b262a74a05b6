//! One row of cells, each as text or with the type that its source gives it.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::time::Duration;

use super::stream::GRACE;
use crate::cell::{spell_date, text};
use crate::error::{Error, Result};

/// What a source holds in one place. Only `Text` is left to be interpreted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// An empty cell, a null or a NaN.
    Missing,
    /// Text without a type, to be read by the column's notation.
    Text(&'a str),
    /// Declared to be text or a category: never a number, a date or a built-in missing word.
    /// It is exactly as given, so it may be padded or empty.
    Name(&'a str),
    /// A number, which may be infinite.
    Number(f64),
    /// A workbook's number that is shown as a percentage, as it is stored: 0.45 for 45%.
    Percent(f64),
    /// A truth value.
    Bool(bool),
    /// Days since 1970-01-01, with the time of day as a fraction.
    Date(f64),
    /// A workbook's error, such as `#DIV/0!`.
    Error(&'a str),
}

/// A [`Cell`] without its text, which the row holds.
#[derive(Clone, Copy, Debug)]
enum Type {
    Missing,
    Text,
    /// Text that stands for a list, best first.
    List,
    /// A list of numbers, by its place among those of the row.
    Numbers(u32, u32),
    Name,
    Error,
    Number(f64),
    /// Apart from `Number`, so that a long id keeps every digit.
    Integer(i64),
    Percent(f64),
    Bool(bool),
    Date(f64),
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The line on which the row starts, or its number if the source has no lines; from 1.
    pub line: u64,
    /// The row's own weight in ARFF, or its count in PrefLib. It is finite and not negative.
    pub weight: Option<f64>,
    pub(super) text: String,
    pub(super) ends: Vec<usize>,
    /// Up to the last cell that is not `Text`, so empty for CSV. Few typed cells are ever
    /// spelled, so that waits until it is asked for.
    types: Vec<(Type, OnceCell<Box<str>>)>,
    numbers: Vec<f64>,
}

impl Row {
    pub(super) fn start(&mut self, line: u64) {
        self.line = line;
        self.weight = None;
        self.text.clear();
        self.ends.clear();
        self.types.clear();
        self.numbers.clear();
    }

    /// Adds a cell of text without a type.
    pub(super) fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub(super) fn push_value(&mut self, cell: Cell) {
        self.push_spelled(cell, "");
    }

    /// Adds a cell as its file spells it, such as `?` or `1.50`.
    pub(super) fn push_spelled(&mut self, cell: Cell, spelling: &str) {
        match cell {
            Cell::Text(text) => self.push(text),
            Cell::Name(text) => self.push_typed(Type::Name, text),
            Cell::Error(text) => self.push_typed(Type::Error, text),
            Cell::Number(number) if !number.is_nan() => {
                self.push_typed(Type::Number(number), spelling);
            }
            Cell::Percent(share) if !share.is_nan() => {
                self.push_typed(Type::Percent(share), spelling);
            }
            Cell::Date(days) if !days.is_nan() => self.push_typed(Type::Date(days), spelling),
            Cell::Bool(truth) => self.push_typed(Type::Bool(truth), spelling),
            _ => self.push_typed(Type::Missing, spelling),
        }
    }

    /// Adds a [ranking](ranking_of) that its file has as a list.
    pub(super) fn push_list(&mut self, ranking: &str) {
        self.push_typed(Type::List, ranking);
    }

    #[inline]
    pub fn is_list(&self, index: usize) -> bool {
        matches!(self.types.get(index), Some((Type::List | Type::Numbers(..), _)))
    }

    /// Adds a list of numbers, NaN where one is missing. Unless it is spread, it reads as JSON text.
    pub(super) fn push_numbers(&mut self, numbers: &[f64]) {
        self.push_typed(Type::Numbers(self.numbers.len() as u32, numbers.len() as u32), "");
        self.numbers.extend_from_slice(numbers);
    }

    pub(super) fn numbers(&self, index: usize) -> Option<&[f64]> {
        let &(Type::Numbers(start, length), _) = self.types.get(index)? else { return None };
        Some(&self.numbers[start as usize..][..length as usize])
    }

    pub(super) fn push_cell_of(&mut self, other: &Self, index: usize) {
        match (other.numbers(index), other.types.get(index)) {
            (Some(numbers), _) => self.push_numbers(numbers),
            (_, Some(&(kind, _))) => self.push_typed(kind, other.padded(index)),
            _ => self.push(other.padded(index)),
        }
    }

    pub(super) fn push_integer(&mut self, number: i64) {
        self.push_typed(Type::Integer(number), "");
    }

    fn push_typed(&mut self, kind: Type, text: &str) {
        self.types.resize_with(self.ends.len(), || (Type::Text, OnceCell::new()));
        self.types.push((kind, OnceCell::new()));
        self.push(text);
    }

    /// Drops cells, or adds empty ones.
    pub(super) fn set_width(&mut self, width: usize) {
        self.ends.resize(width, self.text.len());
        self.types.truncate(width);
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub(super) fn width(&self) -> usize {
        self.ends.len()
    }

    /// A cell with its type; missing past the end of the row.
    #[inline]
    pub fn value(&self, index: usize) -> Cell<'_> {
        let text = |cell: fn(_) -> _| match self.written(index) {
            "" => Cell::Missing,
            text => cell(text),
        };
        match self.types.get(index).map_or(Type::Text, |&(kind, _)| kind) {
            Type::Text | Type::List => text(Cell::Text),
            Type::Numbers(..) => Cell::Text(self.cell(index)),
            Type::Name => Cell::Name(self.padded(index)),
            Type::Error => text(Cell::Error),
            Type::Missing => Cell::Missing,
            Type::Number(number) => Cell::Number(number),
            Type::Integer(number) => Cell::Number(number as f64),
            Type::Percent(share) => Cell::Percent(share),
            Type::Bool(truth) => Cell::Bool(truth),
            Type::Date(days) => Cell::Date(days),
        }
    }

    /// A cell's spelling, for ids, labels and messages; empty past the end of the row.
    #[inline]
    pub fn cell(&self, index: usize) -> &str {
        match (self.written(index), self.types.get(index)) {
            ("", Some((kind, spelling))) => spelling.get_or_init(|| {
                self.numbers(index).map_or_else(|| kind.spell(), spell_numbers).into()
            }),
            (written, _) => written,
        }
    }

    #[inline]
    fn written(&self, index: usize) -> &str {
        text::trim(self.padded(index))
    }

    #[inline]
    fn padded(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..end]
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.width()).map(|index| self.cell(index))
    }

    fn is_filled(&self, index: usize) -> bool {
        self.value(index) != Cell::Missing || !self.written(index).is_empty()
    }

    pub(super) fn n_filled(&self) -> usize {
        (0..self.width()).filter(|&index| self.is_filled(index)).count()
    }

    pub(super) fn is_blank(&self) -> bool {
        !(0..self.width()).any(|index| self.is_filled(index))
    }
}

impl Type {
    fn spell(self) -> String {
        match self {
            Self::Missing
            | Self::Text
            | Self::List
            | Self::Numbers(..)
            | Self::Name
            | Self::Error => String::new(),
            Self::Number(number) | Self::Percent(number) => number.to_string(),
            Self::Integer(number) => number.to_string(),
            Self::Bool(truth) => truth.to_string(),
            Self::Date(days) => spell_date(days),
        }
    }
}

fn spell_numbers(numbers: &[f64]) -> String {
    let spell = |number: &f64| if number.is_nan() { "null".to_owned() } else { number.to_string() };
    format!("[{}]", Vec::from_iter(numbers.iter().map(spell)).join(","))
}

/// A list of names, best first, as a ranking. The quotes keep each name whole.
pub(super) fn ranking_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = names.into_iter().map(|name| format!("\"{}\"", name.replace('"', "\"\"")));
    quoted.collect::<Vec<_>>().join(">")
}

/// A file format's rows, in order.
pub trait RowSource: Send {
    /// Overwrites `row` with the next one, or returns false at the end.
    fn read(&mut self, row: &mut Row) -> Result<bool>;

    /// Whether the rows come from a pipe, and the next has yet to arrive, even after `limit`.
    fn is_idle(&mut self, _limit: Duration) -> Result<bool> {
        Ok(false)
    }
}

/// A source whose first rows are read ahead: the evidence for the header and the columns' kinds.
pub struct Rows {
    pub ahead: VecDeque<Row>,
    /// The error of the row after those ahead, if reading keeps going.
    fault: Option<Error>,
    rest: Box<dyn RowSource>,
}

impl Rows {
    pub fn new(
        mut rest: Box<dyn RowSource>,
        max_rows: usize,
        blanks_are_data: bool,
        keeps_going: bool,
    ) -> Result<Self> {
        const MAX_BYTES: usize = 1 << 20;
        const MIN_ROWS: usize = 4;
        let (mut ahead, mut row) = (VecDeque::new(), Row::default());
        let (mut n_data, mut bytes, mut fault) = (0, 0, None);
        while n_data < max_rows
            && (bytes < MAX_BYTES || n_data < MIN_ROWS)
            && !(n_data > usize::from(!blanks_are_data) && rest.is_idle(GRACE)?)
        {
            match rest.read(&mut row) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) if keeps_going && (blanks_are_data || n_data > 0) => {
                    fault = Some(error);
                    break;
                }
                Err(error) => return Err(error),
            }
            bytes += row.text.len() + row.width() + row.numbers.len();
            let is_data = blanks_are_data || !row.is_blank();
            n_data += usize::from(is_data);
            if is_data || bytes < MAX_BYTES {
                ahead.push_back(row.clone());
            }
        }
        Ok(Self { ahead, fault, rest })
    }

    /// Whether the next row has yet to arrive, even after `limit`.
    pub fn is_idle(&mut self, limit: Duration) -> Result<bool> {
        Ok(self.ahead.is_empty() && self.fault.is_none() && self.rest.is_idle(limit)?)
    }

    /// Overwrites `row` with the next one, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        let Some(next) = self.ahead.pop_front() else {
            return self.fault.take().map_or_else(|| self.rest.read(row), Err);
        };
        *row = next;
        Ok(true)
    }
}
