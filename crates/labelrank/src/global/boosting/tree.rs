//! One regression tree on pairs, by Newton steps on histograms.

use borsh::{BorshDeserialize, BorshSerialize};

use super::table::{Case, PairTable};

const DEPTH: usize = 5;
const RATE: f64 = 0.1;
/// The penalty on a leaf's value, and the least curvature that it must hold.
const PENALTY: f64 = 15.0;
const LEAST_CURVATURE: f64 = 1.5;
/// The axis of a split that asks for one label.
const LABEL: u32 = u32::MAX;

/// A leaf if `left` is 0. Otherwise values up to `value` go to `left`, and the others to the next
/// node; on the axis [`LABEL`], the label `value` alone goes left.
#[derive(Clone, Copy, Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct Node {
    left: u32,
    axis: u32,
    value: f64,
}

/// A loss's slope and curvature, for one pair or summed.
#[derive(Clone, Copy, Default)]
pub(super) struct Derivatives(pub f64, pub f64);

pub(super) struct Grower<'a> {
    pub table: &'a PairTable,
    pub derivatives: &'a [Derivatives],
    pub axes: &'a [usize],
    pub nodes: Vec<Node>,
    /// For each node that splits, the last bin that goes left.
    pub bins: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Split {
    gain: f64,
    axis: Option<usize>,
    bin: usize,
    values: [f64; 2],
}

impl Grower<'_> {
    /// Grows node `at` on these pairs, with leaves whose values lie within `bounds`.
    pub fn grow(&mut self, at: usize, pairs: &mut [u32], depth: usize, bounds: [f64; 2]) {
        let own = Vec::from_iter(pairs.iter().map(|&pair| self.derivatives[pair as usize]));
        let total = own
            .iter()
            .fold(Derivatives::default(), |sum, it| Derivatives(sum.0 + it.0, sum.1 + it.1));
        let split = (depth < DEPTH).then(|| self.best_split(pairs, &own, total, bounds));
        let Some(Split { axis, bin, values, .. }) = split.flatten() else {
            self.nodes[at].value = RATE * self.leaf(total, bounds).0;
            return;
        };
        let left = self.nodes.len();
        self.nodes.resize(left + 2, Node::default());
        self.bins.resize(left + 2, 0);
        self.bins[at] = bin as u16;
        self.nodes[at] = match axis {
            Some(axis) => Node {
                left: left as u32,
                axis: axis as u32,
                value: self.table.axes[axis].ends[bin],
            },
            None => Node { left: left as u32, axis: LABEL, value: bin as f64 },
        };
        let mut n_left = 0;
        for index in 0..pairs.len() {
            if self.goes_left(at, pairs[index] as usize) {
                pairs.swap(index, n_left);
                n_left += 1;
            }
        }
        // Every leaf on one side of a monotone split must stay on that side of the middle.
        let (sign, middle) =
            (axis.map_or(0.0, |it| self.table.axes[it].sign), values[0].midpoint(values[1]));
        let (lower, upper) = ([bounds[0], middle], [middle, bounds[1]]);
        let sides = if sign == 0.0 {
            [bounds; 2]
        } else if sign > 0.0 {
            [lower, upper]
        } else {
            [upper, lower]
        };
        let (first, second) = pairs.split_at_mut(n_left);
        self.grow(left, first, depth + 1, sides[0]);
        self.grow(left + 1, second, depth + 1, sides[1]);
    }

    #[inline]
    fn goes_left(&self, at: usize, pair: usize) -> bool {
        match self.nodes[at].axis {
            LABEL => self.table.labels[pair] == self.bins[at],
            axis => u16::from(self.table.axes[axis as usize].bins[pair]) <= self.bins[at],
        }
    }

    /// The value of one of the table's pairs.
    pub fn output(&self, pair: usize) -> f64 {
        let mut at = 0;
        while self.nodes[at].left != 0 {
            at = self.nodes[at].left as usize + usize::from(!self.goes_left(at, pair));
        }
        self.nodes[at].value
    }

    /// The best value, and twice the loss that it saves.
    #[inline]
    fn leaf(
        &self,
        Derivatives(slope, curvature): Derivatives,
        [low, high]: [f64; 2],
    ) -> (f64, f64) {
        let curvature = curvature + PENALTY;
        let value = (-slope / curvature).max(low).min(high);
        (value, -value * (2.0 * slope + curvature * value))
    }

    fn best_split(
        &self,
        pairs: &[u32],
        own: &[Derivatives],
        total: Derivatives,
        bounds: [f64; 2],
    ) -> Option<Split> {
        let (mut best, mut histogram) = (None::<Split>, Vec::new());
        let unsplit = self.leaf(total, bounds).1;
        for axis in self.axes.iter().copied().map(Some).chain([None]) {
            let cut = axis.map(|axis| &self.table.axes[axis]);
            histogram.clear();
            histogram.resize(
                cut.map_or(self.table.n_labels, |it| it.ends.len() + 1),
                Derivatives::default(),
            );
            for (&pair, Derivatives(slope, curvature)) in pairs.iter().zip(own) {
                let bin = match cut {
                    Some(cut) => usize::from(cut.bins[pair as usize]),
                    None => usize::from(self.table.labels[pair as usize]),
                };
                histogram[bin] =
                    Derivatives(histogram[bin].0 + slope, histogram[bin].1 + curvature);
            }
            let mut left = Derivatives::default();
            for (bin, &sums) in histogram.iter().enumerate().filter(|it| it.1.1 > 0.0) {
                left = if cut.is_some() {
                    Derivatives(left.0 + sums.0, left.1 + sums.1)
                } else {
                    sums
                };
                let right = Derivatives(total.0 - left.0, total.1 - left.1);
                if left.1.min(right.1) < LEAST_CURVATURE {
                    continue;
                }
                let (first, second) = (self.leaf(left, bounds), self.leaf(right, bounds));
                let gain = first.1 + second.1 - unsplit;
                let is_allowed = cut.is_none_or(|it| it.sign * (second.0 - first.0) >= 0.0);
                if is_allowed && gain > best.map_or(1e-12, |best| best.gain * (1.0 + 1e-9)) {
                    best = Some(Split { gain, axis, bin, values: [first.0, second.0] });
                }
            }
        }
        best
    }
}

#[inline]
pub(super) fn output(nodes: &[Node], case: &Case, slot: usize) -> f64 {
    let mut node = &nodes[0];
    while node.left != 0 {
        let goes_left = match node.axis {
            LABEL => case.offered.label(slot) as f64 == node.value,
            axis => case.value(slot, axis as usize) <= node.value,
        };
        node = &nodes[node.left as usize + usize::from(!goes_left)];
    }
    node.value
}

/// Whether every path ends, and asks only for axes below `width`.
pub(super) fn is_intact(nodes: &[Node], width: usize) -> bool {
    let is_sound = |(at, node): (usize, &Node)| match node.left as usize {
        0 => node.value.abs() < 1e6,
        left => {
            left > at
                && left + 1 < nodes.len()
                && (node.axis == LABEL || (node.axis as usize) < width)
        }
    };
    !nodes.is_empty() && nodes.iter().enumerate().all(is_sound)
}
