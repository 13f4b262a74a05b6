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

// The layers. Each imports only from those above it, which tests/api/layers.rs checks.
mod base;

mod math;

mod data;

mod features;

mod forecast;

mod parts;

mod methods;

mod fit;

mod decide;

mod model;

pub mod evaluation;

#[doc(hidden)]
pub mod internal;

#[cfg(test)]
mod testing;

pub use base::{CalibrationUnit, Error, Notice, Result, Runtime, limits};
pub use data::{
    Aggregate, Assume, Column, ColumnKind, Costs, Dataset, Direction, Distance, Features, History,
    Labels, Loss, Molecule, NeighborWeights, Objective, Observation, ObservationError,
    Observations, Offers, Order, Rankings, Ranks, Relation, Scale, Scores, Shape, SparseRows,
    TieBreak, TiedRanks, Unranked,
};
pub use decide::{Advice, Aim, Decision, Override, Plan, PlannedCell, Planner, Run, Standing};
pub use fit::{Calibration, Confidence, Member};
pub use forecast::Pairwise;
pub use methods::{Coefficient, Coefficients, Method, Options, Taste, TasteEffect, Tastes};
pub use model::{
    Agreement, BaseLearner, BinaryTask, Change, Classifier, CloseCall, Consensus, Decider,
    Explanation, Group, Grouping, Groups, LabelwiseRanker, MemberExplanation, Model, OwnTaste,
    Payment, Prediction, Scenario, Share, Simulation, Step, TrainingRow, TreeNode, Willingness,
    Word, Worth, Worths, consensus, worths,
};
