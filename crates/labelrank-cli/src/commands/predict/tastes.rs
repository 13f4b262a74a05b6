//! Each unit's own tastes, as CSV or Parquet.

use std::collections::HashSet;
use std::io::Write;

use anyhow::Result;
use labelrank_io::Queries;
use labelrank_io::internal::TableWriter;

use super::Job;

/// A unit's row is that of its first case. Returns the number of cases.
pub fn write(
    job: &Job,
    queries: &mut Queries,
    mut writer: TableWriter<impl Write>,
) -> Result<usize> {
    let names = job.model.taste_names()?;
    let mut next = job.next_batch(queries, 2 * names.len())?;
    // Scores are a case's own, and tastes those of its whole unit.
    let group = queries
        .group_column()
        .filter(|_| job.model.direction().is_none() || queries.id_columns().is_empty())
        .map(str::to_owned);
    group
        .as_deref()
        .map_or_else(|| queries.id_columns(), |it| vec![it])
        .into_iter()
        .try_for_each(|name| writer.cell(name))?;
    for prefix in ["", "spread_"] {
        names.iter().try_for_each(|name| writer.number_header(&format!("{prefix}{name}")))?;
    }
    writer.end_row()?;
    let (mut written, mut n_cases) = (HashSet::new(), 0);
    while let Some(Ok((batch, _))) = next {
        let units = if group.is_some() { &batch.units } else { &batch.ids };
        let is_new = |&row: &usize| {
            units.as_ref().is_none_or(|all| all[row].is_empty() || written.insert(all[row].clone()))
        };
        let rows = Vec::from_iter((0..batch.features.n_rows()).filter(is_new));
        let observed = batch.observed.as_ref().map(|scores| scores.select(&rows)).transpose()?;
        for (&row, tastes) in rows.iter().zip(job.model.predict_tastes(
            &batch.features.select(&rows),
            observed.as_ref(),
            job.runtime,
        )?) {
            let cells = units.as_ref().map(|all| {
                if group.is_some() { vec![all[row].clone()] } else { queries.id_cells(&all[row]) }
            });
            cells.iter().flatten().try_for_each(|cell| writer.cell(cell))?;
            [0, 1]
                .into_iter()
                .flat_map(|part| tastes.iter().map(move |it| it[part]))
                .try_for_each(|it| writer.number(Some(it)))?;
            writer.end_row()?;
        }
        writer.flush()?;
        n_cases += batch.features.n_rows();
        next = job.next_batch(queries, 2 * names.len())?;
    }
    writer.finish()?;
    Ok(n_cases)
}
