//! Dates as days since 1970-01-01.

use jiff::civil::DateTime;
use jiff::{SignedDuration, Timestamp};

const SECONDS_PER_DAY: f64 = 86_400.0;
const CLEAR_FORMS: [&str; 5] = ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];
const TIMES: [&str; 5] = ["", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"];

/// What a cell is worth if the day comes first, and if the month does.
#[derive(Clone, Copy, Default)]
pub struct Reading {
    pub day_first: Option<f64>,
    pub month_first: Option<f64>,
}

pub fn read(cell: &str) -> Reading {
    // Without a four-digit year, versions such as 1.2.10 would pass for dates.
    let has_year = cell.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
    if !has_year {
        return Reading::default();
    }
    let clear = iso(cell).or_else(|| CLEAR_FORMS.iter().find_map(|form| in_form(cell, form)));
    Reading {
        day_first: clear.or_else(|| in_form(cell, "%d/%m/%Y")),
        month_first: clear.or_else(|| in_form(cell, "%m/%d/%Y")),
    }
}

fn iso(cell: &str) -> Option<f64> {
    if cell.as_bytes().get(4) != Some(&b'-') {
        return None;
    }
    let has_time = cell.len() > "2000-01-01".len();
    match has_time.then(|| cell.parse::<Timestamp>()) {
        Some(Ok(instant)) => Some(days(instant.as_duration())),
        _ => cell.parse().ok().map(days_since_epoch),
    }
}

/// The first moment of an ISO date that is cut short or has no hyphens: `2024-01`, `20240131`.
pub fn short_iso(cell: &str) -> Option<f64> {
    ["", "-01", "-01-01"]
        .iter()
        .find_map(|rest| [cell, rest].concat().parse().ok())
        .map(days_since_epoch)
}

fn in_form(cell: &str, form: &str) -> Option<f64> {
    let times = if cell.contains(':') { &TIMES[1..] } else { &TIMES[..1] };
    let parsed = times.iter().find_map(|time| DateTime::strptime([form, time].concat(), cell).ok());
    parsed.filter(|moment| moment.year() >= 1_000).map(days_since_epoch)
}

/// A span in days, the unit of dates and of times of day.
pub fn days(span: SignedDuration) -> f64 {
    span.as_secs_f64() / SECONDS_PER_DAY
}

pub fn days_since_epoch(moment: DateTime) -> f64 {
    days(moment.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)))
}

/// `2024-01-31`, with the time to the millisecond unless it is midnight.
pub fn spell_date(days: f64) -> String {
    let milliseconds = (days * SECONDS_PER_DAY * 1e3).round() as i64;
    let Ok(moment) = Timestamp::from_millisecond(milliseconds) else { return days.to_string() };
    let spelled = moment.strftime("%Y-%m-%d %H:%M:%S%.f").to_string();
    spelled.trim_end_matches(" 00:00:00").to_owned()
}
