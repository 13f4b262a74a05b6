//! A column for each label, named by a pattern whose `*` stands for the label.

use super::LabelNames;
use super::names::stem;
use crate::error::{Error, Result};
use crate::table::{Field, Table};
use crate::wording::{listed, option, phrase, purpose, quoted};

/// Each label's column, in label order, among those that the `patterns` of the option `flag`
/// match and that are not `taken`.
pub fn paired_columns(
    table: &Table,
    names: &LabelNames,
    patterns: &[String],
    flag: &'static str,
    taken: impl Fn(usize) -> bool,
) -> Result<Vec<Field>> {
    names.complete(some_paired_columns(table, names, patterns, flag, taken)?).map_err(|absent| {
        let pattern = format!(" (with {})", listed(patterns));
        let error = Error::new(phrase![option(flag), " matches no column for ", absent, pattern]);
        error.at_line(table.header.line).in_file(table.name())
    })
}

/// The same, where a label may have none.
pub fn some_paired_columns(
    table: &Table,
    names: &LabelNames,
    patterns: &[String],
    flag: &'static str,
    taken: impl Fn(usize) -> bool,
) -> Result<Vec<Option<Field>>> {
    let in_header = |error: Error| error.at_line(table.header.line).in_file(table.name());
    let mut found: Vec<Option<Field>> = vec![None; names.labels.count()];
    for pattern in patterns {
        let matches = table.matching(pattern)?;
        if matches.is_empty() {
            return Err(table.lacks(pattern, purpose(flag)));
        }
        for field in matches.into_iter().filter(|&at| !taken(at)).map(|at| table.field(at)) {
            let name = field.name.clone();
            let in_column = |error: Error| in_header(error.in_column(&name));
            let Some(stem) = stem(pattern, &name) else {
                return Err(in_header(Error::new(phrase![
                    option(flag),
                    " needs a column for each label, so give a pattern in which one * stands for \
                     the label, not ",
                    quoted(pattern)
                ])));
            };
            let label = names.require(stem).map_err(|error| {
                let remedy = phrase!["; if the column is not needed, name it in `ignore`"];
                in_column(error.with_remedy(remedy))
            })?;
            if let Some(other) = found[label].replace(field).filter(|other| other.name != name) {
                let cause = format!("the column {} is for the same label", quoted(&other.name));
                return Err(in_column(Error::new(cause)));
            }
        }
    }
    Ok(found)
}
