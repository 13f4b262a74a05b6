use serde_json::json;

use crate::support::*;

/// One nearest neighbor among two rows, so that every answer is known.
fn tiny() -> Desk {
    let desk = Desk::new();
    desk.write("train.csv", "key,x,ranking\nu,0,a>b>c\nv,10,c>a>b\n");
    desk.write("new.csv", "extra,X,key\nz,9,=1+1\nz,1,second\n");
    desk.ok("fit train.csv -o m.lrk --id key --method lwd --neighbors 1");
    desk
}

#[test]
fn each_format_gives_the_same_ranking() {
    let desk = tiny();
    let predict = |flags: &str| desk.ok(&format!("predict m.lrk new.csv {flags}")).stdout;
    assert_eq!(predict(""), "key,ranking\n'=1+1,c>a>b\nsecond,a>b>c\n");
    assert_eq!(predict("--format ranks"), "key,a,b,c\n'=1+1,2,3,1\nsecond,1,2,3\n");
    let first = &desk.json("predict m.lrk new.csv --json")[0];
    desk.fails("predict m.lrk new.csv --json --format ranks", 2, &["cannot be used with"]);
    assert_eq!(first["id"], "=1+1");
    assert_eq!(first["order"], json!(["c", "a", "b"]));
    assert_eq!(first["ranks"], json!({"c": 1, "a": 2, "b": 3}));
    assert!(first["pairwise"]["c"]["a"].as_f64().unwrap() > 0.5);
}

