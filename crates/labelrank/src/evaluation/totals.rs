//! The running totals of one method's measures, and the metrics that follow from them.

use rayon::prelude::*;

use super::comparison::Comparison;
use super::estimate::{Difference, Metric, Ratio, Series};
use super::measures::Measure;
use super::report::Curves;
use super::verdict;
use crate::confidence::Confidence;
use crate::data::{Dataset, Direction, Rankings};
use crate::{Result, folds, memory};

/// More rows or groups than this are pooled into this many units for resampling.
const MAX_UNITS: usize = 2_000;
/// True and predicted ranks are counted in at most this many bands each.
const MAX_BANDS: usize = 100;
const BATCH: usize = 8_192;

/// What stays the same for all methods on one set of test rows.
pub(super) struct TestSet<'a> {
    pub data: &'a Dataset<'a>,
    reported: Vec<Measure>,
    /// The reported measures, then those that only curves need.
    measures: Vec<Measure>,
    unit_of: Vec<usize>,
    n_units: usize,
    largest_weight: f64,
}

impl<'a> TestSet<'a> {
    pub fn new(data: &'a Dataset<'a>, top: &[usize], has_confidence: bool) -> Result<Self> {
        let reported = Measure::reported(top, data.scores().is_some(), has_confidence);
        let for_curves =
            Measure::curves(data.labels().count()).filter(|measure| !reported.contains(measure));
        let measures = reported.iter().copied().chain(for_curves).collect();
        memory::require_for::<[usize; 4]>(data.n_rows())?;
        let (unit_of, n_units) = folds::units(data.n_rows(), data.groups());
        let largest_weight =
            (0..data.n_rows()).map(|row| data.weight(row)).fold(f64::MIN_POSITIVE, f64::max);
        let n_units = n_units.min(MAX_UNITS);
        Ok(Self { data, reported, measures, unit_of, n_units, largest_weight })
    }

    /// A row's weight, scaled so that sums cannot overflow.
    pub fn weight(&self, row: usize) -> f64 {
        self.data.weight(row) / self.largest_weight
    }

    fn direction(&self) -> Option<Direction> {
        self.data.scores().map(|scores| scores.direction())
    }
}

/// One method's sums of every measure over the rows tested so far.
pub(super) struct Totals<'a> {
    test_set: &'a TestSet<'a>,
    series: Vec<Series>,
    pub rank_counts: Vec<Vec<u64>>,
}

impl<'a> Totals<'a> {
    pub fn new(test_set: &'a TestSet<'a>) -> Result<Self> {
        memory::require_for::<Ratio>(test_set.n_units * test_set.measures.len())?;
        let empty =
            Series { by_unit: vec![Ratio::default(); test_set.n_units], by_fold: Vec::new() };
        let bands = test_set.data.labels().count().min(MAX_BANDS);
        Ok(Self {
            test_set,
            series: vec![empty; test_set.measures.len()],
            rank_counts: vec![vec![0; bands]; bands],
        })
    }

    /// Enters the predictions for one fold's rows. Runs in the caller's thread pool.
    pub fn record(
        &mut self,
        rows: &[usize],
        rankings: &Rankings,
        confidence: &[Confidence],
    ) -> Result<()> {
        let (test_set, n_labels, bands) =
            (self.test_set, rankings.n_labels(), self.rank_counts.len());
        // A row's values, and its comparison's order and gains.
        let row_size = 2 * (self.series.len() + n_labels);
        memory::require_for::<f64>(rows.len().min(BATCH) * row_size)?;
        let mut fold = vec![Ratio::default(); self.series.len()];
        for start in (0..rows.len()).step_by(BATCH) {
            let batch = (start..rows.len().min(start + BATCH)).into_par_iter().map(|at| {
                let (truth, scores) = (
                    test_set.data.observations().row(rows[at]),
                    test_set.data.scores().zip(Some(rows[at])),
                );
                let comparison =
                    Comparison::new(truth, scores, rankings.row(at), confidence.get(at));
                let values: Vec<_> =
                    test_set.measures.iter().map(|&measure| comparison.value(measure)).collect();
                (rows[at], values, comparison)
            });
            for (row, values, comparison) in batch.collect::<Vec<_>>() {
                let weight = test_set.weight(row);
                for ((series, fold), value) in self.series.iter_mut().zip(&mut fold).zip(values) {
                    let entry = value
                        .map_or_else(Ratio::default, |value| Ratio { sum: weight * value, weight });
                    series.by_unit[test_set.unit_of[row] % test_set.n_units].add(entry);
                    fold.add(entry);
                }
                let band = |rank: f64| (rank as usize - 1) * bands / n_labels;
                comparison
                    .rank_pairs()
                    .for_each(|(truth, rank)| self.rank_counts[band(truth)][band(rank)] += 1);
            }
        }
        self.series.iter_mut().zip(fold).try_for_each(|(series, fold)| {
            memory::reserve(&mut series.by_fold, 1)?;
            series.by_fold.push(fold);
            Ok(())
        })
    }

    /// The gap closed is the share of the `reference`'s regret that is saved.
    fn series(&self, measure: Measure, reference: Option<&Self>) -> Option<Series> {
        let Measure::GapClosed(k) = measure else {
            return Some(
                self.series[self.test_set.measures.iter().position(|&known| known == measure)?]
                    .clone(),
            );
        };
        let (own, gap) =
            (self.series(Measure::Regret(k), None)?, reference?.series(Measure::Regret(k), None)?);
        Some(own.pair(&gap, |own, gap| Ratio { sum: gap.sum - own.sum, weight: gap.sum }))
    }

    /// The reported measures that some row counts for, each compared with the best of `baselines`.
    pub fn metrics(&self, baselines: &[(&str, &Self)], reference: Option<&Self>) -> Vec<Metric> {
        let metric = |&measure: &Measure| {
            let series = self.series(measure, reference)?;
            let interval = series.interval().map(|ends| ends.map(|end| measure.clamp(end)));
            let difference = measure.sign(self.test_set.direction()).and_then(|sign| {
                let differences = baselines.iter().filter_map(|&(name, baseline)| {
                    let paired =
                        series.pair(&baseline.series(measure, reference)?, |own, other| Ratio {
                            sum: own.sum - other.sum,
                            ..other
                        });
                    let ends = paired.interval();
                    Some(Difference {
                        baseline: name.to_owned(),
                        mean: paired.mean()?,
                        interval: ends,
                        verdict: verdict::judge(measure, sign, interval, ends),
                    })
                });
                differences.min_by(|a, b| (sign * a.mean).total_cmp(&(sign * b.mean)))
            });
            Some(Metric {
                name: measure.name(),
                measure,
                mean: series.mean()?,
                std: series.std(),
                interval,
                difference,
            })
        };
        self.test_set.reported.iter().filter_map(metric).collect()
    }

    pub fn curves(&self) -> Curves {
        let mut curves = Curves { hit_rate: Vec::new(), regret: Vec::new() };
        for measure in Measure::curves(self.test_set.data.labels().count()) {
            let curve = if matches!(measure, Measure::HitRate(_)) {
                &mut curves.hit_rate
            } else {
                &mut curves.regret
            };
            curve.extend(self.series(measure, None).and_then(|series| series.mean()));
        }
        curves
    }
}
