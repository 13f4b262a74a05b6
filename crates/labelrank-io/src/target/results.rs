//! Cells of scores: measured, bounded or failed. The last two get their numbers once all are read.

use labelrank::Direction;
use labelrank::internal::{failure_score, time_out};

use super::status::{Status, key};
use crate::cell::outcome;
use crate::error::{Error, Result};
use crate::memory;
use crate::notice::Notice;
use crate::options::{Content, ReadOptions};
use crate::table::{Cell, Field, Row};
use crate::wording::{phrase, quoted};

/// What a cell's number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The score, or NaN if it is unobserved.
    Measured,
    /// What was logged for a run that failed, if anything.
    Failed,
    /// The same for one that was stopped, and so takes longer.
    Stopped,
    /// The score lies on this side of it.
    Below,
    Above,
}

impl State {
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Stopped)
    }
}

/// How a table's scores are read.
pub struct Results {
    pub direction: Direction,
    pub cutoff: Option<f64>,
    /// None, one for all labels, or one for each.
    pub statuses: Vec<Option<Status>>,
    /// Whether a failed run keeps the score that was logged, unless there is a cutoff.
    pub keeps_logged: bool,
    /// Whether they are the results so far of new cases, in which a run may be stopped early.
    are_so_far: bool,
    failed: Vec<String>,
    worst: Option<f64>,
}

impl Results {
    pub fn new(direction: Direction, options: &ReadOptions, statuses: Vec<Option<Field>>) -> Self {
        Self {
            direction,
            cutoff: options.cutoff,
            statuses: statuses
                .into_iter()
                .map(|field| Some(Status::new(field?, &options.ok)))
                .collect(),
            keeps_logged: false,
            are_so_far: options.content == Content::SoFar,
            failed: options.failed.iter().map(|it| key(it)).collect(),
            worst: options.worst_score,
        }
    }

    /// `slot` picks among several statuses.
    #[inline]
    pub fn read(&mut self, field: &Field, slot: usize, row: &Row) -> Result<(f64, State)> {
        let read = self.read_cell(field, row);
        let slot = if self.statuses.len() > 1 { slot } else { 0 };
        if let Some(Some(status)) = self.statuses.get_mut(slot)
            && status.has_failed(row, !field.is_missing(row))?
        {
            // Whatever else a failed run logged does not matter.
            let (logged, state) = read.unwrap_or((f64::NAN, State::Failed));
            let is_stopped = state == State::Stopped
                || self.are_so_far && outcome::is_time_out(status.field.cell(row));
            return Ok((logged, if is_stopped { State::Stopped } else { State::Failed }));
        }
        if self.cutoff.is_some() && matches!(read, Ok((..0.0, _))) {
            return Err(field.place(row, not_a_score(field.cell(row), "is a negative run time")));
        }
        read
    }

    #[inline]
    fn read_cell(&self, field: &Field, row: &Row) -> Result<(f64, State)> {
        if !self.failed.is_empty() && self.failed.contains(&key(field.cell(row))) {
            return Ok((f64::NAN, State::Failed));
        }
        match field.number(row) {
            Ok(Some(score)) => Ok((score, State::Measured)),
            read => {
                self.read_unusual(field, row, read.err()).map_err(|error| field.place(row, error))
            }
        }
    }

    #[cold]
    fn read_unusual(&self, field: &Field, row: &Row, fault: Option<Error>) -> Result<(f64, State)> {
        let cell = field.cell(row);
        let is_lower_better = self.direction == Direction::LowerIsBetter;
        let number = match field.value(row) {
            Cell::Number(number) => Some(number),
            _ => cell.replace('∞', "inf").parse::<f64>().ok(),
        };
        match number.filter(|it| it.is_infinite()) {
            Some(infinite) if (infinite > 0.0) == is_lower_better => {
                return Ok((f64::NAN, State::Failed));
            }
            Some(_) if !is_lower_better => {
                return Err(Error::new(phrase![
                    quoted(cell),
                    " would be the best score; add `lower_is_better` if it is a time, or name it in `failed`"
                ]));
            }
            Some(_) => return Err(not_a_score(cell, "would be the best score")),
            None => fault.map_or(Ok(()), Err)?,
        }
        if let Some((is_above, rest)) = outcome::bound(cell)
            && let Some(bound) = field.notation.bound(rest)?
        {
            return Ok(match is_above {
                true if self.cutoff.is_some() => (bound, State::Stopped),
                true => (bound, State::Above),
                false => (bound, State::Below),
            });
        }
        let score = field.boolean(row).map(f64::from).or_else(|| outcome::clock(cell));
        score.map(|it| (it, State::Measured)).ok_or_else(|| not_a_score(cell, "is not a number"))
    }

