//! From a query to weighted training rows. Nothing here knows how rankings are aggregated.

mod forest;
mod kd_tree;
mod metric;
mod nearest;
mod scan;
mod search;
mod tree;

#[cfg(test)]
mod tests;

pub(crate) use forest::{Forest, LeafWeights};
pub(crate) use nearest::{Hit, weigh};
pub(crate) use search::{Search, SearchSpace};

/// A training row and how much it counts for one query, in votes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbor {
    pub row: usize,
    pub weight: f64,
}

impl Neighbor {
    #[inline]
    pub fn apply_row_weights(neighbors: &mut [Self], row_weights: Option<&[f64]>) {
        if let Some(weights) = row_weights {
            neighbors.iter_mut().for_each(|neighbor| neighbor.weight *= weights[neighbor.row]);
        }
    }
}
