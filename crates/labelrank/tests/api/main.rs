//! The library as its users see it.

mod confidence;
mod decisions;
mod evaluation;
mod evaluation_decisions;
mod explanation;
mod features;
mod format_2;
mod label_features;
mod learning;
#[cfg(target_os = "linux")]
mod memory;
mod model_file;
mod offers;
mod options;
mod released;
mod synthetic;
