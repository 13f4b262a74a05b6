//! The loops over deletions, repeats, folds and methods.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::effects::effects;
use super::fold::{Fold, Outcome, is_baseline};
use super::fold_results::{FoldResults, summarize};
use super::logged::TestedLog;
use super::own::{OwnResults, Screen};
use super::report::{DataSummary, MethodResult, Report, Scorecard};
use super::totals::{TestSet, Totals};
use super::unseen::UnseenLabels;
use super::{Evaluation, Folds, HoldOut, Measure, conclusion, deletion, measures};
use crate::base::{Error, Notice, Purpose, Result, Runtime, memory, stream};
use crate::data::{Dataset, Objective, Rankings, Scores, folds};
use crate::features::{no_order_in, prepare, units};
use crate::methods::{Method, Options};
use crate::model::Model;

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
    check_measurable(truth, Objective::Score)?;
    let dealt = &*truth.dealt()?;
    let rows = memory::collect(0..dealt.n_rows())?;
    let mut test_set = TestSet::new(dealt, units(dealt, &rows)?.as_deref(), top, false)?;
    runtime.install(|| {
        test_set.log = TestedLog::new(dealt, 0, runtime)?;
        let mut totals = Totals::new(&test_set)?;
        let mut ranks = memory::with_capacity(rows.len() * predictions.n_labels())?;
        rows.iter().for_each(|&row| ranks.extend_from_slice(predictions.row(dealt.origin(row))));
        let rankings = Rankings { n_labels: predictions.n_labels(), ranks };
        let outcome = Outcome { uses_features: true, ..Outcome::new(rankings) };
        totals.record(&rows, &outcome)?;
        let metrics = totals.metrics(&[], None);
        let untold =
            Vec::from_iter(metrics.iter().filter(|it| !it.is_told()).map(|it| it.name.clone()));
        let notices = [
            Notice::of_picks(top, truth.labels().count()),
            truth.weights_notice(),
            test_set.log.as_ref().map(|it| it.notice.clone()),
            (!untold.is_empty()).then_some(Notice::Untried(untold)),
        ];
        Ok(Scorecard {
            data: DataSummary::new(truth),
            metrics,
            notices: notices.into_iter().flatten().collect(),
        })
    })
}

fn check_measurable(data: &Dataset, objective: Objective) -> Result<()> {
    match (0..data.n_rows()).any(|row| data.is_usable(row) || data.is_usable_for(row, objective)) {
        true => Ok(()),
        false => Err(no_order_in(data)),
    }
}

