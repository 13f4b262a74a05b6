//! The exact distance that decides every search.

/// A sum of one term for each coordinate.
///
/// Every index adds the terms in coordinate order, without fused multiply-add, so that all get
/// the same bits. Rounding is monotonic, so smaller differences never give a larger sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Metric {
    Squared,
    Absolute,
}

impl Metric {
    #[inline(always)]
    pub fn term(self, difference: f64) -> f64 {
        match self {
            Self::Squared => difference * difference,
            Self::Absolute => difference.abs(),
        }
    }

    #[inline(always)]
    pub fn between(self, a: &[f64], b: &[f64]) -> f64 {
        a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + self.term(a - b))
    }
}

/// Appends `point` at unit length, so that the squared distance is twice the cosine distance.
///
/// A zero vector has no direction and gets an axis of its own, at right angles to all others.
pub(super) fn push_direction(point: &[f64], directions: &mut Vec<f64>) {
    let largest = point.iter().fold(0.0, |largest: f64, x| largest.max(x.abs()));
    if largest == 0.0 {
        directions.extend(point.iter().copied().chain([1.0]));
        return;
    }
    let length = point.iter().map(|x| (x / largest).powi(2)).sum::<f64>().sqrt();
    directions.extend(point.iter().map(|x| x / largest / length).chain([0.0]));
}
