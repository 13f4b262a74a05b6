//! The library as its users see it.

mod confidence;
mod evaluation;
mod explanation;
mod features;
mod learning;
mod model_file;
mod options;
mod released;
mod synthetic;
