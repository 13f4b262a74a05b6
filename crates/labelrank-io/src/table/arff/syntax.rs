//! ARFF's values, quotes, comments and weights.

use crate::error::{Result, refuse};
use crate::wording::quoted;

const OPERATORS: [char; 3] = ['>', '=', '|'];

/// The rest of `text`, if it starts with `keyword` in any letter case.
pub fn after<'a>(keyword: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.trim_start().split_at_checked(keyword.len())?;
    let is_whole = !rest.starts_with(char::is_alphanumeric);
    (start.eq_ignore_ascii_case(keyword) && is_whole).then_some(rest.trim())
}

/// A line without its comment, and what it has outside quotes.
pub struct Outline<'a> {
    pub text: &'a str,
    pub n_commas: usize,
    last_brace: Option<usize>,
}

impl<'a> Outline<'a> {
    /// People write `45%` without quotes. So a `%` that touches a word starts a comment only once
    /// `n_values` have begun.
    pub fn new(line: &'a str, n_values: usize) -> Self {
        let line = line.trim();
        let mut outline = Self { text: line, n_commas: 0, last_brace: None };
        let (mut rest, mut previous, mut n_words) = (line, ' ', 0);
        let mut may_quote = true;
        while let Some(c) = rest.chars().next() {
            let at = line.len() - rest.len();
            rest = &rest[c.len_utf8()..];
            let is_apart = previous.is_whitespace();
            n_words += usize::from(is_apart && !c.is_whitespace());
            let n_begun = if outline.n_commas > 0 { outline.n_commas + 1 } else { n_words };
            let is_complete = n_begun >= n_values && !line.starts_with('{');
            match c {
                '%' if is_apart || is_complete || matches!(previous, '}' | '\'' | '"') => {
                    outline.text = line[..at].trim_end();
                    break;
                }
                '\'' | '"' if may_quote && (is_apart || ",{>=|".contains(previous)) => {
                    match unquote(rest, c) {
                        Ok((_, after)) => rest = after,
                        Err(_) => may_quote = false,
                    }
                }
                ',' => outline.n_commas += 1,
                '{' => outline.last_brace = Some(at),
                _ => {}
            }
            previous = c;
        }
        outline
    }

    /// Removes an instance's weight, such as `{5}`, from the end.
    pub fn take_weight(&mut self) -> Result<Option<f64>> {
        let Some((before, braces)) = self.last_brace.map(|at| self.text.split_at(at)) else {
            return Ok(None);
        };
        let is_apart = before.ends_with(|c: char| c.is_whitespace() || ",}'\"".contains(c));
        let Some(inside) = braces[1..].strip_suffix('}').filter(|_| is_apart) else {
            return Ok(None);
        };
        let Ok(weight) = inside.trim().parse::<f64>() else { return Ok(None) };
        if !(0.0..=labelrank::limits::MAX_MAGNITUDE).contains(&weight) {
            refuse!("the weight {} is negative or too large", quoted(inside));
        }
        self.text = before.trim_end();
        if let Some(text) = self.text.strip_suffix(',') {
            (self.text, self.n_commas) = (text, self.n_commas.saturating_sub(1));
        }
        Ok(Some(weight))
    }
}

/// The values of a list such as `{a,b}`.
pub fn list(text: &str) -> Result<Vec<String>> {
    let inside = text.strip_prefix('{').and_then(|rest| rest.rsplit_once('}'));
    let Some((inside, _)) = inside else {
        refuse!("expected a list such as {{a,b}}, found {}", quoted(text));
    };
    let mut values = Vec::new();
    each_value(
        inside,
        |c| c == ',',
        |value, _| {
            values.push(value.to_owned());
            Ok(())
        },
    )?;
    Ok(values)
}

/// Gives `take` each value, and whether it was in quotes.
pub fn each_value(
    mut text: &str,
    ends: impl Fn(char) -> bool,
    mut take: impl FnMut(&str, bool) -> Result<()>,
) -> Result<()> {
    let mut cell = String::new();
    loop {
        let (is_quoted, rest) = value(text, &ends, &mut cell)?;
        take(&cell, is_quoted)?;
        match rest.strip_prefix(&ends) {
            Some(next) => text = next,
            None => return Ok(()),
        }
    }
}

/// Overwrites `cell` with the first value of `text`. Returns whether it was in quotes, and the rest
/// from its end mark on.
///
/// In a ranking such as `'hard rock'>pop`, a label keeps its quotes, in the form that the
/// ranking grammar reads.
pub fn value<'a>(
    text: &'a str,
    ends: impl Fn(char) -> bool,
    cell: &mut String,
) -> Result<(bool, &'a str)> {
    cell.clear();
    let mut rest = text.trim_start();
    let (mut may_quote, mut is_quoted) = (true, false);
    while let Some(c) = rest.chars().next().filter(|&c| !ends(c)) {
        rest = &rest[c.len_utf8()..];
        if may_quote && matches!(c, '\'' | '"') {
            let inner;
            (inner, rest) = unquote(rest, c)?;
            match cell.is_empty() && !rest.trim_start().starts_with(OPERATORS) {
                true => *cell = inner,
                false => cell.extend(["\"", &inner.replace('"', "\"\""), "\""]),
            }
            (may_quote, is_quoted) = (false, true);
        } else {
            cell.push(c);
            may_quote = OPERATORS.contains(&c) || (may_quote && c.is_whitespace());
        }
    }
    cell.truncate(cell.trim_end().len());
    Ok((is_quoted, rest))
}

/// The text up to the closing `quote`, with backslash escapes undone, and what follows it.
fn unquote(text: &str, quote: char) -> Result<(String, &str)> {
    let mut inner = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => inner.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ if c == quote => return Ok((inner, chars.as_str())),
            _ => inner.push(c),
        }
    }
    refuse!("a quote opens on this line and never closes")
}
