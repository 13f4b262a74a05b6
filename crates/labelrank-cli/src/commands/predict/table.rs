//! Predictions as CSV or Parquet.

use std::io::Write;

use anyhow::Result;
use labelrank::Confidence;
use labelrank_io::internal::{RankingFormat, TableWriter};
use labelrank_io::{Queries, format_order};

use super::Job;

/// Returns the number of rows written.
pub fn write(
    job: &Job,
    format: RankingFormat,
    queries: &mut Queries,
    mut writer: TableWriter<impl Write>,
) -> Result<usize> {
    let labels = job.model.labels();
    // A fault in a small table then leaves no header behind.
    let mut next = job.next_batch(queries, labels.count())?;
    queries.id_columns().into_iter().try_for_each(|name| writer.cell(name))?;
    writer.ranking_header(format, labels, &job.shown)?;
    if job.has_confidence {
        writer.cell("shortlist")?;
        for name in labels.names() {
            writer.rank_header(&format!("best_rank_{name}"))?;
            writer.rank_header(&format!("worst_rank_{name}"))?;
        }
    }
    writer.end_row()?;

    let mut n_rows = 0;
    while let Some(batch) = next {
        let mut write_row = |row: usize, ranks: &_, confidence: Option<&Confidence>| {
            if let Some(ids) = &batch.ids {
                queries.id_cells(&ids[row]).iter().try_for_each(|cell| writer.cell(cell))?;
            }
            writer.ranking(format, labels, &job.shown, &job.order(ranks))?;
            if let Some(confidence) = confidence {
                writer.cell(&format_order(labels, &confidence.shortlist))?;
                let mut ends =
                    confidence.intervals.iter().flat_map(|ranks| [ranks.start(), ranks.end()]);
                ends.try_for_each(|&rank| writer.rank(rank))?;
            }
            writer.end_row()
        };
        if job.has_confidence {
            let (all, confidence) = job.model.predict_confidence(&batch.features, job.runtime)?;
            (0..all.n_rows())
                .try_for_each(|row| write_row(row, &all.ranks(row), Some(&confidence[row])))?;
        } else {
            let all = job.model.predict(&batch.features, job.runtime)?;
            (0..all.n_rows()).try_for_each(|row| write_row(row, &all.ranks(row), None))?;
        }
        writer.flush()?;
        n_rows += batch.features.n_rows();
        next = job.next_batch(queries, labels.count())?;
    }
    writer.finish()?;
    Ok(n_rows)
}
