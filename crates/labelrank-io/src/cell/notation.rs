//! How one column writes its numbers, dates and missing cells.
//!
//! A cell that can be read in only one way is always read so. For the others (`1,234`,
//! `01/02/2024`) the first rows of the table are the evidence, and without any they are errors.

use std::sync::Arc;

use labelrank::limits::MAX_MAGNITUDE;

use super::number::{self, Reading};
use super::{date, text};
use crate::error::refuse;
use crate::wording::{option, option_set_to, quoted};
use crate::{Decimal, Result};

/// The cells that mean "missing".
#[derive(Debug, Default)]
pub struct Missing {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl Missing {
    pub fn new(words: &[String]) -> Self {
        let words: Vec<String> = words.iter().map(|word| text::trim(word).to_owned()).collect();
        Self { numbers: words.iter().filter_map(|word| word.parse().ok()).collect(), words }
    }

    #[inline]
    pub fn contains(&self, cell: &str) -> bool {
        matches!(cell, "" | "NA" | "?" | "NaN" | "nan") || self.words.iter().any(|w| w == cell)
    }
}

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
        let value = match usual {
            Some(value) => value,
            None => match self.unusual_number(cell)? {
                Some(value) => value,
                None => return Ok(None),
            },
        };
        if self.missing.numbers.contains(&value) {
            return Ok(Some(f64::NAN));
        }
        if value.abs() > MAX_MAGNITUDE {
            refuse!([
                format!("{} is infinite or past the limit of {MAX_MAGNITUDE:e}; ", quoted(cell)),
                "correct it, or read it as missing with ",
                option("na")
            ]);
        }
        Ok(Some(value))
    }

    fn unusual_number(&self, cell: &str) -> Result<Option<f64>> {
        let (bare, sign) = number::split_symbol(cell);
        Ok(match number::read(&bare) {
            Reading::NotANumber => None,
            _ if sign.is_some() && sign != self.symbol() => refuse!(
                "{} has a sign that other numbers of the column lack; write them all in one way",
                quoted(cell)
            ),
            Reading::Plain(value) | Reading::Marked(value, _) => Some(value),
            Reading::Ambiguous { point, comma } => {
                match self.mark_of(if cell.contains(',') { ',' } else { '.' }) {
                    Some(Decimal::Point) => Some(point),
                    Some(Decimal::Comma) => Some(comma),
                    None => refuse!([
                        format!("{} is ambiguous: it is {point} with ", quoted(cell)),
                        option_set_to("decimal", "point"),
                        format!(" and {comma} with "),
                        option_set_to("decimal", "comma")
                    ]),
                }
            }
        })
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

/// Whether the cell has the form of a number, if perhaps an ambiguous one.
pub fn is_number(cell: &str) -> bool {
    number::read(&number::split_symbol(cell).0) != Reading::NotANumber
}

/// Whether the cell has the form of a date, if perhaps an ambiguous one.
pub fn is_date(cell: &str) -> bool {
    let reading = date::read(cell);
    reading.day_first.or(reading.month_first).is_some()
}

/// The truth value that a cell spells.
pub fn boolean(cell: &str) -> Option<bool> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    let is_true = is_any(["true", "yes", "1", "1.0"]);
    (is_true || is_any(["false", "no", "0", "0.0"])).then_some(is_true)
}
