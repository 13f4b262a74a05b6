use labelrank::evaluation::{Evaluation, Folds, MethodResult, Report, Verdict, score};
use labelrank::*;

use crate::decisions::{dataset, forest, qualities, run_times, yields};

fn plan() -> Evaluation {
    Evaluation::new([forest()]).folds(Folds::Random(3))
}

fn run(plan: Evaluation, data: &Dataset) -> Report {
    plan.cross_validate(data, &Runtime::new()).unwrap()
}

fn mean(result: &MethodResult, decision: usize, name: &str) -> f64 {
    result.decisions[decision].metric(name).unwrap().mean
}

#[test]
fn a_budget_is_measured_against_the_mix_of_labels_that_spends_it() {
    let report = run(plan().cost_weights([100.0]).budgets([3.0]), &qualities(1_500, 1));
    let [method, _, fixed] = &report.results[..] else { panic!() };
    assert_eq!([method, fixed].map(|it| mean(it, 0, "mean_cost")), [1.0, 1.0]);
    assert!((mean(fixed, 1, "mean_cost") - 3.0).abs() < 1e-9);
    let difference = method.decisions[1].headline().unwrap().difference.as_ref().unwrap();
    let gain = mean(method, 1, "mean_score") - mean(fixed, 1, "mean_score");
    assert!((difference.mean - gain).abs() < 1e-9 && difference.verdict == Verdict::Better);

    let json = serde_json::to_value(&report).unwrap();
    let budget = &json["results"][0]["decisions"][1];
    assert_eq!((&budget["decision"], &budget["value"]), (&"budget".into(), &3.0.into()));
    assert_eq!(budget["metrics"]["mean_cost"]["mean"], mean(method, 1, "mean_cost"));
}

#[test]
fn tries_that_see_their_results_beat_the_best_fixed_ones() {
    let report = run(plan().portfolios([1, 2]).tries([3, 9]), &yields(300, 1));
    let [method, _, fixed] = &report.results[..] else { panic!() };
    for result in [method, fixed] {
        let first_pick = result.metric("regret_at_1").unwrap().mean;
        assert!((mean(result, 0, "regret") - first_pick).abs() < 1e-9);
        assert!((result.curves.tries[0] - first_pick).abs() < 1e-9);
        assert!(mean(result, 1, "regret") < 0.5 * result.curves.regret[1]);
        assert_eq!((result.curves.tries.len(), mean(result, 3, "regret")), (4, 0.0));
    }
    assert!(mean(method, 2, "regret") < 0.5 * mean(fixed, 2, "regret"));
}

#[test]
fn feature_time_is_charged_to_methods_and_can_push_a_run_past_the_cutoff() {
    let times = vec![10.0, 50.0, 60.0, 70.0, 95.0, 99.0, 99.0, 99.0];
    let times =
        Scores::new(4, times, Direction::LowerIsBetter).unwrap().with_cutoff(100.0).unwrap();
    let data = dataset(vec![0.0, 1.0], times).with_feature_seconds(vec![2.0, 6.0]).unwrap();
    let picks = Rankings::new(4, vec![Ranks::new(vec![1, 2, 3, 4]).unwrap(); 2]).unwrap();
    let card = score(&data, &picks, &[1], &Runtime::new()).unwrap();
    let means = ["mean_score_at_1", "oracle_score"].map(|name| card.metric(name).unwrap().mean);
    assert_eq!(means, [(12.0 + 1_000.0) / 2.0, (10.0 + 95.0) / 2.0]);

    let free = run(plan().schedule(true), &run_times(300, 1));
    let data = run_times(300, 1).with_feature_seconds(vec![3.0; 300]).unwrap();
    let paid = run(plan().schedule(true), &data);
    let extra = |at| mean(&paid.results[at], 0, "regret") - mean(&free.results[at], 0, "regret");
    assert!((extra(0) - 3.0).abs() < 0.5 && extra(2) == 0.0, "{}", extra(0));
    let gap = paid.results[2].metric("regret_at_1").unwrap().mean;
    let closed = 1.0 - mean(&paid.results[0], 0, "regret") / gap;
    assert!((mean(&paid.results[0], 0, "gap_closed") - closed).abs() < 1e-9 && closed > 0.9);
}

#[test]
fn deleted_labels_take_their_scores_with_them() {
    let report = run(plan().drop([0.0, 0.97]), &qualities(900, 1));
    let error = |at: usize| report.results[at].metric("score_error").unwrap().mean;
    assert!(error(3) > error(0) + 0.01, "{} and {}", error(0), error(3));
    assert_eq!(error(5), error(2));
}

#[test]
fn rows_with_one_score_train_and_count_for_the_score_error() {
    let xs = Vec::from_iter((0..400).map(|row| f64::from(row) / 400.0));
    let cell = |at: usize| if at % 4 == at / 4 % 4 { 10.0 * xs[at / 4] } else { f64::NAN };
    let scores = Scores::new(4, (0..1_600).map(cell).collect(), Direction::HigherIsBetter);
    let data = dataset(xs, scores.unwrap());
    for result in run(plan().drop([0.0, 0.3]), &data).results.iter().filter(|it| !it.is_baseline) {
        let error = result.metric("score_error").unwrap();
        assert_eq!(error.difference.as_ref().unwrap().verdict, Verdict::Better);
        assert!(result.metric("kendall_tau").is_none());
        assert!(result.score_bands.iter().all(|band| (band.expected - band.mean).abs() < 1.5));
    }
}

#[test]
fn a_decision_that_cannot_be_measured_is_refused() {
    let cases = [
        (plan().budgets([1.0]), "budget needs data with --costs or --costs-file"),
        (plan().schedule(true), "schedule needs run times with a --cutoff"),
        (plan().tries([0]), "tries must be at least 1"),
        (
            Evaluation::new([Options::new(Method::Lwd)]).portfolios([2]),
            "portfolio needs a method with --objective score",
        ),
    ];
    for (plan, words) in cases {
        let error = plan.cross_validate(&yields(30, 1), &Runtime::new()).unwrap_err();
        assert_eq!(error.to_string(), words);
    }
}

#[test]
fn decisions_are_the_same_on_one_thread_and_two() {
    let (plan, data) = (plan().portfolios([2]).tries([2]).schedule(true), run_times(90, 1));
    let [one, two] = [1, 2].map(|threads| {
        let report = plan.cross_validate(&data, &Runtime::new().threads(threads)).unwrap();
        serde_json::to_string(&report).unwrap()
    });
    assert_eq!(one, two);
}
