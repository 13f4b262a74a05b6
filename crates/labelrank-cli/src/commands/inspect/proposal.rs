//! The `fit` command for a table.

use std::path::Path;

use anyhow::{Context, Result};
use labelrank_io::internal::{propose, propose_id, set_fields};
use labelrank_io::{Loaded, ReadOptions, Role};
use serde_json::Value;

use crate::args::flag;

pub struct Reading {
    pub loaded: Loaded,
    pub command: String,
    pub is_guessed: bool,
}

/// Reads the table as it is described, or else as it looks.
pub fn read(path: &Path, mut options: ReadOptions) -> Result<Reading> {
    let error = match labelrank_io::read(path, &options) {
        Ok(loaded) => {
            let is_left_out = |name: &String| {
                loaded.columns.iter().any(|it| it.name == *name && it.role == Role::LeftOut)
            };
            options.id =
                options.id.clone().or_else(|| propose_id(path, &options).filter(is_left_out));
            return Ok(Reading { loaded, command: command(path, &options), is_guessed: false });
        }
        Err(error) => error,
    };
    let Ok(Some(options)) = propose(path, &options) else { return Err(error.into()) };
    let command = command(path, &options);
    let loaded = labelrank_io::read(path, &options)
        .with_context(|| format!("the best guess is `{command}`, which needs more"))?;
    Ok(Reading { loaded, command, is_guessed: true })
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
