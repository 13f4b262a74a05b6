//! Gathering each contestant's outcomes over the folds, and turning them into results.

use std::mem::discriminant;

use super::Evaluation;
use super::conclusion;
use super::decision_totals::DecisionTotals;
use super::estimate::Series;
use super::fold::{Outcome, is_baseline};
use super::measures::Measure;
use super::report::{Importance, MethodResult};
use super::totals::{TestSet, Totals};
use crate::base::{Notice, Result, memory};
use crate::data::{Dataset, Rankings};
use crate::methods::Options;

/// All that one contestant has gathered at one share of deleted labels.
pub(super) struct FoldResults<'a> {
    totals: Totals<'a>,
    decisions: DecisionTotals<'a>,
    predictions: Vec<Rankings>,
    importance: Vec<Series>,
    /// The first of each kind, since their figures differ from fold to fold.
    pub notices: Vec<Notice>,
}

impl<'a> FoldResults<'a> {
    pub fn new(test_set: &'a TestSet<'a>, repeats: usize) -> Result<Self> {
        let (n_rows, n_labels) = (test_set.data.n_rows(), test_set.data.labels().count());
        let blank = |_| Ok(Rankings { n_labels, ranks: memory::zeros(n_rows * n_labels)? });
        Ok(Self {
            totals: Totals::new(test_set)?,
            decisions: DecisionTotals::new(test_set),
            predictions: (0..repeats).map(blank).collect::<Result<_>>()?,
            importance: Vec::new(),
            notices: Vec::new(),
        })
    }

    pub fn enter(&mut self, repeat: usize, rows: &[usize], outcome: Outcome) -> Result<()> {
        self.totals.record(rows, &outcome)?;
        self.decisions.record(rows, &outcome.rows)?;
        let Rankings { n_labels, ranks } = &mut self.predictions[repeat];
        for (at, &row) in rows.iter().enumerate() {
            ranks[row * *n_labels..][..*n_labels].copy_from_slice(outcome.rankings.row(at));
        }
        self.importance.resize(outcome.importance.len(), Series::default());
        for (series, loss) in self.importance.iter_mut().zip(outcome.importance) {
            memory::reserve(&mut series.by_fold, 1)?;
            series.by_fold.push(loss);
        }
        for notice in outcome.notices {
            if self.notices.iter().all(|first| discriminant(first) != discriminant(&notice)) {
                self.notices.push(notice);
            }
        }
        Ok(())
    }
}

fn distinct_names(contestants: &[Options]) -> Vec<String> {
    let name = |(at, contestant): (usize, &Options)| {
        let name = contestant.method.to_string();
        let count = |among: &[Options]| {
            among.iter().filter(|other| other.method == contestant.method).count()
        };
        if count(contestants) > 1 {
            format!("{name} #{}", count(&contestants[..=at]))
        } else {
            name
        }
    };
    contestants.iter().enumerate().map(name).collect()
}

/// Contestants past the first `n_fitted` are the methods again, on strangers. Each is then its method's baseline.
pub(super) fn summarize(
    plan: &Evaluation,
    (contestants, n_fitted): (&[Options], usize),
    gathered: Vec<FoldResults>,
    drop: f64,
    data: &Dataset,
) -> Vec<MethodResult> {
    let mut names = distinct_names(&contestants[..n_fitted]);
    (n_fitted..contestants.len())
        .for_each(|at| names.push(format!("{} (strangers)", names[at - n_fitted])));
    let is_base = |at: usize| at >= n_fitted || is_baseline(&contestants[at]);
    let all = || {
        contestants
            .iter()
            .zip(&names)
            .zip(&gathered)
            .map(|((contestant, name), folds)| (contestant, name.as_str(), &folds.totals))
    };
    let baselines: Vec<_> = all()
        .filter(|entry| is_baseline(entry.0))
        .map(|(_, name, totals)| (name, totals))
        .collect();
    let fixed = contestants.iter().position(|it| is_baseline(it) && it.learns_scores());
    let reference = fixed.map(|at| &gathered[at].totals);
    let gap = reference.and_then(|totals| totals.series(Measure::Regret(1), None));
    let fixed = fixed.map(|at| (names[at].as_str(), &gathered[at].decisions));
    let measure = |(at, folds): (usize, &FoldResults)| {
        let stranger =
            gathered.get(n_fitted + at).map(|it| [(names[n_fitted + at].as_str(), &it.totals)]);
        let baselines = stranger.as_ref().map_or(&baselines[..], |it| it);
        let (baselines, fixed) = if is_base(at) { (&[][..], None) } else { (baselines, fixed) };
        (folds.totals.metrics(baselines, reference), folds.decisions.results(fixed, gap.as_ref()))
    };
    let metrics = Vec::from_iter(gathered.iter().enumerate().map(measure));

    let results = contestants.iter().enumerate().zip(gathered).zip(metrics).map(
        |(((at, contestant), mut folds), (metrics, decisions))| {
            let losses = data
                .features()
                .columns()
                .iter()
                .chain(data.features().varying_columns())
                .zip(&folds.importance);
            let importance = losses.filter_map(|(column, series)| {
                Some(Importance {
                    column: column.name().to_owned(),
                    mean: series.mean()?,
                    std: series.std(),
                })
            });
            let mut importance: Vec<Importance> = importance.collect();
            importance.sort_by(|a, b| b.mean.total_cmp(&a.mean));
            MethodResult {
                method: names[at].clone(),
                options: match is_baseline(contestant) {
                    true => plan.methods.iter().find(|it| it.method == contestant.method).cloned(),
                    false => Some(contestant.clone()),
                },
                drop,
                is_baseline: is_base(at),
                verdict: conclusion::verdict(&metrics),
                metrics,
                decisions,
                score_bands: folds.decisions.score_bands(),
                curves: folds.totals.curves(folds.decisions.tries()),
                rank_counts: folds.totals.rank_counts,
                importance,
                effects: Vec::new(),
                tree: None,
                tastes: None,
                screen: None,
                predictions: folds.predictions,
            }
        },
    );
    results.collect()
}
