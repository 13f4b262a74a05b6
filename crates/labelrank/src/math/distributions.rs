//! Distribution functions and quantiles.

use statrs::distribution::{ContinuousCDF, StudentsT};

/// The logistic function. NaN, which only overflowing coefficients can give, is no evidence.
#[inline]
pub(crate) fn sigmoid(margin: f64) -> f64 {
    if margin.is_nan() { 0.5 } else { 1.0 / (1.0 + (-margin).exp()) }
}

/// The `t` for which `-t..t` has probability `level` under Student's distribution.
pub(crate) fn critical_value(freedom: usize, level: f64) -> f64 {
    // With more degrees of freedom the library loses digits, and the value hardly moves.
    let student = StudentsT::new(0.0, 1.0, freedom.min(5_000) as f64);
    student.map_or(f64::INFINITY, |it| it.inverse_cdf(0.5 + level / 2.0))
}

/// Numbers from 0 to 1 of which any run covers that range evenly: steps of the golden ratio.
#[inline]
pub(crate) fn spread_evenly(start: f64, index: usize) -> f64 {
    (start + index as f64 * 0.618_033_988_749_895).fract()
}

#[cfg(test)]
mod tests {
    use super::critical_value;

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
            assert!((critical_value(freedom, 0.95) - expected).abs() < 1e-6, "{freedom}");
        }
        assert!((critical_value(100_000_000, 0.95) - 1.959_964).abs() < 5e-4);
    }
}
