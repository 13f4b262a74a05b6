//! The readers and writers, through their public interface.

mod aslib;
mod cells;
mod costs;
mod features;
mod formats;
mod frames;
mod ids;
#[cfg(target_os = "linux")]
mod memory;
mod misreads;
mod notices;
mod outcomes;
mod output;
mod predictions;
mod properties;
mod queries;
mod support;
mod surveys;
mod targets;
mod workbooks;
