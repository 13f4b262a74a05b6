use serde_json::{Value, json};

use crate::support::*;

/// `dear` scores 9 on hard prompts, where `cheap` scores 1, and both score 8 on easy ones.
/// `weak` always scores 0.5.
fn routing(flags: &str) -> Desk {
    let desk = Desk::new();
    let row = |id: usize| match id % 2 {
        0 => format!("p{id},0,8,8,0.5,1,10,2\n"),
        _ => format!("p{id},1,1,9,0.5,1,10,2\n"),
    };
    let header = "id,hard,q_cheap,q_dear,q_weak,usd_cheap,usd_dear,usd_weak\n";
    desk.write("train.csv", header.to_owned() + &String::from_iter((0..60).map(row)));
    desk.write("prices.csv", "model,in,out\ncheap,0,1\ndear,0,10\nweak,0,2\n");
    desk.write("new.csv", "id,hard\neasy,0\nhard,1\n");
    desk.ok(&format!("fit train.csv -o m.lrk --id id --scores q_* {FOREST} {flags}"));
    desk
}

const FOREST: &str = "--method forest --trees 10 --leaf-size 5 --objective score";
const RUNS: &str = "runs.csv --id id --label-column solver --scores seconds --cutoff 100";

/// No feature tells which of `a` and `b` solves an instance, in a second; `c` always takes 90.
fn solvers() -> Desk {
    let desk = Desk::new();
    let rows = |id: usize| {
        let [a, b] = if id.is_multiple_of(2) { [1, 100] } else { [250, 1] };
        format!("i{id},a,{a},1\ni{id},b,{b},1\ni{id},c,90,1\n")
    };
    desk.write(
        "runs.csv",
        "id,solver,seconds,size\n".to_owned() + &String::from_iter((0..40).map(rows)),
    );
    desk.write("new.csv", "id,size\nx,1\ny,1\nz,1\n");
    desk.ok(&format!("fit {RUNS} -o m.lrk {FOREST}"));
    desk
}

fn sorted(names: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(names.as_array().unwrap().iter().filter_map(Value::as_str));
    names.sort_unstable();
    names
}

#[track_caller]
fn is_near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 0.5, "{value} is not near {expected}");
}

#[test]
fn json_and_tables_give_the_same_expected_scores() {
    let desk = routing("--costs usd_* --confidence 0.8");
    let hard = &desk.json("predict m.lrk new.csv --json")[1];
    is_near(&hard["scores"]["q_dear"], 9.0);
    is_near(&hard["costs"]["q_dear"], 10.0);
    let [low, high] = [0, 1].map(|end| hard["score_intervals"]["q_dear"][end].as_f64().unwrap());
    assert!(low <= 9.0 + 1e-9 && 9.0 - 1e-9 <= high, "{low} to {high}");

    let line = "predict m.lrk new.csv --format scores --only q_dear,q_weak --top 1";
    let table = desk.ok(line).stdout;
    let rows = Vec::from_iter(table.lines().map(|line| Vec::from_iter(line.split(','))));
    assert_eq!(rows[0][..4], ["id", "q_dear", "q_weak", "low_score_q_dear"]);
    assert_eq!((rows[2][1].parse().ok(), rows[2][2]), (hard["scores"]["q_dear"].as_f64(), ""));

    desk.ok(&format!("{line} -o out.parquet"));
    let read = "inspect out.parquet --json --id id --scores q_*";
    assert_eq!(desk.json(read)["data"]["times_observed"], json!([2, 0]));
}

