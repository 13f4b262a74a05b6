//! What a browser makes of the page, on a desktop and on a phone.

use labelrank::evaluation::{Evaluation, Folds};
use labelrank::{Method, Options};
use labelrank_report::html;
use serde_json::json;

use crate::browser::open;
use crate::support::{Sample, decisions_report, lwd, names};

#[test]
fn a_full_report_opens_with_its_conclusion_and_keeps_names_as_text() {
    let labels = ["<script>", "</svg><img src=x>", "R&amp;B \"live\"", "<!-- שלום"];
    let features = ["<script>alert(1)</script>", "\" onload=\"alert(1)", "'x' < y"];
    let sample = Sample {
        labels: labels.map(String::from).into(),
        features: features.map(String::from).into(),
        ..Sample::new(4)
    };
    let plan = Evaluation::new([lwd().confidence(0.9)]).drop([0.0, 0.3, 0.6]).importance(true);
    let report = sample.report(plan);
    let (title, command) = ("</title><script>.csv", "labelrank evaluate '</pre><script>.csv'");
    let Some(found) = open("full", &html(&report, title, Some(command))) else { return };

    assert_eq!(found["title"], format!("{title} – labelrank report"));
    assert_eq!(found["opening"], json!([title, report.conclusion]));
    let sections = "methods missing ranks picks coverage importance measures data reproduce";
    assert_eq!(found["sections"], json!(sections.split(' ').collect::<Vec<_>>()));
    assert_eq!(found["labels"], json!(labels));
    assert_eq!(found["features"], json!(features));
    assert_eq!(found["command"], json!([command]));
    assert_eq!(found["active"], json!([]));
    assert_eq!(found["faults"], json!([]));
    for (place, result) in report.results[..2].iter().enumerate() {
        let plotted = found["plotted"][place].as_f64().unwrap();
        let tau = result.metric("kendall_tau").unwrap().mean;
        assert!((plotted - tau).abs() < 0.005, "{tau} is drawn at {plotted}");
    }
}

#[test]
fn many_methods_and_a_hundred_long_names_stay_legible() {
    let sample = Sample {
        labels: names("Pd(OAc)2 with tri-tert-butylphosphine in toluene at 110 °C, batch ", 100),
        features: names(&"a_name_without_any_space".repeat(8), 20),
        score_unit: Some(1e6),
        ..Sample::new(100)
    };
    let others = [Method::Vote, Method::Pl, Method::Mallows, Method::Forest, Method::Linear];
    let others =
        others.map(|method| Options::new(method).neighbors(5).trees(5).leaf_size(5).penalty(1.0));
    let plan = Evaluation::new([lwd(), lwd().neighbors(20)].into_iter().chain(others));
    let report = sample.report(plan.folds(Folds::Random(2)).importance(true));
    let page = html(&report, &"W".repeat(150), Some(&"x".repeat(500)));
    let Some(found) = open("crowded", &page) else { return };

    assert_eq!(found["labels"], json!(sample.labels));
    assert_eq!(found["faults"], json!([]));
}

#[test]
fn decisions_stay_legible_with_few_labels_and_many() {
    for n_labels in [3, 60] {
        let page = html(&decisions_report(n_labels), "decisions", None);
        let Some(found) = open(&format!("decisions-{n_labels}"), &page) else { return };
        assert_eq!(found["faults"], json!([]));
    }
}

#[test]
fn a_thousand_labels_make_a_small_and_legible_page() {
    let sample = Sample { n_rows: 20, score_unit: Some(1e-7), ..Sample::new(1_000) };
    let plan = Evaluation::new([Options::new(Method::Vote).neighbors(3)]).folds(Folds::Random(2));
    let page = html(&sample.report(plan), "thousand", None);
    assert!(page.len() < 400_000, "{} bytes", page.len());
    let Some(found) = open("thousand", &page) else { return };

    assert_eq!(found["labels"], json!(sample.labels));
    assert_eq!(found["faults"], json!([]));
}
