//! Dates in a pattern of Java's `SimpleDateFormat`, which ARFF declares.

use jiff::SignedDuration;
use jiff::civil::Date;
use jiff::fmt::strtime;

use crate::cell::{days, days_since_epoch};

pub struct DateFormat {
    pub pattern: String,
    /// The same for `strptime`.
    format: String,
}

impl DateFormat {
    /// `None` for a pattern that is empty or has a field without a counterpart.
    pub fn new(pattern: String) -> Option<Self> {
        let letters: Vec<char> = pattern.chars().collect();
        let (mut format, mut is_literal) = (String::new(), false);
        for run in letters.chunk_by(|a, b| a == b) {
            match run[0] {
                '\'' => {
                    format.push_str(&"'".repeat(run.len() / 2));
                    is_literal ^= run.len() % 2 == 1;
                }
                '%' => format.push_str(&"%%".repeat(run.len())),
                letter if letter.is_ascii_alphabetic() && !is_literal => {
                    format.push_str(field(letter, run.len())?);
                }
                _ => format.extend(run),
            }
        }
        // `yyyy-mm-dd` is a common slip, which would put every date in January.
        let lacks_month = format.contains("%d") && !pattern.contains('M');
        (!format.is_empty() && !lacks_month).then_some(Self { pattern, format })
    }

    /// Whether a value that does not fit, such as one without the time, is unambiguous anyway.
    pub fn is_iso(&self) -> bool {
        self.format.starts_with("%Y-%m-%d")
    }

    /// Days since 1970-01-01. As in Java, absent fields are those of that day's midnight.
    pub fn read(&self, value: &str) -> Option<f64> {
        let fields = strtime::parse(&self.format, value).ok()?;
        let (month, day) = (fields.month().unwrap_or(1), fields.day().unwrap_or(1));
        let date = match fields.day_of_year() {
            Some(_) => fields.to_date(),
            None => Date::new(fields.year().unwrap_or(1970), month, day),
        };
        let time =
            if fields.hour().is_some() { fields.to_time().ok()? } else { Default::default() };
        let offset = fields.offset().map_or(0, |offset| offset.seconds());
        let local = days_since_epoch(date.ok()?.to_datetime(time));
        Some(local - days(SignedDuration::from_secs(offset.into())))
    }
}

fn field(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', 3) => "%b",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', 1..=3) => "%a",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', _) => "%f",
        ('X', 3) => "%:z",
        ('Z' | 'X', _) => "%z",
        _ => return None,
    })
}
