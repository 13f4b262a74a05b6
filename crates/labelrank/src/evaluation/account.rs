//! Gathering each contestant's outcomes over the folds, and turning them into results.

use super::estimate::Series;
use super::fold::{Contestant, Outcome};
use super::ledger::{Exam, Ledger};
use super::report::{Importance, MethodResult};
use super::{Evaluation, verdict};
use crate::data::{Dataset, Rankings};
use crate::model::Notices;

/// All that one contestant has gathered at one share of deleted labels.
pub(super) struct Account<'a> {
    ledger: Ledger<'a>,
    predictions: Vec<Rankings>,
    importance: Vec<Series>,
    pub notices: Notices,
}

impl<'a> Account<'a> {
    pub fn new(exam: &'a Exam<'a>, repeats: usize) -> Self {
        let n_labels = exam.data.labels().count();
        let blank = Rankings { n_labels, ranks: vec![0; exam.data.n_rows() * n_labels] };
        Self {
            ledger: Ledger::new(exam),
            predictions: vec![blank; repeats],
            importance: Vec::new(),
            notices: Notices::default(),
        }
    }

    pub fn enter(&mut self, repeat: usize, rows: &[usize], outcome: Outcome) {
        self.ledger.record(rows, &outcome.rankings, &outcome.confidence);
        let Rankings { n_labels, ranks } = &mut self.predictions[repeat];
        for (at, &row) in rows.iter().enumerate() {
            ranks[row * *n_labels..][..*n_labels].copy_from_slice(outcome.rankings.row(at));
        }
        self.importance.resize(outcome.importance.len(), Series::default());
        for (series, loss) in self.importance.iter_mut().zip(outcome.importance) {
            series.by_unit.push(loss);
            series.by_fold.push(loss);
        }
        for (first, notice) in self.notices.iter_mut().zip(outcome.notices) {
            *first = first.take().or(notice);
        }
    }
}

fn distinct_names(contestants: &[Contestant]) -> Vec<String> {
    let name = |(at, contestant): (usize, &Contestant)| {
        let name = contestant.name();
        let count =
            |among: &[Contestant]| among.iter().filter(|other| other.name() == name).count();
        if count(contestants) > 1 {
            format!("{name} #{}", count(&contestants[..=at]))
        } else {
            name
        }
    };
    contestants.iter().enumerate().map(name).collect()
}

pub(super) fn close(
    plan: &Evaluation,
    contestants: &[Contestant],
    accounts: Vec<Account>,
    drop: f64,
    data: &Dataset,
) -> Vec<MethodResult> {
    let names = distinct_names(contestants);
    let all = || {
        contestants
            .iter()
            .zip(&names)
            .zip(&accounts)
            .map(|((contestant, name), account)| (contestant, name.as_str(), &account.ledger))
    };
    let baselines: Vec<_> = all()
        .filter(|entry| entry.0.is_baseline())
        .map(|(_, name, ledger)| (name, ledger))
        .collect();
    let reference =
        all().find(|entry| matches!(entry.0, Contestant::MeanScore)).map(|entry| entry.2);
    let metrics: Vec<_> = all()
        .map(|(contestant, _, ledger)| {
            ledger.metrics(if contestant.is_baseline() { &[] } else { &baselines }, reference)
        })
        .collect();

    let results = contestants.iter().zip(&names).zip(accounts).zip(metrics).map(
        |(((contestant, name), account), metrics)| {
            let losses = data.features().columns().iter().zip(&account.importance);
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
                method: name.clone(),
                options: match contestant {
                    Contestant::Method(options) if !contestant.is_baseline() => {
                        Some(options.clone())
                    }
                    Contestant::Method(baseline) => {
                        plan.methods.iter().find(|given| given.method == baseline.method).cloned()
                    }
                    Contestant::MeanScore => None,
                },
                drop,
                is_baseline: contestant.is_baseline(),
                verdict: verdict::of(&metrics),
                metrics,
                curves: account.ledger.curves(),
                rank_counts: account.ledger.rank_counts,
                importance,
                predictions: account.predictions,
            }
        },
    );
    results.collect()
}
