//! Building blocks for labelrank's own Python package. They may change in any release.

pub mod partitioned;
pub mod tails;
pub mod transport;
