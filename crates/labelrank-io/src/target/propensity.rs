//! The chance with which a score was logged.

use crate::error::{Error, Result};
use crate::options::ReadOptions;
use crate::per_label::{LabelNames, paired_columns};
use crate::table::{Field, Row, Table};
use crate::wording::purpose;

/// The column of a long table, if the options name one.
pub fn propensity_column(table: &Table, options: &ReadOptions) -> Result<Option<Field>> {
    options.propensity.as_ref().map(|name| table.require(name, purpose("propensity"))).transpose()
}

/// Each label's column in a wide table. One that is no pattern serves all.
pub(super) fn columns(
    table: &Table,
    names: &LabelNames,
    options: &ReadOptions,
) -> Result<Vec<Field>> {
    match &options.propensity {
        None => Ok(Vec::new()),
        Some(name) if name.contains('*') => {
            paired_columns(table, names, std::slice::from_ref(name), "propensity", |_| false)
        }
        Some(name) => {
            (0..names.labels.count()).map(|_| table.require(name, purpose("propensity"))).collect()
        }
    }
}

/// The chance beside a score.
pub(super) fn read(field: &Field, row: &Row) -> Result<f64> {
    let cause = match field.number(row)? {
        Some(chance) if chance > 0.0 && chance <= 1.0 => return Ok(chance),
        Some(chance) if chance.is_nan() => {
            Error::new("the propensity is missing, but every score needs one")
        }
        _ => {
            Error::bad_cell(field.cell(row), "is not a chance above 0 and at most 1, such as 0.25")
        }
    };
    Err(field.place(row, cause))
}
