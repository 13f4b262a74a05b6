//! The cells that mean "missing".

use super::text;

/// The usual words, and the user's own codes.
#[derive(Debug, Default)]
pub struct Missing {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl Missing {
    pub fn new(words: &[String]) -> Self {
        let words: Vec<String> = words.iter().map(|word| text::trim(word).to_owned()).collect();
        Self { numbers: words.iter().filter_map(|word| word.parse().ok()).collect(), words }
    }

    #[inline]
    pub fn contains(&self, cell: &str) -> bool {
        matches!(cell, "" | "NA" | "?" | "NaN" | "nan") || self.has_code(cell)
    }

    #[inline]
    pub fn has_code(&self, cell: &str) -> bool {
        self.words.iter().any(|word| word == cell)
    }

    pub fn has_codes(&self) -> bool {
        !self.words.is_empty()
    }

    #[inline]
    pub fn has_number(&self, number: f64) -> bool {
        self.numbers.contains(&number)
    }

    pub fn has_numbers(&self) -> bool {
        !self.numbers.is_empty()
    }
}
