//! Failures, bounds, and the columns that change what a score means.

use labelrank_io::Loaded;
use serde_json::{Value, json};

use crate::support::*;

/// Rounded, since a failure lies a hair beyond the worst score.
fn scores(loaded: &Loaded) -> Vec<f64> {
    let (data, round) = (&loaded.dataset, |score: &f64| (score * 1e4).round() / 1e4);
    (0..data.n_rows()).flat_map(|row| data.scores().unwrap().row(row)).map(round).collect()
}

fn with(mut flags: Value, more: Value) -> Value {
    flags.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    flags
}

fn long(more: Value) -> Value {
    with(
        json!({"id": "id", "label_column": "solver", "scores": ["time"], "lower_is_better": true}),
        more,
    )
}

fn runs(column: &str, [ok, bad]: [&str; 2]) -> String {
    format!("id,solver,time,{column}\np,a,50,{ok}\np,b,0.1,{bad}\nq,a,60,{ok}\nq,b,0.1,{bad}\n")
}

#[test]
fn a_status_in_any_usual_form_is_refused_until_named_and_then_marks_failures() {
    for (column, cells) in [
        ("status", ["ok", "crash"]),
        ("remark", ["Solved", "TIME_LIMIT"]),
        ("found", ["True", "False"]),
        ("timed_out", ["0", "1"]),
        ("exitCode", ["0", "139"]),
        ("error", ["", "division by zero"]),
        ("result", ["SAT", "UNKNOWN"]),
        ("Success", ["Y", "N"]),
        ("failed", ["N", "Y"]),
        ("err", ["0", "1"]),
        ("signal", ["0", "11"]),
        ("error", ["no error", "overflow"]),
    ] {
        let table = runs(column, cells);
        refused(&table, long(json!({})), &["line 3", column, "--status", "--ignore"]);
        let failing = load(&table, long(json!({"status": column})));
        assert_eq!(
            (scores(&failing), rankings(&failing.dataset)),
            (vec![50.0, 60.0, 60.0, 60.0], vec!["a>b".to_owned(); 2])
        );
        let limited = load(&table, long(json!({"status": column, "cutoff": 100})));
        assert_eq!(scores(&limited), [50.0, 1_000.0, 60.0, 1_000.0]);
        assert_eq!(scores(&load(&table, long(json!({"ignore": [column]}))))[1], 0.1);
    }
}

#[test]
fn a_status_that_could_mean_either_needs_its_values() {
    for cells in [["proved", "gave up"], ["0", "1"], ["ok", ""]] {
        let table = runs("status", cells);
        refused(&table, long(json!({"status": "status"})), &["--ok"]);
        assert_eq!(
            scores(&load(&table, long(json!({"status": "status", "ok": [cells[0]]}))))[1],
            60.0
        );
    }
    refused(
        runs("status", ["ok", "crash"]),
        long(json!({"status": "status", "ok": ["fine"]})),
        &["every run"],
    );
}

#[test]
fn the_first_failure_may_come_late() {
    let rows = String::from_iter(
        (0..3_000).map(|row| format!("{},{},1,ok\n", row / 2, ["a", "b"][row % 2])),
    );
    refused(
        format!("id,solver,time,how\n{rows}z,a,0.1,crash\n"),
        long(json!({})),
        &["line 3002", "--status"],
    );
}

#[test]
fn a_wide_table_pairs_each_status_with_its_label() {
    let table = "t_a,t_b,status_a,status_b\n50,0.1,ok,crash\n,70,timeout,ok\n";
    let wide = json!({"scores": ["t_*"], "cutoff": 100});
    refused(table, wide.clone(), &["status_a", "--status"]);
    let loaded = load(table, with(wide, json!({"status": "status_*"})));
    assert_eq!(
        (scores(&loaded), kinds(&loaded.dataset)),
        (vec![50.0, 1_000.0, 1_000.0, 70.0], vec![])
    );
}

