//! WEKA's ARFF, and WEKA-LR's XARFF with its `RANKING` attribute.

mod attribute;
mod date;
mod syntax;

use self::attribute::Attribute;
use self::syntax::{Outline, after};
use super::lines::Lines;
use super::row::{Row, RowSource};
use super::source::Source;
use crate::error::{Error, Result, refuse};
use crate::limits;
use crate::wording::{counted, quoted};

struct Arff {
    lines: Lines,
    line: String,
    attributes: Vec<Attribute>,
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

/// Reads the declarations.
pub fn open(lines: Lines) -> Result<Source> {
    let mut arff = Arff { lines, line: String::new(), attributes: Vec::new() };
    let (mut names, mut declared) = (Row::default(), Vec::new());
    while arff.next_line()? {
        let number = arff.lines.number();
        let fail = |error: Error| error.at_line(number);
        if let Some(rest) = after("@attribute", Outline::new(&arff.line, usize::MAX).text) {
            let (attribute, kind) = Attribute::parse(rest).map_err(fail)?;
            if names.width() == 0 {
                names.start(number);
            }
            names.push(&attribute.name);
            declared.push(kind);
            arff.attributes.push(attribute);
            limits::check("attributes", declared.len(), limits::MAX_COLUMNS)
                .map_err(|error| fail(error.into()))?;
        } else if after("@data", &arff.line).is_some() && !declared.is_empty() {
            return Ok(Source { counts_rows: false, ..Source::records(arff, names, declared) });
        } else if after("@relation", &arff.line).is_none() {
            let expected = if declared.is_empty() { "" } else { " or @data" };
            let found = quoted(&arff.line);
            return Err(fail(Error::new(format!("expected @attribute{expected}, found {found}"))));
        }
    }
    refuse!("the ARFF file ends before its @data line")
}

impl Arff {
    fn next_line(&mut self) -> Result<bool> {
        while self.lines.read(&mut self.line)? {
            if !is_comment(&self.line) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn parse(&self, row: &mut Row) -> Result<()> {
        let expected = self.attributes.len();
        let may_end_in_percent = self.attributes[expected - 1].has_percent_sign();
        let mut line = Outline::new(&self.line, expected + usize::from(may_end_in_percent));
        row.weight = line.take_weight()?;
        if let Some(entries) = line.text.strip_prefix('{') {
            return self.parse_sparse(entries, row);
        }
        // WEKA also takes tabs or spaces alone between values.
        let has_commas = line.n_commas > 0 || expected == 1;
        let ends = |c: char| if has_commas { c == ',' } else { c.is_whitespace() };
        let mut found = 0;
        syntax::each_value(line.text, ends, |value, is_quoted| {
            let attribute = self.attributes.get(found);
            // A comma may end the row.
            found += usize::from(attribute.is_some() || !value.is_empty());
            attribute.map_or(Ok(()), |attribute| attribute.add_to(row, value, is_quoted))
        })?;
        if found == expected {
            return Ok(());
        }
        let cause =
            format!("the row has {}, but the header has {expected}", counted(found, "cell"));
        Err(match self.attributes.get(found) {
            Some(absent) => Error::new(cause).in_column(&absent.name),
            None => Error::new(cause + "; put a cell that holds the delimiter in double quotes"),
        })
    }

    fn parse_sparse(&self, entries: &str, row: &mut Row) -> Result<()> {
        let mut cells = vec![None; self.attributes.len()];
        let mut rest = entries.trim_start();
        while rest != "}" {
            let (index, tail) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            let Some(cell @ None) = index.parse().ok().and_then(|at: usize| cells.get_mut(at))
            else {
                refuse!(
                    "expected another attribute's index or a final }} in a sparse row, found {}",
                    quoted(rest)
                );
            };
            let mut value = String::new();
            let is_quoted;
            (is_quoted, rest) = syntax::value(tail, |c| c == ',' || c == '}', &mut value)?;
            *cell = Some((value, is_quoted));
            rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
        }
        self.attributes.iter().zip(cells).try_for_each(|(attribute, cell)| match cell {
            Some((value, is_quoted)) => attribute.add_to(row, &value, is_quoted),
            None => attribute.add_to(row, attribute.sparse_default(), true),
        })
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
