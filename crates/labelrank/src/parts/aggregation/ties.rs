//! How often weighted rows tie two labels.

use crate::data::{Observation, Observations, Shape};
use crate::features::Neighbor;
use crate::math::Matrix;

/// Ties take the square of the labels for each row, so they are learned among no more.
pub(crate) const MAX_TIED_LABELS: usize = 200;
/// The votes against a tie that every pair starts with.
const PRIOR_VOTES: f64 = 0.01;

/// Whether any row ties two labels, among few enough to learn that.
pub(crate) fn has_ties(rows: &Observations) -> bool {
    let has_tie = |row: Observation| match row.shape() {
        Shape::Complete => false,
        Shape::Tied => true,
        _ => {
            let listed = Vec::from_iter((0..row.n_labels()).filter(|&label| row.lists(label)));
            (0..listed.len())
                .any(|at| listed[..at].iter().any(|&other| row.ties(listed[at], other)))
        }
    };
    rows.n_labels() <= MAX_TIED_LABELS && rows.rows().any(has_tie)
}

/// For each two labels, the share of ties among the rows that order or tie them. `None` if all are 0.
pub(crate) fn tie_shares(rows: &Observations, neighbors: &[Neighbor]) -> Option<Matrix> {
    let n_labels = Some(rows.n_labels()).filter(|&count| count <= MAX_TIED_LABELS)?;
    let mut shares = Matrix::zeros(n_labels, n_labels);
    for (a, b) in (0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let (mut ties, mut votes) = (0.0, PRIOR_VOTES);
        for &Neighbor { row, weight } in neighbors {
            let row = rows.row(row);
            let is_tie = row.ties(a, b);
            ties += weight * f64::from(is_tie);
            votes += weight * f64::from(is_tie || row.beats(a, b) || row.beats(b, a));
        }
        (shares.row_mut(a)[b], shares.row_mut(b)[a]) = (ties / votes, ties / votes);
    }
    shares.values().iter().any(|&share| share > 0.0).then_some(shares)
}
