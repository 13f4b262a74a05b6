//! Exact search for the training rows nearest to a query.

#[cfg(target_arch = "x86_64")]
mod bytes;

mod grid;
mod kd_tree;
mod metric;
mod nearest;

mod scan;
mod search;
mod tiles;

#[cfg(test)]
mod tests;

pub(crate) use nearest::{Hit, weigh};
pub(crate) use search::{Queries, Search, SearchBuffers, SharedSearch};

/// A training row and how much it counts for one query, in votes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Neighbor {
    pub row: usize,
    pub weight: f64,
}

impl Neighbor {
    /// Shares the neighborhood's votes out by row weight. Their total stays the same, so that
    /// priors cannot outvote a neighborhood of light rows.
    #[inline]
    pub fn apply_row_weights(neighbors: &mut [Self], row_weights: Option<&[f64]>) {
        if let Some(weights) = row_weights {
            let votes: f64 = neighbors.iter().map(|neighbor| neighbor.weight).sum();
            let weighted: f64 =
                neighbors.iter().map(|neighbor| neighbor.weight * weights[neighbor.row]).sum();
            neighbors
                .iter_mut()
                .for_each(|neighbor| neighbor.weight *= weights[neighbor.row] * votes / weighted);
        }
    }
}
