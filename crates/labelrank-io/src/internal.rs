//! Building blocks for labelrank's own command and Python package. They may change in any release.

pub mod frames;

pub use crate::conventions::set_fields;
pub use crate::notice::{Difference, Doubt, Lookalike, Reason};
pub use crate::options::{FOR_TRAINING, LABELS, one_of};
pub use crate::output::{RankingFormat, TableWriter, write_file};
pub use crate::proposal::{names_target, propose, propose_id};
pub use crate::ranking::{check_absent, find_labels, label_order, parse_names};
pub use crate::table::{Columns, Value, Values, silence_caught_panics};
pub use crate::wording::{Phrase, Tally, counted};
