//! The two forms of evidence about a query, and how each is decoded into a ranking.
//!
//! Label-by-rank costs are decoded by assignment, and pairwise probabilities by vote.

mod assignment;
mod costs;
mod kemeny;
mod pairwise;
mod tie_rule;

#[cfg(test)]
mod tests;

pub(crate) use costs::Costs;
pub(crate) use kemeny::{improve_order, optimal_order};
pub use pairwise::Pairwise;
pub(crate) use pairwise::sigmoid;
pub(crate) use tie_rule::Decoder;

/// Which parts of the [`Evidence`] a caller will read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    Ranks,
    Pairwise,
    Both,
}

impl Need {
    pub fn ranks(self) -> bool {
        self != Self::Pairwise
    }

    pub fn pairwise(self) -> bool {
        self != Self::Ranks
    }
}

/// What a model says about one query. It is overwritten for the next.
pub(crate) struct Evidence {
    pub ranks: Vec<u16>,
    pub pairwise: Pairwise,
    /// Set only by models that decode by assignment.
    pub costs: Costs,
    pub decoder: Decoder,
    sorter: Vec<(f64, f64, usize)>,
}

impl Evidence {
    pub fn new(n_labels: usize) -> Self {
        Self {
            ranks: vec![0; n_labels],
            pairwise: Pairwise::even(n_labels),
            costs: Costs::default(),
            decoder: Decoder::default(),
            sorter: Vec::new(),
        }
    }

    /// Ranks by falling merit, then in label order.
    pub fn rank_by(&mut self, merit: impl Fn(usize) -> f64) {
        self.sorter.clear();
        self.sorter.extend((0..self.ranks.len()).map(|label| (snap(merit(label)), 0.0, label)));
        self.rank_sorted();
    }

    /// Ranks by majority wins, then by summed probability, then in label order.
    pub fn vote(&mut self) {
        self.sorter.clear();
        for label in 0..self.ranks.len() {
            let row = self.pairwise.row(label);
            let wins = row.iter().filter(|&&p| p > 0.5 + 1e-12).count() as f64;
            let losses = row.iter().filter(|&&p| p < 0.5 - 1e-12).count() as f64;
            self.sorter.push((wins - losses, snap(row.iter().sum()), label));
        }
        self.rank_sorted();
    }

    /// Ranks by the assignment of least cost. The `evidence` rule reads the pairwise probabilities.
    pub fn assign(&mut self, tie_break: crate::TieBreak) {
        let pairwise = &self.pairwise;
        let target = |label: usize| match tie_break {
            crate::TieBreak::Evidence => snap(pairwise.expected_rank(label)),
            crate::TieBreak::LabelOrder => label as f64 + 1.0,
        };
        self.decoder.decode(&self.costs, target, &mut self.ranks);
    }

    fn rank_sorted(&mut self) {
        self.sorter.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2))
        });
        for (&(.., label), rank) in self.sorter.iter().zip(1..) {
            self.ranks[label] = rank;
        }
    }
}

/// Rounds to a multiple of 2^-30, so that values that differ by rounding noise alone are equal.
#[inline]
fn snap(value: f64) -> f64 {
    const SHIFT: f64 = (3_u64 << 21) as f64;
    (value + SHIFT) - SHIFT
}
