//! From a forecast of scores to what to do, and from a screen to its next batch. Nothing here knows a method.

mod budget;
mod cost_weight;
mod exploration;
mod lottery;
mod outlook;
mod plan;
mod portfolio;
mod presolver;
mod request;
mod schedule;
mod steering;

#[cfg(test)]
mod tests;

pub(crate) use self::budget::{BudgetTable, CostedRow, Pricing};
pub(crate) use self::cost_weight::{sort_by_worth, takeovers};
pub(crate) use self::exploration::Exploration;
pub(crate) use self::lottery::Lottery;
pub(crate) use self::outlook::Outlook;
pub use self::plan::figure;
pub use self::plan::{Aim, Plan, PlannedCell, Planner, Standing};
pub(crate) use self::plan::{Candidates, Results, Search};
pub(crate) use self::presolver::Presolving;
pub use self::request::{Advice, Decision, Override};
pub use self::schedule::Run;
pub(crate) use self::schedule::time_taken;
pub(crate) use self::steering::{CostCurve, Steering};
