//! WEKA's ARFF, and WEKA-LR's XARFF with its `RANKING` attribute.

use labelrank::ColumnKind;

use super::Declared;
use super::lines::Lines;
use super::row::{Row, RowSource};
use crate::error::refuse;
use crate::wording::quoted;
use crate::{Error, Result, limits};

/// Room for every feature and label, and for ids and the like.
const MAX_ATTRIBUTES: usize = 2 * labelrank::limits::MAX_FEATURES;

pub struct Arff {
    lines: Lines,
    line: String,
    /// What each attribute is worth where a sparse row omits it.
    defaults: Vec<String>,
}

/// Whether the text starts as ARFF does.
pub fn is_arff(mut start: Lines) -> Result<bool> {
    let mut line = String::new();
    while start.read(&mut line)? {
        if !is_comment(&line) {
            return Ok(["@relation", "@attribute"].iter().any(|word| after(word, &line).is_some()));
        }
    }
    // A long comment, as many published files have, may fill the whole preview.
    Ok(line.starts_with('%'))
}

fn is_comment(line: &str) -> bool {
    matches!(line.trim_start().chars().next(), None | Some('%'))
}

/// The rest of `text`, if it starts with `keyword` in any letter case.
fn after<'a>(keyword: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.trim_start().split_at_checked(keyword.len())?;
    let is_whole = !rest.starts_with(char::is_alphanumeric);
    (start.eq_ignore_ascii_case(keyword) && is_whole).then_some(rest.trim())
}

impl Arff {
    /// Reads the declarations, and returns the names as a row with what was declared of each.
    pub fn open(lines: Lines) -> Result<(Self, Row, Vec<Declared>)> {
        let mut arff = Self { lines, line: String::new(), defaults: Vec::new() };
        let (mut names, mut declared) = (Row::default(), Vec::new());
        while arff.next_line()? {
            let number = arff.lines.number();
            let fail = |error: Error| error.at_line(number);
            if let Some(rest) = after("@attribute", &arff.line) {
                let (name, kind, default) = attribute(rest).map_err(fail)?;
                if names.width() == 0 {
                    names.start(number);
                }
                names.push(&name);
                declared.push(kind);
                arff.defaults.push(default);
                limits::check("attributes", declared.len(), MAX_ATTRIBUTES)
                    .map_err(|error| fail(error.into()))?;
            } else if after("@data", &arff.line).is_some() && !declared.is_empty() {
                return Ok((arff, names, declared));
            } else if after("@relation", &arff.line).is_none() {
                let expected = if declared.is_empty() { "" } else { " or @data" };
                let found = quoted(&arff.line);
                return Err(fail(Error::new(format!(
                    "expected @attribute{expected}, found {found}"
                ))));
            }
        }
        refuse!("the ARFF file ends before its @data line")
    }

    fn next_line(&mut self) -> Result<bool> {
        while self.lines.read(&mut self.line)? {
            if !is_comment(&self.line) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn parse(&self, row: &mut Row) -> Result<()> {
        let line = self.line.trim();
        let Some(entries) = line.strip_prefix('{') else {
            // WEKA also takes tabs or spaces alone between values.
            let has_commas = line.contains(',') || self.defaults.len() == 1;
            let ends = |c: char| if has_commas { c == ',' } else { c.is_whitespace() };
            return each_value(line, ends, |value| row.push(value));
        };
        let mut cells = self.defaults.clone();
        let mut rest = entries.trim_start();
        while !rest.starts_with('}') {
            let (index, tail) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let Some(cell) = index.parse().ok().and_then(|index: usize| cells.get_mut(index))
            else {
                refuse!(
                    "expected an attribute's index or }} in a sparse row, found {}",
                    quoted(rest)
                );
            };
            rest = value(tail, |c| c == ',' || c == '}', cell)?;
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        cells.iter().for_each(|cell| row.push(cell));
        Ok(())
    }
}

impl RowSource for Arff {
    fn read(&mut self, row: &mut Row) -> Result<bool> {
        if !self.next_line()? {
            return Ok(false);
        }
        row.start(self.lines.number());
        self.parse(row).map_err(|error| error.at_line(row.line))?;
        Ok(true)
    }
}

/// An attribute's name, type and value in sparse rows.
fn attribute(text: &str) -> Result<(String, Declared, String)> {
    let mut name = String::new();
    let kind = value(text, |c| c.is_whitespace() || c == '{', &mut name)?.trim();
    let is_any = |words: &[&str]| words.iter().any(|word| after(word, kind).is_some());
    let (declared, default) = if kind.starts_with('{') {
        let first = list(kind)?.into_iter().next();
        (Declared::Kind(ColumnKind::Category), first.unwrap_or_default())
    } else if let Some(labels) = after("ranking", kind) {
        (Declared::Ranking(list(labels)?), String::new())
    } else if is_any(&["numeric", "real", "integer"]) {
        (Declared::Kind(ColumnKind::Number), "0".to_owned())
    } else if is_any(&["string", "date"]) {
        (Declared::Nothing, String::new())
    } else {
        refuse!(
            "attribute {} has the type {}; expected numeric, string, date, {{a,b}} or \
             RANKING {{a,b}}",
            quoted(&name),
            quoted(kind)
        );
    };
    Ok((name, declared, default))
}

fn list(text: &str) -> Result<Vec<String>> {
    let inside = text.strip_prefix('{').and_then(|rest| rest.rsplit_once('}'));
    let Some((inside, _)) = inside else {
        refuse!("expected a list such as {{a,b}}, found {}", quoted(text));
    };
    let mut values = Vec::new();
    each_value(inside, |c| c == ',', |value| values.push(value.to_owned()))?;
    Ok(values)
}

fn each_value(
    mut text: &str,
    ends: impl Fn(char) -> bool,
    mut take: impl FnMut(&str),
) -> Result<()> {
    let mut cell = String::new();
    loop {
        let rest = value(text, &ends, &mut cell)?;
        take(&cell);
        match rest.strip_prefix(&ends) {
            Some(next) => text = next,
            None => return Ok(()),
        }
    }
}

/// Overwrites `cell` with the first value of `text`, and returns the rest from its end mark on.
///
/// In a ranking such as `'hard rock'>pop`, a label keeps its quotes, in the form that the
/// ranking grammar reads.
fn value<'a>(text: &'a str, ends: impl Fn(char) -> bool, cell: &mut String) -> Result<&'a str> {
    const OPERATORS: [char; 3] = ['>', '=', '|'];
    cell.clear();
    let mut rest = text.trim_start();
    let mut may_quote = true;
    while let Some(c) = rest.chars().next().filter(|&c| !ends(c)) {
        let follows_space = text[..text.len() - rest.len()].ends_with(char::is_whitespace);
        rest = &rest[c.len_utf8()..];
        if c == '%' && follows_space {
            rest = "";
        } else if may_quote && matches!(c, '\'' | '"') {
            let inner;
            (inner, rest) = unquote(rest, c)?;
            match cell.is_empty() && !rest.trim_start().starts_with(OPERATORS) {
                true => *cell = inner,
                false => cell.extend(["\"", &inner.replace('"', "\"\""), "\""]),
            }
            may_quote = false;
        } else {
            cell.push(c);
            may_quote = OPERATORS.contains(&c) || (may_quote && c.is_whitespace());
        }
    }
    cell.truncate(cell.trim_end().len());
    Ok(rest)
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
