//! The fixed set of options to be ranked.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, limits};

/// The labels' names. A label is its index here, and this order settles the last ties.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Labels(Vec<String>);

impl Labels {
    /// Takes at least two distinct, non-empty names, within the [`limits`].
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Result<Self> {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        check_count(names.len())?;
        Self::uncounted(names)
    }

    /// The same, but for their number.
    pub(crate) fn uncounted(names: Vec<String>) -> Result<Self> {
        if names.iter().any(String::is_empty) {
            return Err(Error::Data("a label has an empty name".into()));
        }
        let limit = limits::MAX_LABEL_BYTES;
        if let Some(name) = names.iter().find(|name| name.len() > limit) {
            let start: String = name.chars().take(40).chain(['…']).collect();
            let cause = format!("the label {start:?} is past the limit of {limit} bytes");
            return Err(Error::Data(cause));
        }
        if let Some(name) = first_repeat(names.iter().map(String::as_str)) {
            return Err(Error::Data(format!("two labels are named {name:?}")));
        }
        Ok(Self(names))
    }

    /// The names, in label order.
    pub fn names(&self) -> &[String] {
        &self.0
    }

    /// The number of labels.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The label with this name.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|known| known == name)
    }
}

impl TryFrom<Vec<String>> for Labels {
    type Error = Error;

    fn try_from(names: Vec<String>) -> Result<Self> {
        Self::new(names)
    }
}

pub(super) fn check_count(n_labels: usize) -> Result<()> {
    if n_labels < 2 {
        return Err(Error::Data(format!("a ranking needs at least 2 labels, found {n_labels}")));
    }
    limits::check("labels", n_labels, limits::MAX_LABELS)
}

pub(super) fn first_repeat<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let mut seen = HashSet::new();
    names.find(|name| !seen.insert(*name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_limited_in_bytes() {
        let longest = "é".repeat(limits::MAX_LABEL_BYTES / 2);
        assert!(Labels::new(["a", &longest]).is_ok());
        let message = Labels::new(["a", &(longest + "x")]).unwrap_err().to_string();
        assert!(message.ends_with("é…\" is past the limit of 1000 bytes"), "{message}");
    }
}
