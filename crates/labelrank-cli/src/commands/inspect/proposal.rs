//! The `fit` command for a table.

use std::path::Path;

use anyhow::{Error, Result};
use labelrank_io::internal::{names_target, propose, propose_id, set_fields};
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
    let guess =
        |options: &ReadOptions| propose(path, options).ok().flatten().filter(|it| it != options);
    let attempt = |options: ReadOptions| {
        let command = command(path, &options);
        match labelrank_io::read(path, &options) {
            Ok(loaded) => Ok(Reading { loaded, command, is_guessed: true, as_long: None }),
            Err(error) => Err((error, command)),
        }
    };
    // The user has then described the table, and the error is the answer.
    if names_target(&given) && given.id.is_some() {
        return Err(error.into());
    }
    let plain = guess(&given);
    let (line, failure) = match plain.clone().map(attempt) {
        Some(Ok(reading)) => return Ok(reading),
        Some(Err((error, command))) => (
            error.line(),
            Error::from(error).context(format!("the best guess is `{command}`, which needs more")),
        ),
        None => (error.line(), error.into()),
    };
    if given.header_rows.is_some() || names_target(&given) || !matches!(line, Some(1 | 2)) {
        return Err(failure);
    }
    // A survey's codes stand in the upper row, and its options in the lower.
    let with_two_rows = |mut options: ReadOptions| {
        options.header_rows = Some(2);
        options
    };
    let by_lower = || attempt(guess(&with_two_rows(given))?).ok();
    plain.and_then(|it| attempt(with_two_rows(it)).ok()).or_else(by_lower).ok_or(failure)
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
