//! The forms that flags' values take.

use std::fmt::Display;
use std::str::FromStr;

/// Names separated by commas; one that holds a comma is in double quotes.
#[derive(Clone)]
pub struct Names(pub Vec<String>);

impl Names {
    /// All names of a flag that may be repeated.
    pub fn flatten(lists: &[Self]) -> Vec<String> {
        lists.iter().flat_map(|list| list.0.clone()).collect()
    }
}

impl FromStr for Names {
    type Err = labelrank_io::Error;

    fn from_str(list: &str) -> Result<Self, Self::Err> {
        labelrank_io::internal::parse_names(list).map(Self)
    }
}

/// A setting, or `auto` to have it tuned.
#[derive(Clone, Copy)]
pub struct Tunable<T>(pub Option<T>);

impl<T: FromStr<Err: Display>> FromStr for Tunable<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let value = (text != "auto").then(|| text.parse()).transpose();
        value.map(Self).map_err(|error| format!("expected auto or a number ({error})"))
    }
}

/// The values of a list, each once.
pub fn distinct<T: Copy + PartialEq>(items: &[T]) -> Vec<T> {
    let firsts = items.iter().enumerate().filter(|&(at, item)| !items[..at].contains(item));
    firsts.map(|(_, &item)| item).collect()
}
