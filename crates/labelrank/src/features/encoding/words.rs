//! Free text as TF-IDF weights of its words and pairs of words.
//!
//! Words end where Unicode says (UAX 29), and punctuation counts as words. A Chinese or Thai
//! character is a word of its own, so there the pairs catch most real words.

use std::cmp::Reverse;
use std::collections::HashMap;

use borsh::{BorshDeserialize, BorshSerialize};
use unicode_segmentation::UnicodeSegmentation;

/// The rest of a longer text is not read.
const MAX_WORDS: usize = 5_000;
const MAX_LETTERS: usize = 40;

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Vocabulary {
    /// Ascending, each with its inverse document frequency.
    pub terms: Vec<(String, f32)>,
}

/// Calls `take` with each word in lower case, and with each two that are adjacent.
fn for_each_term(text: &str, mut take: impl FnMut(&str)) {
    let is_word = |word: &&str| !word.trim().is_empty() && word.chars().nth(MAX_LETTERS).is_none();
    let mut pair = String::new();
    for word in text.split_word_bounds().filter(is_word).take(MAX_WORDS) {
        let start = pair.len();
        pair.extend(word.chars().flat_map(char::to_lowercase));
        take(&pair[start..]);
        if start > 0 {
            take(&pair);
        }
        pair.drain(..start);
        pair.push(' ');
    }
}

impl Vocabulary {
    /// The `most` terms that occur in most of the texts, if that is at least two.
    pub fn learn<'a>(texts: impl Iterator<Item = &'a str>, most: usize) -> Self {
        // The texts that have the term, and the last of them.
        let (mut counts, mut n_texts) = (HashMap::<String, (u32, u32)>::new(), 0);
        for text in texts {
            n_texts += 1;
            for_each_term(text, |term| match counts.get_mut(term) {
                Some((count, last)) => {
                    (*count, *last) = (*count + u32::from(*last != n_texts), n_texts)
                }
                None => drop(counts.insert(term.to_owned(), (1, n_texts))),
            });
        }
        let mut terms = Vec::from_iter(
            counts.into_iter().filter(|it| it.1.0 > 1).map(|it| (Reverse(it.1.0), it.0)),
        );
        terms.sort_unstable();
        terms.truncate(most);
        terms.sort_unstable_by(|a, b| a.1.cmp(&b.1));
        let rarity = |count: u32| 1.0 + ((1 + n_texts) as f32 / (1 + count) as f32).ln();
        Self { terms: terms.into_iter().map(|(count, term)| (term, rarity(count.0))).collect() }
    }

    /// Adds a text's cells, at unit length, with columns that count from `first`.
    pub fn encode(&self, text: &str, first: u32, cells: &mut Vec<(u32, f32)>) {
        let mut found = Vec::new();
        for_each_term(text, |term| {
            found.extend(self.terms.binary_search_by(|it| it.0.as_str().cmp(term)))
        });
        found.sort_unstable();
        let weight = |same: &[usize]| (1.0 + (same.len() as f32).ln()) * self.terms[same[0]].1;
        let weights =
            found.chunk_by(|a, b| a == b).map(|same| (first + same[0] as u32, weight(same)));
        let length = weights.clone().map(|cell| cell.1 * cell.1).sum::<f32>().sqrt();
        cells.extend(weights.map(|(column, weight)| (column, weight / length)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_words_and_pairs_in_any_script() {
        let mut terms = Vec::new();
        for_each_term("Don't  STOP: 你好", |term| terms.push(term.to_owned()));
        assert_eq!(
            terms,
            ["don't", "stop", "don't stop", ":", "stop :", "你", ": 你", "好", "你 好"]
        );
    }

    #[test]
    fn weights_are_sublinear_tf_idf_at_unit_length() {
        let (vocabulary, mut cells) =
            (Vocabulary::learn(["a b", "a a", "b c a"].into_iter(), 9), Vec::new());
        vocabulary.encode("b z a b", 5, &mut cells);
        let (a, b) = (1.0_f32, (1.0 + 2_f32.ln()) * (1.0 + (4.0_f32 / 3.0).ln()));
        assert_eq!(cells.len(), 2);
        assert!((cells[0].1 - a / a.hypot(b)).abs() < 1e-6 && cells[1].0 == 6);
    }
}
