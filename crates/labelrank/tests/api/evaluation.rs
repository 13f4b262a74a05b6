use labelrank::evaluation::{
    DropMode, Evaluation, Folds, Goal, Measure, Report, Unit, Verdict, drop_labels, score,
};
use labelrank::*;
use rand::RngExt;

use crate::synthetic::*;

fn measure<const N: usize>(truth: &Dataset, predicted: &[u16], names: [&str; N]) -> [f64; N] {
    let rows = vec![Ranks::new(predicted.to_vec()).unwrap(); truth.n_rows()];
    let card = score(truth, &Rankings::new(predicted.len(), rows).unwrap(), &[2], &Runtime::new())
        .unwrap();
    names.map(|name| (card.metric(name).unwrap().mean * 1e4).round() / 1e4)
}

fn run(plan: Evaluation, data: &Dataset) -> Report {
    plan.cross_validate(data, &Runtime::new()).unwrap()
}

fn lwd(k: usize) -> Evaluation {
    Evaluation::new([Options::new(Method::Lwd).neighbors(k)])
}

#[test]
fn the_slides_example_has_the_slides_measures() {
    let truth = from_ranks(1, vec![0.0], 4, &[2.0, 1.0, 3.0, 4.0]);
    let names = [
        "kendall_distance",
        "kendall_tau",
        "footrule_distance",
        "footrule",
        "spearman_distance",
        "spearman_rho",
    ];
    assert_eq!(measure(&truth, &[4, 1, 3, 2], names), [3.0, 0.0, 4.0, 0.0, 8.0, 0.2]);
}

#[test]
fn measures_use_the_observed_labels_mid_ranks_and_rows_with_a_pair() {
    // The first row is b = c > d with a unobserved; the second states nothing.
    let truth = from_ranks(1, vec![0.0; 2], 4, &[0.0, 1.0, 1.0, 2.0, 1.0, 1.0, 1.0, 1.0]);
    let names = [
        "kendall_tau",
        "footrule_distance",
        "spearman_rho",
        "hit_rate_at_1",
        "hit_rate_at_2",
        "reciprocal_rank",
    ];
    assert_eq!(measure(&truth, &[1, 3, 4, 2], names), [-1.0, 4.0, -0.866, 0.0, 1.0, 0.5]);
    // Gains (0, 1, 1) against the ideal (1, 1, 0).
    assert_eq!(measure(&truth, &[1, 3, 4, 2], ["ndcg", "unobserved_pick_rate"]), [0.6934, 0.5]);
}

fn scored(values: Vec<f64>, direction: Direction) -> Dataset<'static> {
    let features = Features::numeric(1, vec![0.0; values.len() / 3]).unwrap();
    let scores = Scores::new(3, values, direction).unwrap();
    Dataset::new(labels(3), features, scores.to_observations(Unranked::Unknown))
        .unwrap()
        .with_scores(scores)
        .unwrap()
}

#[test]
fn score_measures_pool_tied_rows() {
    let truth = scored(vec![11.0, 9.0, 3.0, 5.0, 5.0, 5.0], Direction::LowerIsBetter);
    let names = ["mean_score_at_1", "regret_at_1", "regret_at_2", "oracle_score"];
    assert_eq!(measure(&truth, &[1, 2, 3], names), [8.0, 4.0, 3.0, 4.0]);
}

#[test]
fn a_pick_without_a_score_is_estimated_by_the_inverse_chances_of_those_with_one() {
    let nan = f64::NAN;
    let rows =
        [[1.0, nan, nan], [1.0, nan, nan], [1.0, nan, nan], [5.0, nan, nan], [nan, 9.0, nan]];
    let chances = [0.9, 0.9, 0.9, 0.1, 0.5].map(|chance| [chance; 3]);
    let log = scored(rows.as_flattened().repeat(400), Direction::HigherIsBetter);
    let [plain] = measure(&log, &[1, 2, 3], ["mean_score_at_1"]);
    let log = log.with_propensities(chances.as_flattened().repeat(400)).unwrap();
    let [weighed] = measure(&log, &[1, 2, 3], ["mean_score_at_1"]);
    assert!((plain - 2.0).abs() < 0.02 && (weighed - 4.0).abs() < 0.02, "{plain} {weighed}");
}

