//! Label ranking: learn, from examples, to put a fixed set of options in order for a new case.

mod data;
mod error;
pub mod limits;
mod runtime;

pub use data::{
    Column, ColumnKind, Dataset, Direction, Features, Labels, Observation, ObservationError,
    Observations, Order, Rankings, Ranks, Relation, Scores, Shape, Unranked,
};
pub use error::{Error, Result};
pub use runtime::Runtime;
