//! The Plackett-Luce likelihood of a ranking with ties.
//!
//! Tied labels come in some order, each as likely, and the loss is the mean over those orders. So a
//! tie of two is half a win for each. A label is chosen from itself, the labels below, and a share
//! t = 0, 1/(m-1) ... 1 of the worth of the other m - 1 in its tie, as in Efron (1977).

use super::contests::{Entry, MAX_DEPTH};

/// As [`ChainTerms`](super::ChainTerms), where the labels of a class tie.
#[derive(Default)]
pub(crate) struct TiedTerms(Vec<Term>);

/// Each pair of numbers is a sum over contests of 1 over the contest's worth, and of its square.
#[derive(Clone, Copy, Default)]
struct Term {
    class: u16,
    worth: f64,
    competes: bool,
    /// Over the label's own contests, times 1, t and t^2.
    own: [[f64; 2]; 3],
    /// Over the contests of its whole tie, likewise.
    tie: [[f64; 2]; 3],
    /// Over the contests of the labels that beat it.
    above: [f64; 2],
}

fn add(sums: &mut [f64; 2], terms: [f64; 2]) {
    *sums = [sums[0] + terms[0], sums[1] + terms[1]];
}

impl TiedTerms {
    /// Returns the loss. With a `tail`, the last class is that of a top-k list, and is no tie.
    pub fn set(&mut self, chain: &[Entry], utilities: &[f64], has_tail: bool) -> f64 {
        let utility = |entry: &Entry| utilities[usize::from(entry.slot)];
        let most = chain.iter().map(utility).fold(f64::MIN, f64::max);
        self.0.clear();
        self.0.extend(chain.iter().map(|entry| Term {
            class: entry.class,
            worth: (utility(entry) - most).max(-MAX_DEPTH).exp(),
            ..Term::default()
        }));
        let (mut below, mut loss) = (0.0, 0.0);
        for class in self.0.chunk_by_mut(|a, b| a.class == b.class).rev() {
            let (size, total) = (class.len() as f64, class.iter().map(|it| it.worth).sum::<f64>());
            let (shares, mut tie) = (0..class.len(), [[0.0; 2]; 3]);
            for term in class.iter_mut().filter(|_| below > 0.0 || !has_tail) {
                term.competes = true;
                for t in shares.clone().map(|step| step as f64 / (size - 1.0).max(1.0)) {
                    let inverse = (term.worth + t * (total - term.worth) + below).recip();
                    loss -= (term.worth * inverse).ln() / size;
                    for (sums, factor) in term.own.iter_mut().zip([1.0, t, t * t]) {
                        add(sums, [inverse, inverse * inverse].map(|it| it * factor / size));
                    }
                }
                tie.iter_mut().zip(term.own).for_each(|(sums, own)| add(sums, own));
            }
            class.iter_mut().for_each(|term| term.tie = tie);
            below += total;
        }
        let mut above = [0.0; 2];
        for class in self.0.chunk_by_mut(|a, b| a.class == b.class) {
            class.iter_mut().for_each(|term| term.above = above);
            add(&mut above, class[0].tie[0]);
        }
        loss
    }

    /// The label's chances of being chosen, summed over the contests.
    fn chances(&self, at: usize) -> f64 {
        let Term { worth, own, tie, above, .. } = self.0[at];
        worth * (above[0] + own[0][0] + (tie[1][0] - own[1][0]))
    }

    pub fn slope(&self, at: usize) -> f64 {
        self.chances(at) - f64::from(self.0[at].competes)
    }

    pub fn curvature(&self, a: usize, b: usize) -> f64 {
        let (first, second) = (&self.0[a.min(b)], &self.0[a.max(b)]);
        let [own, other, tie] = [first.own, second.own, first.tie].map(|it| it.map(|sums| sums[1]));
        let within = match () {
            () if a == b => own[0] + (tie[2] - own[2]),
            () if first.class == second.class => own[1] + other[1] + (tie[2] - own[2] - other[2]),
            () => own[0] + (tie[1] - own[1]),
        };
        let shared = first.worth * second.worth * (first.above[1] + within);
        if a == b { self.chances(a) - shared } else { -shared }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parts::ChainTerms;

    const UTILITIES: [f64; 6] = [0.3, -1.0, 0.8, 0.1, -0.4, 1.5];

    fn chain(classes: [u16; 6]) -> Vec<Entry> {
        let mut chain =
            Vec::from_iter((0..).zip(classes).map(|(slot, class)| Entry { slot, class }));
        chain.sort_by_key(|entry| entry.class);
        chain
    }

    #[test]
    fn ties_of_two_lose_the_mean_over_their_orders() {
        let orders =
            [[1, 2, 3, 4, 5, 6], [2, 1, 3, 4, 5, 6], [1, 2, 3, 4, 6, 5], [2, 1, 3, 4, 6, 5]];
        let losses = orders.map(|it| ChainTerms::default().set(&chain(it), &UTILITIES));
        let tied = TiedTerms::default().set(&chain([1, 1, 3, 4, 5, 5]), &UTILITIES, false);
        assert!((tied - losses.iter().sum::<f64>() / 4.0).abs() < 1e-12);
    }

    #[test]
    fn derivatives_are_those_of_the_loss() {
        for (classes, has_tail) in [([1, 1, 1, 4, 5, 5], false), ([1, 2, 2, 4, 4, 4], true)] {
            let moved = |at: usize, step: f64| {
                let (mut utilities, mut terms) = (UTILITIES, TiedTerms::default());
                utilities[at] += step;
                (terms.set(&chain(classes), &utilities, has_tail), terms)
            };
            for (a, b) in (0..36).map(|at| (at / 6, at % 6)) {
                let (here, up, down) = (moved(a, 0.0).1, moved(a, 1e-5), moved(a, -1e-5));
                assert!((here.slope(a) - (up.0 - down.0) / 2e-5).abs() < 1e-7);
                assert!(
                    (here.curvature(a, b) - (up.1.slope(b) - down.1.slope(b)) / 2e-5).abs() < 1e-7
                );
            }
        }
    }
}
