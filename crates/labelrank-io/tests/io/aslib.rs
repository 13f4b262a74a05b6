use labelrank_io::{Queries, read};
use serde_json::json;

use crate::support::*;

fn arff(names: &[&str], rows: &str) -> String {
    let names = ["instance_id string", "repetition numeric"].iter().chain(names);
    let attributes: String = names.map(|name| format!("@attribute {name}\n")).collect();
    format!("@relation r\n{attributes}@data\n{rows}")
}

fn scenario(maximize: bool, kind: &str) -> Folder {
    let folder = Folder::new();
    let description = format!(
        "performance_measures: [m]\nmaximize:\n- {maximize}\nperformance_type: {kind}\nalgorithm_cutoff_time: 50\n"
    );
    folder.file("description.txt", description);
    let runs =
        "p,1,a,3,ok\np,1,b,50,timeout\np,1,c,?,crash\nq,1,a,500,timeout\nq,1,b,1,ok\nq,1,c,2,ok\n";
    folder.file(
        "algorithm_runs.arff",
        arff(&["algorithm string", "m numeric", "runstatus {ok , timeout, crash}"], runs),
    );
    folder.file("feature_values.arff", arff(&["size numeric"], "q,1,4\np,1,?\nq,2,6\n"));
    folder.file("cv.arff", arff(&["fold numeric"], "q,1,1\np,1,2\nq,2,2\np,2,1\n"));
    folder
}

#[test]
fn failed_runs_tie_for_last_and_cost_ten_cutoffs() {
    let loaded = read(scenario(false, "runtime").0.path(), &options(json!({}))).unwrap();
    let scores = loaded.dataset.scores().unwrap();
    assert_eq!([scores.row(0), scores.row(1)], [[3.0, 500.0, 500.0], [500.0, 1.0, 2.0]]);
    assert_eq!(rankings(&loaded.dataset), ["a>b=c", "b>c>a"]);
    assert_eq!(values(&loaded.dataset), "[NaN, 5.0]");
    assert_eq!(loaded.folds.unwrap(), [1, 0]);
}

#[test]
fn a_failed_run_keeps_its_stored_quality_and_is_last_if_it_has_none() {
    let loaded = read(scenario(true, "solution_quality").0.path(), &options(json!({}))).unwrap();
    assert_eq!(rankings(&loaded.dataset), ["b>a>c", "a>c>b"]);
    assert_eq!(loaded.dataset.scores().unwrap().row(1), [500.0, 1.0, 2.0]);
}

#[test]
fn a_missing_repetition_does_not_count_in_a_feature_s_average() {
    let folder = scenario(false, "runtime");
    let rows = "p,1,?\np,2,10\np,3,20\nq,1,4\nq,2,4\nq,3,?\nq,4,7\n";
    folder.file("feature_values.arff", arff(&["size numeric"], rows));
    let loaded = read(folder.0.path(), &options(json!({}))).unwrap();
    assert_eq!(values(&loaded.dataset), "[15.0, 5.0]");
}

#[test]
fn a_scenario_gives_its_instances_as_queries() {
    let folder = scenario(false, "runtime");
    let loaded = read(folder.0.path(), &options(json!({}))).unwrap();
    let mut queries =
        Queries::for_model(folder.0.path(), &model_of(&loaded), &options(json!({}))).unwrap();
    assert_eq!(queries.next_batch(9).unwrap().unwrap().ids.unwrap(), ["q", "p"]);
}

#[test]
fn a_folder_that_is_no_scenario_is_refused() {
    let error = read(Folder::new().0.path(), &options(json!({}))).unwrap_err();
    says(&error.to_string(), &["ASlib", "algorithm_runs.arff"]);
}

#[test]
fn a_scenario_takes_no_other_id() {
    let folder = scenario(false, "runtime");
    let error = read(folder.0.path(), &options(json!({"id": "size"}))).unwrap_err();
    says(&error.to_string(), &["its own layout"]);
}

