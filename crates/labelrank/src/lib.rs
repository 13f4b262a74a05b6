//! Label ranking: learn, from examples, to put a fixed set of options in order for a new case.
//!
//! Examples may be complete rankings, rankings with gaps or ties, top-k lists, scores or loose
//! pairs. This crate is the learning alone; `labelrank-io` reads tables into its types.
//!
//! ```
//! use labelrank::{Dataset, Features, Labels, Method, Model, Observations, Options, Runtime, Unranked};
//!
//! let runtime = Runtime::new();
//! let labels = Labels::new(["Rock", "Pop", "Jazz"])?;
//! let ages = Features::numeric(1, vec![18.0, 22.0, 61.0, 67.0])?;
//! // One rank for each label: 1 is best, and 0 is unobserved.
//! let ranks = [2.0, 1.0, 3.0, 0.0, 1.0, 2.0, 2.0, 3.0, 1.0, 0.0, 2.0, 1.0];
//! let data = Dataset::new(labels, ages, Observations::from_ranks(3, &ranks, Unranked::Unknown, &runtime)?)?;
//!
//! let model = Model::fit(&data, &Options::new(Method::Lwd).neighbors(2), &runtime)?;
//! let rankings = model.predict(&Features::numeric(1, vec![64.0])?, &runtime)?;
//! assert_eq!(rankings.order(0).as_slice(), [2, 0, 1]); // Jazz, Rock, Pop
//! # Ok::<(), labelrank::Error>(())
//! ```
//!
//! On one build and type of CPU, the same data, options and seed give the same predictions,
//! whatever the number of threads or the size of the batches.

// In the order that data flows.
mod data;

mod encoding;
mod fingerprint;
mod training;

mod aggregation;
mod global;
mod kinship;
mod neighborhood;
mod outcome;
mod validation;

mod evidence;
mod learner;
mod ranker;
mod tuning;

mod confidence;
mod decision;
mod held_out;

mod consensus;
mod labelwise;
mod model;
mod partitioned;

pub mod evaluation;

// Used throughout.
mod choice;
mod error;
mod folds;
#[doc(hidden)]
pub mod internal;
pub mod limits;
mod memory;
mod notice;
mod options;
mod random;
mod runtime;
mod size;
mod stored;
mod terms;
#[cfg(test)]
mod testing;

pub use confidence::{Calibration, Confidence};
pub use consensus::{Consensus, Worth, Worths, consensus, worths};
pub use data::{
    Column, ColumnKind, Costs, Dataset, Direction, Features, Labels, Observation, ObservationError,
    Observations, Offers, Order, Rankings, Ranks, Relation, Scores, Shape, SparseRows, TiedRanks,
    Unranked,
};
pub use decision::{Advice, Decision, Run};
pub use error::{Error, Result};
pub use evidence::Pairwise;
pub use labelwise::{BaseLearner, BinaryTask, Classifier, LabelwiseRanker};
pub use learner::{Coefficient, Coefficients, Method};
pub use model::{
    CloseCall, Explanation, MemberExplanation, Model, Prediction, TrainingRow, TreeNode, Word,
};
pub use options::{
    Aggregate, Assume, Distance, Loss, NeighborWeights, Objective, Options, Scale, TieBreak,
};
pub use ranker::Member;
pub use runtime::Runtime;
