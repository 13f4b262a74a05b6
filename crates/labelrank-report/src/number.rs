//! Numbers as text.

/// Outside these magnitudes, plain digits are too many to read.
const PLAIN: std::ops::Range<f64> = 1e-4..1e7;

/// One way to write all the numbers of a column or an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// With this many decimals.
    Fixed(usize),
    /// A share as a percentage, with this many decimals.
    Percent(usize),
    Scientific,
}

impl Format {
    /// Gives `largest` three significant digits or more.
    pub fn fit(largest: f64) -> Self {
        match largest {
            0.0 => Self::Fixed(0),
            _ if PLAIN.contains(&largest) => Self::Fixed((2.0 - largest.log10().floor()) as usize),
            _ => Self::Scientific,
        }
    }

    /// The same kind of format, with just the decimals that multiples of `step` need.
    pub fn for_step(self, step: f64) -> Self {
        let decimals = |step: f64| (-step.log10() - 1e-9).ceil() as usize;
        match self {
            Self::Fixed(_) => Self::Fixed(decimals(step)),
            Self::Percent(_) => Self::Percent(decimals(100.0 * step)),
            Self::Scientific => self,
        }
    }

    pub fn plain(self, value: f64) -> String {
        self.with_signs(value, "")
    }

    /// With a plus sign if it is positive.
    pub fn signed(self, value: f64) -> String {
        self.with_signs(value, "+")
    }

    fn with_signs(self, value: f64, plus: &str) -> String {
        let size = value.abs();
        let digits = match self {
            Self::Fixed(decimals) if size < 10.0 * PLAIN.end => {
                grouped(&format!("{size:.decimals$}"))
            }
            Self::Percent(decimals) => Self::Fixed(decimals).plain(100.0 * size) + "%",
            _ if size == 0.0 => "0".to_owned(),
            _ => format!("{size:.2e}").replace('-', "−"),
        };
        let rounds_to_zero = !digits.contains(|digit| ('1'..='9').contains(&digit));
        let sign = match value < 0.0 {
            _ if rounds_to_zero => "",
            true => "−",
            false => plus,
        };
        format!("{sign}{digits}")
    }
}

fn grouped(digits: &str) -> String {
    let mut text = digits.to_owned();
    let point = digits.find('.').unwrap_or(digits.len());
    (1..point).rev().skip(2).step_by(3).for_each(|at| text.insert(at, ','));
    text
}

pub fn whole(count: usize) -> String {
    grouped(&count.to_string())
}

/// Such as "1 row" and "1,200 rows".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", whole(count), if count == 1 { "" } else { "s" })
}

/// A share that the user chose, as a percentage with all of its digits.
pub fn share(share: f64) -> String {
    // Rounded, since 100 times 0.07 is not 7 in binary.
    format!("{}%", (share * 1e8).round() / 1e6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_three_digits_at_any_magnitude() {
        let values = [0.0, 0.012_34, 5.678, -123.4, 72_000.4, 1_234_567.0, 3.5e149, 2e-9];
        assert_eq!(
            values.map(|value| Format::fit(f64::abs(value)).plain(value)),
            ["0", "0.0123", "5.68", "−123", "72,000", "1,234,567", "3.50e149", "2.00e−9"]
        );
    }

    #[test]
    fn a_value_that_rounds_to_zero_has_no_sign() {
        let signed = [-0.000_1, 0.000_1, 0.25].map(|value| Format::Fixed(3).signed(value));
        assert_eq!(signed, ["0.000", "0.000", "+0.250"]);
    }

    #[test]
    fn shares_show_no_binary_noise() {
        assert_eq!([0.0, 0.07, 0.995].map(share), ["0%", "7%", "99.5%"]);
    }
}
