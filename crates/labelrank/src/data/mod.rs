//! What goes in and what comes out: labels, observations, features and rankings.

mod costs;
mod dataset;
mod features;
mod labels;
mod matrix;
mod observation;
mod observations;
mod offers;
mod partial_order;
mod points;
mod ranking;
mod scores;
mod spans;
mod sparse;

#[cfg(test)]
mod tests;

pub use costs::Costs;
pub use dataset::Dataset;
pub use features::{Column, ColumnKind, Features};
pub use labels::Labels;
pub(crate) use matrix::{Matrix, runs};
pub(crate) use observation::Span;
pub use observation::{Observation, Shape};
pub use observations::{ObservationError, Observations, Relation, Unranked};
pub use offers::Offers;
pub(crate) use points::{OfferPoints, Offered, Points};
pub use ranking::{Order, Rankings, Ranks, TiedRanks};
pub(crate) use scores::par10;
pub use scores::{Direction, Scores};
pub use sparse::SparseRows;