#[test]
fn a_cost_weight_or_a_budget_keeps_the_dear_label_for_where_it_pays() {
    let from_file = "--ignore usd_* --costs-file prices.csv --costs-column out";
    for desk in ["--costs usd_*", from_file].map(routing) {
        let picks = |flags| desk.ok(&format!("predict m.lrk new.csv --top 1 {flags}")).stdout;
        assert_eq!(picks("--cost-weight 0.3"), "id,ranking\neasy,q_cheap\nhard,q_dear\n");
        assert_eq!(picks("--budget 6"), picks("--cost-weight 0.3"));
        assert_eq!(picks("--cost-weight 5"), "id,ranking\neasy,q_cheap\nhard,q_cheap\n");
        assert_eq!(picks("--budget 1.5"), picks("--cost-weight 5"));
        says(&picks("--cost-weight 5 --only q_dear,q_weak"), &["hard,q_weak"]);
        says(&picks("--cost-weight 5 --format scores"), &["q_weak,cost_q_cheap,"]);
        desk.fails("predict m.lrk new.csv --budget 0.5", 1, &["--budget", "least", "1"]);
    }
}

#[test]
fn a_portfolio_and_a_schedule_pair_the_solvers_that_complement_each_other() {
    let desk = solvers();
    let first = |flags| desk.json(&format!("predict m.lrk new.csv --json {flags}"))[0].take();
    assert_eq!(first("")["order"][0], "c");
    let trio = first("--portfolio 3");
    assert_eq!(sorted(&trio["portfolio"]), ["a", "b", "c"]);
    assert_eq!(sorted(&first("--portfolio 2")["portfolio"]), ["a", "b"]);
    assert_eq!(sorted(&first("--portfolio 2 --only b,c")["portfolio"]), ["b", "c"]);

    let runs = first("--schedule")["schedule"].as_array().unwrap().clone();
    let total: f64 = runs.iter().map(|run| run["seconds"].as_f64().unwrap()).sum();
    assert!((total - 100.0).abs() < 1e-9, "{runs:?}");
    let labels = Vec::from_iter(runs.iter().filter_map(|run| run["label"].as_str()));
    assert!(labels.contains(&"a") && labels.contains(&"b"), "{runs:?}");

    let table = |flags| desk.ok(&format!("predict m.lrk new.csv --top 1 {flags}")).stdout;
    says(&table("--schedule"), &["id,ranking,schedule,seconds\n", &labels.join(">")]);
    says(&table("--schedule --only c"), &["x,c,c,100\n"]);
    says(&table("--portfolio 1"), &["id,ranking,portfolio\nx,c,c\n"]);
}

#[test]
fn results_so_far_are_matched_by_id_and_change_the_next_try() {
    let desk = solvers();
    desk.write("long.csv", "solver,id,seconds\nb,y,120\na,x,100\nc,x,\na,other,1\n");
    desk.write("wide.csv", "id,b,a\ny,120,\nx,,100\nz,,\n");
    let long = desk.ok("predict m.lrk new.csv --observed long.csv");
    says(&long.stdout, &["x,c>b>a\ny,c>a>b\nz,c>"]);
    let cases = desk.json("predict m.lrk new.csv --observed long.csv --json");
    let seconds_of_b = |case: usize| cases[case]["scores"]["b"].as_f64().unwrap();
    assert!(seconds_of_b(0) < 250.0 && seconds_of_b(2) > 400.0, "{cases}");
    says(&long.stderr, &["long.csv", "\"other\" on line 5"]);
    assert_eq!(desk.ok("predict m.lrk new.csv --observed wide.csv").stdout, long.stdout);
    let case = &desk.json("predict m.lrk new.csv --observed long.csv --json --only a,c")[0];
    assert_eq!((&case["order"], &case["scores"]["a"]), (&json!(["c", "a"]), &json!(1000.0)));

    desk.write("none.csv", "id,solver,seconds\n");
    let plain = desk.ok("predict m.lrk new.csv").stdout;
    assert_eq!(desk.ok("predict m.lrk new.csv --observed none.csv").stdout, plain);
}

