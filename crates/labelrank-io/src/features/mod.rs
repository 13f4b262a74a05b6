//! Columns of cells as typed features. Encoding and scaling them is left to the model.

mod frame;
mod levels;
mod molecules;
mod reader;
mod review;
mod typing;
mod wild;

pub use frame::{Frame, Repeats};
pub use molecules::{Spellings, holds_smiles};
pub use reader::ColumnReader;
pub use review::{Verdict, review, review_typed};
