//! Distribution functions and quantiles.

use statrs::distribution::{Continuous, ContinuousCDF, Normal, StudentsT};

pub(crate) fn normal_cdf(x: f64) -> f64 {
    Normal::standard().cdf(x)
}

pub(crate) fn normal_density(x: f64) -> f64 {
    Normal::standard().pdf(x)
}

/// The logistic function. NaN, which only overflowing coefficients can give, is no evidence.
#[inline]
pub(crate) fn sigmoid(margin: f64) -> f64 {
    if margin.is_nan() { 0.5 } else { 1.0 / (1.0 + (-margin).exp()) }
}

/// Beyond this the library loses digits, and the distribution is all but normal.
const MAX_FREEDOM: f64 = 5_000.0;

fn student(freedom: f64) -> Option<StudentsT> {
    StudentsT::new(0.0, 1.0, if freedom > MAX_FREEDOM { f64::INFINITY } else { freedom }).ok()
}

/// The `t` for which `-t..t` has probability `level` under Student's distribution.
pub(crate) fn critical_value(freedom: f64, level: f64) -> f64 {
    let upper = 0.5 + level / 2.0;
    match freedom > MAX_FREEDOM {
        true => Normal::standard().inverse_cdf(upper),
        false => student(freedom).map_or(f64::INFINITY, |it| it.inverse_cdf(upper)),
    }
}

/// The chance of a value beyond `-t..t`.
pub(crate) fn two_sided_p(t: f64, freedom: f64) -> f64 {
    student(freedom).filter(|_| !t.is_nan()).map_or(f64::NAN, |it| 2.0 * it.cdf(-t.abs()))
}

/// The degrees of freedom of a weighted mean's variance. Each item is a unit's weight, and the
/// number of such units. For equal weights it is one less than the units.
///
/// Bell and McCaffrey's (2002) figure gives intervals that cover too often once weights differ
/// much, and Kish's effective size too seldom. This is their geometric mean.
pub(crate) fn freedom_of(units: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let total: f64 = units.clone().map(|(weight, count)| weight * count).sum();
    let shares = units.filter(|unit| unit.0 > 0.0).map(|(weight, count)| (weight / total, count));
    let squares: f64 = shares.clone().map(|(share, count)| count * share * share).sum();
    let (mut own, mut moments) = (0.0, [0.0; 3]);
    for (share, count) in shares {
        let (size, offset) = (share * share / (1.0 - 2.0 * share + squares), squares / 2.0 - share);
        own += count * (share.powi(4) - (2.0 * size * offset).powi(2));
        (0..).zip(&mut moments).for_each(|(power, sum)| *sum += count * size * offset.powi(power));
    }
    let exact = squares * squares / (own + 2.0 * (moments[0] * moments[2] + moments[1].powi(2)));
    let effective = (squares.recip() - 1.0).max(1.0);
    (exact.max(1.0).min(effective) * effective).sqrt()
}

/// Numbers from 0 to 1 of which any run covers that range evenly: steps of the golden ratio.
#[inline]
pub(crate) fn spread_evenly(start: f64, index: usize) -> f64 {
    (start + index as f64 * 0.618_033_988_749_895).fract()
}

#[cfg(test)]
mod tests {
    use super::{critical_value, freedom_of, two_sided_p};

    #[test]
    fn the_freedom_of_weighted_units_follows_from_the_covariance_of_their_residuals() {
        assert!((freedom_of([(3.0, 1.0), (3.0, 6.0)].into_iter()) - 6.0).abs() < 1e-9);
        let shares = [0.05, 0.1, 0.1, 0.15, 0.25, 0.35];
        let squares: f64 = shares.iter().map(|it| it * it).sum();
        let covariance = |a: usize, b: usize| f64::from(a == b) - shares[a] - shares[b] + squares;
        let cell = |a: usize, b: usize| {
            (shares[a] * shares[b] * covariance(a, b)).powi(2)
                / (covariance(a, a) * covariance(b, b))
        };
        let exact = squares.powi(2) / (0..36).map(|at| cell(at / 6, at % 6)).sum::<f64>();
        let found = freedom_of(shares.iter().map(|&it| (7.0 * it, 1.0)));
        assert!((found - (exact * (1.0 / squares - 1.0)).sqrt()).abs() < 1e-9);
    }

    #[test]
    fn critical_values_are_those_of_the_tables() {
        let table = [
            (1, 12.706_205),
            (2, 4.302_653),
            (9, 2.262_157),
            (30, 2.042_272),
            (1_000, 1.962_339),
            (5_000, 1.960_439),
        ];
        for (freedom, expected) in table {
            assert!(
                (critical_value(f64::from(freedom), 0.95) - expected).abs() < 1e-6,
                "{freedom}"
            );
            assert!((two_sided_p(expected, f64::from(freedom)) - 0.05).abs() < 1e-6, "{freedom}");
        }
        assert!((critical_value(1e8, 0.95) - 1.959_964).abs() < 1e-6);
    }
}
