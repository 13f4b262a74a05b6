//! The running totals of one method's measures, and the metrics that follow from them.

use rayon::prelude::*;

use super::comparison::Comparison;
use super::decisions::DecisionKind;
use super::estimate::{Difference, Metric, Ratio, Series};
use super::fold::Outcome;
use super::logged::TestedLog;
use super::measures::{Measure, Unit};
use super::picks::{Charge, Picks};
use super::report::Curves;
use super::row_truth::RowTruth;
use super::tally::{Entry, Tally};
use super::verdict::{self, Verdict};
use crate::base::{Result, memory, mix};
use crate::data::{Dataset, Direction, folds, par10};

/// More units than this are pooled at random into this many.
const MAX_UNITS: usize = 2_000;
const LEVEL: f64 = 0.95;
/// True and predicted ranks are counted in at most this many bands each.
const MAX_BANDS: usize = 100;
const BATCH: usize = 8_192;

/// What stays the same for all methods on one set of test rows.
pub(super) struct TestSet<'a> {
    pub data: &'a Dataset<'a>,
    pub decisions: Vec<DecisionKind>,
    /// If rows lack scores, which are then estimated.
    pub log: Option<TestedLog>,
    /// The methods that each get a verdict.
    pub n_methods: usize,
    reported: Vec<Measure>,
    /// The reported measures, then those that only curves need.
    measures: Vec<Measure>,
    unit_of: Vec<usize>,
    n_units: usize,
    /// If not, a counted row is so many units.
    is_grouped: bool,
    largest_weight: f64,
}

impl<'a> TestSet<'a> {
    pub fn new(
        data: &'a Dataset<'a>,
        groups: Option<&[u32]>,
        top: &[usize],
        has_confidence: bool,
    ) -> Result<Self> {
        let reported = Measure::reported(top, data.scores().is_some(), has_confidence);
        let for_curves =
            Measure::curves(data.labels().count()).filter(|measure| !reported.contains(measure));
        let measures = reported.iter().copied().chain(for_curves).collect();
        memory::require_for::<[usize; 4]>(data.n_rows())?;
        let (mut unit_of, n_units) = folds::units(data.n_rows(), groups);
        if n_units > MAX_UNITS {
            unit_of
                .iter_mut()
                .for_each(|unit| *unit = (mix(*unit as u64) % MAX_UNITS as u64) as usize);
        }
        let largest_weight =
            (0..data.n_rows()).map(|row| data.weight(row)).fold(f64::MIN_POSITIVE, f64::max);
        let n_units = n_units.min(MAX_UNITS);
        Ok(Self {
            data,
            decisions: Vec::new(),
            log: None,
            n_methods: 1,
            is_grouped: groups.is_some(),
            reported,
            measures,
            unit_of,
            n_units,
            largest_weight,
        })
    }

    /// A row's weight, scaled so that sums cannot overflow.
    pub fn weight(&self, row: usize) -> f64 {
        self.data.weight(row) / self.largest_weight
    }

    fn direction(&self) -> Option<Direction> {
        self.data.scores().map(|scores| scores.direction())
    }

    pub fn tally(&self, measure: Measure) -> Tally {
        Tally::new(self.n_units, self.log.is_some() && measure.is_of_picks())
    }

    pub fn entry(&self, row: usize) -> Entry {
        let root = if self.is_grouped { 1.0 } else { self.data.count(row).max(1.0).sqrt() };
        Entry { unit: self.unit_of[row], weight: self.weight(row), root }
    }

