//! What the page says for each kind of evaluation.

use labelrank::evaluation::{DropMode, Evaluation, Folds, Report};
use labelrank::{Method, Options, Runtime};
use labelrank_report::html;

use crate::support::{Sample, decisions_report, lwd};

/// The words of a section without their markup; `None` if the page has no such section.
fn section(report: &Report, id: &str) -> Option<String> {
    let page = html(report, "data", None);
    assert!(!page.contains("NaN") && !page.contains("inf%"), "{page}");
    let markup = page.split_once(&format!("<section id=\"{id}\">"))?.1.split_once("</section>")?.0;
    let texts = markup.split('<').filter_map(|part| Some(part.split_once('>')?.1));
    Some(texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn assert_says(report: &Report, id: &str, words: &str) {
    let text = section(report, id).unwrap();
    assert!(text.contains(words), "no \"{words}\" in: {text}");
}

fn tau(report: &Report, result: usize) -> String {
    let tau = report.results[result].metric("kendall_tau").unwrap();
    let [low, high] = tau.interval.unwrap();
    format!("{:.3} {low:.3} to {high:.3}", tau.mean).replace('-', "−")
}

#[test]
fn what_was_not_computed_has_no_section() {
    let report = Sample::new(4).report(Evaluation::new([lwd()]));
    for id in ["decisions", "scores", "missing", "coverage", "importance"] {
        assert_eq!(section(&report, id), None);
    }
    assert!(!section(&report, "picks").unwrap().contains("Regret"));
}

#[test]
fn the_comparison_is_at_the_least_share_whatever_their_order() {
    let plan = Evaluation::new([lwd()]).drop([0.5, 0.07, 0.07]).drop_mode(DropMode::Top);
    let report = Sample::new(4).report(plan);
    assert_says(&report, "methods", &format!("lwd {} better", tau(&report, 2)));
    assert_says(&report, "measures", &format!("Kendall tau&nbsp; ↑ {}", tau(&report, 0)));
    assert_says(&report, "reproduce", "7%, 50%, from the bottom of each ranking");
}

#[test]
fn with_scores_regret_leads_and_less_of_it_is_better() {
    let sample = Sample { score_unit: Some(100.0), ..Sample::new(5) };
    let report = sample.report(Evaluation::new([lwd()]).top([3]));
    let methods = section(&report, "methods").unwrap();
    let regret = methods.split_once("Kendall tau").unwrap().0;
    assert!(regret.contains("Regret of the first pick") && regret.contains("better −"), "{regret}");
    assert_says(&report, "picks", "constant-score");
    assert_says(&report, "measures", "Mean score of 3 picks&nbsp; ↓");
}

#[test]
fn each_decision_stands_beside_its_own_baseline() {
    let report = decisions_report(5);
    let cost = |result: usize| {
        let cost = report.results[result].decisions[3].metric("mean_cost").unwrap();
        let [low, high] = cost.interval.unwrap();
        format!("{:.3} {low:.3} to {high:.3}", cost.mean)
    };
    assert_says(&report, "decisions", &format!("Mean cost {} {}", cost(0), cost(3)));
    assert_says(&report, "decisions", "Portfolio of 2 against the best fixed portfolio");
    assert_says(&report, "decisions", "Score against cost");
    assert_says(&report, "decisions", "Regret against tries");
    assert!(!section(&report, "decisions").unwrap().contains("lwd"));
    assert_says(&report, "scores", "linear as expected");
    assert_says(&report, "coverage", "Score intervals");
}

#[test]
fn baselines_alone_make_a_report() {
    for methods in [vec![], vec![Options::new(Method::Constant)]] {
        let plan = Evaluation::new(methods).drop([0.0, 0.3]).importance(true);
        let report = Sample::new(2).report(plan);
        assert_says(&report, "methods", &format!("constant {} baseline", tau(&report, 0)));
        assert_says(&report, "ranks", "constant (baseline)");
    }
}

#[test]
fn one_method_under_two_settings_is_told_apart() {
    let methods = [lwd(), Options::new(Method::Constant), lwd().neighbors(9).seed(4)];
    let report = Sample::new(4).report(Evaluation::new(methods).seed(77));
    assert_says(&report, "methods", &format!("lwd #2 {}", tau(&report, 1)));
    assert_says(&report, "reproduce", "lwd #1 neighbors=5 lwd #2 neighbors=9 , seed=4");
    assert_says(&report, "reproduce", "Seed 77");
}

#[test]
fn the_rank_map_has_a_row_for_each_true_rank_that_occurs() {
    let mut report = Sample::new(4).report(Evaluation::new([]));
    report.results[0].rank_counts =
        [[3, 1, 0, 0], [1, 9, 0, 0], [0; 4], [0; 4]].map(Vec::from).into();
    assert_says(
        &report,
        "ranks",
        "86% of labels get their true rank. 75% 25% 10% 90% 1 1 2 2 Predicted",
    );
}

#[test]
fn with_many_labels_the_rank_map_gives_the_mean_error() {
    let report = Sample::new(20).report(Evaluation::new([lwd()]));
    let error = report.results[0].metric("footrule_distance").unwrap().mean / 20.0;
    assert_says(
        &report,
        "ranks",
        &format!("lwd On average, a label is about {error:.1} ranks off"),
    );
}

#[test]
fn coverage_that_no_row_can_check_is_said_to_be_unchecked() {
    let sample = Sample { n_observed: 3, ..Sample::new(10) };
    let report = sample.report(Evaluation::new([lwd().confidence(0.9)]));
    assert_says(&report, "coverage", "Shortlists could not be checked");
    assert_says(&report, "data", "label 1 18 label 2 18");
    assert!(html(&report, "data", None).contains(&report.notices[0].to_string()));
}

#[test]
fn a_single_test_row_gives_no_interval_and_no_verdict() {
    let (train, test) =
        (Sample::new(3).dataset(), Sample { n_rows: 1, ..Sample::new(3) }.dataset());
    let features =
        labelrank::Features::new(train.features().columns().to_vec(), 1, vec![0.5; 3]).unwrap();
    let test =
        labelrank::Dataset::new(test.labels().clone(), features, test.observations().clone())
            .unwrap();
    let plan = Evaluation::new([lwd()]).importance(true);
    let report = plan.test(&train, &test, &Runtime::new()).unwrap();
    assert_says(&report, "methods", "unclear");
    assert_says(&report, "reproduce", "separate training data");
    assert!(!section(&report, "importance").unwrap().contains('±'));
}

#[test]
fn scores_of_any_magnitude_give_short_numbers() {
    for unit in [0.0, 1e-300, 1e-5, 1e6, 1e149] {
        let sample = Sample { score_unit: Some(1.0), ..Sample::new(3) };
        let data = sample.dataset();
        let scores = (0..data.n_rows()).flat_map(|row| data.scores().unwrap().row(row));
        let scaled = scores.map(|score| score * unit).collect();
        let scaled =
            labelrank::Scores::new(3, scaled, labelrank::Direction::LowerIsBetter).unwrap();
        let plan = Evaluation::new([lwd()]).folds(Folds::Random(2));
        let report =
            plan.cross_validate(&data.with_scores(scaled).unwrap(), &Runtime::new()).unwrap();
        for id in ["methods", "picks", "measures"] {
            let text = section(&report, id).unwrap();
            let numbers = text.split(' ').filter(|word| word.ends_with(char::is_numeric));
            assert!(numbers.map(|number| number.chars().count()).max() <= Some(11), "{text}");
        }
    }
}

#[test]
fn control_characters_are_spelled_out() {
    let mut report = Sample::new(4).report(Evaluation::new([lwd()]));
    report.data.labels[0] = "a\0\x1b\x07".into();
    report.notices.push(labelrank::Notice::IgnoresLabelFeatures("\u{9b}"));
    let page = html(&report, "\x7f", Some("\x08"));
    assert!(page.contains(r"a\u{0}\u{1b}\u{7}"));
    assert!(!page.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()));
}
