//! The tokens of a ranking.
//!
//! ```text
//! ranking = chain { ("," | ";" | "|") chain }
//! chain   = name { (">" | "=") name }
//! name    = bare text, without padding | text in double quotes, with its own quotes doubled
//! ```

use std::borrow::Cow;

use crate::cell::text;
use crate::error::{Result, refuse};
use crate::wording::{LIST_REMEDY, quoted};

pub const OPERATORS: [char; 5] = ['>', '=', ',', ';', '|'];

/// How a name is tied to the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// It starts a chain.
    Start,
    Below,
    Level,
}

/// Calls `take` with each name of a ranking, and tells whether `,` or `;` separated chains.
pub fn each_name(ranking: &str, mut take: impl FnMut(Link, &str) -> Result<()>) -> Result<bool> {
    let (mut rest, mut link, mut has_comma) = (ranking, Link::Start, false);
    loop {
        let name;
        (name, rest) = first_name(rest, |byte| OPERATORS.contains(&char::from(byte)))?;
        if name.is_empty() {
            refuse!([
                "a label is missing in ",
                quoted(ranking),
                "; write rankings as a>b=c, and put a label that holds any of > = , ; | in double quotes",
                if ranking.contains('>') { "" } else { LIST_REMEDY }
            ]);
        }
        take(link, &name)?;
        link = match rest.as_bytes().first() {
            None => return Ok(has_comma),
            Some(b'>') => Link::Below,
            Some(b'=') => Link::Level,
            Some(_) => Link::Start,
        };
        has_comma |= rest.starts_with([',', ';']);
        rest = &rest[1..];
    }
}

/// Splits a list such as `a, "b, c"` at its commas. Names are quoted as in rankings.
pub fn parse_names(list: &str) -> Result<Vec<String>> {
    let (mut names, mut rest) = (Vec::new(), list);
    loop {
        let (name, tail) = first_name(rest, |byte| byte == b',')?;
        names.push(name.into_owned());
        match tail.strip_prefix(',') {
            Some(next) => rest = next,
            None => return Ok(names),
        }
    }
}

/// The first name of `text`, and the rest from the ASCII mark that `ends` it.
#[inline]
pub fn first_name(text: &str, ends: impl Fn(u8) -> bool) -> Result<(Cow<'_, str>, &str)> {
    let until_end = |text: &str| text.bytes().position(&ends).unwrap_or(text.len());
    let (bare, rest) = text.split_at(until_end(text));
    let bare = text::trim(bare);
    let Some((_, mut rest)) = bare.starts_with('"').then(|| text.split_once('"')).flatten() else {
        return Ok((bare.into(), rest));
    };
    let mut name = String::new();
    loop {
        let Some((part, after)) = rest.split_once('"') else {
            refuse!("a quote opens and never closes in {}", quoted(text));
        };
        name.push_str(part);
        let Some(next) = after.strip_prefix('"') else {
            let (stray, rest) = after.split_at(until_end(after));
            if !text::trim(stray).is_empty() {
                refuse!("{} follows the closing quote of {}", quoted(stray), quoted(&name));
            }
            return Ok((name.into(), rest));
        };
        name.push('"');
        rest = next;
    }
}
