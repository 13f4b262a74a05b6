//! The command from end to end, on the project's own example.

mod decisions;
mod evaluate;
mod failures;
mod losses;
mod options;
mod predict;
mod reports;
mod support;
mod way_in;
