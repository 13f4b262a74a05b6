//! The Plackett-Luce chance that one label comes after several others, whatever their order.
//!
//! Let each label arrive after an exponential time, whose rate is its worth. With `r` for the others'
//! worths over its own, the label is last with chance `integral of exp(-t) prod (1 - exp(-r t)) dt`.
//! Unlike the sum by inclusion and exclusion, that has no cancellation and is linear in the labels.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

/// The numbers of other labels that the nodes serve. For one, the chance has a closed form.
pub(super) const N_OTHERS: RangeInclusive<usize> = 2..=20;
const N_NODES: usize = 32;
const STEP: f64 = 0.22;
const FIRST_NODE: f64 = -2.7;

type ByNode = [f64; N_NODES];

/// Times and weights of the trapezoid rule in s, where `t = exp(s - exp(-s))`.
static NODES: LazyLock<[(f64, f64); N_NODES]> = LazyLock::new(|| {
    std::array::from_fn(|node| {
        let s = FIRST_NODE + STEP * node as f64;
        let t = (s - (-s).exp()).exp();
        (t, STEP * (1.0 + (-s).exp()) * t * (-t).exp())
    })
});

/// The derivatives of the negative log of that chance. Indices are the others, and then the last.
#[derive(Default)]
pub(super) struct LastPlace {
    /// Each node's share of the integral.
    shares: ByNode,
    /// The derivative of the integrand's logarithm in each utility.
    scores: Vec<ByNode>,
    /// The mean of each score's own derivative.
    bends: Vec<f64>,
}

impl LastPlace {
    /// Returns the negative log of the chance.
    pub fn set(&mut self, ratios: impl Iterator<Item = f64> + Clone) -> f64 {
        let (nodes, mut last, mut loss) = (&*NODES, [0.0; N_NODES], 0.0);
        self.shares = nodes.map(|(_, weight)| weight);
        self.scores.clear();
        for ratio in ratios.clone() {
            // Taken out of the product, which could underflow.
            let size = ratio.min(1.0);
            loss -= size.ln();
            self.scores.push(std::array::from_fn(|node| {
                let x = ratio * nodes[node].0;
                let has_arrived = -(-x).exp_m1();
                self.shares[node] *= has_arrived / size;
                let score = x * (1.0 - has_arrived) / has_arrived;
                last[node] -= score;
                score
            }));
        }
        let total: f64 = self.shares.iter().sum();
        self.shares.iter_mut().for_each(|share| *share /= total);
        self.bends.clear();
        for (ratio, g) in ratios.zip(&self.scores) {
            self.bends.push(self.mean(|node| g[node] * (1.0 - ratio * nodes[node].0 - g[node])));
        }
        self.scores.push(last);
        self.bends.push(self.bends.iter().sum());
        loss - total.ln()
    }

    fn mean(&self, value: impl Fn(usize) -> f64) -> f64 {
        self.shares.iter().enumerate().map(|(node, share)| share * value(node)).sum()
    }

    pub fn slope(&self, at: usize) -> f64 {
        -self.mean(|node| self.scores[at][node])
    }

    pub fn curvature(&self, a: usize, b: usize) -> f64 {
        let product = self.mean(|node| self.scores[a][node] * self.scores[b][node]);
        let bend = match (a == b, a.max(b) == self.scores.len() - 1) {
            (true, _) => self.bends[a],
            (false, true) => -self.bends[a.min(b)],
            (false, false) => 0.0,
        };
        self.slope(a) * self.slope(b) - product - bend
    }
}

#[test]
fn equal_labels_are_equally_likely_to_be_last() {
    for n_others in N_OTHERS {
        let loss = LastPlace::default().set(std::iter::repeat_n(1.0, n_others));
        assert!((loss - (n_others as f64 + 1.0).ln()).abs() < 1e-5, "{n_others}");
    }
}