#[test]
fn top_and_only_narrow_the_ranking() {
    let desk = tiny();
    let predict = |flags: &str| desk.run(&format!("predict m.lrk - {flags}"), "x\n9\n").stdout;
    assert_eq!(predict("--top 2"), "ranking\nc>a\n");
    assert_eq!(predict("--top 9"), "ranking\nc>a>b\n");
    assert_eq!(predict("--top 2 --format ranks"), "a,b,c\n2,,1\n");
    assert_eq!(predict("--only b,a"), "ranking\na>b\n");
    assert_eq!(predict("--only c,b --format ranks"), "b,c\n2,1\n");
    assert_eq!(predict("--only B,A"), "ranking\na>b\n");
    says(&desk.ok("predict m.lrk new.csv --top 4").stderr, &["top 4 is more than the 3 labels"]);
    desk.fails(
        "predict m.lrk new.csv --only a,z",
        1,
        &["--only: unknown label \"z\"", r#""a", "b", "c""#],
    );
}

#[test]
fn a_table_without_rows_gives_just_the_header() {
    let desk = tiny();
    assert_eq!(desk.run("predict m.lrk -", "x\n").stdout, "ranking\n");
    assert_eq!(desk.run("predict m.lrk - --json", "x\n").stdout, "[]\n");
}

#[test]
fn the_model_remembers_how_a_long_table_was_read() {
    let desk = Desk::new();
    desk.write(
        "runs.csv",
        "job,tool,time,size,load\np,a,1,0,-\np,b,2,0,-\nq,a,9,10,1\nq,b,3,10,1\n",
    );
    desk.ok("fit runs.csv -o m.lrk --id job --label-column tool --scores time --lower-is-better \
             --na - --method lwd --neighbors 1");
    assert_eq!(desk.ok("predict m.lrk runs.csv").stdout, "job,ranking\np,a>b\nq,b>a\n");
}

#[test]
fn the_default_method_runs_quietly_and_gives_one_result_on_any_threads() {
    let desk = Desk::new();
    let predictions = ["1", "2"].map(|threads| {
        let fitted = desk.ok(&format!("fit music.csv --id person -o m.lrk --threads {threads}"));
        assert_eq!(fitted.stdout + &fitted.stderr, "");
        desk.ok("predict m.lrk listeners.csv -o out.csv");
        desk.read("out.csv")
    });
    assert_eq!(predictions[0], predictions[1]);
    says(&predictions[0], &["person,ranking\n", "n3,Pop>"]);
}

#[test]
fn a_calibrated_model_adds_shortlists_and_intervals() {
    let desk = Desk::with_model("--confidence 0.9");
    let header = "person,ranking,shortlist,best_rank_Classic,worst_rank_Classic,";
    assert!(desk.ok("predict m.lrk listeners.csv").stdout.starts_with(header));
    let first = &desk.json("predict m.lrk listeners.csv --json")[0];
    assert_eq!(first["shortlist"][0], first["order"][0]);
    assert_eq!(first["intervals"]["Pop"].as_array().unwrap().len(), 2);

    let some = desk.ok("predict m.lrk listeners.csv --only Pop,Jazz");
    assert!(some.stdout.starts_with("person,ranking\n"));
    says(&some.stderr, &["--only leaves them out"]);
}

#[test]
fn a_setting_that_the_method_lacks_is_refused() {
    Desk::new().fails(
        "fit music.csv -o m.lrk --method lwd --trees 5",
        1,
        &["--trees cannot act on lwd"],
    );
    let blend = Desk::new().ok("fit music.csv --id person -o m.lrk --trees 5 --loss l2");
    says(&blend.stderr, &["--loss applies to none of the members that auto chose"]);
}

#[test]
fn repeating_the_training_flags_changes_no_prediction() {
    let desk = Desk::with_model("");
    let flags = "--scores y --lower-is-better --unranked last --group g --ignore notes";
    let repeated = desk.ok(&format!("predict m.lrk listeners.csv {flags}"));
    assert_eq!(repeated.stdout, desk.ok("predict m.lrk listeners.csv").stdout);
    says(&repeated.stderr, &["not needed"]);
    desk.fails("predict m.lrk listeners.csv --ignore age", 1, &["--ignore cannot change"]);
    desk.fails("predict m.lrk listeners.csv --labels a,b", 2, &["--labels", "--only"]);
}

#[test]
fn parquet_output_is_scored_like_csv() {
    let desk = tiny();
    for flags in ["", "--format ranks", "--top 2", "--format ranks --top 2"] {
        let score = |file: &str| {
            desk.ok(&format!("predict m.lrk train.csv -o {file} {flags}"));
            desk.json(&format!("score train.csv {file} --id key --json"))
        };
        assert_eq!(score("p.parquet"), score("p.csv"), "{flags}");
        assert!(std::fs::read(desk.path("p.parquet")).unwrap().starts_with(b"PAR1"));
    }
}

#[test]
fn json_output_is_scored_like_csv() {
    let desk = tiny();
    desk.write("reversed.csv", "key,x\nv,10\nu,0\n");
    let score = |file: &str, flags: &str| {
        desk.ok(&format!("predict m.lrk reversed.csv -o {file} {flags}"));
        desk.json(&format!("score train.csv {file} --id key --json"))
    };
    assert_eq!(score("p.json", "--json"), score("p.csv", ""));
    assert_eq!(score("p.jsonl", "--json-lines --top 2"), score("p.csv", "--top 2"));
}

#[test]
fn the_ids_of_json_output_are_joined_whatever_the_truth_calls_its_columns() {
    let desk = tiny();
    desk.write("t.csv", "key,x,ranking\n2,0,a>b>c\n1,10,c>a>b\n");
    desk.ok("predict m.lrk t.csv --json -o p.json");
    let tau = |truth: &str, flags: &str| {
        desk.write("truth.csv", truth);
        desk.json(&format!("score truth.csv p.json {flags} --json"))["metrics"]["kendall_tau"]["mean"].clone()
    };
    assert_eq!(tau("ranking\na>b>c\nc>a>b\n", ""), 1.0);
    assert_eq!(tau("key,order\n1,c>a>b\n2,a>b>c\n", "--id key --ranking order"), 1.0);
    assert_eq!(tau("order,ranking\n1,c>a>b\n2,a>b>c\n", "--id order"), 1.0);

    desk.ok("predict m.lrk t.csv --id key,x --json -o p.json");
    says(&desk.ok("score t.csv p.json --id key,x").stderr, &["in the same order"]);
}

#[test]
fn json_on_a_pipe_loses_no_late_key() {
    let desk = tiny();
    let records = |record: &str, last: &str| record.repeat(1_500) + last;
    let training = records("{\"ranking\": \"a>b\"}\n", "{\"late\": 1, \"ranking\": \"b>a\"}");
    says(&desk.run("inspect -", &training).stdout, &["late"]);

    let predict = |last| desk.run("predict m.lrk -", &records("{\"x\": 1}\n", last));
    assert!(predict("{\"x\": 9, \"other\": 1}").stdout.ends_with("a>b>c\nc>a>b\n"));
    says(&predict("{\"x\": 9, \"key\": 1}").stderr, &["line 1501", "\"key\"", "pipe"]);
}
