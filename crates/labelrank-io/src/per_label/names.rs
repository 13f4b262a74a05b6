//! The names that a label goes by outside the target.

use foldhash::HashMap;
use labelrank::Labels;
use wildmatch::WildMatch;

use crate::cell::text;
use crate::error::{Error, Result};
use crate::wording::{listed, quoted};

/// Finds a label by its name, or by its stem: `gpt` for the label `q_gpt` of the pattern `q_*`.
pub struct LabelNames<'a> {
    pub labels: &'a Labels,
    /// Names, stems, folded names and folded stems, in order of precedence. A key that several
    /// labels share has `None`.
    keys: [HashMap<String, Option<usize>>; 4],
}

impl<'a> LabelNames<'a> {
    /// `patterns` are those that picked the labels' columns, if any did.
    pub fn new(labels: &'a Labels, patterns: &[String]) -> Self {
        let mut keys: [HashMap<_, _>; 4] = Default::default();
        for (label, name) in labels.names().iter().enumerate() {
            let stem = patterns.iter().find_map(|pattern| stem(pattern, name)).unwrap_or(name);
            let spellings = [name.clone(), stem.to_owned(), text::fold(name), text::fold(stem)];
            for (known, key) in keys.iter_mut().zip(spellings) {
                known.entry(key).and_modify(|slot| *slot = None).or_insert(Some(label));
            }
        }
        Self { labels, keys }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let folded = text::fold(text::whole_number(name).unwrap_or(name));
        let mut tries = self.keys.iter().zip([name, name, &folded, &folded]);
        tries.find_map(|(known, key)| known.get(key)).copied().flatten()
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| {
            let known = listed(self.labels.names());
            Error::new(format!("unknown label {} (known: {known})", quoted(name)))
        })
    }

    /// Unwraps a value for each label, or else lists the labels that lack one.
    pub fn complete<T>(&self, found: Vec<Option<T>>) -> std::result::Result<Vec<T>, String> {
        let names = self.labels.names().iter().zip(&found);
        let absent = listed(names.filter(|(_, value)| value.is_none()).map(|(name, _)| name));
        found.into_iter().collect::<Option<_>>().ok_or(absent)
    }
}

/// The part of `name` that the pattern's only `*` matches.
pub fn stem<'a>(pattern: &str, name: &'a str) -> Option<&'a str> {
    let (before, after) = pattern.split_once('*').filter(|(_, after)| !after.contains('*'))?;
    if !WildMatch::new_case_insensitive(pattern).matches(name) {
        return None;
    }
    // Every other character of a pattern, `?` too, matches exactly one.
    let mut rest = name.chars();
    before.chars().try_for_each(|_| rest.next().map(drop))?;
    after.chars().try_for_each(|_| rest.next_back().map(drop))?;
    Some(rest.as_str())
}
