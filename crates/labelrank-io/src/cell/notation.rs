//! How one column writes its numbers, dates and missing cells.
//!
//! A cell that can be read in only one way is always read so. For the others (`1,234`,
//! `01/02/2024`) the first rows of the table are the evidence, and without any they are errors.

use std::sync::Arc;

use labelrank::limits::MAX_MAGNITUDE;

use super::number::{self, Reading};
use super::{Missing, Scale, Style, date};
use crate::error::{Error, Result, refuse};
use crate::options::Decimal;
use crate::wording::quoted;

/// Which of two conventions the cells have shown.
#[derive(Clone, Copy, Debug)]
enum Evidence<T> {
    None,
    Only(T),
    Both,
}

impl<T: Copy + PartialEq> Evidence<T> {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, any) | (any, Self::None) => any,
            (Self::Only(a), Self::Only(b)) if a == b => self,
            _ => Self::Both,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Notation {
    missing: Arc<Missing>,
    decimal: Evidence<Decimal>,
    /// Failing evidence in the column: whether `1.234` is near 1, and the mark to read `1,234` by.
    point_is_decimal: bool,
    mark_beside_comma: Option<Decimal>,
    day_first: Evidence<bool>,
    /// The numbers' percent or currency sign, or that they have none.
    symbol: Evidence<Option<char>>,
    scale: Scale,
    /// Whether any currency will do, since a model's column had no cell to learn from.
    is_unseen: bool,
}

