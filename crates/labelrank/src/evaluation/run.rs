//! The loops over deletions, repeats, folds and methods.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::estimate::Series;
use super::fold::{Contestant, Fold, Outcome};
use super::ledger::{Exam, Ledger};
use super::report::{DataSummary, Importance, MethodResult, Report, Scorecard};
use super::{Evaluation, Folds, deletion, measures, verdict};
use crate::data::{Dataset, Rankings};
use crate::random::{Purpose, stream};
use crate::{Error, Method, Options, Result, Runtime, folds};

/// Folds of larger data run one at a time, each on all threads, to bound memory.
const PARALLEL_FOLD_CELLS: usize = 500_000;

/// Measures any tool's predictions, one for each row of `truth`, for the numbers of picks in `top`.
pub fn score(
    truth: &Dataset,
    predictions: &Rankings,
    top: &[usize],
    runtime: &Runtime,
) -> Result<Scorecard> {
    measures::check_picks(top)?;
    let (expected, found) =
        ((truth.n_rows(), truth.labels().count()), (predictions.n_rows(), predictions.n_labels()));
    if expected != found {
        let (rows, labels) = expected;
        return Err(Error::Data(format!(
            "the truth has {rows} rows of {labels} labels, but the predictions {} of {}",
            found.0, found.1
        )));
    }
    check_measurable(truth)?;
    let exam = Exam::new(truth, top, false);
    let mut ledger = Ledger::new(&exam);
    runtime.install(|| {
        ledger.record(&(0..truth.n_rows()).collect::<Vec<_>>(), predictions, &[]);
        Ok(Scorecard { data: DataSummary::new(truth), metrics: ledger.metrics(&[], None) })
    })
}

fn check_measurable(data: &Dataset) -> Result<()> {
    match (0..data.n_rows()).any(|row| data.is_usable(row)) {
        true => Ok(()),
        false => Err(crate::training::no_usable_row()),
    }
}

/// All that one contestant has gathered at one share of deleted labels.
struct Account<'a> {
    ledger: Ledger<'a>,
    predictions: Vec<Rankings>,
    importance: Vec<Series>,
    warning: Option<String>,
}

impl Account<'_> {
    fn enter(&mut self, repeat: usize, rows: &[usize], outcome: Outcome) {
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
        self.warning = self.warning.take().or(outcome.warning);
    }
}

