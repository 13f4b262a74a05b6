//! What it costs to use a label: for each case, or once for all.

use labelrank::Labels;

use crate::error::{Error, Result, refuse};
use crate::options::ReadOptions;
use crate::per_label::{LabelNames, LabelRows};
use crate::table::{Field, Hints, Row, Table};
use crate::wording::{listed, phrase, purpose};

/// A cell's cost, or NaN if it is missing.
pub fn read_cost(field: &Field, row: &Row) -> Result<f64> {
    match field.number(row)? {
        None => Err(field.place(row, Error::bad_cell(field.cell(row), "is not a number"))),
        Some(cost) if cost < 0.0 => {
            Err(field.place(row, Error::new(format!("the cost {cost} is negative"))))
        }
        Some(cost) => Ok(cost),
    }
}

/// The cost beside a `score`. Only a label without a score may lack one.
pub(super) fn read_cost_of(score: f64, field: &Field, row: &Row) -> Result<f64> {
    let cost = read_cost(field, row)?;
    if cost.is_nan() && !score.is_nan() {
        let cause = "the cost is missing, but every score needs one; write 0 if it was free";
        return Err(field.place(row, Error::new(cause)));
    }
    Ok(cost)
}

/// Reads the file of fixed costs, if the options name one.
pub fn read_costs_file(labels: &Labels, options: &ReadOptions) -> Result<Option<Vec<f64>>> {
    let Some(path) = &options.costs_file else { return Ok(None) };
    let hints = Hints::new(options.costs_column.as_deref());
    let table = Table::open(path, &options.beside(), &hints)?;
    fixed_costs(table, labels, options).map(Some)
}

/// Each label's cost, from a table with a row for each.
fn fixed_costs(table: Table, labels: &Labels, options: &ReadOptions) -> Result<Vec<f64>> {
    let rows = LabelRows::new(table);
    let field = match &options.costs_column {
        Some(name) => rows.table.require(name, purpose("costs_column"))?,
        None => only_column(&rows).map_err(|error| error.in_file(rows.table.name()))?,
    };
    rows.read(&LabelNames::new(labels, &options.scores), |row| match read_cost(&field, row)? {
        cost if cost.is_nan() => {
            Err(field.place(row, Error::new("the cost is missing; write 0 if the label is free")))
        }
        cost => Ok(cost),
    })
}

fn only_column(rows: &LabelRows) -> Result<Field> {
    match <[Field; 1]>::try_from(rows.value_fields()) {
        Ok([field]) => Ok(field),
        Err(fields) if fields.is_empty() => {
            refuse!("there is one column, but the labels need one and their costs another")
        }
        Err(fields) => Err(Error::new(phrase![
            "several columns could hold the costs; name one in `costs_column`",
            format!(" (found: {})", listed(fields.iter().map(|field| &field.name)))
        ])),
    }
}
