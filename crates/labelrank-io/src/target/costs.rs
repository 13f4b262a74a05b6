//! What it costs to use a label: for each case, or once for all.

use labelrank::{Costs, Features, Labels, Model};

use crate::conventions::Conventions;
use crate::error::{Error, Result, refuse};
use crate::options::ReadOptions;
use crate::per_label::{LabelNames, LabelRows, Reagents};
use crate::table::{Field, Row};
use crate::wording::{listed, phrase, purpose, quoted};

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

pub struct FixedCosts {
    pub of_labels: Vec<f64>,
    /// For each part and level, if the file has a row for each reagent.
    pub of_parts: Vec<Vec<f64>>,
}

/// Reads the file of fixed costs, if the options name one. It has a row for each label or, where
/// those have `parts`, for each reagent.
pub fn read_costs_file(
    labels: &Labels,
    parts: Option<&Features>,
    options: &ReadOptions,
) -> Result<Option<FixedCosts>> {
    let Some(path) = &options.costs_file else { return Ok(None) };
    let mut table = LabelRows::open(path, options)?;
    let costs = fixed_costs(&mut table, &LabelNames::new(labels, &options.scores), parts, options);
    costs.map(Some).map_err(|error| table.place(error))
}

/// The model with the prices in [`ReadOptions::costs_file`], if there is one, in place of its own.
pub fn with_costs_file(model: &Model, options: &ReadOptions) -> Result<Model> {
    if options.costs_column.is_some() && options.costs_file.is_none() {
        refuse!(["`costs_column` needs `costs_file`"]);
    }
    let scores = Conventions::of(model)?.scores.map(|it| it.names).unwrap_or_default();
    let parts = model
        .label_features()
        .filter(|_| model.labels().names()[0].contains(labelrank::internal::PART_SEPARATOR));
    match read_costs_file(model.labels(), parts, &ReadOptions { scores, ..options.clone() })? {
        Some(costs) => Ok(model.with_costs(&Costs::fixed(costs.of_labels)?)?),
        None => Ok(model.clone()),
    }
}

fn fixed_costs(
    table: &mut LabelRows,
    labels: &LabelNames,
    parts: Option<&Features>,
    options: &ReadOptions,
) -> Result<FixedCosts> {
    let field = match &options.costs_column {
        Some(name) => table.table.require(name, purpose("costs_column"))?,
        None => only_column(table)?,
    };
    let (rows, label, mut names, mut costs) = (table.read()?, &table.label, Vec::new(), Vec::new());
    for row in &rows {
        names.push(label.required_name(row)?.into_owned());
        costs.push(match read_cost(&field, row)? {
            cost if cost.is_nan() => {
                return Err(field
                    .place(row, Error::new("the cost is missing; write 0 if the label is free")));
            }
            cost => cost,
        });
    }
    let n_labels = labels.labels.count();
    if let Some(reagents) = Reagents::find(labels, parts, &label.name, &names)? {
        let of_parts = reagents.part_costs(&costs);
        let of_labels = (0..n_labels).map(|label| reagents.label_cost(label, &of_parts)).collect();
        return Ok(FixedCosts { of_labels, of_parts });
    }
    let mut found = vec![None; n_labels];
    for ((row, name), cost) in rows.iter().zip(&names).zip(costs) {
        if found[labels.require(name).map_err(|error| label.place(row, error))?]
            .replace(cost)
            .is_some()
        {
            return Err(label
                .place(row, Error::new(format!("the label {} has an earlier row", quoted(name)))));
        }
    }
    let of_labels = labels.complete(found).map_err(|absent| {
        Error::new(format!("there is no row for {absent}")).in_column(&label.name)
    })?;
    Ok(FixedCosts { of_labels, of_parts: Vec::new() })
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
