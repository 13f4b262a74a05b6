//! No row, file or flag is lost, and no id leaks.

use crate::support::*;

const TRAINING: &str = "email,x,y,ranking\nada@x.org,1,1,a>b\nbo@x.org,9,9,b>a\n";
const FIT: &str = "fit t.csv --id email --method lwd --neighbors 1 -o m.lrk";

fn fitted(flags: &str) -> Desk {
    let desk = Desk::new();
    desk.write("t.csv", TRAINING);
    desk.ok(&format!("{FIT} {flags}"));
    desk
}

#[test]
fn every_row_gets_its_answer_in_its_place() {
    let desk = fitted("");
    for (table, n_rows) in
        [("x,y\n1,1\n,\n9,9\n", 3), ("x,y\n,\n\n,\n9,9\n", 3), ("x,y\n9,9\n,\n", 2)]
    {
        let answers = desk.run("predict m.lrk -", table).stdout;
        assert_eq!(answers.lines().count(), 1 + n_rows, "{table}");
        let place = table.lines().filter(|line| !line.is_empty()).position(|line| line == "9,9");
        assert_eq!(answers.lines().nth(place.unwrap()), Some("b>a"));
    }
    desk.ok(&format!("{FIT} --ignore y"));
    assert_eq!(desk.run("predict m.lrk -", "x\n1\n\n9\n").stdout.lines().nth(3), Some("b>a"));
    let named = desk.run("predict m.lrk -", "email,x\np,1\nq,1\nmean,9\n").stdout;
    assert!(named.ends_with("mean,b>a\n"), "{named}");
}

#[test]
fn a_model_holds_ids_only_if_asked() {
    for (flags, holds) in [("", false), ("--keep-ids", true)] {
        let desk = fitted(flags);
        let model = std::fs::read(desk.path("m.lrk")).unwrap();
        assert_eq!(String::from_utf8_lossy(&model).contains("bo@x.org"), holds);
        let neighbor =
            &desk.json("explain m.lrk t.csv --row 2 --json")["members"][0]["neighbors"][0];
        assert_eq!((&neighbor["row"], neighbor["id"].is_string()), (&2.into(), holds));
    }
}

#[test]
fn a_model_replaces_only_a_model() {
    let desk = fitted("");
    assert_eq!(desk.run("fit - -o t.csv", TRAINING).code, 1);
    assert_eq!(desk.read("t.csv"), TRAINING);
    desk.ok(FIT);
}

#[test]
fn a_flag_that_cannot_act_is_an_error() {
    let desk = Desk::new();
    desk.write("t.csv", "x,a,b\n0.5,1,20\n1.5,30,2\n");
    desk.write("costs.csv", "label,cost\na,0.0014\nb,0.0014\n");
    desk.ok("fit t.csv --scores a,b --cutoff 100 --costs-file costs.csv -o m.lrk");
    desk.ok("predict m.lrk t.csv --schedule --cutoff 100");
    for (line, flag) in [
        ("predict m.lrk t.csv --schedule --cutoff 600", "--cutoff"),
        ("predict m.lrk t.csv --budget 0.3 --costs a,b", "--costs"),
        ("fit t.csv --scores a,b --keep-ids -o n.lrk", "--keep-ids"),
        ("fit t.csv --scores a,b --ok fine -o n.lrk", "--ok"),
        ("fit t.csv --scores a,b --method logit --scale none -o n.lrk", "--scale"),
        ("evaluate t.csv --scores a,b --drop-mode top", "--drop"),
        ("inspect t.csv --scores a,b --sheet 2", "sheet"),
    ] {
        desk.fails(line, 1, &[flag]);
    }
    let page = desk.ok("evaluate t.csv --scores a,b --costs-file costs.csv --cost-weight 1").stdout;
    says(&page, &["0.00140"]);
}

#[test]
fn results_so_far_are_read_with_the_training_table_s_status() {
    let desk = Desk::new();
    let head = "id,solver,time,found\n";
    desk.write("t.csv", format!("{head}p,a,50,yes\np,b,0.1,no\nq,a,60,yes\nq,b,5,yes\n"));
    desk.ok("fit t.csv --id id --label-column solver --scores time --lower-is-better --status found -o m.lrk");
    desk.write("seen.csv", format!("{head}r,b,0.1,no\n"));
    let found = desk.json("predict m.lrk seen.csv --observed seen.csv --json");
    assert!((found[0]["scores"]["b"].as_f64().unwrap() - 60.0).abs() < 1e-3, "{found}");
}
