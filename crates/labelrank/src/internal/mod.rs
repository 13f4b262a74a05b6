//! Building blocks for labelrank's own crates and Python package. They may change in any release.

mod choice;
pub mod partitioned;
mod settings;
pub mod size;
pub mod tails;
pub mod transport;

pub use self::choice::parse_choice;
pub use self::settings::settings;
pub use crate::__choice as choice;
pub use crate::evaluation::measures::picks_notice;
pub use crate::terms::{Flags, Terms, Wording};

/// Allocation that fails with [`Error::OutOfMemory`](crate::Error::OutOfMemory).
pub mod memory {
    pub use crate::memory::{collect, filled, require, require_for, reserve, with_capacity};
}
