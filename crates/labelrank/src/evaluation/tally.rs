//! One measure's running sums, which settle into a series once all rows are in.

use super::estimate::{Overlap, Ratio, Series, Value};
use crate::base::{Result, memory};

/// A log cannot tell if the rows that have the picks are worth fewer than so many, and than this
/// share of all, or if it never has them for more than this share of the cases.
const MIN_ROWS: f64 = 10.0;
const MIN_SHARE: f64 = 0.5;
const MAX_UNTRIED: f64 = 0.1;
/// The inverse chances average 1. They fall short for lack of overlap if by more standard errors than this.
const BY_CHANCE: f64 = 3.0;

#[derive(Clone)]
pub(super) struct Tally {
    expected: Series,
    /// If the measure is estimated from a log.
    log: Option<Box<LogSums>>,
}

#[derive(Clone)]
struct LogSums {
    logged: Series,
    surprise: Series,
    doubt: f64,
}

/// Where a row counts.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub unit: usize,
    pub weight: f64,
    /// The root of the number of units that it is.
    pub root: f64,
}

impl Tally {
    pub fn new(n_units: usize, is_estimated: bool) -> Self {
        let empty = || Series { by_unit: vec![Ratio::default(); n_units], ..Series::default() };
        let log = is_estimated
            .then(|| Box::new(LogSums { logged: empty(), surprise: empty(), doubt: 0.0 }));
        Self { expected: empty(), log }
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Series> {
        let log = self.log.iter_mut().flat_map(|it| [&mut it.logged, &mut it.surprise]);
        [&mut self.expected].into_iter().chain(log)
    }

    pub fn open_fold(&mut self) -> Result<()> {
        self.all().try_for_each(|series| {
            memory::reserve(&mut series.by_fold, 1).map(|()| series.by_fold.push(Ratio::default()))
        })
    }

    pub fn enter(&mut self, Entry { unit, weight, root }: Entry, value: Value) {
        for (series, value) in self.all().zip([value.expected, value.logged, value.surprise]) {
            series.by_unit[unit].add(Ratio { sum: weight * value / root, weight: weight / root });
            series
                .by_fold
                .last_mut()
                .into_iter()
                .for_each(|fold| fold.add(Ratio { sum: weight * value, weight }));
        }
        self.log.iter_mut().for_each(|log| log.doubt += weight * value.doubt);
    }

    /// The mean surprise is a ratio of two sums. Each unit gets its part in that ratio's error.
    pub fn settle(&self) -> Series {
        let sums = self
            .log
            .as_deref()
            .and_then(|log| Some((log, log.logged.mean()?, log.surprise.mean()?)));
        let Some((LogSums { logged, surprise, doubt }, mean_logged, mean_surprise)) = sums else {
            return self.expected.clone();
        };
        let mean_logged = mean_logged.max(f64::MIN_POSITIVE);
        let usual = mean_surprise / mean_logged;
        let corrections = surprise.pair(logged, |own, logged| Ratio {
            sum: usual * own.weight + (own.sum - usual * logged.sum) / mean_logged,
            ..own
        });
        let worth = |part: fn(&Ratio) -> f64| {
            let (sum, squares) = logged
                .by_unit
                .iter()
                .map(part)
                .fold((0.0, 0.0), |sums, it| (sums.0 + it, sums.1 + it * it));
            sum * sum / f64::max(squares, f64::MIN_POSITIVE)
        };
        let (n_effective, n_all) = (worth(|unit| unit.sum), worth(|unit| unit.weight));
        let error = (n_effective.max(1.0).recip() - n_all.recip()).max(0.0).sqrt();
        let total: f64 = logged.by_fold.iter().map(|fold| fold.weight).sum();
        let untried = f64::max(doubt / total, 1.0 - mean_logged * (1.0 + BY_CHANCE * error));
        let suffices = n_effective >= MIN_ROWS.min(MIN_SHARE * n_all) && untried <= MAX_UNTRIED;
        let series =
            self.expected.pair(&corrections, |own, more| Ratio { sum: own.sum + more.sum, ..own });
        Series { overlap: Some(Overlap { n_effective, untried, suffices }), ..series }
    }
}
