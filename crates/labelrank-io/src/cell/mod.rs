//! The text of one cell as a value.

mod date;
mod forms;
mod missing;
mod notation;
mod number;
mod ordinal;
pub mod outcome;
mod style;
pub mod text;

pub use date::{days, days_since_epoch, short_iso, spell_date};
pub use forms::{boolean, is_date, is_error, is_number};
pub use missing::Missing;
pub use notation::Notation;
pub use number::to_15_digits;
pub use ordinal::ordinal;
pub use style::{Scale, Style};
