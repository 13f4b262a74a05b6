//! Building blocks for labelrank's own crates and Python package. They may change in any release.

mod choice;
pub mod partitioned;
pub mod tails;
pub mod transport;

pub use self::choice::parse_choice;
pub use crate::__choice as choice;
