//! What labelrank's own crates and Python package use beside the public API. It may change in any
//! release. This is only a list of names: nothing is defined here, and the core does not use it.

pub use crate::__choice as choice;
pub use crate::choice::parse_choice;
pub use crate::consensus::MAX_WORTH_LABELS;
pub use crate::encoding::varying_name;
pub use crate::evaluation::measures::picks_notice;
pub use crate::learner::settings;
pub use crate::model::{PART_SEPARATOR, model_notices, rows_for};
pub use crate::notice::{CalibrationUnit, Notice};
pub use crate::terms::{Flags, Terms, Wording};

/// Labelwise decomposition with base learners that live outside Rust.
pub mod labelwise {
    pub use crate::labelwise::Decomposition;
}

/// Allocation that fails with [`Error::OutOfMemory`](crate::Error::OutOfMemory).
pub mod memory {
    pub use crate::memory::{collect, filled, require, require_for, reserve, with_capacity};
}

/// Nearest-neighbor methods on training rows that no one machine holds.
pub mod partitioned {
    pub use crate::partitioned::{Candidates, Extent, Plan, Shard, Totals};
}

/// The default method on a table that no one machine holds.
pub mod parts {
    pub use crate::model::parts::{fit_part, merge, plan};
}

/// Checks against the [limits](crate::limits).
pub mod size {
    pub use crate::size::{check, check_table};
}

/// Observations as bytes.
pub mod transport {
    pub use crate::stored::Packed;
}