#[test]
fn the_folds_are_those_of_the_first_repetition_wherever_it_is_listed() {
    let folder = scenario(false, "runtime");
    folder.file("cv.arff", arff(&["fold numeric"], "q,2,2\nq,1,1\np,1,2\np,2,1\n"));
    assert_eq!(read(folder.0.path(), &options(json!({}))).unwrap().folds.unwrap(), [1, 0]);
}

#[test]
fn a_description_may_leave_values_unknown() {
    let folder = scenario(false, "runtime");
    let known = std::fs::read_to_string(folder.0.path().join("description.txt")).unwrap();
    folder.file("description.txt", known + "algorithm_features_stochastic: ?\r\nother: ? # none\n");
    assert_eq!(read(folder.0.path(), &options(json!({}))).unwrap().dataset.n_rows(), 2);
}

/// Three steps in a chain, and one apart.
fn scenario_with_steps() -> Folder {
    let folder = scenario(false, "runtime");
    let known = std::fs::read_to_string(folder.0.path().join("description.txt")).unwrap();
    let steps = "default_steps: [pre]\nfeature_steps:\n  pre: {provides: [size]}\n  \
                 mid: {provides: [depth], requires: [pre]}\n  \
                 probe: {provides: [luck], requires: [mid]}\n  apart: {provides: width}\n";
    folder.file("description.txt", known + steps);
    let features = ["size numeric", "depth numeric", "luck numeric", "width numeric"];
    folder.file("feature_values.arff", arff(&features, "p,1,1,2,3,4\nq,1,5,6,7,8\n"));
    let steps = ["probe numeric", "pre numeric", "mid numeric", "apart numeric"];
    folder.file("feature_costs.arff", arff(&steps, "q,1,?,1,2,8\np,1,4,1,2,8\np,2,4,2,2,8\n"));
    folder
}

#[test]
fn feature_steps_give_their_features_and_their_time_with_all_that_they_require() {
    let folder = scenario_with_steps();
    let with = |steps| read(folder.0.path(), &options(json!({"feature_steps": steps}))).unwrap();
    let default = with(json!(["default"]));
    assert_eq!(kinds(&default.dataset), ["size:number"]);
    assert_eq!(default.dataset.feature_seconds().unwrap(), [1.5, 1.0]);
    assert_eq!(default.dataset.scores().unwrap().cutoff(), Some(50.0));
    assert!(default.notices.is_empty(), "{:?}", default.notices);

    let probing = with(json!(["probe"]));
    assert_eq!(kinds(&probing.dataset), ["size:number", "depth:number", "luck:number"]);
    assert_eq!(probing.dataset.feature_seconds().unwrap(), [7.5, 3.0]);
    notes(&probing, &["require: \"mid\", \"pre\"", "no time in 1 row (line 9)"]);

    let free = with(json!([]));
    assert_eq!((kinds(&free.dataset).len(), free.dataset.feature_seconds()), (4, None));
    notes(&free, &["count as free", "--feature-steps default"]);
}

#[test]
fn steps_and_cutoffs_that_a_scenario_cannot_serve_are_refused() {
    let folder = scenario_with_steps();
    let error = |json| read(folder.0.path(), &options(json)).unwrap_err().to_string();
    says(&error(json!({"feature_steps": ["pro"]})), &["description.txt", "\"pro\"", "\"probe\""]);
    says(&error(json!({"cutoff": 51})), &["stopped after 50 seconds"]);
    folder.file("feature_costs.arff", arff(&["pre numeric"], "p,1,1\n"));
    says(&error(json!({"feature_steps": ["pre"]})), &["feature_costs.arff", "the id \"q\""]);
    folder.file("feature_costs.arff", arff(&["pre numeric"], "p,1,-1\n"));
    says(&error(json!({"feature_steps": ["pre"]})), &["feature_costs.arff, line 6", "negative"]);
    refused("ranking\na>b\n", json!({"feature_steps": ["pre"]}), &["ASlib"]);
}

#[test]
fn an_earlier_cutoff_fails_more_runs() {
    let loaded = read(scenario(false, "runtime").0.path(), &options(json!({"cutoff": 2}))).unwrap();
    assert_eq!(loaded.dataset.scores().unwrap().row(1), [20.0, 1.0, 20.0]);
}