#[test]
fn features_that_only_sound_like_a_status_are_features() {
    let table = "a,b,marital status,error,state\n1,2,single,0.3,Ohio\n2,1,married,0.1,Iowa\n";
    assert_eq!(kinds(&load(table, json!({"scores": ["a", "b"]})).dataset).len(), 3);
    let steady = load(runs("status", ["ok", "ok"]), long(json!({})));
    assert_eq!(scores(&steady)[1], 0.1);
}

#[test]
fn time_outs_that_pile_up_short_of_the_cutoff_have_failed() {
    let wide = json!({"scores": ["a", "b"], "cutoff": 5_000});
    let piled = load("a,b\n4995,10\n4999.9,4000\n4997,4900\n", wide.clone());
    assert_eq!(scores(&piled), [50_000.0, 10.0, 50_000.0, 4_000.0, 50_000.0, 4_900.0]);
    let even = String::from_iter((1..1_000).map(|step| format!("{},1\n", 5 * step)));
    assert!(scores(&load(format!("a,b\n{even}"), wide)).iter().all(|&time| time < 5_000.0));
    let vouched = "id,solver,time,status\np,a,4999,ok\np,b,4999.9,ok\n";
    assert_eq!(
        scores(&load(vouched, long(json!({"status": "status", "cutoff": 5_000})))),
        [4_999.0, 4_999.9]
    );
}

#[test]
fn bounds_and_words_for_failure_are_read_and_never_advised_away() {
    let wide = json!({"scores": ["a", "b"]});
    assert_eq!(scores(&load("a,b\n<5,40\n>99,≤ 8\n", wide.clone())), [2.5, 40.0, 99.0, 4.0]);
    assert_eq!(scores(&load("a,b\n<5%,1%\n3%,60%\n", wide.clone())), [2.0, 1.0, 3.0, 60.0]);
    let table = "a,b\ntrace,40\n12,TRACE\n";
    let refusal = try_load(table, wide.clone()).unwrap_err().to_string();
    assert!(refusal.contains("--failed") && !refusal.contains("--na"), "{refusal}");
    assert_eq!(
        scores(&load(table, with(wide.clone(), json!({"failed": ["trace"]})))),
        [12.0, 40.0, 12.0, 12.0]
    );
    assert_eq!(
        scores(&load("a,b\ninf,4\n>10,2\n", with(wide.clone(), json!({"cutoff": 10})))),
        [100.0, 4.0, 100.0, 2.0]
    );
    refused("a,b\ninf,4\n", wide, &["--lower-is-better"]);
}

#[test]
fn a_column_that_tells_repeats_apart_is_refused_unless_it_counts_them() {
    let table = |column: &str, cells: [&str; 2]| {
        let row = |at: usize| {
            format!("{},{},{},{}\n", at / 4, ["a", "b"][at / 2 % 2], at % 3, cells[at % 2])
        };
        format!("id,solver,time,{column}\n{}", String::from_iter((0..16).map(row)))
    };
    for (column, cells) in [("trait", ["Vigor", "Yield"]), ("celsius", ["25", "80"])] {
        refused(
            table(column, cells),
            long(json!({})),
            &[&format!("--id id,{column} --categorical {column} --group id"), "--ignore"],
        );
        let apart =
            long(json!({"id": format!("id,{column}"), "categorical": [column], "group": "id"}));
        let data = load(table(column, cells), apart).dataset;
        assert_eq!((data.n_rows(), kinds(&data)), (8, vec![format!("{column}:category")]));
    }
    for (column, cells) in
        [("seed", ["42", "7"]), ("rep", ["1", "2"]), ("day", ["2024-01-01", "2024-01-02"])]
    {
        assert_eq!(load(table(column, cells), long(json!({}))).dataset.n_rows(), 4);
    }
}

