//! Judging a feature once all its cells have been seen.

use foldhash::HashMap;
use labelrank::ColumnKind;

use super::reader::Origin;
use super::wild::wild_value;
use super::{ColumnReader, Frame, typing};
use crate::cell::{boolean, is_number};
use crate::error::Result;
use crate::notice::{Difference, Doubt, Lookalike, Reason};

/// With fewer cells than this, being all different or all alike says nothing.
const MIN_CELLS_TO_JUDGE: usize = 5;

pub enum Verdict {
    Keep { kind: ColumnKind, n_missing: usize, n_levels: Option<usize>, warning: Option<Doubt> },
    LeaveOut(Reason),
    Varies(Difference),
}

pub fn review(frame: &mut Frame, index: usize) -> Result<Verdict> {
    let reader = &mut frame.readers[index];
    if let Some(difference) = reader.difference.take() {
        return Ok(Verdict::Varies(difference));
    }
    // Free text is left out whatever errors it holds.
    let (fault, has_kind) = (reader.fault.take(), reader.kind.is_some());
    match (fault, judge(frame, index)) {
        (Some(_), verdict @ Ok(Verdict::LeaveOut(Reason::NearlyUnique))) => verdict,
        (Some(_), _) if !has_kind => Ok(Verdict::LeaveOut(Reason::OnlyErrors)),
        (Some(fault), _) => Err(fault),
        (None, verdict) => verdict,
    }
}

/// What is doubtful in a column of a frame, which is kept as its type says whatever it holds.
pub fn review_typed(reader: &ColumnReader) -> Option<Doubt> {
    const MIN_LEVELS: usize = 11;
    let first = reader.level_names().take(100);
    let (n_all, n_numbers) = first
        .fold((0, 0), |(all, numbers), name| (all + 1, numbers + usize::from(is_number(name))));
    (n_all >= MIN_LEVELS && 5 * n_numbers > 4 * n_all)
        .then_some(Doubt::Lookalike(Lookalike::Numbers))
}

fn judge(frame: &mut Frame, index: usize) -> Result<Verdict> {
    let reader = &frame.readers[index];
    let n_missing = frame.n_rows() - reader.n_filled;
    let keep = |kind, n_levels, warning| Ok(Verdict::Keep { kind, n_missing, n_levels, warning });
    match reader.kind.filter(|_| n_missing < frame.n_rows()) {
        None => Ok(Verdict::LeaveOut(Reason::Empty)),
        Some(ColumnKind::Category) if reader.origin == Origin::Guess => {
            review_text(frame, index, n_missing)
        }
        Some(kind @ (ColumnKind::Category | ColumnKind::Molecule)) => {
            keep(kind, Some(frame.readers[index].n_levels()), None)
        }
        Some(kind @ ColumnKind::Number) => keep(kind, None, wild_value(frame.column(index))),
        Some(kind) => keep(kind, None, None),
    }
}

fn review_text(frame: &mut Frame, index: usize, n_missing: usize) -> Result<Verdict> {
    let reader = &frame.readers[index];
    let n_levels = reader.n_levels();
    if let Some(truths) = reader.level_names().map(boolean).collect::<Option<Vec<bool>>>() {
        frame.recode_as_booleans(index, &truths);
        let kind = ColumnKind::Boolean;
        return Ok(Verdict::Keep { kind, n_missing, n_levels: None, warning: None });
    }

    // The first rows may have misled the guess. Evenly spaced levels are enough to tell.
    const MAX_CHECKED: usize = 5_000;
    let mut counts = vec![0; n_levels];
    frame
        .column(index)
        .filter(|level| !level.is_nan())
        .for_each(|level| counts[level as usize] += 1);
    let names = reader.levels.names().iter().map(String::as_str);
    let checked = names.zip(counts.iter().copied()).step_by(n_levels.div_ceil(MAX_CHECKED));
    let kind = typing::prevailing(typing::kinds_of_texts(checked)).unwrap_or(ColumnKind::Category);
    if let Some((line, word)) = reader.first_word.as_ref().filter(|_| kind != ColumnKind::Category)
    {
        return Err(reader.stray(word, kind).at_line(*line).in_column(&reader.field.name));
    }

    let n_cells = frame.n_rows() - n_missing;
    if n_levels == 1 && n_missing == 0 && n_cells >= MIN_CELLS_TO_JUDGE {
        return Ok(Verdict::LeaveOut(Reason::Constant));
    }
    let lookalike = if reader.level_names().all(has_unit) {
        Some(Lookalike::NumbersWithUnits)
    } else if reader.level_names().all(is_like_date) {
        Some(Lookalike::Dates)
    } else {
        None
    };
    if n_cells >= MIN_CELLS_TO_JUDGE && 10 * n_levels >= 9 * n_cells {
        return Ok(Verdict::LeaveOut(lookalike.map_or(Reason::NearlyUnique, Reason::Lookalike)));
    }
    let warning = lookalike.map(Doubt::Lookalike).or_else(|| case_twins(reader.level_names()));
    Ok(Verdict::Keep { kind: ColumnKind::Category, n_missing, n_levels: Some(n_levels), warning })
}

/// Whether the cell is like `170 cm`.
fn has_unit(cell: &str) -> bool {
    cell.rsplit_once(' ').is_some_and(|(number, unit)| {
        number.replace(',', ".").parse::<f64>().is_ok()
            && !unit.contains(|c: char| c.is_ascii_digit())
    })
}

/// Whether the cell is like `1/31/24`.
fn is_like_date(cell: &str) -> bool {
    let is_part = |part: &str| matches!(part.len(), 1 | 2 | 4) && part.parse::<u16>().is_ok();
    ['/', '-'].iter().any(|&mark| cell.split(mark).count() == 3 && cell.split(mark).all(is_part))
}

fn case_twins<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<Doubt> {
    let mut seen = HashMap::default();
    let (first, second) =
        names.find_map(|name| Some((seen.insert(name.to_lowercase(), name)?, name)))?;
    Some(Doubt::CaseTwins(first.to_owned(), second.to_owned()))
}
