//! The readers and writers, through their public interface.

mod aslib;
mod features;
mod formats;
mod misreads;
mod output;
mod predictions;
mod properties;
mod queries;
mod support;
mod targets;
mod workbooks;
