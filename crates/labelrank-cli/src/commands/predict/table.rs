//! Predictions as CSV or Parquet.

use std::io::{self, Write};

use anyhow::Result;
use labelrank::{Advice, Confidence, Ranks, TiedRanks};
use labelrank_io::internal::{RankingFormat, TableWriter};
use labelrank_io::{Batch, Queries, format_order};

use super::{Format, Job};

/// Returns the number of rows written.
pub fn write(
    job: &Job,
    format: Format,
    queries: &mut Queries,
    writer: TableWriter<impl Write>,
) -> Result<usize> {
    let n_labels = job.model.labels().count();
    let mut sheet = Sheet { job, format, writer };
    // A fault in a small table then leaves no header behind.
    let mut next = job.next_batch(queries, n_labels)?;
    sheet.header(queries)?;
    let mut n_rows = 0;
    while let Some(answerable) = next {
        match &answerable {
            Ok((batch, advice)) => sheet.batch(queries, batch, advice)?,
            Err(error) => sheet.writer.failed_row(error)?,
        }
        sheet.writer.flush()?;
        n_rows += answerable.map_or(1, |it| it.0.features.n_rows());
        next = job.next_batch(queries, n_labels)?;
    }
    sheet.writer.finish()?;
    Ok(n_rows)
}

struct Sheet<'a, 'b, W: Write> {
    job: &'a Job<'b>,
    format: Format,
    writer: TableWriter<W>,
}

impl<W: Write> Sheet<'_, '_, W> {
    /// `None` if the columns hold scores.
    fn ranking_format(&self) -> Option<RankingFormat> {
        match self.format {
            Format::Ranking => Some(RankingFormat::Ranking),
            Format::Ranks => Some(RankingFormat::Ranks),
            Format::Scores | Format::Tastes => None,
        }
    }

    fn has_shortlist(&self) -> bool {
        self.job.has_confidence && self.format != Format::Scores
    }

    /// What stands before a label's name in the columns of scores, for each of [`numbers`].
    fn number_prefixes(&self) -> [Option<&'static str>; 4] {
        let decision = &self.job.decision;
        let has_costs = decision.cost_weight.or(decision.budget).is_some();
        let has_intervals = self.job.model.calibration().is_some();
        [
            Some(""),
            has_costs.then_some("cost_"),
            has_intervals.then_some("low_score_"),
            has_intervals.then_some("high_score_"),
        ]
    }

    fn header(&mut self, queries: &Queries) -> io::Result<()> {
        let Job { model, shown, decision, .. } = self.job;
        let names = model.labels().names();
        queries.id_columns().into_iter().try_for_each(|name| self.writer.cell(name))?;
        if let Some(format) = self.ranking_format() {
            self.writer.ranking_header(format, model.labels(), shown)?;
        } else {
            for prefix in self.number_prefixes().into_iter().flatten() {
                for &label in shown {
                    self.writer.number_header(&format!("{prefix}{}", names[label]))?;
                }
            }
        }
        if decision.explore {
            self.writer.number_header("propensity")?;
        }
        if decision.portfolio.is_some() {
            self.writer.cell("portfolio")?;
        }
        if decision.schedule {
            self.writer.cell("schedule")?;
            self.writer.cell("seconds")?;
        }
        if self.has_shortlist() {
            self.writer.cell("shortlist")?;
            for name in names {
                self.writer.rank_header(&format!("best_rank_{name}"))?;
                self.writer.rank_header(&format!("worst_rank_{name}"))?;
            }
        }
        if self.job.n_failed.is_some() {
            self.writer.cell("error")?;
        }
        self.writer.end_row()
    }