#[test]
fn methods_are_compared_with_the_better_baseline_for_each_measure() {
    // The first label usually wins by a little, and the second sometimes by a lot.
    let data = scored(
        [2.0, 1.0, 0.0, 2.0, 1.0, 0.0, 2.0, 50.0, 0.0].repeat(10),
        Direction::HigherIsBetter,
    );
    let report = run(lwd(20).folds(Folds::LeaveOneOut), &data);
    let baseline =
        |name| report.results[0].metric(name).unwrap().difference.clone().unwrap().baseline;
    assert_eq!([baseline("kendall_tau"), baseline("regret_at_1")], ["constant", "constant-score"]);
    assert_eq!(report.results[2].metric("gap_closed_at_1").unwrap().mean, 0.0);
    assert!(
        (report.results[0].metric("gap_closed_at_1").unwrap().mean - (1.0 - 48.0 / 2.0)).abs()
            < 1e-9
    );
    assert_eq!(report.results[0].verdict, Some(Verdict::Worse));
}

#[test]
fn the_conclusion_says_whether_the_features_help() {
    assert!(run(lwd(10), &noisy(1, 200, 4)).conclusion.starts_with("The features help"));
    let noise = generate(1, 200, 4, |label, _, random| label as f64 + gumbel(random));
    assert!(run(lwd(10), &noise).conclusion.starts_with("The features do not help"));
}

#[test]
fn beating_a_baseline_that_leave_one_out_turned_against_each_row_is_not_help() {
    let ranks = [1.0, 2.0, 1.0, 2.0, 2.0, 1.0, 2.0, 1.0].repeat(10);
    let data = from_ranks(1, (0..40).map(f64::from).collect(), 2, &ranks);
    let report = run(lwd(1).folds(Folds::LeaveOneOut), &data);
    assert_eq!(report.results[1].metric("kendall_tau").unwrap().mean, -1.0);
    assert_eq!(report.results[0].verdict, Some(Verdict::Unclear));
}

#[test]
fn neither_a_test_row_nor_its_group_reaches_training() {
    let base = generate(2, 100, 4, |_, _, random| random.random());
    let twice: Vec<usize> = (0..200).map(|row| row % 100).collect();
    let data = near_copies(&base, &twice);
    let tau = |data: &Dataset| {
        run(lwd(1).folds(Folds::LeaveOneOut), data).results[0].metric("kendall_tau").unwrap().mean
    };
    assert_eq!(tau(&data), 1.0);
    let grouped = data.with_groups(twice.iter().map(|&row| row as u32).collect()).unwrap();
    assert!(tau(&grouped).abs() < 0.15);
    let straddling = lwd(1).folds(Folds::Given((0..200).map(|row| row / 100).collect()));
    assert!(
        straddling
            .cross_validate(&grouped, &Runtime::new())
            .unwrap_err()
            .to_string()
            .starts_with("row 101: its group")
    );
}

#[test]
fn repeats_do_not_narrow_an_interval() {
    let data = noisy(3, 60, 4);
    let [once, often] = [1, 5].map(|repeats| {
        run(lwd(5).folds(Folds::LeaveOneOut).repeats(repeats), &data).results[0]
            .metric("kendall_tau")
            .unwrap()
            .interval
            .unwrap()
    });
    assert!((once[0] - often[0]).abs() < 1e-9 && (once[1] - often[1]).abs() < 1e-9);
}

#[test]
fn a_report_is_the_same_on_one_thread_and_two() {
    let (plan, data) = (lwd(5).drop([0.0, 0.5]).repeats(2).importance(true), noisy(4, 100, 4));
    let [one, two] = [1, 2].map(|threads| {
        serde_json::json!(plan.cross_validate(&data, &Runtime::new().threads(threads)).unwrap())
    });
    assert_eq!(one, two);
}

#[test]
fn importance_is_near_zero_for_the_feature_that_plays_no_part() {
    let importance = run(lwd(10).importance(true), &noisy(5, 400, 4)).results.remove(0).importance;
    assert!(
        importance[1].mean > 0.15
            && importance[2].column == "x2"
            && importance[2].mean.abs() < 0.04
    );
}

