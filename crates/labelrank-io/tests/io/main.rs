//! The readers and writers, through their public interface.

mod aslib;
mod features;
mod formats;
#[cfg(target_os = "linux")]
mod memory;
mod misreads;
mod output;
mod predictions;
mod properties;
mod queries;
mod support;
mod targets;
mod workbooks;
