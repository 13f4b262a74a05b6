//! Quantiles of Student's t distribution.
//!
//! With `t = sqrt(freedom) * tan(angle)`, the angle's density is proportional to its cosine to the
//! power `freedom - 1`, whose integral has a reduction formula.

use std::f64::consts::FRAC_PI_2;

/// The `t` for which `-t..t` has probability `level`. `freedom` is at least 1.
pub(super) fn critical_value(freedom: usize, level: f64) -> f64 {
    let power = freedom - 1;
    let target = level * cosine_integral(power, FRAC_PI_2);
    // The integral is concave, so Newton's steps rise to the root and never pass it.
    let mut angle: f64 = 0.0;
    loop {
        let step = (target - cosine_integral(power, angle)) / angle.cos().powi(power as i32);
        angle += step;
        if step < 1e-10 {
            return (freedom as f64).sqrt() * angle.tan();
        }
    }
}

/// The integral of the cosine to this power, from 0 to `angle`.
fn cosine_integral(power: usize, angle: f64) -> f64 {
    let (sin, cos) = angle.sin_cos();
    let (mut integral, mut term) =
        if power.is_multiple_of(2) { (angle, sin * cos) } else { (sin, sin * cos * cos) };
    for power in (2 + power % 2..=power).step_by(2) {
        integral = (term + (power - 1) as f64 * integral) / power as f64;
        term *= cos * cos;
    }
    integral
}

#[cfg(test)]
mod tests {
    use super::critical_value;

    #[test]
    fn critical_values_are_those_of_the_tables() {
        let table =
            [(1, 12.706_205), (2, 4.302_653), (9, 2.262_157), (30, 2.042_272), (1000, 1.962_339)];
        for (freedom, expected) in table {
            assert!((critical_value(freedom, 0.95) - expected).abs() < 1e-6, "{freedom}");
        }
    }

    #[test]
    fn the_density_integrates_to_the_level() {
        for freedom in (5..40).chain([500, 1999]) {
            let n = freedom as f64;
            let area = |end: f64| {
                let middles = (0..20_000).map(|at| (f64::from(at) + 0.5) * end / 20_000.0);
                end * middles.map(|t| (1.0 + t * t / n).powf(-(n + 1.0) / 2.0)).sum::<f64>()
            };
            let level = area(critical_value(freedom, 0.95)) / area(200.0);
            assert!((level - 0.95).abs() < 1e-7, "{freedom}: {level}");
        }
    }
}
