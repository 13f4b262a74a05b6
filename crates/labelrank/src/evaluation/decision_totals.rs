//! The running totals of one method's decisions and expected scores.

use super::decision_row::{RowOutcome, most_tries};
use super::decisions::DecisionResult;
use super::estimate::Series;
use super::measures::Measure;
use super::report::ScoreBand;
use super::tally::Tally;
use super::totals::{TestSet, gap_closed};
use crate::base::{Result, memory};
use crate::evaluation::DecisionKind;

/// About this many scores of each repeat are kept for the bands.
const MAX_PAIRS: usize = 50_000;
const MAX_BANDS: usize = 10;
/// Fewer scores would give a band's tenths no meaning.
const BAND_SIZE: usize = 10;

pub(super) struct DecisionTotals<'a> {
    test_set: &'a TestSet<'a>,
    /// For each decision, for each of its measures; empty until a fold is recorded.
    series: Vec<Vec<Tally>>,
    /// The regret after each try.
    tries: Vec<Tally>,
    /// Expected and true scores.
    pairs: Vec<(f64, f64)>,
}

impl<'a> DecisionTotals<'a> {
    pub fn new(test_set: &'a TestSet<'a>) -> Self {
        let n_tries = most_tries(&test_set.decisions, test_set.data.labels().count());
        let tries = vec![test_set.tally(Measure::DecisionRegret); n_tries];
        Self { test_set, series: Vec::new(), tries, pairs: Vec::new() }
    }

    /// Enters one fold's rows, unless the method expects no scores.
    pub fn record(&mut self, rows: &[usize], outcomes: &[RowOutcome]) -> Result<()> {
        let (test_set, data) = (self.test_set, self.test_set.data);
        let Some(scores) = data.scores().filter(|_| !outcomes.is_empty()) else { return Ok(()) };
        self.series.resize(test_set.decisions.len(), Vec::new());
        for (at, (kind, all)) in test_set.decisions.iter().zip(&mut self.series).enumerate() {
            all.resize(kind.measures().len(), test_set.tally(Measure::DecisionScore));
            for (&measure, series) in kind.measures().iter().zip(all) {
                series.open_fold()?;
                for (&row, outcome) in rows.iter().zip(outcomes) {
                    let value = outcome.achieved[at].and_then(|achieved| achieved.value(measure));
                    value.into_iter().for_each(|value| series.enter(test_set.entry(row), value));
                }
            }
        }
        self.tries.iter_mut().try_for_each(Tally::open_fold)?;
        let stride = (data.n_rows() * data.labels().count()).div_ceil(MAX_PAIRS);
        for (&row, outcome) in rows.iter().zip(outcomes) {
            let weight = test_set.weight(row);
            for (total, regret) in self.tries.iter_mut().zip(&outcome.tries) {
                total.enter(test_set.entry(row), *regret);
            }
            if row % stride == 0 && weight > 0.0 {
                let pairs = outcome.scores.iter().copied().zip(scores.row(row).iter().copied());
                memory::reserve(&mut self.pairs, outcome.scores.len())?;
                self.pairs.extend(pairs.filter(|pair| !pair.1.is_nan()));
            }
        }
        Ok(())
    }

    /// `gap` is the regret of the best fixed label.
    pub fn results(
        &self,
        baseline: Option<(&str, &Self)>,
        gap: Option<&Series>,
    ) -> Vec<DecisionResult> {
        let result = |(at, &decision): (usize, &DecisionKind)| {
            let series = |totals: &Self, measure: Measure| {
                let summed = |measure: Measure| {
                    let place = decision.measures().iter().position(|&it| it == measure)?;
                    Some(totals.series.get(at)?[place].settle())
                };
                match measure {
                    Measure::DecisionGap => {
                        Some(gap_closed(&summed(Measure::DecisionRegret)?, gap?))
                    }
                    _ => summed(measure),
                }
            };
            let metric = |measure: Measure| {
                let other = baseline.and_then(|(name, it)| Some((name, series(it, measure)?)));
                self.test_set.metric(measure, &series(self, measure)?, other)
            };
            let gap = (decision == DecisionKind::Schedule).then_some(Measure::DecisionGap);
            let measures = decision.measures().iter().copied().chain(gap);
            DecisionResult { decision, metrics: measures.filter_map(metric).collect() }
        };
        self.test_set.decisions.iter().enumerate().take(self.series.len()).map(result).collect()
    }

    pub fn tries(&self) -> Vec<f64> {
        let told = self
            .tries
            .iter()
            .map(Tally::settle)
            .take_while(|it| it.overlap.is_none_or(|it| it.suffices));
        told.filter_map(|series| Some(series.mean()?.max(0.0))).collect()
    }

    /// Bands of about equal size. Equal expectations stay in one band.
    pub fn score_bands(&mut self) -> Vec<ScoreBand> {
        self.pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let size = self.pairs.len().div_ceil(MAX_BANDS).max(BAND_SIZE);
        let (mut rest, mut bands) = (self.pairs.as_mut_slice(), Vec::new());
        while !rest.is_empty() {
            let last = rest[size.min(rest.len()) - 1].0;
            let end = rest.partition_point(|pair| pair.0 <= last);
            let end = if rest.len() - end < BAND_SIZE { rest.len() } else { end };
            let band;
            (band, rest) = rest.split_at_mut(end);
            band.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
            bands.push(ScoreBand {
                expected: band.iter().map(|pair| pair.0).sum::<f64>() / end as f64,
                mean: band.iter().map(|pair| pair.1).sum::<f64>() / end as f64,
                range: [band[end / 10].1, band[end - 1 - end / 10].1],
            });
        }
        bands
    }
}