    /// Among results so far: the seconds that each unsolved run took, and NaN for the other cells.
    /// Call it before [`settle`](Self::settle).
    pub fn spent(&self, values: &[f64], states: &[State]) -> Option<Vec<f64>> {
        let cutoff = self.cutoff.filter(|_| self.are_so_far)?;
        let spent = |(&time, state): (&f64, &State)| match time {
            time if time >= cutoff => cutoff,
            time if state.is_failure() && time >= 0.0 => time,
            _ => f64::NAN,
        };
        Some(values.iter().zip(states).map(spent).collect())
    }

    /// Gives every failure and bound its score.
    pub fn settle(&self, values: &mut [f64], states: &[State]) -> Result<Option<Notice>> {
        self.statuses.iter().flatten().try_for_each(Status::check)?;
        let limit = self.cutoff.map(|cutoff| match self.statuses.is_empty() {
            true => time_out(measured(values, states), cutoff),
            false => cutoff,
        });
        if states.iter().any(|state| matches!(state, State::Below | State::Above)) {
            settle_bounds(values, states, limit)?;
        }
        let mut n_short = 0;
        if limit.is_some() || states.iter().any(|state| state.is_failure()) {
            let failure = failure_score(
                values.iter().copied().chain(self.worst),
                self.direction,
                self.cutoff,
            );
            for (value, &state) in values.iter_mut().zip(states) {
                let is_late = limit.is_some_and(|limit| *value >= limit);
                let is_kept = self.keeps_logged && limit.is_none() && !value.is_nan();
                n_short += usize::from(
                    is_late
                        && state == State::Measured
                        && Some(*value * (1.0 + 1e-6)) < self.cutoff,
                );
                if self.are_so_far
                    && state == State::Stopped
                    && limit.is_some_and(|limit| *value < limit)
                {
                    *value = f64::NAN;
                } else if is_late || state.is_failure() && !is_kept {
                    *value = failure;
                }
            }
        }
        Ok((n_short > 0).then_some(Notice::ShortTimeOuts(n_short)))
    }
}

fn measured<'a>(values: &'a [f64], states: &'a [State]) -> impl Iterator<Item = f64> {
    let cells = values.iter().zip(states);
    cells.filter(|(value, state)| **state == State::Measured && !value.is_nan()).map(|it| *it.0)
}

/// A bounded score is the mean of the measured ones beyond its bound. Without any it lies just
/// beyond, or halfway to 0 where no score is negative, as is usual below a limit of detection.
fn settle_bounds(values: &mut [f64], states: &[State], limit: Option<f64>) -> Result<()> {
    memory::require(16 * values.len())?;
    let mut sorted =
        Vec::from_iter(measured(values, states).filter(|&it| limit.is_none_or(|limit| it < limit)));
    sorted.sort_unstable_by(f64::total_cmp);
    let is_size = sorted.first().is_none_or(|&least| least >= 0.0);
    let mut known = foldhash::HashMap::default();
    for (value, &state) in
        values.iter_mut().zip(states).filter(|it| matches!(it.1, State::Below | State::Above))
    {
        let (bound, is_above) = (*value, state == State::Above);
        *value = *known.entry((bound.to_bits(), is_above)).or_insert_with(|| {
            let hair = 1e-9 * bound.abs().max(1.0);
            let (beyond, otherwise) = match is_above {
                true => (&sorted[sorted.partition_point(|&it| it <= bound)..], bound + hair),
                false => (
                    &sorted[..sorted.partition_point(|&it| it < bound)],
                    if is_size && bound > 0.0 { bound / 2.0 } else { bound - hair },
                ),
            };
            // Evenly spaced scores do, or many different bounds would take the square of the cells.
            let some = beyond.iter().step_by(beyond.len().div_ceil(1_000).max(1));
            if beyond.is_empty() {
                otherwise
            } else {
                some.clone().sum::<f64>() / some.len() as f64
            }
        });
    }
    Ok(())
}

/// Reading a bad result as missing would let the label that fails most often win.
fn not_a_score(cell: &str, fault: &str) -> Error {
    let remedy = match outcome::is_no_answer(cell) {
        true => "; name it in `na` if nothing was run, or in `failed` if the run failed",
        false => "; if it marks a run that failed, name it in `failed`, and otherwise correct it",
    };
    Error::new(format!("{} {fault}", quoted(cell))).with_remedy(remedy.into())
}
