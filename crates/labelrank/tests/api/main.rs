//! The library as its users see it.

mod confidence;
mod decisions;
mod evaluation;
mod evaluation_decisions;
mod explanation;
mod features;

mod known;
mod label_features;
mod layers;
mod learning;
#[cfg(target_os = "linux")]
mod memory;
mod model_file;
mod offers;
mod options;
mod records;
mod released;
mod scores;
mod synthetic;