#[test]
fn a_trial_s_other_answers_are_no_features_and_its_contradictions_can_be_skipped() {
    let table = "v1,v2,v3,overall_pos,overall_neg,taste_pos,soil\nx,y,z,A,C,B,clay\ny,z,x,B,B,Not observed,sand\nz,x,y,C,A,A,clay\n";
    let trial = json!({"options": ["v?"], "best": "overall_pos", "worst": "overall_neg"});
    refused(table, trial.clone(), &["line 3", "--skip-contradictions"]);
    let loaded = load(table, with(trial, json!({"skip_contradictions": true})));
    assert_eq!(rankings(&loaded.dataset), ["x>y>z", "", "y>x>z"]);
    assert_eq!(kinds(&loaded.dataset), ["soil:category"]);
}

#[test]
fn answers_that_could_be_names_or_slots_need_to_be_told() {
    let (table, trial) = ("i1,i2,i3,best\n2,3,1,1\n", json!({"options": ["i?"], "best": "best"}));
    refused(table, trial.clone(), &["--answers names", "--answers slots"]);
    for (kind, best) in [("names", 0), ("slots", 1)] {
        let data = load(table, with(trial.clone(), json!({"answers": kind}))).dataset;
        assert!(data.observations().row(0).beats(best, 2));
    }
}

#[test]
fn an_availability_that_is_not_named_is_refused() {
    let table = "id,mode,took,avail\n1,bus,1,1\n1,car,0,0\n2,bus,0,1\n2,car,1,1\n";
    refused(
        table,
        json!({"id": "id", "label_column": "mode", "choice": "took"}),
        &["avail", "--available"],
    );
}

#[test]
fn percentages_in_an_xls_file_are_points() {
    let loaded = load(include_bytes!("../xls/percentages.xls"), json!({"scores": ["a", "b"]}));
    assert_eq!(
        (scores(&loaded), values(&loaded.dataset)),
        (vec![45.0, 12.345, 5.0, 50.0], "[0.5, 0.25]".into())
    );
}

#[test]
fn a_status_in_an_unusual_form_is_refused_too() {
    for (column, cells) in [("status", ["ok", ""]), ("res", ["OK", "TO"]), ("status", ["0", "1"])] {
        refused(runs(column, cells), long(json!({})), &[column, "--status"]);
    }
    let wide = "a,b,status_a,status_b\n50,0.1,0,1\n60,70,0,0\n";
    refused(wide, json!({"scores": ["a", "b"]}), &["status_b", "--status"]);
}

#[test]
fn a_second_status_is_refused_only_if_it_contradicts_the_first() {
    let log =
        |status| format!("id,solver,time,status,exit_code\np,a,50,ok,0\np,b,1,{status},139\n");
    assert_eq!(scores(&load(log("crash"), long(json!({"status": "status"})))), [50.0, 50.0]);
    refused(log("ok"), long(json!({"status": "status"})), &["exit_code", "calls a success"]);
}

#[test]
fn a_state_or_a_pass_is_a_feature() {
    let farms = "id,state,solver,time\n1,OK,a,5\n1,OK,b,6\n2,TX,a,7\n2,TX,b,4\n";
    assert_eq!(load(farms, long(json!({}))).dataset.features().columns().len(), 1);
    let people =
        "completed_college,season_pass,marital_status,a,b\nyes,no,wed,1,2\nno,yes,single,2,1\n";
    assert_eq!(load(people, json!({"scores": ["a", "b"]})).dataset.features().columns().len(), 3);
}

#[test]
fn numbered_traits_are_refused_but_named_runs_are_averaged() {
    let table = |column| {
        let row =
            |at: usize| format!("{},{},{},{}\n", at / 4, ["a", "b"][at / 2 % 2], at, at % 2 + 1);
        format!("id,solver,time,{column}\n{}", String::from_iter((0..8).map(row)))
    };
    refused(table("trait"), long(json!({})), &["trait", "tells apart"]);
    assert_eq!(scores(&load(table("run_id"), long(json!({})))), [0.5, 2.5, 4.5, 6.5]);
}

#[test]
fn a_column_of_counts_is_refused_until_it_is_named() {
    refused("ranking,count\na>b,500\nb>a,3\n", json!({}), &["--count-column", "--numeric"]);
}
