//! The `fit` command for a table.

use std::path::Path;

use anyhow::{Error, Result};
use labelrank_io::internal::{propose, propose_id, set_fields};
use labelrank_io::{Loaded, ReadOptions, Role};
use serde_json::Value;

use crate::args::flag;

pub struct Reading {
    pub loaded: Loaded,
    pub command: String,
    pub is_guessed: bool,
    /// The command for a long table, if one seems to have been read as a wide one.
    pub as_long: Option<String>,
}

/// Reads the table as it is described, or else as it looks.
pub fn read(path: &Path, given: ReadOptions) -> Result<Reading> {
    let error = match labelrank_io::read(path, &given) {
        Ok(loaded) => return Ok(as_described(path, given, loaded)),
        Err(error) => error,
    };
    let with_two_rows = |options: &ReadOptions| {
        let mut options = options.clone();
        options.header_rows.get_or_insert(2);
        options
    };
    let guess = |options: &ReadOptions| propose(path, options).ok().flatten();
    let (plain, mut failure) = (guess(&given), None);
    // A survey's codes stand in the upper row, and its options in the lower.
    let of_surveys = plain
        .as_ref()
        .map(with_two_rows)
        .into_iter()
        .chain(std::iter::once_with(|| guess(&with_two_rows(&given))).flatten());
    for options in plain.clone().into_iter().chain(of_surveys).filter(|it| *it != given) {
        let command = command(path, &options);
        match labelrank_io::read(path, &options) {
            Ok(loaded) => return Ok(Reading { loaded, command, is_guessed: true, as_long: None }),
            Err(_) if options.header_rows != given.header_rows => {}
            Err(error) => {
                failure = Some(
                    Error::from(error)
                        .context(format!("the best guess is `{command}`, which needs more")),
                )
            }
        }
    }
    Err(failure.unwrap_or_else(|| error.into()))
}

fn as_described(path: &Path, mut options: ReadOptions, loaded: Loaded) -> Reading {
    let guess = (options.id.is_none() && options.choice.is_some()).then(|| propose(path, &options));
    let guess = guess
        .and_then(|it| it.ok()?)
        .filter(|it| it.id.is_some() && loaded.dataset.labels().count() == 2);
    let is_left_out = |name: &String| {
        loaded.columns.iter().any(|it| it.name == *name && it.role == Role::LeftOut)
    };
    options.id = options.id.clone().or_else(|| propose_id(path, &options).filter(is_left_out));
    let as_long = guess.filter(|it| it.id != options.id).map(|it| command(path, &it));
    Reading { loaded, command: command(path, &options), is_guessed: false, as_long }
}

fn command(path: &Path, options: &ReadOptions) -> String {
    let mut words = vec!["labelrank fit".to_owned(), quoted(&path.to_string_lossy())];
    for (name, value) in set_fields(options) {
        let item = |name: &str| match name.contains([',', '"']) {
            true => format!("\"{}\"", name.replace('"', "\"\"")),
            false => name.to_owned(),
        };
        let text = match value {
            Value::Bool(_) => None,
            Value::String(text) => Some(text),
            Value::Array(items) => {
                Some(Vec::from_iter(items.iter().filter_map(Value::as_str).map(item)).join(","))
            }
            number => Some(number.to_string()),
        };
        let joint = |text: &str| if text.starts_with('-') { '=' } else { ' ' };
        words.push(
            flag(&name)
                + &text.map(|it| format!("{}{}", joint(&it), quoted(&it))).unwrap_or_default(),
        );
    }
    words.join(" ") + " -o model.lrk"
}

/// No shell gives a comma a meaning outside braces.
fn quoted(word: &str) -> String {
    let is_plain = |word: &str| shlex::try_quote(word).is_ok_and(|it| it == word);
    match word.split(',').all(is_plain) {
        true => word.to_owned(),
        false => shlex::try_quote(word).unwrap_or_default().into_owned(),
    }
}
