//! The text of one cell as a value.

mod date;
mod notation;
mod number;
pub mod text;

pub use notation::{Missing, Notation, boolean, is_date, is_number};
