//! Replaying campaigns on a table that has been measured, beside random cells.

use std::sync::atomic::{AtomicUsize, Ordering};

use rand::seq::IndexedRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::base::{Error, Purpose, Result, Runtime, memory, stream};
use crate::data::Dataset;
use crate::decide::{Aim, Candidates, Planner, Results, Search, figure};
use crate::math::{Matrix, critical_value};

const MAX_RUNS: usize = 1_000;

/// Campaigns that start from nothing, and look up the results of their batches in a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Campaign {
    /// It plans each batch.
    pub planner: Planner,
    /// The batches of a campaign, unless the table has fewer.
    pub batches: usize,
    /// The campaigns.
    pub repeats: usize,
}

/// A mean over the campaigns, in the unit of the scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MeanLoss {
    /// The mean.
    pub mean: f64,
    /// A 95% interval for more campaigns on this table; `None` after one.
    pub interval: Option<[f64; 2]>,
}

/// What is lost by stopping after a batch, and taking the label that then seems best.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Stage {
    /// The cells measured so far.
    pub n_measured: usize,
    /// The loss after planned cells.
    pub planned: MeanLoss,
    /// The loss after as many random cells, from which the same model names the labels.
    pub random: MeanLoss,
    /// The first minus the second.
    pub difference: MeanLoss,
    /// How often the label is truly among the best three: after planned cells, and after random ones.
    pub top_three: [f64; 2],
}

/// The result of a [`Campaign`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// One sentence on whether planning helps.
    pub conclusion: String,
    /// Under `general` a loss is that of one label's mean. Under `each` it is the mean of the cases' own.
    pub goal: Aim,
    /// The cells of a batch.
    pub batch: usize,
    /// The campaigns.
    pub repeats: usize,
    /// The cells that the table has measured.
    pub n_cells: usize,
    /// One for each batch.
    pub stages: Vec<Stage>,
}

impl MeanLoss {
    fn of(values: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let count = values.len() as f64;
        let mean = values.clone().sum::<f64>() / count;
        let error =
            (values.map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt();
        Self {
            mean,
            interval: (count > 1.0)
                .then(|| [-error, error].map(|it| mean + it * critical_value(count - 1.0, 0.95))),
        }
    }
}

/// The loss of the label that seems best among those whose gain is known, and 1 if it is among the
/// best three. Of several that seem equal, it is the mean.
fn judge(seeming: impl Iterator<Item = f64> + Clone, truth: &[f64]) -> [f64; 2] {
    let known = seeming.zip(truth).filter(|it| !it.1.is_nan());
    let [most, best] = known.clone().fold([f64::NAN; 2], |[a, b], it| [a.max(it.0), b.max(*it.1)]);
    let named = Vec::from_iter(known.filter(|it| it.0 == most).map(|it| *it.1));
    let is_in_three = |gain: f64| truth.iter().filter(|&&it| it > gain).nth(2).is_none();
    let share = (named.len() as f64).recip();
    named.iter().fold([0.0; 2], |[loss, hits], &gain| {
        [loss + share * (best - gain), hits + share * f64::from(is_in_three(gain))]
    })
}

/// A table whose holes cannot be run.
struct Truth {
    labels: Candidates,
    results: Results,
    /// Each label's mean gain, with the holes as the whole table leads one to expect.
    means: Vec<f64>,
}

impl Truth {
    fn new(data: &Dataset, runtime: &Runtime) -> Result<Self> {
        let labels = Candidates::of(data, &Planner::new(1))?;
        let mut results = Results::of(data, &labels)?;
        if results.n_measured() == 0 {
            return Err(Error::option(
                "campaign",
                "replays a measured table, but this has no score",
            ));
        }
        results.available.values_mut().fill(true);
        let filled =
            Search::new(data, &labels)?.fit(&results, Aim::General, runtime)?.filled(&results);
        let mut means = filled.column_means(|case| results.shares[case]);
        results.available = Matrix::new(
            results.n_labels(),
            memory::collect(results.scores.values().iter().map(|it| !it.is_nan()))?,
        );
        let usable = results.usable_labels();
        for (label, mean) in means.iter_mut().enumerate() {
            *mean *= if usable.contains(&label) { results.direction.sign() } else { f64::NAN };
        }
        Ok(Self { labels, results, means })
    }

    fn judge_each(&self, seeming: &Matrix) -> [f64; 2] {
        let (Results { scores, shares, direction, .. }, mut sums, mut total) =
            (&self.results, [0.0; 2], 0.0);
        for ((truth, seeming), share) in scores.rows().zip(seeming.rows()).zip(shares) {
            let gains = Vec::from_iter(truth.iter().map(|it| direction.sign() * it));
            let own = judge(seeming.iter().map(|it| direction.sign() * it), &gains);
            sums = [0, 1].map(|at| sums[at] + share * own[at]);
            total += share * f64::from(gains.iter().any(|it| !it.is_nan()));
        }
        sums.map(|it| it / total)
    }
}

impl Campaign {
    /// Twenty campaigns of twelve batches.
    pub fn new(planner: Planner) -> Self {
        Self { planner, batches: 12, repeats: 20 }
    }

