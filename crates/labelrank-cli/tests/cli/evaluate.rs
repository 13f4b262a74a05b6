use serde_json::Value;

use crate::support::*;

const LWD: &str = "evaluate music.csv --id person --method lwd --neighbors 10";

fn mean(result: &Value, metric: &str) -> f64 {
    result["metrics"][metric]["mean"].as_f64().unwrap()
}

#[test]
fn every_method_and_share_stands_beside_the_baseline() {
    let report = Desk::new().json(
        "evaluate music.csv --id person --method lwd,pl --neighbors 10 --folds 3 --repeats 2 \
         --drop 0,0.6 --drop-mode top --seed 1 --json",
    );
    let results = report["results"].as_array().unwrap();
    let names = results
        .iter()
        .map(|result| format!("{} {}", result["method"].as_str().unwrap(), result["drop"]));
    let expected = ["lwd 0.0", "pl 0.0", "constant 0.0", "lwd 0.6", "pl 0.6", "constant 0.6"];
    assert_eq!(names.collect::<Vec<_>>(), expected);
    assert!(mean(&results[0], "kendall_tau") > mean(&results[2], "kendall_tau") + 0.3);
    assert!(results[0]["metrics"]["kendall_tau"]["std"].is_f64());
    assert_eq!(report["evaluation"]["folds"], 3);
}

#[test]
fn a_setting_that_no_method_reads_is_refused() {
    let (desk, line) =
        (Desk::new(), "evaluate music.csv --id person --folds 2 --neighbors 5 --method");
    desk.fails(&format!("{line} linear"), 1, &["--neighbors cannot act on linear"]);
    assert!(!desk.ok(&format!("{line} linear,lwd")).stderr.contains("--neighbors"));
}

#[test]
fn the_table_starts_with_the_conclusion() {
    let page = Desk::new().ok(&format!("{LWD} --top 1,3 --importance --confidence 0.9")).stdout;
    says(
        &page,
        &[
            "300 rows, 4 labels, 4 features",
            "hit_rate_at_3",
            "shortlist_coverage",
            "hours_per_week",
        ],
    );
    assert!(page.starts_with("The features help"));
}

#[test]
fn scoring_the_out_of_fold_predictions_gives_the_same_figure() {
    let desk = Desk::new();
    let report = desk.json(&format!("{LWD} --predictions held.csv --json"));
    let held = desk.read("held.csv");
    let (header, rows) = held.split_once('\n').unwrap();
    desk.write(
        "turned.csv",
        [header].into_iter().chain(rows.lines().rev()).collect::<Vec<_>>().join("\n"),
    );
    let card = desk.json("score music.csv turned.csv --id person --json");
    assert!(
        (mean(&card, "kendall_tau") - mean(&report["results"][0], "kendall_tau")).abs() < 1e-12
    );
}

#[test]
fn several_runs_are_told_apart_in_the_predictions() {
    let desk = Desk::new();
    desk.ok(
        "evaluate music.csv --method lwd,constant --folds 2 --repeats 2 --predictions held.csv",
    );
    let held = desk.read("held.csv");
    assert!(held.starts_with("row,method,repeat,ranking\n1,lwd,1,"));
    assert_eq!(held.lines().count(), 1 + 300 * 2 * 2);
}

#[test]
fn folds_come_from_groups_a_column_or_a_test_table() {
    let desk = Desk::new();
    let n_folds = |flags: &str| desk.json(&format!("{LWD} {flags} --json"))["n_folds"].clone();
    assert_eq!(n_folds("--group home --folds loo"), 3);
    assert_eq!(n_folds("--fold-column plays_instrument"), 2);
    desk.fails(
        &format!("{LWD} --test music.csv"),
        1,
        &["only cases that are in the training data"],
    );
    desk.write(
        "new.csv",
        "person,age,hours_per_week,home,plays_instrument,ranking\nn,30,1.25,city,no,Pop>Rock\n",
    );
    assert_eq!(n_folds("--test new.csv"), 1);
    says(
        &desk.ok(&format!("{LWD} --group home --folds 5")).stderr,
        &["3 folds, one for each group"],
    );
}

#[test]
fn score_reports_regret_for_ranks_from_another_tool() {
    let desk = Desk::new();
    desk.write("truth.csv", "id,a,b,c\np,10,30,20\nq,5,0,9\n");
    desk.write("other.csv", "id,c,b,a\nq,1,3,2\np,1,2,3\n");
    let card = desk.json("score truth.csv other.csv --scores a,b,c --top 1,2 --json");
    assert_eq!([mean(&card, "regret_at_1"), mean(&card, "regret_at_2")], [5.0, 0.0]);
    assert!(card["metrics"]["regret_at_1"]["std"].is_null());
    says(&desk.ok("score truth.csv other.csv --scores a,b,c").stdout, &["regret_at_1", "5.00"]);
}

#[test]
fn the_report_has_the_command_that_made_it() {
    let desk = Desk::new();
    let line = format!("{LWD} --report report.html");
    desk.ok(&line);
    says(&desk.read("report.html"), &["The features help", &format!("labelrank {line}")]);
}

#[test]
fn a_test_table_is_described_beside_the_training_table() {
    let desk = Desk::new();
    let all = desk.read("music.csv");
    let lines = Vec::from_iter(all.lines());
    desk.write("few.csv", lines[..21].join("\n"));
    desk.write("music.csv", [&lines[..1], &lines[21..]].concat().join("\n"));
    let page = desk.ok(&format!("{LWD} --test few.csv --report report.html")).stdout;
    says(&page, &["Trained on 280 rows", "Tested on 20 rows", " pts"]);
    says(&desk.read("report.html"), &["Rows trained on"]);
    let report = desk.json(&format!("{LWD} --test few.csv --json"));
    assert_eq!([&report["training_data"]["n_rows"], &report["data"]["n_rows"]], [280, 20]);
}

#[test]
fn predictions_for_cases_named_by_two_columns_can_be_scored() {
    let desk = Desk::new();
    desk.write("t.csv", "plate,well,x,ranking\np,1,1,a>b\np,2,2,a>b\nq,1,8,b>a\nq,2,9,b>a\n");
    desk.ok("evaluate t.csv --id plate,well --method lwd --neighbors 1 --predictions p.csv");
    let card = desk.json("score t.csv p.csv --id plate,well --json");
    assert_eq!(card["metrics"]["kendall_tau"]["mean"], 1.0);
}