    pub fn truth(&self, row: usize) -> Option<RowTruth<'_>> {
        RowTruth::new(self.data, row, self.log.as_ref())
    }

    /// Where the log never has the picks, they may come to anything in the range of its cells.
    fn interval(
        &self,
        measure: Measure,
        series: &Series,
        level: f64,
        is_difference: bool,
    ) -> Option<[f64; 2]> {
        let ([low, high], mean) = (series.interval(level)?, series.mean()?);
        let Some((overlap, log)) = series.overlap.zip(self.log.as_ref()) else {
            return Some([low, high]);
        };
        let [least, most] = log.ranges[usize::from(measure.unit() == Unit::Cost)];
        let room = match measure {
            Measure::GapClosed(_) | Measure::DecisionGap => [1.0; 2],
            Measure::MeanScore(_) | Measure::DecisionScore | Measure::DecisionCost
                if !is_difference =>
            {
                [mean - least, most - mean]
            }
            _ => [(most - least) / 2.0; 2],
        };
        Some([low - overlap.untried * room[0].max(0.0), high + overlap.untried * room[1].max(0.0)])
    }

    /// An estimate from a log may lie past all of its cells, where no mean can.
    fn clamp(&self, measure: Measure, value: f64) -> f64 {
        let (Some(log), Some(scores)) = (&self.log, self.data.scores()) else {
            return measure.clamp(value);
        };
        let is_charged = self.data.feature_seconds().is_some();
        let [least, most] = match (measure, scores.cutoff()) {
            (Measure::MeanScore(_) | Measure::DecisionScore, Some(cutoff)) => [0.0, par10(cutoff)],
            (Measure::MeanScore(_) | Measure::DecisionScore, None) if !is_charged => log.ranges[0],
            // A portfolio pays for several cells.
            (Measure::DecisionCost, _) => [log.ranges[1][0], f64::MAX],
            _ => return measure.clamp(value),
        };
        if least < most { value.clamp(least, most) } else { value }
    }

    /// Compared with the best of `baselines`; `None` if no row counts.
    pub fn metric<'b>(
        &self,
        measure: Measure,
        series: &Series,
        baselines: impl IntoIterator<Item = (&'b str, Series)>,
    ) -> Option<Metric> {
        let interval = self
            .interval(measure, series, LEVEL, false)
            .map(|ends| ends.map(|end| self.clamp(measure, end)));
        // Bonferroni's bound, since the best of several methods is lucky.
        let strict = 1.0 - (1.0 - LEVEL) / self.n_methods as f64;
        let difference = measure.sign(self.direction()).and_then(|sign| {
            let differences = baselines.into_iter().filter_map(|(name, baseline)| {
                let paired = series
                    .pair(&baseline, |own, other| Ratio { sum: own.sum - other.sum, ..other });
                let verdict = match paired.overlap.is_none_or(|it| it.suffices) {
                    true => verdict::judge(
                        measure,
                        sign,
                        series.interval(strict),
                        self.interval(measure, &paired, strict, true),
                    ),
                    false => Verdict::Unknown,
                };
                let interval = self.interval(measure, &paired, LEVEL, true);
                Some(Difference {
                    baseline: name.to_owned(),
                    mean: paired.mean()?,
                    interval,
                    verdict,
                })
            });
            // A baseline that the log cannot tell may seem the better one by luck.
            let is_unknown = |it: &Difference| it.verdict == Verdict::Unknown;
            differences.min_by(|a, b| {
                is_unknown(a).cmp(&is_unknown(b)).then((sign * a.mean).total_cmp(&(sign * b.mean)))
            })
        });
        let (name, mean, std) = (measure.name(), self.clamp(measure, series.mean()?), series.std());
        Some(Metric { name, measure, mean, std, interval, difference, overlap: series.overlap })
    }
}

/// The share of the regret `gap` that is saved.
pub(super) fn gap_closed(regret: &Series, gap: &Series) -> Series {
    regret.pair(gap, |own, gap| Ratio { sum: gap.sum - own.sum, weight: gap.sum })
}

/// One method's sums of every measure over the rows tested so far.
pub(super) struct Totals<'a> {
    test_set: &'a TestSet<'a>,
    series: Vec<Tally>,
    pub rank_counts: Vec<Vec<u64>>,
}

impl<'a> Totals<'a> {
    pub fn new(test_set: &'a TestSet<'a>) -> Result<Self> {
        memory::require_for::<[Ratio; 3]>(test_set.n_units * test_set.measures.len())?;
        let bands = test_set.data.labels().count().min(MAX_BANDS);
        Ok(Self {
            test_set,
            series: test_set.measures.iter().map(|&it| test_set.tally(it)).collect(),
            rank_counts: vec![vec![0; bands]; bands],
        })
    }

