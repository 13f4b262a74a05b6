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

    /// The distance that has this sum.
    #[inline(always)]
    pub fn root(self, key: f64) -> f64 {
        if self == Self::Squared { key.sqrt() } else { key }
    }

    /// The sums from `query` to several points at once, so that their additions overlap.
    #[inline(always)]
    pub fn to_each<const N: usize>(self, query: &[f64], points: [&[f64]; N]) -> [f64; N] {
        let mut sums = [0.0; N];
        assert!(points.iter().all(|point| point.len() == query.len()));
        for (axis, x) in query.iter().enumerate() {
            for (sum, point) in sums.iter_mut().zip(points) {
                *sum += self.term(x - point[axis]);
            }
        }
        sums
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
