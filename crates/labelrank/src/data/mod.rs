//! What goes in and what comes out: labels, observations, features and rankings.

mod combinations;
mod costs;
mod dataset;
mod failures;
mod features;
pub(crate) mod folds;
mod history;
mod labels;
mod molecule;
mod observation;
mod observations;
mod offers;
mod packed;
mod partial_order;
mod points;
mod ranking;
mod scores;
mod settings;
mod short_names;
mod spans;
mod sparse;
pub(crate) mod stored;

#[cfg(test)]
mod tests;

pub use combinations::{Combinations, PART_SEPARATOR};
pub use costs::Costs;
pub use dataset::Dataset;
pub(crate) use failures::par10;
pub use failures::{failure_score, time_out};
pub use features::{Column, ColumnKind, Features};
pub use history::History;
pub use labels::Labels;
pub use molecule::{Molecule, molecule_key};
pub(crate) use observation::Span;
pub use observation::{Observation, Shape};
pub use observations::{ObservationError, Observations, Relation, Unranked};
pub use offers::Offers;
pub use packed::Packed;
pub(crate) use points::{Known, OfferPoints, Offered, Points};
pub use ranking::{Order, Rankings, Ranks, TiedRanks};
pub use scores::{Direction, Scores};
pub use settings::{
    Aggregate, Assume, Distance, Loss, NeighborWeights, Objective, Scale, TieBreak,
};
pub use short_names::ShortNames;
pub use sparse::SparseRows;
