//! A workbook's cell, with the type that the file stores.

use calamine::{Data, ExcelDateTime};
use jiff::civil::DateTime;

use crate::cell::{days, days_since_epoch, text};
use crate::table::{Cell, Row, Value};

#[derive(Clone)]
pub enum Entry {
    Plain(Value),
    /// A date that ods writes as text, or the seconds of a duration. Ids and categories keep the spelling.
    Spelled(Box<(Cell<'static>, String)>),
}

impl Entry {
    pub fn new(data: Data) -> Self {
        let spelled = |cell: Option<Cell<'static>>, text: String| match cell {
            Some(cell) => Self::Spelled(Box::new((cell, text))),
            None => Self::Plain(Value::Text(text.into())),
        };
        Self::Plain(match data {
            Data::Empty => Value::Missing,
            Data::String(text) => Value::Text(text.into()),
            Data::Int(number) => Value::Integer(number),
            Data::Float(number) => Value::Number(number),
            Data::Bool(truth) => Value::Bool(truth),
            Data::Error(error) => Value::Error(error.to_string().into()),
            Data::DateTime(moment) => match date(moment) {
                Some(days) => Value::Date(days),
                None => return spelled(Some(seconds(moment.as_f64())), String::new()),
            },
            Data::DateTimeIso(text) => {
                return spelled(text.parse().ok().map(days_since_epoch).map(Cell::Date), text);
            }
            Data::DurationIso(text) => {
                return spelled(text.parse().ok().map(days).map(seconds), text);
            }
        })
    }

    pub fn show_as_percent(&mut self) {
        if let Self::Plain(Value::Number(share)) = *self {
            *self = Self::Plain(Value::Percent(share));
        }
    }

    pub fn is_duration(&self) -> bool {
        matches!(self, Self::Spelled(spelled) if matches!(spelled.0, Cell::Number(_)))
    }

    pub fn is_filled(&self) -> bool {
        match self {
            Self::Plain(Value::Missing) => false,
            Self::Plain(Value::Text(cell)) => !text::trim(cell).is_empty(),
            _ => true,
        }
    }

    /// The length of the text that it holds.
    pub fn n_bytes(&self) -> usize {
        match self {
            Self::Plain(Value::Text(text) | Value::Error(text)) => text.len(),
            Self::Plain(_) => 0,
            Self::Spelled(spelled) => spelled.1.len(),
        }
    }

    pub fn add_to(&self, row: &mut Row) {
        match self {
            Self::Plain(value) => value.add_to(row),
            Self::Spelled(spelled) => row.push_spelled(spelled.0, &spelled.1),
        }
    }
}

/// To the microsecond, since a fraction of a day is not exact.
fn seconds(days: f64) -> Cell<'static> {
    Cell::Number((days * 86_400e6).round() / 1e6)
}

/// `None` for a duration, or a time without a date, which is less than a day.
fn date(moment: ExcelDateTime) -> Option<f64> {
    if !moment.is_datetime() || moment.as_f64() < 1.0 {
        return None;
    }
    let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
    let [month, day, hour, minute, second] =
        [month, day, hour, minute, second].map(u8::cast_signed);
    let moment = DateTime::new(year.try_into().ok()?, month, day, hour, minute, second, 0);
    moment.ok().map(days_since_epoch)
}

/// Whether a number format multiplies by 100. A sign that is quoted or escaped does not.
pub fn is_percent(format: &str) -> bool {
    let mut chars = format.chars();
    while let Some(c) = chars.next() {
        match c {
            '%' => return true,
            '\\' | '_' | '*' => _ = chars.next(),
            '"' => _ = chars.find(|&c| c == '"'),
            '[' => _ = chars.find(|&c| c == ']'),
            _ => {}
        }
    }
    false
}