#[test]
fn results_are_matched_by_position_only_where_there_is_no_id() {
    let desk = routing("--ignore usd_*");
    desk.write("bare.csv", "hard\n0\n1\n");
    desk.write("slip.csv", "q_dear,q_cheap,q_waek\nNA,NA,NA\n3,,\n");
    desk.fails("predict m.lrk bare.csv --observed slip.csv", 1, &["resembles \"q_weak\""]);
    desk.write("seen.csv", "q_dear,q_cheap,remark\nNA,NA,NA\n3,,\n");
    let found = desk.ok("predict m.lrk bare.csv --observed seen.csv");
    assert!(found.stdout.ends_with(">q_dear\n"), "{}", found.stdout);
    says(&found.stderr, &["seen.csv", "name no label: \"remark\""]);
    desk.fails("predict m.lrk new.csv --observed seen.csv", 1, &["seen.csv", "no column \"id\""]);
    desk.write("short.csv", "q_dear,q_cheap\n3,\n");
    desk.fails("predict m.lrk bare.csv --observed short.csv", 1, &["1 row for 2 cases"]);
    desk.write("named.csv", "id,q_dear\nhard,3\neasy,\n");
    desk.fails("predict m.lrk bare.csv --observed named.csv", 1, &["the cases have none"]);
}

#[test]
fn results_are_read_on_the_scale_of_the_training_table() {
    let desk = Desk::new();
    desk.write("train.csv", "a,b\n10%,60%\n30%,-1\n20%,40%\n");
    desk.ok("fit train.csv -o m.lrk --scores a,b --na -1 --method constant-score");
    desk.write("seen.csv", "a,b\n45%,-1\n");
    let case = &desk.json("predict m.lrk seen.csv --observed seen.csv --json")[0];
    assert_eq!((&case["order"], &case["scores"]["a"]), (&json!(["b", "a"]), &json!(45.0)));
}

#[test]
fn results_that_cannot_be_used_are_refused_at_their_place() {
    let desk = solvers();
    let faults: [(&str, &[&str]); 6] = [
        ("id,solver,seconds\nx,d,1\n", &["line 2, column \"solver\"", "unknown label \"d\""]),
        ("id,solver,seconds\nx,a,slow\n", &["line 2, column \"seconds\"", "not a number"]),
        ("id,solver,seconds\nx,a,-1\n", &["line 2", "negative run time"]),
        ("id,solver,time\nx,a,1\n", &["no column \"seconds\""]),
        ("id,name,seconds\nx,a,1\n", &["no column holds results", "\"solver\""]),
        ("id,a,b\nx,1,\nx,,2\n", &["line 3", "earlier row"]),
    ];
    for (content, parts) in faults {
        desk.write("seen.csv", content);
        desk.fails(
            "predict m.lrk new.csv --observed seen.csv",
            1,
            &[parts, &["seen.csv"]].concat(),
        );
    }
    desk.fails("predict m.lrk new.csv --observed seen.csv -o seen.csv", 1, &["replace an input"]);
    desk.fails("predict m.lrk - --observed -", 1, &["not both"]);
}

#[test]
fn a_decision_that_the_model_cannot_serve_says_how_to_fit_it() {
    let ordered = Desk::with_model("");
    for flag in ["--format scores", "--portfolio 2", "--observed music.csv", "--schedule"] {
        let name = flag.split(' ').next().unwrap();
        let line = format!("predict m.lrk listeners.csv {flag}");
        ordered.fails(&line, 1, &[name, "--scores", "--objective score"]);
    }
    assert!(ordered.json("predict m.lrk listeners.csv --json")[0].get("scores").is_none());

    let desk = routing("--ignore usd_*");
    let fails = |flags, parts| desk.fails(&format!("predict m.lrk new.csv {flags}"), 1, parts);
    fails("--cost-weight 1", &["--cost-weight", "--costs or --costs-file"]);
    fails("--budget 1", &["--budget", "--costs or --costs-file"]);
    fails("--schedule", &["--schedule", "--cutoff"]);
    fails("--cost-weight -1", &["--cost-weight", "from 0"]);
    fails("--portfolio 0", &["--portfolio", "at least 1"]);
    fails("--budget 1 --cost-weight 1", &["--budget", "--cost-weight"]);
}

