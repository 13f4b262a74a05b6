use serde_json::json;

use crate::support::*;

#[test]
fn inspect_shows_how_a_table_was_read() {
    let desk = Desk::new();
    let shown = desk.ok("inspect music.csv");
    says(
        &shown.stdout,
        &["300 rows", "complete", "Classic", "category, 3 levels", "boolean", "left out"],
    );
    says(&shown.stderr, &["note: left out column \"person\""]);
    let found = desk.json("inspect music.csv --id person --json");
    assert_eq!(
        [&found["data"]["n_complete"], &found["columns"][0]["role"]],
        [&json!(300), &json!("id")]
    );
}

#[test]
fn inspect_shows_what_a_model_chose() {
    let desk = Desk::with_model("--neighbors 7");
    says(&desk.ok("inspect m.lrk").stdout, &["Method lwd", "--neighbors 7", "hours_per_week"]);
    assert_eq!(desk.json("inspect m.lrk --json")["members"][0]["options"]["neighbors"], 7);
}

#[test]
fn consensus_needs_no_features() {
    let desk = Desk::new();
    let votes = "ranking\nb>a>c\nb>c>a\na>b>c\n";
    assert!(desk.run("consensus -", votes).stdout.starts_with("b>a>c\n"));
    desk.write("votes.csv", votes);
    assert_eq!(desk.json("consensus votes.csv --json")["order"], json!(["b", "a", "c"]));
}

#[test]
fn explain_agrees_with_predict() {
    let desk = Desk::with_model("--neighbors 4");
    let explained = desk.json("explain m.lrk listeners.csv --row 3 --json");
    assert_eq!(explained["order"], desk.json("predict m.lrk listeners.csv --json")[2]["order"]);
    assert_eq!(explained["members"][0]["neighbors"].as_array().unwrap().len(), 4);
    let page = desk.ok("explain m.lrk listeners.csv --row 3").stdout;
    says(&page, &["Row 3 (n3): ", "Closest calls", "rank 4", "(4 of 4)", "25.0%"]);
    desk.fails("explain m.lrk listeners.csv --row 7", 1, &["listeners.csv has 6 rows"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let shown = Desk::new().run("inspect -", "\x1b[2Jx,ranking\n1,a\x07>b\n");
    says(&shown.stdout, &["\\u{1b}[2Jx", "a\\u{7}"]);
}

#[test]
fn completions_list_flags_and_methods() {
    says(&Desk::new().ok("completions bash").stdout, &["--label-column", "lwd"]);
}

#[test]
fn completions_offer_training_flags_only_where_they_are_used() {
    let script = Desk::new().ok("completions fish").stdout;
    says(&script, &["fit\" -l ranks ", "predict\" -l sheet "]);
    assert!(!script.contains("predict\" -l ranks "));
}

#[test]
fn a_model_and_its_table_are_described_under_the_same_names() {
    let desk = Desk::with_model("--confidence 0.9");
    let model = desk.json("inspect m.lrk --json");
    let table = desk.json("inspect music.csv --id person --json");
    for (name, value) in model["data"].as_object().unwrap() {
        assert_eq!(&table["data"][name], value);
    }
    for (at, column) in model["columns"].as_array().unwrap().iter().enumerate() {
        for name in ["name", "role", "kind", "n_levels"] {
            assert_eq!(column[name], table["columns"][at + 1][name]);
        }
    }
    assert_eq!(model["calibration"]["confidence"], model["options"]["confidence"]);
}

#[test]
fn explain_counts_training_rows_from_one() {
    let explained =
        Desk::with_model("--neighbors 1").json("explain m.lrk music.csv --row 1 --json");
    assert_eq!(explained["members"][0]["neighbors"][0]["row"], 1);
}
