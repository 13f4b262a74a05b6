//! Tables in and out for [`labelrank`]: CSV, TSV, workbooks, ARFF and ASlib scenarios.
//!
//! ```
//! use labelrank_io::{ReadOptions, read};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("survey.csv");
//! std::fs::write(&path, "age;ranking\n23,5;Pop>Rock>Jazz\n61;Jazz>Rock=Pop\n")?;
//! let loaded = read(&path, &ReadOptions::default())?;
//! assert_eq!(loaded.dataset.labels().names(), ["Jazz", "Pop", "Rock"]);
//! assert_eq!(loaded.dataset.features().values(), [23.5, 61.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Wherever a function takes a path to read, `-` is standard input.

// The modules are layers: each imports only from those before it.

// What every layer speaks in.
pub mod limits;
mod wording;

mod error;
mod memory;
mod notice;
mod options;
mod summary;

// Text becomes values, and bytes become rows of cells.
mod cell;
mod conventions;
mod ranking;
mod table;

// Columns become features, cases and targets.
mod features;

mod cases;
mod per_label;

mod offers;
mod target;

// Whole inputs.
mod requests;

mod aslib;
mod dataset;
mod observed;
mod predictions;
mod proposal;
mod queries;

// Tables out.
mod output;

// A table in, and more of its rows out.
mod screen;

#[doc(hidden)]
pub mod internal;

pub use conventions::Conventions;
pub use dataset::{Loaded, read, read_targets, read_test, read_truth};
pub use error::{Error, Result};
pub use notice::Notice;
pub use observed::with_observed_labels;
pub use options::{Answers, Decimal, ReadOptions, Repeated};
pub use output::OutputFile;
pub use per_label::with_label_features;
pub use predictions::{Predicted, Predictions, read_predictions};
pub use queries::{Batch, Queries, with_positions};
pub use ranking::{Parsed, format_observation, format_order, parse_rankings};
pub use screen::Screen;
pub use summary::{ColumnSummary, Role};
pub use target::with_costs_file;