#[test]
fn deletion_renumbers_what_is_left_and_top_keeps_true_positions() {
    let data = noisy(6, 500, 6);
    for mode in [DropMode::Random, DropMode::Top] {
        let left = drop_labels(data.observations(), 0.5, mode, 1).unwrap();
        let mut n_listed = 0;
        for (before, after) in data.observations().rows().zip(left.rows()) {
            let listed: Vec<usize> = (0..6).filter(|&label| after.lists(label)).collect();
            for &label in &listed {
                let rank =
                    1 + listed.iter().filter(|&&other| before.beats(other, label)).count() as u16;
                let expected = if mode == DropMode::Top {
                    before.interval(label)
                } else {
                    rank..=rank + 6 - listed.len() as u16
                };
                assert_eq!(after.interval(label), expected);
            }
            n_listed += listed.len();
        }
        assert!((n_listed as f64 / 3_000.0 - 0.5).abs() < 0.04);
    }
}

/// Rows of three run times, in which a missing one is a failure.
fn with_failures(values: Vec<f64>) -> Dataset<'static> {
    let features = Features::numeric(1, vec![0.0; values.len() / 3]).unwrap();
    let scores = Scores::new(3, values, Direction::LowerIsBetter).unwrap();
    let data = Dataset::new(labels(3), features, scores.to_observations(Unranked::Last));
    data.unwrap().with_scores(scores).unwrap()
}

#[test]
fn a_failed_pick_gets_the_worst_score_of_its_row() {
    let names = ["regret_at_1", "mean_score_at_1", "regret_at_2", "unobserved_pick_rate"];
    let row = vec![f64::NAN, 5.0, 9.0];
    assert_eq!(measure(&with_failures(row), &[1, 2, 3], names), [4.0, 9.0, 0.0, 0.0]);
}

#[test]
fn the_mean_score_baseline_counts_failures() {
    // The first label is a little faster when it finishes, which is seldom.
    let row = |row| [if row % 5 == 0 { 4.0 } else { f64::NAN }, 5.0, 9.0];
    let report = run(lwd(1), &with_failures((0..20).flat_map(row).collect()));
    let baseline = report.results.last().unwrap();
    assert_eq!(baseline.method, "constant-score");
    assert!((baseline.metric_of(Measure::Regret(1)).unwrap().mean - 0.2).abs() < 1e-12);
}

#[test]
fn the_conclusion_says_so_when_the_order_is_better_and_the_first_pick_worse() {
    // The first label mostly wins by a hair and else fails badly; the last two swap with the feature.
    let row = |row: usize| {
        let (c, d) = if row.is_multiple_of(2) { (0.5, 0.4) } else { (0.4, 0.5) };
        [if row / 2 % 10 < 7 { 1.01 } else { 0.0 }, 1.0, c, d]
    };
    let scores =
        Scores::new(4, (0..200).flat_map(row).collect(), Direction::HigherIsBetter).unwrap();
    let features =
        Features::numeric(1, (0..200).map(|row| f64::from(row % 2)).collect::<Vec<_>>()).unwrap();
    let data = Dataset::new(labels(4), features, scores.to_observations(Unranked::Unknown));
    let report = run(lwd(80), &data.unwrap().with_scores(scores).unwrap());
    assert_eq!(report.results[0].verdict, Some(Verdict::Worse));
    let answer = "The features help with the whole order, but the first pick is worse:";
    assert!(report.conclusion.starts_with(answer), "{}", report.conclusion);
}

#[test]
fn a_metric_knows_its_direction_and_unit() {
    let report = run(lwd(1).top([3]), &with_failures([1.0, 2.0, 3.0].repeat(4)));
    let measure = report.results[0].metric("mean_score_at_3").unwrap().measure;
    assert_eq!((measure, measure.unit()), (Measure::MeanScore(3), Unit::Score));
    assert_eq!(measure.title(), "Mean score of 3 picks");
    assert_eq!(measure.goal(report.data.direction), Goal::Low);
    assert_eq!(measure.goal(Some(Direction::HigherIsBetter)), Goal::High);
}
