//! What labelrank's own crates and Python package use beside the public API. It may change in any
//! release. This is only a list of names: nothing is defined here, and the core does not use it.

pub use crate::__choice as choice;
pub use crate::base::{Flags, Terms, Wording, parse_choice};
pub use crate::data::{
    Combinations, PART_SEPARATOR, ShortNames, failure_score, molecule_key, time_out,
};
pub use crate::decide::figure;
pub use crate::evaluation::drop_scores;
pub use crate::features::varying_name;
pub use crate::methods::settings;
pub use crate::model::{MAX_WORTH_LABELS, rows_for};

/// Labelwise decomposition with base learners that live outside Rust.
pub mod labelwise {
    pub use crate::model::Decomposition;
}

/// Allocation that fails with [`Error::OutOfMemory`](crate::Error::OutOfMemory).
pub mod memory {
    pub use crate::base::memory::{collect, filled, require, require_for, reserve, with_capacity};
}

/// Nearest-neighbor methods on training rows that no one machine holds.
pub mod partitioned {
    pub use crate::model::partitioned::{Candidates, Extent, Plan, Shard, Totals};
}

/// The default method on a table that no one machine holds.
pub mod parts {
    pub use crate::model::parts::{
        Residuals, corrected, fit_part, merge, outline, plan, recalibrated, residuals, sums,
    };
}

/// Checks against the [limits](crate::limits).
pub mod size {
    pub use crate::base::size::{check, check_table};
}

/// Observations as bytes.
pub mod transport {
    pub use crate::data::Packed;
}
