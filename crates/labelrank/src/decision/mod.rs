//! From evidence to an answer. Nothing here knows which learner gave the evidence.

// By order.
mod assignment;
mod kemeny;
mod ranking;
mod shortlist;
mod tie_rule;
mod ties;

// By outcomes.
mod budget;
mod cost_weight;
mod draws;
mod forecast;
mod next_try;
mod portfolio;
mod request;
mod schedule;
mod score_interval;

#[cfg(test)]
mod outcome_tests;
#[cfg(test)]
mod tests;

pub(crate) use budget::{BudgetRecord, BudgetTable, CostedRow};
pub(crate) use cost_weight::{sort_by_worth, takeovers};
pub(crate) use draws::GainDraws;
pub(crate) use forecast::Forecast;
pub(crate) use kemeny::{improve_order, optimal_order};
pub(crate) use next_try::Posterior;
pub(crate) use ranking::Decoder;
pub use request::{Advice, Decision};
pub use schedule::Run;
pub(crate) use schedule::time_taken;
pub(crate) use score_interval::{HeldOutGain, IntervalRule};
pub(crate) use shortlist::Nonconformity;
pub(crate) use ties::tied_ranks;
