//! Values that belong to labels: a column for each label, or a table with a row for each.

mod columns;
mod names;
mod rows;

pub use columns::paired_columns;
pub use names::LabelNames;
pub use rows::LabelRows;