/// Runs in the caller's thread pool.
pub(super) fn evaluate(
    plan: &Evaluation,
    data: &Dataset,
    test: Option<&Dataset>,
    runtime: &Runtime,
) -> Result<Report> {
    let given = test.unwrap_or(data);
    let unseen = (plan.hold_out == HoldOut::Labels).then(|| UnseenLabels::new(plan, data, given));
    let unseen = unseen.transpose()?;
    let tested = unseen.as_ref().map_or(given, |unseen| &unseen.tested);
    let trains_on_all = test.is_some() || unseen.is_some();
    let has_scores = data.scores().and(tested.scores()).is_some();
    let learns_scores = |options: &Options| options.objective_for(data) == Objective::Score;
    let has_outcomes = plan.methods.iter().any(learns_scores);
    let needs_order = !has_outcomes || !plan.methods.iter().all(learns_scores);
    check_measurable(data, if needs_order { Objective::Order } else { Objective::Score })?;
    check_measurable(tested, Objective::Score)?;
    if !has_scores && plan.methods.iter().any(|it| it.method == Method::ConstantScore) {
        return Err(Error::naming("method", "constant-score needs data with {scores}".into()));
    }
    for decision in plan.decisions() {
        [data, tested].into_iter().try_for_each(|data| decision.check_data(data, has_outcomes))?;
    }
    let mut contestants = contestants(plan, has_scores);
    let (n_fitted, n_methods) =
        (contestants.len(), contestants.iter().filter(|it| !is_baseline(it)).count());
    let all_rows = memory::collect(0..data.n_rows())?;
    let groups = units(tested, &memory::collect(0..tested.n_rows())?)?;
    let groups = groups.as_deref();
    let own = (plan.hold_out == HoldOut::Results)
        .then(|| OwnResults::new(plan, tested, groups))
        .transpose()?;
    if own.is_some() {
        contestants.extend_from_within(..n_methods);
    }
    let tested = own.as_ref().map_or(tested, |own| &own.tested);
    let mut test_set = TestSet::new(
        tested,
        groups,
        &plan.top,
        plan.methods.iter().any(|options| options.confidence.is_some()),
    )?;
    if plan.hold_out == HoldOut::Cases {
        test_set.log = TestedLog::new(tested, plan.seed, runtime)?;
    }
    test_set.decisions = plan.decisions();
    test_set.n_methods = n_methods.max(1);
    let split = |repeat| match (&unseen, test) {
        (Some(unseen), _) => Ok(unseen.tests()),
        (_, Some(_)) => Ok(vec![memory::collect(0..tested.n_rows())?]),
        _ => test_folds(plan, data, groups, repeat),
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
    let mut notices = Vec::from_iter(Notice::of_picks(&plan.top, n_labels));
    if tested.groups().is_none() && groups.is_some() {
        let n_rows = tested.n_rows();
        notices.push(Notice::Units { n_rows, n_units: folds::units(n_rows, groups).1 });
    }
    notices.extend(
        data.weights_notice().into_iter().chain(test_set.log.as_ref().map(|it| it.notice.clone())),
    );
    for &drop in &plan.drop {
        let open = |_| FoldResults::new(&test_set, plan.repeats);
        let mut gathered: Vec<FoldResults> = contestants.iter().map(open).collect::<Result<_>>()?;
        for repeat in 0..plan.repeats {
            let tests: Vec<(usize, Vec<usize>)> = split(repeat)?.into_iter().enumerate().collect();
            for tests in tests.chunks(at_once) {
                let outcomes = tests.par_iter().map(|(index, rows)| {
                    let step = repeat * n_folds + index;
                    let deletions = stream(plan.seed, Purpose::Deletion, step);
                    let deleted =
                        deletion::delete(data.observations(), drop, plan.drop_mode, deletions)?;
                    let deleted = &match &unseen {
                        Some(unseen) => unseen.hide(*index, deleted)?,
                        None => deleted,
                    };
                    memory::require_for::<usize>(2 * data.n_rows())?;
                    let train = if trains_on_all {
                        all_rows.clone()
                    } else {
                        folds::apart_from(data.n_rows(), groups, rows)
                    };
                    let importance = plan.importance.then_some((plan.seed, step));
                    let fold = Fold {
                        train_data: data,
                        plan,
                        deleted,
                        has_outcomes,
                        train,
                        test_set: &test_set,
                        test: rows,
                        importance,
                        own: own.as_ref(),
                    };
                    if needs_order && !fold.states_an_order() {
                        let advice = "use more rows, more folds or a smaller share to drop";
                        return Err(Error::Data(format!(
                            "fold {} leaves no usable row to train on; {advice}",
                            index + 1
                        )));
                    }
                    let outcomes = fold.run_all(&contestants[..n_fitted], &runtime.silent());
                    runtime.report("evaluating", done.fetch_add(1, Ordering::Relaxed) + 1, n_steps);
                    outcomes
                });
                for ((_, rows), outcomes) in
                    tests.iter().zip(outcomes.collect::<Vec<Result<Vec<Outcome>>>>())
                {
                    gathered
                        .iter_mut()
                        .zip(outcomes?)
                        .try_for_each(|(results, outcome)| results.enter(repeat, rows, outcome))?;
                }
            }
        }
        for notice in gathered.iter().flat_map(|results| &results.notices).filter(|it| {
            !matches!(it, Notice::WholeWeights | Notice::BiasedLog | Notice::Presolver(..))
        }) {
            let notice = Notice::FromFit {
                notice: notice.clone().into(),
                drop,
                is_from_fold: test.is_none(),
            };
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        results.extend(summarize(plan, (&contestants, n_fitted), gathered, drop, tested));
    }
    let least_drop = plan.drop.iter().copied().fold(1.0, f64::min);
    let compared = |it: &&MethodResult| {
        it.drop == least_drop && (!it.is_baseline || it.metric_of(Measure::ScoreError).is_some())
    };
    let untold = Vec::from_iter(results.iter().filter(compared).flat_map(MethodResult::untold));
    notices.extend((!untold.is_empty()).then_some(Notice::Untried(untold)));
    let is_shown =
        |it: &&mut MethodResult| plan.effects && !it.is_baseline && it.drop == least_drop;
    for result in results.iter_mut().filter(is_shown) {
        let Some(options) = result.options.clone() else { continue };
        let options = Options { confidence: None, assume: None, ..options };
        let prepared = prepare(
            data,
            (data.observations(), None),
            memory::copy(&all_rows)?,
            &options.recipe(data)?,
            None,
        )?;
        let model = Model::train(data, prepared, &options, false, &runtime.silent())?;
        result.effects = effects(&model, data.features(), plan.seed, &runtime.silent())?;
        result.tree = model.tree();
        result.tastes = model.tastes();
        if own.is_some() {
            result.screen = Screen::new(&model, data, &runtime.silent())?;
        }
    }
    let conclusion =
        conclusion::conclusion(&results, tested.scores().map(Scores::direction), plan.hold_out);
    Ok(Report {
        conclusion,
        data: DataSummary::new(given),
        training_data: test.map(|_| DataSummary::new(data)),
        evaluation: plan.clone(),
        n_folds,
        results,
        notices,
    })
}

/// The methods, then the baselines.
fn contestants(plan: &Evaluation, has_scores: bool) -> Vec<Options> {
    let mut constant = Options::new(Method::Constant).seed(plan.seed);
    constant.confidence = plan.methods.iter().find_map(|options| options.confidence);
    constant.assume = plan.methods.iter().find_map(|options| options.assume);
    let methods = plan.methods.iter().filter(|options| !is_baseline(options)).cloned();
    let by_score = has_scores.then(|| Options::new(Method::ConstantScore).seed(plan.seed));
    methods.chain([constant]).chain(by_score).collect()
}

fn test_folds(
    plan: &Evaluation,
    data: &Dataset,
    groups: Option<&[u32]>,
    repeat: usize,
) -> Result<Vec<Vec<usize>>> {
    let (n_rows, random) =
        (data.n_rows(), &mut stream(plan.seed, Purpose::EvaluationFolds, repeat));
    // At worst a list of its own for each row.
    memory::require_for::<[usize; 12]>(n_rows)?;
    let tests = match &plan.folds {
        Folds::Random(count) => folds::split(n_rows, groups, *count, random),
        Folds::LeaveOneOut => folds::split(n_rows, groups, n_rows, random),
        Folds::Given(fold_of) => {
            let fold_of = &Vec::from_iter((0..n_rows).map(|row| fold_of[data.origin(row)]));
            let mut fold_of_group = std::collections::HashMap::new();
            let mut grouped = data.groups().unwrap_or_default().iter().zip(fold_of);
            if let Some(row) = grouped
                .position(|(group, fold)| *fold_of_group.entry(group).or_insert(fold) != fold)
            {
                return Err(Error::row(
                    data.origin(row),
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
