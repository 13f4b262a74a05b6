//! The scores of a training set: their scale, and their table with its holes filled.

mod factors;
mod guide;
mod measured;
mod scale;
mod table;
mod wild;

pub(crate) use self::guide::Guide;
pub(crate) use self::measured::Measured;
pub(crate) use self::scale::ScoreScale;
pub(crate) use self::table::ScoreTable;
