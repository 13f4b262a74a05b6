//! The losses that linear, sparse and boosted models share.

mod cell_loss;
mod contests;
mod last_place;
mod tied;

#[cfg(test)]
mod tests;

pub(crate) use self::cell_loss::{CellLoss, Cells};
pub(crate) use self::contests::{ChainTerms, Contests, Entry};
pub(crate) use self::tied::TiedTerms;
