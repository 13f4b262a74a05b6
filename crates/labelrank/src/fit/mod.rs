//! From a training set to fitted members: one validation, one search, one blend, and calibration.
//!
//! Whatever takes a [`Runtime`] here runs in the caller's thread pool.

mod blend;
mod confidence;
mod costs;
mod directions;
mod evidence;
pub(crate) mod held_out;
mod log;
mod ranker;
mod search;
mod tuning;
mod validation;

pub use self::confidence::{Calibration, Confidence};
pub(crate) use self::confidence::{
    ScoreIntervals, StoredCalibration, determines_best, determines_ranks,
};
pub(crate) use self::log::{Log, guide};
pub use self::ranker::Member;
pub(crate) use self::ranker::{Part, Ranker, Reading, Scoring, StoredMember, read_members};
pub(crate) use self::tuning::tune;