    fn batch(&mut self, queries: &Queries, batch: &Batch, advice: &[Advice]) -> Result<()> {
        let Job { model, runtime, .. } = self.job;
        let ties = self.job.ties(batch)?;
        let (rankings, confidence) = if self.has_shortlist() {
            let (rankings, confidence) = model.predict_confidence(&batch.features, runtime)?;
            (Some(rankings), confidence)
        } else {
            let rankings = advice.is_empty().then(|| model.predict(&batch.features, runtime));
            (rankings.transpose()?, Vec::new())
        };
        for row in 0..batch.features.n_rows() {
            if let Some(ids) = &batch.ids {
                queries.id_cells(&ids[row]).iter().try_for_each(|cell| self.writer.cell(cell))?;
            }
            let (available, ties) = (&self.job.available(batch, row), ties.get(row));
            if let Some(advice) = advice.get(row) {
                self.advice(available, advice, ties)?;
            } else if let Some(rankings) = &rankings {
                self.ranking(available, &rankings.ranks(row), ties)?;
            }
            if let Some(confidence) = confidence.get(row) {
                self.confidence(Some(confidence).filter(|_| self.job.has_shortlist(batch, row)))?;
            }
            if self.job.n_failed.is_some() {
                self.writer.cell("")?;
            }
            self.writer.end_row()?;
        }
        Ok(())
    }

    fn ranking(
        &mut self,
        available: &[usize],
        ranks: &Ranks,
        ties: Option<&TiedRanks>,
    ) -> io::Result<()> {
        let Some(format) = self.ranking_format() else { return Ok(()) };
        let job = self.job;
        let (order, ties) = (job.order(available, ranks), ties.map(TiedRanks::as_slice));
        self.writer.ranking(format, job.model.labels(), &job.shown, &order, ties)
    }

    fn advice(
        &mut self,
        available: &[usize],
        advice: &Advice,
        ties: Option<&TiedRanks>,
    ) -> io::Result<()> {
        let labels = self.job.model.labels();
        match self.format {
            Format::Scores => self.scores(available, advice)?,
            _ => self.ranking(available, &advice.ranks, ties)?,
        }
        if self.job.decision.explore {
            self.writer.number(advice.propensity)?;
        }
        if let Some(portfolio) = &advice.portfolio {
            self.writer.cell(&format_order(labels, portfolio))?;
        }
        if let Some(runs) = &advice.schedule {
            let order = Vec::from_iter(runs.iter().map(|run| run.label));
            let seconds = Vec::from_iter(runs.iter().map(|run| run.seconds.to_string()));
            self.writer.cell(&format_order(labels, &order))?;
            self.writer.cell(&seconds.join(" "))?;
        }
        Ok(())
    }

    /// As with ranks, a label past `--top` has empty cells.
    fn scores(&mut self, available: &[usize], advice: &Advice) -> io::Result<()> {
        let mut is_given = vec![false; advice.scores.len()];
        self.job
            .order(available, &advice.ranks)
            .into_iter()
            .for_each(|label| is_given[label] = true);
        let prefixes = self.number_prefixes();
        for kind in (0..prefixes.len()).filter(|&kind| prefixes[kind].is_some()) {
            for &label in &self.job.shown {
                self.writer.number(numbers(advice, label)[kind].filter(|_| is_given[label]))?;
            }
        }
        Ok(())
    }

    fn confidence(&mut self, confidence: Option<&Confidence>) -> io::Result<()> {
        let Some(confidence) = confidence else {
            self.writer.cell("")?;
            return (0..2 * self.job.model.labels().count()).try_for_each(|_| self.writer.rank(0));
        };
        self.writer.cell(&format_order(self.job.model.labels(), &confidence.shortlist))?;
        let mut ends = confidence.intervals.iter().flat_map(|ranks| [ranks.start(), ranks.end()]);
        ends.try_for_each(|&rank| self.writer.rank(rank))
    }
}

/// A label's expected score, its expected cost, and the ends of its interval.
fn numbers(advice: &Advice, label: usize) -> [Option<f64>; 4] {
    let cost = advice.costs.as_ref().map(|costs| costs[label]);
    let end = |end: usize| advice.score_intervals.as_ref().map(|all| all[label][end]);
    [Some(advice.scores[label]), cost, end(0), end(1)]
}
