//! What everything uses: errors, notices, limits, the runtime, random streams and record bytes.

mod choice;
mod error;
pub mod limits;
pub(crate) mod memory;
mod notice;
mod random;
mod record;
mod runtime;
pub(crate) mod size;
mod terms;

pub(crate) use self::choice::choice;
pub use self::choice::parse_choice;
pub use self::error::{Error, Result};
pub use self::notice::{CalibrationUnit, Notice};
pub(crate) use self::random::{Purpose, Random, mix, sample, stream};
pub(crate) use self::record::{
    Bytes, Choice, List, Numbered, Reader, Record, Sequence, damaged, intact, io_error,
};
pub use self::runtime::Runtime;
pub use self::terms::{Flags, Terms, Wording};
