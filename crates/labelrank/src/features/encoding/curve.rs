//! Monotone transforms that tame wild cells and long tails.

use crate::base::limits;
use crate::math::sigmoid;

/// Fewer cells say too little about what is usual.
const MIN_CELLS: usize = 20;
/// In lengths of the middle nine tenths: how far beyond them a cell is an outlier, and is wild.
const OUTLYING: f64 = 4.0;
const WILD: f64 = 100.0;
/// A column is skewed if one half of those nine tenths is this many times as long as the other.
const SKEWED: f64 = 3.5;
const KNOTS: usize = 33;
/// `sigmoid(PROBIT * z)` is within 0.01 of the standard normal distribution function.
const PROBIT: f64 = 1.702;

/// (cell, coordinate) pairs with rising cells. It is linear between them, and flat beyond.
#[derive(Clone, Debug)]
pub(super) struct Curve(pub Vec<[f64; 2]>);

/// Some cells of a column in order, and the ends of the whole column.
pub(super) struct Sample {
    pub sorted: Vec<f64>,
    pub ends: [f64; 2],
}

impl Sample {
    fn quantile(&self, share: f64) -> f64 {
        self.sorted[((share * self.sorted.len() as f64) as usize).min(self.sorted.len() - 1)]
    }

    /// How far the ends lie beyond the middle nine tenths, in lengths of those. 0 if that is unclear.
    fn reach(&self) -> f64 {
        if self.sorted.len() < MIN_CELLS {
            return 0.0;
        }
        let (low, high) = (self.quantile(0.05), self.quantile(0.95));
        if high > low { (low - self.ends[0]).max(self.ends[1] - high) / (high - low) } else { 0.0 }
    }

    pub fn is_wild(&self) -> bool {
        self.reach() > WILD
    }

    /// `None` if plain standardizing will do.
    pub fn robust_curve(&self) -> Option<Curve> {
        if self.sorted.len() < MIN_CELLS || self.sorted.chunk_by(|a, b| a == b).count() < 5 {
            return None;
        }
        let [low, middle, high] = [0.05, 0.5, 0.95].map(|share| self.quantile(share));
        let (lower, upper) = (middle - low, high - middle);
        if lower.max(upper) >= SKEWED * lower.min(upper) {
            return self.quantile_curve();
        }
        let fences = low - (high - low)..=high + (high - low);
        let mut usual = self.sorted.iter().copied().filter(|x| fences.contains(x));
        let (first, last) = (usual.next()?, usual.next_back()?);
        (self.reach() > OUTLYING).then(|| self.standardized(vec![[first, 0.0], [last, 1.0]]))?
    }

    /// To the normal scores of the cells' ranks.
    pub fn quantile_curve(&self) -> Option<Curve> {
        let count = Some(self.sorted.len() as f64).filter(|&count| count > 0.0)?;
        let knot = |at: usize| {
            let cell =
                self.quantile(sigmoid(PROBIT * 6.0 * (at as f64 / (KNOTS - 1) as f64 - 0.5)));
            let below = self.sorted.partition_point(|&x| x < cell)
                + self.sorted.partition_point(|&x| x <= cell);
            let share = below as f64 / (2.0 * count);
            [cell, (share / (1.0 - share)).ln()]
        };
        let mut knots = Vec::from_iter((0..KNOTS).map(knot));
        knots.dedup_by_key(|knot| knot[0]);
        self.standardized(knots)
    }

    fn standardized(&self, knots: Vec<[f64; 2]>) -> Option<Curve> {
        let (mut curve, count) = (Curve(knots), self.sorted.len() as f64);
        let values = Vec::from_iter(self.sorted.iter().map(|&x| curve.at(x)));
        let mean = values.iter().sum::<f64>() / count;
        let spread = (values.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / count).sqrt();
        curve.0.iter_mut().for_each(|knot| knot[1] = (knot[1] - mean) / spread);
        (spread > 1e-9).then_some(curve)
    }
}

impl Curve {
    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let above = self.0.partition_point(|knot| knot[0] <= x);
        match (above.checked_sub(1).map(|at| self.0[at]), self.0.get(above)) {
            (Some([x0, y0]), Some(&[x1, y1])) => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            (Some([_, y]), None) | (None, Some(&[_, y])) => y,
            (None, None) => 0.0,
        }
    }

    pub fn is_intact(&self) -> bool {
        let is_small = |&[x, y]: &[f64; 2]| x.abs() <= limits::MAX_MAGNITUDE && y.abs() < 1e12;
        self.0.is_sorted_by(|a, b| a[0] < b[0]) && self.0.iter().all(is_small)
    }
}
