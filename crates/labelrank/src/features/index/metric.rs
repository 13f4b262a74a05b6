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

    /// The sums from `query` to four points at once, so that their additions overlap.
    ///
    /// Inlined into AVX-512 code, this becomes a loop of gathers, which is several times slower.
    #[inline(never)]
    pub fn to_four(self, query: &[f64], [a, b, c, d]: [&[f64]; 4]) -> [f64; 4] {
        let columns = query.iter().zip(a.iter().zip(b).zip(c.iter().zip(d)));
        columns.fold([0.0; 4], |sums, (x, ((a, b), (c, d)))| {
            let terms = [a, b, c, d].map(|y| self.term(x - y));
            std::array::from_fn(|at| sums[at] + terms[at])
        })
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

/// Negative cells count as 0, and two rows without a filled cell are equal.
pub(super) fn jaccard(a: &[f64], b: &[f64]) -> f64 {
    let add = |(shared, all): (f64, f64), (a, b): (&f64, &f64)| {
        (shared + a.min(*b).max(0.0), all + a.max(*b).max(0.0))
    };
    let (shared, all) = a.iter().zip(b).fold((0.0, 0.0), add);
    if all > 0.0 { 1.0 - shared / all } else { 0.0 }
}

/// A training row's last coordinate says which of the query's cells is the distance to it.
pub(super) fn looked_up(query: &[f64], row: &[f64]) -> f64 {
    query.get(row[row.len() - 1] as usize).map_or(0.0, |distance| distance.max(0.0))
}