    /// Enters the predictions for one fold's rows. Runs in the caller's thread pool.
    pub fn record(&mut self, rows: &[usize], outcome: &Outcome) -> Result<()> {
        let Outcome { rankings, confidence, .. } = outcome;
        let (test_set, n_labels, bands) =
            (self.test_set, rankings.n_labels(), self.rank_counts.len());
        // A row's values, and its comparison's order and gains.
        let row_size = 5 * (self.series.len() + n_labels);
        memory::require_for::<f64>(rows.len().min(BATCH) * row_size)?;
        self.series.iter_mut().try_for_each(Tally::open_fold)?;
        for start in (0..rows.len()).step_by(BATCH) {
            let batch = (start..rows.len().min(start + BATCH)).into_par_iter().map(|at| {
                let (data, row) = (test_set.data, rows[at]);
                let charge = Charge::new(data, row, outcome.uses_features);
                let mut comparison = Comparison::new(
                    data.observations().row(row),
                    rankings.row(at),
                    confidence.get(at),
                );
                comparison.true_scores = data.scores().map_or(&[], |scores| scores.row(row));
                comparison.expected = outcome.rows.get(at);
                comparison.picks =
                    test_set.truth(row).map(|truth| Picks::new(truth, rankings.row(at), charge));
                comparison.first = outcome.first.get(at).map(Vec::as_slice);
                comparison.tied = outcome.tied.get(at).map(|ranks| ranks.as_slice());
                let values: Vec<_> =
                    test_set.measures.iter().map(|&measure| comparison.value(measure)).collect();
                (rows[at], values, comparison)
            });
            for (row, values, comparison) in batch.collect::<Vec<_>>() {
                for (series, value) in self.series.iter_mut().zip(values) {
                    value.into_iter().for_each(|value| series.enter(test_set.entry(row), value));
                }
                let band = |rank: f64| (rank as usize - 1) * bands / n_labels;
                comparison
                    .rank_pairs()
                    .for_each(|(truth, rank)| self.rank_counts[band(truth)][band(rank)] += 1);
            }
        }
        Ok(())
    }

    /// The gap closed is the share of the `reference`'s regret that is saved.
    pub fn series(&self, measure: Measure, reference: Option<&Self>) -> Option<Series> {
        let Measure::GapClosed(k) = measure else {
            return Some(
                self.series[self.test_set.measures.iter().position(|&known| known == measure)?]
                    .settle(),
            );
        };
        let (own, gap) =
            (self.series(Measure::Regret(k), None)?, reference?.series(Measure::Regret(k), None)?);
        Some(gap_closed(&own, &gap))
    }

    /// The reported measures that some row counts for, each compared with the best of `baselines`.
    pub fn metrics(&self, baselines: &[(&str, &Self)], reference: Option<&Self>) -> Vec<Metric> {
        let metric = |&measure: &Measure| {
            let others = baselines
                .iter()
                .filter_map(|&(name, it)| Some((name, it.series(measure, reference)?)));
            self.test_set.metric(measure, &self.series(measure, reference)?, others)
        };
        self.test_set.reported.iter().filter_map(metric).collect()
    }

    pub fn curves(&self, tries: Vec<f64>) -> Curves {
        let mut curves = Curves { hit_rate: Vec::new(), regret: Vec::new(), tries };
        for measure in Measure::curves(self.test_set.data.labels().count()) {
            let curve = if matches!(measure, Measure::HitRate(_)) {
                &mut curves.hit_rate
            } else {
                &mut curves.regret
            };
            // A curve ends where the log cannot tell.
            let is_next =
                matches!(measure, Measure::HitRate(k) | Measure::Regret(k) if k == curve.len() + 1);
            let series = self
                .series(measure, None)
                .filter(|it| is_next && it.overlap.is_none_or(|it| it.suffices));
            curve.extend(series.and_then(|series| series.mean()).map(|mean| measure.clamp(mean)));
        }
        curves
    }
}
