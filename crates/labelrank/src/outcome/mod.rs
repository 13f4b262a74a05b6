//! The parts from which learners of scores are built: the table of scores, with its holes filled,
//! and draws from it.

mod draws;
mod factors;
mod measured;
mod scale;
mod table;
mod validation;

#[cfg(test)]
mod tests;

pub(crate) use self::draws::{Draws, DrawsRecord, move_mean, vote};
pub(crate) use self::measured::Measured;
pub(crate) use self::scale::ScoreScale;
pub(crate) use self::table::{IMPUTED_WEIGHT, ScoreTable, TableRecord};
pub(crate) use self::validation::{ScoreCandidate, ScoreValidation};
