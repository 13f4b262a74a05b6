//! The out-of-fold rankings as CSV, in a form that `score` reads.

use std::path::Path;

use anyhow::Result;
use labelrank::evaluation::Report;
use labelrank_io::internal::TableWriter;
use labelrank_io::{Loaded, format_order};

use crate::files::Output;

/// Writes a row for each case, with columns for method, drop and repeat where there are several.
pub fn write(path: &Path, report: &Report, tested: &Loaded) -> Result<()> {
    let plan = &report.evaluation;
    let is_shown = [true, plan.methods.len() > 1, plan.drop.len() > 1, plan.repeats > 1, true];

    let mut file = Output::create(path)?;
    let mut writer = TableWriter::new(&mut file);
    let mut write_row = |cells: [&str; 5]| {
        let mut shown = cells.into_iter().zip(is_shown).filter(|&(_, is_shown)| is_shown);
        shown.try_for_each(|(cell, _)| writer.cell(cell))?;
        writer.end_row()
    };
    write_row([tested.conventions.id().unwrap_or("row"), "method", "drop", "repeat", "ranking"])?;
    for result in report.results.iter().filter(|result| result.options.is_some()) {
        for (rankings, repeat) in result.predictions.iter().zip(1usize..) {
            let (drop, repeat) = (result.drop.to_string(), repeat.to_string());
            for row in 0..rankings.n_rows() {
                let id = tested
                    .dataset
                    .ids()
                    .map_or_else(|| (row + 1).to_string(), |ids| ids[row].clone());
                let (order, offers) = (rankings.order(row), tested.dataset.features().offers());
                let count = offers.map_or(rankings.n_labels(), |offers| offers.labels(row).len());
                let ranking = format_order(tested.dataset.labels(), &order.as_slice()[..count]);
                write_row([&id, &result.method, &drop, &repeat, &ranking])?;
            }
        }
    }
    writer.finish()?;
    file.commit()
}
