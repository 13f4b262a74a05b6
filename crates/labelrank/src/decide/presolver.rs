//! A short run before the features, which spares their time on the cases that it solves.

use super::{Outlook, Run, time_taken};
use crate::data::{Dataset, par10};

/// Features that take less than this share of the cutoff, on average, need no presolver.
const WORTH_SPARING: f64 = 0.001;
/// The shares of the cutoff that it may get.
const SHARES: [f64; 6] = [0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03];
/// Its gain must be so many standard errors, since it is the best of many.
const MARGIN: f64 = 2.5;
const MIN_ROWS: usize = 20;

/// A held-out row: its weight, the PAR10 of its features and its schedule, and each label's own.
pub(crate) struct TimedRow {
    weight: f64,
    taken: f64,
    /// NaN where a label was not run.
    times: Vec<f64>,
}

/// The search for one, on a table whose features take time.
#[derive(Clone, Copy)]
pub(crate) struct Presolving<'a> {
    cutoff: f64,
    seconds: &'a [f64],
    presolved: Option<&'a [bool]>,
}

impl<'a> Presolving<'a> {
    /// `None` unless the features of these rows are worth sparing.
    pub fn of(data: &'a Dataset, rows: &[usize], cutoff: Option<f64>) -> Option<Self> {
        let (cutoff, seconds) = (cutoff?, data.feature_seconds()?);
        let spent: f64 = rows.iter().map(|&row| seconds[row]).sum();
        (spent >= WORTH_SPARING * cutoff * rows.len() as f64).then(|| Self {
            cutoff,
            seconds,
            presolved: data.presolved(),
        })
    }

    /// For a row of the table, whose labels take `times`.
    pub fn time(
        self,
        row: usize,
        weight: f64,
        outlook: &Outlook,
        times: &[f64],
    ) -> Option<TimedRow> {
        let mut taken = self.seconds[row];
        if !self.presolved.is_some_and(|all| all[row]) {
            let runs = outlook.schedule(&outlook.usable(|label| !times[label].is_nan()), taken)?;
            taken = time_taken(&runs, taken, self.cutoff, |label| times[label]);
        }
        Some(TimedRow { weight, taken, times: times.to_vec() })
    }

    /// The run that most surely saves time, if any does. `labels` are all, in the order that settles ties.
    pub fn best(self, rows: &[TimedRow], labels: &[usize]) -> Option<Run> {
        let cutoff = self.cutoff;
        // A delay also makes the latest successes fail. That is too rare to count, so it goes by their density.
        let share_of = |is_counted: &dyn Fn(&TimedRow) -> bool| {
            rows.iter().filter(|it| is_counted(it)).map(|it| it.weight).sum::<f64>()
        };
        let late =
            share_of(&|row| (cutoff / 2.0..cutoff).contains(&row.taken)) / share_of(&|_| true);
        let risk = (par10(cutoff) - cutoff) * late / (cutoff / 2.0);
        let sure_gain = |Run { label, seconds }: Run| {
            let gain = |row: &TimedRow| match row.times[label] {
                time if time <= seconds => row.taken - time,
                _ if row.taken < cutoff => -seconds,
                _ => 0.0,
            };
            let known = rows.iter().filter(|row| !row.times[label].is_nan());
            let total: f64 = known.clone().map(|row| row.weight).sum();
            // A rescued failure or two would otherwise be all of the mean and of its error.
            let capped = |row: &TimedRow| gain(row).min(0.1 * cutoff);
            let usual: f64 = known.clone().map(|row| row.weight / total * capped(row)).sum();
            let error = known
                .clone()
                .map(|row| (row.weight / total * (capped(row) - usual)).powi(2))
                .sum::<f64>()
                .sqrt();
            let is_sure = known.count() >= MIN_ROWS && usual - risk * seconds > MARGIN * error;
            is_sure.then_some(usual - risk * seconds)
        };
        let runs = labels
            .iter()
            .flat_map(|&label| SHARES.map(|share| Run { label, seconds: share * cutoff }));
        runs.filter_map(|run| Some((sure_gain(run)?, run)))
            .reduce(|best, it| if it.0 > best.0 { it } else { best })
            .map(|it| it.1)
    }
}