    /// Only cells that have a score can be run.
    pub fn replay(&self, data: &Dataset, runtime: &Runtime) -> Result<Replay> {
        self.planner.check()?;
        for (name, count) in [("batches", self.batches), ("repeats", self.repeats)] {
            if !(1..=MAX_RUNS).contains(&count) {
                return Err(Error::option(
                    name,
                    format!("must be from 1 to {MAX_RUNS}, not {count}"),
                ));
            }
        }
        runtime.install(|| {
            let (truth, batch, n_done) =
                (Truth::new(data, runtime)?, self.planner.batch, AtomicUsize::new(0));
            let n_cells = truth.results.n_measured();
            let n_batches = self.batches.min(n_cells.div_ceil(batch));
            let run = |index: usize| {
                let judged = self.run(data, &truth, n_batches, index, runtime);
                runtime.report(
                    "replaying",
                    n_done.fetch_add(1, Ordering::Relaxed) + 1,
                    2 * self.repeats,
                );
                judged
            };
            let runs =
                (0..2 * self.repeats).into_par_iter().map(run).collect::<Result<Vec<_>>>()?;
            let stage = |at: usize| {
                let pairs = runs.chunks_exact(2).map(move |pair| [pair[0][at], pair[1][at]]);
                Stage {
                    n_measured: n_cells.min((at + 1) * batch),
                    planned: MeanLoss::of(pairs.clone().map(|it| it[0][0])),
                    random: MeanLoss::of(pairs.clone().map(|it| it[1][0])),
                    difference: MeanLoss::of(pairs.clone().map(|it| it[0][0] - it[1][0])),
                    top_three: [0, 1]
                        .map(|kind| MeanLoss::of(pairs.clone().map(|it| it[kind][1])).mean),
                }
            };
            let stages = Vec::from_iter((0..n_batches).map(stage));
            // Once all cells are measured, or random ones have found the best, planning cannot gain.
            let is_open = |it: &&Stage| {
                2 * it.n_measured <= n_cells && it.planned.mean.max(it.random.mean) > 0.0
            };
            let last = stages.iter().rfind(is_open).unwrap_or(&stages[0]);
            Ok(Replay {
                conclusion: conclusion(last),
                goal: self.planner.goal_for(data),
                batch,
                repeats: self.repeats,
                n_cells,
                stages,
            })
        })
    }

    /// Those with an even `index` are planned, and the others random.
    fn run(
        &self,
        data: &Dataset,
        truth: &Truth,
        n_batches: usize,
        index: usize,
        runtime: &Runtime,
    ) -> Result<Vec<[f64; 2]>> {
        let (goal, batch, n_labels) =
            (self.planner.goal_for(data), self.planner.batch, truth.results.n_labels());
        let (mut search, mut results, mut judged) =
            (Search::new(data, &truth.labels)?, truth.results.clone(), Vec::new());
        let mut random = stream(self.planner.seed, Purpose::Campaign, index);
        results.scores.values_mut().fill(f64::NAN);
        loop {
            let fit = search.fit(&results, goal, runtime)?;
            if results.n_measured() > 0 {
                judged.push(match goal {
                    Aim::General => judge(fit.means(&results).into_iter(), &truth.means),
                    Aim::Each => truth.judge_each(&fit.filled(&results)),
                });
            }
            let cells: Vec<usize> = if judged.len() == n_batches {
                return Ok(judged);
            } else if index.is_multiple_of(2) {
                fit.pick(goal, &results, batch, &mut random, runtime)?
                    .iter()
                    .map(|it| it.case * n_labels + it.label)
                    .collect()
            } else {
                let open = (0..results.n_cases() * n_labels)
                    .filter(|at| results.is_open(at / n_labels, at % n_labels));
                Vec::from_iter(open).sample(&mut random, batch).copied().collect()
            };
            cells
                .into_iter()
                .for_each(|at| results.scores.values_mut()[at] = truth.results.scores.values()[at]);
        }
    }
}

fn conclusion(stage: &Stage) -> String {
    let verdict = match stage.difference.interval {
        Some([_, high]) if high < 0.0 => "Planning helps",
        Some([low, _]) if low > 0.0 => "Planning does worse than random cells",
        _ => "It is unclear whether planning helps",
    };
    let size = stage.planned.mean.max(stage.random.mean) / 10.0;
    let [planned, random] = [stage.planned, stage.random].map(|it| figure(it.mean, size));
    format!(
        "{verdict}: after {} experiments it loses {planned}, and random cells lose {random}.",
        stage.n_measured
    )
}