impl Notation {
    /// Learns from the first cells of a column.
    pub fn survey<'a>(cells: impl Iterator<Item = &'a str>, missing: &Arc<Missing>) -> Self {
        let (mut decimal, mut day_first) = (Evidence::None, Evidence::None);
        let mut symbol = Evidence::None;
        for cell in cells.filter(|cell| !missing.contains(cell)) {
            let (bare, sign) = number::split_symbol(cell);
            match number::read(&bare) {
                // Zero is the same in every unit, so people leave its sign off.
                Reading::Plain(0.0) if sign.is_none() => continue,
                Reading::NotANumber => {
                    let date::Reading { day_first: day, month_first: month } = date::read(cell);
                    if day.is_some() != month.is_some() {
                        day_first = day_first.and(Evidence::Only(day.is_some()));
                    }
                    continue;
                }
                Reading::Marked(_, mark) => decimal = decimal.and(Evidence::Only(mark)),
                Reading::Plain(_) | Reading::Ambiguous { .. } => {}
            }
            symbol = symbol.and(Evidence::Only(sign));
        }
        Self {
            missing: Arc::clone(missing),
            decimal,
            point_is_decimal: true,
            mark_beside_comma: None,
            day_first,
            symbol,
            is_unseen: false,
            scale: match symbol {
                Evidence::Only(Some('%')) => Scale::Points,
                _ => Scale::Plain,
            },
        }
    }

    /// Takes note of typed numbers beside the text. They show no decimal mark, and have no sign.
    pub fn add_bare_numbers(&mut self) {
        self.symbol = self.symbol.and(Evidence::Only(None));
        self.scale = Scale::Plain;
    }

    /// Takes numbers without a sign as shares of 1, as a workbook stores its percentages.
    pub fn read_as_shares(&mut self) {
        self.scale = Scale::Shares;
        self.symbol = match self.symbol() {
            None | Some('%') => Evidence::Only(Some('%')),
            Some(_) => Evidence::Both,
        };
    }

    pub fn style(&self) -> Style {
        let day_first = if let Evidence::Only(first) = self.day_first { Some(first) } else { None };
        Style { scale: self.scale, day_first }
    }

    /// Puts numbers on the scale of a training column, and lets it speak where this one is silent.
    pub fn follow(&mut self, training: Style) {
        match (self.symbol, training.scale) {
            (Evidence::None, Scale::Plain) => self.is_unseen = true,
            (Evidence::None, _) => self.symbol = Evidence::Only(Some('%')),
            _ => {}
        }
        if training.scale == Scale::Plain || self.scale == Scale::Plain {
            self.scale = training.scale;
        }
        if let (Evidence::None, Some(first)) = (self.day_first, training.day_first) {
            self.day_first = Evidence::Only(first);
        }
    }

    /// Lets the `declared` mark, else the rest of the table, and else the `expected` mark speak
    /// for columns without evidence. Returns the table's mark, if it has just one.
    pub fn settle(
        columns: &mut [Self],
        declared: Option<Decimal>,
        expected: Option<Decimal>,
        delimiter: Option<u8>,
    ) -> Option<Decimal> {
        let shown = columns.iter().fold(Evidence::None, |all, column| all.and(column.decimal));
        let table = match (shown, expected) {
            (Evidence::None, Some(mark)) => Evidence::Only(mark),
            _ => shown,
        };
        let commas_are_free = delimiter.is_some_and(|delimiter| delimiter != b',');
        for column in columns {
            if let Some(mark) = declared {
                column.decimal = Evidence::Only(mark);
            }
            column.point_is_decimal = !commas_are_free
                || matches!(table, Evidence::None | Evidence::Only(Decimal::Point));
            column.mark_beside_comma = match (table, delimiter) {
                (Evidence::None, Some(b';')) | (Evidence::Only(Decimal::Comma), _) => {
                    Some(Decimal::Comma)
                }
                (Evidence::Only(Decimal::Point), Some(b',')) => Some(Decimal::Point),
                _ => None,
            };
        }
        declared.or(if let Evidence::Only(mark) = shown { Some(mark) } else { None })
    }

    /// Whether the numbers of both columns show their signs, and one has a sign that the other lacks.
    pub fn differs_in_symbol(&self, other: &Self) -> bool {
        matches!((self.symbol, other.symbol), (Evidence::Only(a), Evidence::Only(b)) if a != b)
    }

    /// The percent or currency sign that every number carries.
    pub fn symbol(&self) -> Option<char> {
        if let Evidence::Only(sign) = self.symbol { sign } else { None }
    }

    #[inline]
    pub fn missing(&self) -> &Missing {
        &self.missing
    }

    #[inline]
    pub fn is_missing(&self, cell: &str) -> bool {
        self.missing.contains(cell)
    }

    /// The cell's number, NaN if it is missing, or `None` if it holds something else.
    #[inline]
    pub fn number(&self, cell: &str) -> Result<Option<f64>> {
        if self.is_missing(cell) {
            return Ok(Some(f64::NAN));
        }
        let usual = match self.mark_of('.') {
            Some(Decimal::Point) => cell.parse().ok(),
            Some(Decimal::Comma) => number::with_comma(cell),
            None => number::without_mark(cell),
        };
        match usual {
            Some(value) => self.checked(value, self.scale == Scale::Shares, || cell).map(Some),
            None => self.unusual_number(cell),
        }
    }

    /// The number of a cell such as `<5`, which may have the percent sign or lack it.
    pub fn bound(&self, text: &str) -> Result<Option<f64>> {
        let (bare, sign) = number::split_symbol(text);
        let scale = if sign.is_some() { Scale::Plain } else { self.scale };
        Ok(Self { scale, missing: Arc::default(), ..self.clone() }
            .number(&bare)?
            .filter(|it| !it.is_nan()))
    }

    /// The same as [`number`](Self::number), for one that its source stores as one, perhaps shown as a percentage.
    #[inline]
    pub fn stored<'a>(
        &self,
        value: f64,
        is_percent: bool,
        cell: impl FnOnce() -> &'a str,
    ) -> Result<f64> {
        let is_share = self.scale == Scale::Shares || (is_percent && self.scale == Scale::Points);
        self.checked(value, is_share, cell)
    }

    #[inline]
    fn checked<'a>(
        &self,
        value: f64,
        is_share: bool,
        cell: impl FnOnce() -> &'a str,
    ) -> Result<f64> {
        if self.missing.has_number(value) {
            return Ok(f64::NAN);
        }
        let value = if is_share { number::to_15_digits(100.0 * value) } else { value };
        if value.abs() > MAX_MAGNITUDE {
            let fault = format!("is infinite or past the limit of {MAX_MAGNITUDE:e}");
            return Err(Error::bad_cell(cell(), &fault));
        }
        Ok(if is_share && self.missing.has_number(value) { f64::NAN } else { value })
    }

    fn unusual_number(&self, cell: &str) -> Result<Option<f64>> {
        let (bare, sign) = number::split_symbol(cell);
        let value = match number::read(&bare) {
            Reading::NotANumber => return Ok(None),
            _ if sign.is_some()
                && sign != self.symbol()
                && !(self.is_unseen && sign != Some('%')) =>
            {
                refuse!(
                    "{} has a sign that other numbers of the column lack; write them all in one way",
                    quoted(cell)
                )
            }
            Reading::Plain(value) | Reading::Marked(value, _) => value,
            Reading::Ambiguous { point, comma } => {
                match self.mark_of(if cell.contains(',') { ',' } else { '.' }) {
                    Some(Decimal::Point) => point,
                    Some(Decimal::Comma) => comma,
                    None => refuse!([
                        format!("{} is ambiguous: it is {point} with ", quoted(cell)),
                        "`decimal=point`",
                        format!(" and {comma} with "),
                        "`decimal=comma`"
                    ]),
                }
            }
        };
        self.checked(value, sign.is_none() && self.scale == Scale::Shares, || cell).map(Some)
    }

    /// The decimal mark to assume for an ambiguous number that holds `written`.
    #[inline]
    fn mark_of(&self, written: char) -> Option<Decimal> {
        match (self.decimal, written) {
            (Evidence::Only(mark), _) => Some(mark),
            (Evidence::None, '.') => self.point_is_decimal.then_some(Decimal::Point),
            (Evidence::None, _) => self.mark_beside_comma,
            (Evidence::Both, _) => None,
        }
    }

    /// The cell's date, NaN if it is missing, or `None` if it holds something else.
    pub fn date(&self, cell: &str) -> Result<Option<f64>> {
        if self.is_missing(cell) {
            return Ok(Some(f64::NAN));
        }
        let date::Reading { day_first, month_first } = date::read(cell);
        Ok(match (day_first, month_first, self.day_first) {
            (Some(_), Some(_), Evidence::Only(true)) => day_first,
            (Some(_), Some(_), Evidence::Only(false)) => month_first,
            (Some(a), Some(b), _) if a != b => refuse!(
                "the date {} is ambiguous: either the day or the month may come first; write \
                 dates as 2024-01-31",
                quoted(cell)
            ),
            _ => day_first.or(month_first),
        })
    }
}
