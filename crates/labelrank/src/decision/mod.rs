//! From evidence to an answer. Nothing here knows which learner gave the evidence.

mod assignment;
mod kemeny;
mod ranking;
mod shortlist;
mod tie_rule;

#[cfg(test)]
mod tests;

pub(crate) use kemeny::{improve_order, optimal_order};
pub(crate) use ranking::Decoder;
pub(crate) use shortlist::Nonconformity;
