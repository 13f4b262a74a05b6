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

// In the order that data flows: bytes become rows of text, cells become values, and columns
// become features and targets.
mod table;

mod cell;
mod ranking;

mod cases;
mod features;
mod offers;
mod per_label;
mod target;

mod aslib;
mod conventions;
mod dataset;

mod observed;
mod predictions;
mod queries;
mod summary;

mod output;

mod error;
#[doc(hidden)]
pub mod internal;
pub mod limits;
mod memory;
mod notice;
mod options;
mod wording;

pub use conventions::Conventions;
pub use dataset::{Loaded, read, read_targets, read_test};
pub use error::{Error, Result};
pub use notice::Notice;
pub use options::{Decimal, ReadOptions, Repeated};
pub use output::OutputFile;
pub use per_label::with_label_features;
pub use predictions::{Predicted, Predictions, read_predictions};
pub use queries::{Batch, Queries};
pub use ranking::{Parsed, format_observation, format_order, parse_rankings};
pub use summary::{ColumnSummary, Role};
