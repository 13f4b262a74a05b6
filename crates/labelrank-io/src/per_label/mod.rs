//! Values that belong to labels: a column for each label, or a table with a row for each.

mod added;
mod column;
mod columns;
mod features;
mod molecules;
mod names;
mod reagents;
mod rows;

pub use added::with_label_features;
pub use column::LabelColumn;
pub use columns::{paired_columns, some_paired_columns};
pub use features::{LabelTable, side_by_side};
pub use molecules::LabelMolecules;
pub use names::{LabelNames, stem};
pub use reagents::{Reagents, level_of};
pub use rows::LabelRows;
