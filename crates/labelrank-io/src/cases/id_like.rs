//! Columns that name cases, though the user has not said so. A model would learn them by heart.

use foldhash::HashMap;
use labelrank::ColumnKind;

use super::Cases;
use crate::cell::outcome::words;
use crate::features::Frame;
use crate::summary::Role;

/// With fewer rows, counting them says nothing; with fewer groups, nothing can be held out.
const MIN_ROWS: usize = 5;
/// With fewer values, a column such as `base_id` is a code for a few classes.
const MIN_NAMES: usize = 20;

/// Such as `ID`, `user_id` or `userId`.
pub fn is_id_name(name: &str) -> bool {
    let words = words(name);
    [words.first(), words.last()]
        .into_iter()
        .flatten()
        .any(|word| matches!(&word[..], "id" | "uuid" | "guid"))
        || matches!(
            &*words.concat(),
            "userid"
                | "personid"
                | "caseid"
                | "subjectid"
                | "respid"
                | "respondent"
                | "participant"
        )
}

/// Each cell's place among the distinct ones, and their number. A missing cell is like no other.
fn numbered(frame: &Frame, index: usize) -> (Vec<u32>, usize) {
    let mut places = HashMap::default();
    let place = |(row, value): (usize, f64)| {
        let next = places.len() as u32;
        *places.entry((value.to_bits(), value.is_nan().then_some(row))).or_insert(next)
    };
    (frame.column(index).enumerate().map(place).collect(), places.len())
}

/// Whether a column with an id's name has values enough to name cases.
fn names_many(name: &str, n_values: usize) -> bool {
    n_values >= MIN_NAMES || name.eq_ignore_ascii_case("id")
}

pub fn is_like_id(frame: &Frame, index: usize) -> bool {
    let (reader, n_rows) = (&frame.readers[index], frame.n_rows());
    match reader.kind() {
        Some(ColumnKind::Category) => {
            is_id_name(&reader.name) && names_many(&reader.name, reader.n_levels())
        }
        Some(ColumnKind::Number)
            if frame.column(index).all(|it| it.fract().abs() == 0.0 || it.is_nan()) =>
        {
            let words = words(&reader.name);
            let is_serial =
                matches!(
                    &words.concat()[..],
                    "index" | "idx" | "key" | "no" | "nr" | "number" | "row" | "rowindex"
                ) || words.last().is_some_and(|word| matches!(&word[..], "no" | "nr" | "key"));
            let (low, high) = frame
                .column(index)
                .fold((f64::MAX, f64::MIN), |ends, it| (ends.0.min(it), ends.1.max(it)));
            let may_count = n_rows >= MIN_ROWS && (is_serial || high - low + 1.0 == n_rows as f64);
            is_id_name(&reader.name)
                || may_count
                    && !frame.column(index).any(f64::is_nan)
                    && numbered(frame, index).1 == n_rows
        }
        _ => false,
    }
}

/// The first column with an id's name whose values repeat, with each case's group and their number.
pub fn implied_group(cases: &Cases) -> Option<(usize, Vec<u32>, usize)> {
    let readers = &cases.frame.readers;
    if readers.iter().any(|reader| matches!(reader.role, Role::Group | Role::Fold)) {
        return None;
    }
    let groups = |index: usize| {
        let reader = &readers[index];
        (reader.role == Role::Feature
            && !reader.is_asked
            && !reader.varies()
            && is_id_name(&reader.name)
            && is_like_id(&cases.frame, index))
        .then_some(())?;
        let (groups, count) = numbered(&cases.frame, index);
        ((MIN_ROWS..groups.len()).contains(&count) && names_many(&reader.name, count))
            .then_some((index, groups, count))
    };
    (0..readers.len()).find_map(groups).filter(|_| !cases.ids_repeat())
}