#[test]
fn fit_refuses_flags_that_do_not_go_together() {
    let desk = routing("--ignore usd_*");
    let fails = |flags, parts| desk.fails(&format!("fit train.csv --id id {flags}"), 1, parts);
    fails("-o m.lrk --ranks q_* --cutoff 5", &["--cutoff needs --scores"]);
    fails("-o m.lrk --ranks q_*", &["no ranks", "--scores"]);
    desk.fails("fit music.csv -o m.lrk --objective score", 1, &["--objective", "scores"]);
    fails("-o m.lrk --scores q_* --costs usd_* --costs-file prices.csv", &["only one"]);
    fails("-o m.lrk --scores q_* --costs-column out", &["needs --costs-file"]);
    fails("-o m.lrk --scores q_* --costs-file prices.csv", &["prices.csv", "--costs-column"]);
    fails("-o m.lrk --scores q_* --feature-steps default", &["ASlib"]);
    fails("-o prices.csv --scores q_* --costs-file prices.csv", &["replace an input"]);
}

#[test]
fn rows_with_one_score_serve_the_score_objective_alone() {
    let desk = Desk::new();
    desk.write("sparse.csv", "x,a,b\n1,2,\n2,,7\n3,4,\n4,,9\n");
    desk.ok("fit sparse.csv -o m.lrk --scores a,b --method constant-score");
    says(&desk.ok("predict m.lrk sparse.csv --format scores").stdout, &["a,b\n3,8\n"]);
    says(&desk.ok("inspect sparse.csv --scores a,b").stdout, &["4 rows with a score but no order"]);
    desk.fails("fit sparse.csv -o m.lrk --scores a,b --objective order", 1, &["usable row"]);
}

#[test]
fn evaluate_puts_each_decision_beside_its_own_baseline() {
    let desk = solvers();
    let line = format!("evaluate {RUNS} {FOREST} --folds 2 --portfolio 2 --tries 2 --schedule");
    let titles =
        ["Portfolio of 2, beside the best fixed portfolio", "2 tries, beside", "Schedule, beside"];
    says(&desk.ok(&line).stdout, &titles);
    desk.fails(&format!("{line} --budget 1"), 1, &["--budget", "--costs"]);

    let desk = routing("--costs usd_*");
    let line = format!("evaluate train.csv --id id --scores q_* --costs usd_* {FOREST} --folds 2");
    let page = desk.ok(&format!("{line} --cost-weight 0.3,5 --budget 7")).stdout;
    says(
        &page,
        &["Cost weight 0.3, beside", "Cost weight 5, beside", "Budget 7, beside", "mean_cost"],
    );
    let report = desk.json(&format!("{line} --cost-weight 0.3 --json"));
    let results = report["results"].as_array().unwrap();
    let forest = results.iter().find(|result| result["method"] == "forest").unwrap();
    is_near(&forest["decisions"][0]["metrics"]["mean_cost"]["mean"], 5.5);
}

#[test]
fn inspect_and_explain_show_what_was_learned() {
    let desk = routing("--costs usd_*");
    says(&desk.ok("inspect m.lrk").stdout, &["Objective score", "scores and costs of 3 labels"]);
    says(&desk.ok("explain m.lrk new.csv").stdout, &["expected score", "expected cost"]);
    let table = desk.ok("inspect train.csv --id id --scores q_* --costs usd_*").stdout;
    says(&table, &["mean cost", "8.50", "usd_dear   cost"]);

    let desk = solvers();
    let model = desk.json("inspect m.lrk --json");
    assert_eq!((&model["objective"], &model["cutoff"]), (&json!("score"), &json!(100.0)));
    says(&desk.ok(&format!("inspect {RUNS}")).stdout, &["Cutoff: 100 s"]);
}