/// Runs in the caller's thread pool.
pub(super) fn evaluate(
    plan: &Evaluation,
    data: &Dataset,
    test: Option<&Dataset>,
    runtime: &Runtime,
) -> Result<Report> {
    let tested = test.unwrap_or(data);
    check_measurable(data).and(check_measurable(tested))?;
    let contestants = contestants(plan, data.scores().and(tested.scores()).is_some());
    let exam = Exam::new(
        tested,
        &plan.top,
        plan.methods.iter().any(|options| options.confidence.is_some()),
    );
    let split = |repeat| {
        if test.is_some() {
            Ok(vec![(0..tested.n_rows()).collect()])
        } else {
            test_folds(plan, data, repeat)
        }
    };
    let n_folds = split(0)?.len();
    let (done, n_steps) = (AtomicUsize::new(0), plan.drop.len() * plan.repeats * n_folds);
    let n_labels = data.labels().count();
    let at_once =
        if data.n_rows() * (data.features().columns().len() + n_labels) <= PARALLEL_FOLD_CELLS {
            16
        } else {
            1
        };
    runtime.report("evaluating", 0, n_steps);

    let mut results = Vec::new();
    for &drop in &plan.drop {
        let blank = Rankings { n_labels, ranks: vec![0; tested.n_rows() * n_labels] };
        let open = |_| Account {
            ledger: Ledger::new(&exam),
            predictions: vec![blank.clone(); plan.repeats],
            importance: Vec::new(),
            warning: None,
        };
        let mut accounts: Vec<Account> = contestants.iter().map(open).collect();
        for repeat in 0..plan.repeats {
            let tests: Vec<(usize, Vec<usize>)> = split(repeat)?.into_iter().enumerate().collect();
            for tests in tests.chunks(at_once) {
                let outcomes = tests.par_iter().map(|(index, rows)| {
                    let step = repeat * n_folds + index;
                    let deletions = stream(plan.seed, Purpose::Deletion, step);
                    let observations =
                        &deletion::delete(data.observations(), drop, plan.drop_mode, deletions)?;
                    let train =
                        folds::complement(data.n_rows(), if test.is_some() { &[] } else { rows });
                    if !train.iter().any(|&row| data.is_usable_with(observations, row)) {
                        let advice = "use more rows, more folds or a smaller share to drop";
                        return Err(Error::Data(format!(
                            "fold {} leaves no usable row to train on; {advice}",
                            index + 1
                        )));
                    }
                    let importance = plan.importance.then_some((plan.seed, step));
                    let fold = Fold {
                        train_data: data,
                        observations,
                        train,
                        exam: &exam,
                        test: rows,
                        importance,
                    };
                    let outcomes = contestants
                        .iter()
                        .map(|contestant| fold.run(contestant, &runtime.silent()))
                        .collect();
                    runtime.report("evaluating", done.fetch_add(1, Ordering::Relaxed) + 1, n_steps);
                    outcomes
                });
                for ((_, rows), outcomes) in
                    tests.iter().zip(outcomes.collect::<Vec<Result<Vec<Outcome>>>>())
                {
                    accounts
                        .iter_mut()
                        .zip(outcomes?)
                        .for_each(|(account, outcome)| account.enter(repeat, rows, outcome));
                }
            }
        }
        results.extend(close(&contestants, accounts, drop, tested));
    }
    let conclusion = verdict::conclusion(&results);
    Ok(Report {
        conclusion,
        data: DataSummary::new(tested),
        evaluation: plan.clone(),
        n_folds,
        is_cross_validation: test.is_none(),
        results,
    })
}

/// The methods, then the baselines.
fn contestants(plan: &Evaluation, has_scores: bool) -> Vec<Contestant> {
    let mut constant = Options::new(Method::Constant).seed(plan.seed);
    constant.confidence = plan.methods.iter().find_map(|options| options.confidence);
    let methods = plan.methods.iter().filter(|options| options.method != Method::Constant).cloned();
    methods
        .chain([constant])
        .map(Contestant::Method)
        .chain(has_scores.then_some(Contestant::MeanScore))
        .collect()
}

fn test_folds(plan: &Evaluation, data: &Dataset, repeat: usize) -> Result<Vec<Vec<usize>>> {
    let (n_rows, random) =
        (data.n_rows(), &mut stream(plan.seed, Purpose::EvaluationFolds, repeat));
    let tests = match &plan.folds {
        Folds::Random(count) => folds::split(n_rows, data.groups(), *count, random),
        Folds::LeaveOneOut => folds::split(n_rows, data.groups(), n_rows, random),
        Folds::Given(fold_of) if fold_of.len() != n_rows => {
            return Err(Error::option(
                "folds",
                format!("has {} entries for {n_rows} rows", fold_of.len()),
            ));
        }
        Folds::Given(fold_of) => {
            let mut fold_of_group = std::collections::HashMap::new();
            let mut grouped = data.groups().unwrap_or_default().iter().zip(fold_of);
            if let Some(row) = grouped
                .position(|(group, fold)| *fold_of_group.entry(group).or_insert(fold) != fold)
            {
                return Err(Error::row(
                    row,
                    None,
                    "its group is also in another fold; a group must lie in one fold",
                ));
            }
            folds::split(n_rows, Some(fold_of), n_rows, random)
        }
    };
    if tests.len() < 2 {
        return Err(Error::Data(
            "cross-validation needs at least two rows, groups or folds, and there is only one"
                .into(),
        ));
    }
    Ok(tests)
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

fn close(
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
                    _ => None,
                },
                drop,
                is_baseline: contestant.is_baseline(),
                verdict: verdict::of(&metrics),
                metrics,
                curves: account.ledger.curves(),
                rank_counts: account.ledger.rank_counts,
                importance,
                warning: account.warning,
                predictions: account.predictions,
            }
        },
    );
    results.collect()
}
