//! The cases of a problem: one for each row of a wide table, or for each id of a long one.

mod id;
mod id_like;
mod input;
mod plan;
mod reader;
mod roles;
mod selection;
mod weights;

pub use id::{Id, join_key};
pub use id_like::{implied_group, is_like_id};
pub use input::{Input, Part};
pub use plan::{OF_PART, Plan, Schema, hints, with_other_roles};
pub use reader::Cases;
pub use roles::{Roles, cell_names, feature_seconds, group_names, weights_and_counts};
pub use selection::keep_features;
