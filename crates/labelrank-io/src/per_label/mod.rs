//! Values that belong to labels: a column for each label, or a table with a row for each.

mod column;
mod columns;
mod features;
mod names;
mod rows;

pub use column::LabelColumn;
pub use columns::{paired_columns, some_paired_columns};
pub use features::{LabelTable, side_by_side, with_label_features};
pub use names::{LabelNames, stem};
pub use rows::LabelRows;
