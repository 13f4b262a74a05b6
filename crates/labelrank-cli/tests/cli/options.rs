use serde_json::json;

use crate::support::*;

const LONG: &str = "long.csv --id case --label-column mode --choice chosen --varying cost";
const WIDE: &str = "wide.csv --id case --choice pick --choice-codes 1=bus,2=car,3=rail,0= \
    --varying *_cost --available *_av";

/// The same choices in both layouts. The cheapest mode mostly wins, and every third case has no rail.
fn travel() -> Desk {
    let mut long = "case,mode,chosen,cost,age\n".to_owned();
    let mut wide = "case,pick,age,BUS_cost,CAR_cost,RAIL_cost,RAIL_av\n".to_owned();
    for case in 0..90_usize {
        let (costs, count) =
            ([case * 7 % 11, case * 5 % 13, case * 3 % 7], 2 + usize::from(case % 3 > 0));
        let cheapest = (0..count).min_by_key(|&mode| costs[mode]).unwrap();
        let (pick, age) = (if case % 5 == 0 { case % 2 } else { cheapest }, 20 + case % 17);
        for (mode, name) in ["bus", "car", "rail"].iter().enumerate().take(count).rev() {
            long += &format!("{case},{name},{},{},{age}\n", mode == pick, costs[mode]);
        }
        let rail = if count == 3 { costs[2].to_string() } else { String::new() };
        wide +=
            &format!("{case},{},{age},{},{},{rail},{}\n", pick + 1, costs[0], costs[1], count - 2);
    }
    let desk = Desk::new();
    desk.write("long.csv", long);
    desk.write("wide.csv", wide);
    desk
}

#[test]
fn long_and_wide_choices_give_the_same_logit_and_the_same_chances() {
    let desk = travel();
    desk.ok(&format!("fit {LONG} --method logit -o long.lrk"));
    desk.ok(&format!("fit {WIDE} --method logit -o wide.lrk"));
    let [long, wide] = ["long", "wide"].map(|it| desk.json(&format!("inspect {it}.lrk --json")));
    assert_eq!(
        (&long["coefficients"], &long["log_likelihood"]),
        (&wide["coefficients"], &wide["log_likelihood"])
    );
    let cost = &long["coefficients"][0];
    assert!(
        cost["feature"] == "cost"
            && cost["label"].is_null()
            && cost["estimate"].as_f64() < Some(0.0)
    );
    says(&desk.ok("inspect long.lrk").stdout, &["Log-likelihood", "(constant)  car", "std. error"]);

    let cases = desk.json("predict long.lrk long.csv --json");
    assert_eq!(cases, desk.json("predict wide.lrk wide.csv --json"));
    assert_eq!(
        cases,
        desk.json("predict long.lrk wide.csv --json --varying *_cost --available *_av")
    );
    let chances = cases[0]["p_first"].as_object().unwrap();
    assert!(chances.keys().eq(["bus", "car"]));
    assert!((chances.values().filter_map(|it| it.as_f64()).sum::<f64>() - 1.0).abs() < 1e-12);
    let ranks = desk.ok("predict wide.lrk wide.csv --format ranks").stdout;
    assert!(ranks.lines().nth(1).unwrap().ends_with(','), "{ranks}");
}

#[test]
fn a_list_may_be_repeated_and_may_quote_a_name_with_a_comma() {
    let desk = Desk::new();
    desk.write("t.csv", "a,\"b,c\",d=e,x\n1,2,3,-9\n3,2,1,4\n");
    let line = "inspect t.csv --scores a,\"b,c\" --scores d=e --na -9 --lower-is-better --json";
    let read = desk.json(line);
    assert_eq!(read["data"]["labels"], json!(["a", "b,c", "d=e"]));
    assert_eq!(read["data"]["direction"], "lower-is-better");
    assert_eq!(read["columns"][3]["n_missing"], 1);
    desk.fails("inspect t.csv --scores a,\"b", 2, &["--scores", "never closes"]);
}

#[test]
fn faults_in_choices_name_their_place() {
    let desk = travel();
    let spoiled = |name: &str, line: &str, flags: &str, parts: &[&str]| {
        let good = desk.read(name);
        desk.write(name, good.clone() + line);
        desk.fails(&format!("inspect {flags}"), 1, parts);
        desk.write(name, good);
    };
    spoiled(
        "wide.csv",
        "x,3,30,1,2,3,0\n",
        WIDE,
        &["line 92", "\"rail\" is chosen", "not available"],
    );
    spoiled(
        "wide.csv",
        "x,4,30,1,2,3,1\n",
        WIDE,
        &["line 92", "unknown code \"4\"", "--choice-codes"],
    );
    spoiled("wide.csv", "x,1,30,1,2,3,2\n", WIDE, &["line 92", "RAIL_av", "is not 1 or 0"]);
    spoiled("wide.csv", "x,1,30,free,2,3,1\n", WIDE, &["line 92", "BUS_cost", "free"]);
    spoiled("long.csv", "x,bus,1,1,1\nx,car,1,1,1\n", LONG, &["more than one chosen"]);
    spoiled("long.csv", "0,car,0,9,20\n", LONG, &["earlier row for \"car\"", "line 2"]);
    desk.fails(&format!("inspect {WIDE} --ignore CAR_cost"), 1, &["no column for \"car\""]);
    says(
        &desk.ok("inspect long.csv --id case --label-column mode --choice chosen").stderr,
        &["--varying"],
    );

    desk.ok(&format!("fit {LONG} --method logit -o m.lrk"));
    desk.write("new.csv", "case,mode,age\n1,bus,30\n");
    desk.fails("predict m.lrk new.csv", 1, &["new.csv", "no column \"cost\""]);
}

#[test]
fn combinations_that_were_never_run_and_newly_described_labels_are_ranked() {
    let desk = Desk::new();
    let runs = [
        ("K", "thf", 20),
        ("K", "dmf", 50),
        ("Na", "thf", 10),
        ("Cs", "thf", 40),
        ("Na", "dmf", 35),
    ];
    let rows = (0..12).flat_map(|id| {
        runs.map(|(base, solvent, got)| format!("{id},{base},{solvent},{}\n", got + id))
    });
    desk.write("runs.csv", "id,base,solvent,yield\n".to_owned() + &String::from_iter(rows));
    desk.write("new.csv", "id\nx\n");
    desk.write("seen.csv", "id,base,solvent,yield\nx,K,dmf,3\n");
    desk.ok("fit runs.csv --id id --label-column base,solvent --scores yield -o m.lrk");
    let order = |flags: &str| {
        desk.json(&format!("predict m.lrk new.csv --json {flags}"))[0]["order"].take()
    };
    assert_eq!(order(""), json!(["K + dmf", "Cs + thf", "Na + dmf", "K + thf", "Na + thf"]));
    assert!(order("--all-combinations").as_array().unwrap()[..3].contains(&json!("Cs + dmf")));
    assert_eq!(order("--observed seen.csv")[4], "K + dmf");

    desk.write("wide.csv", "x,s_a,s_b,s_c\n".to_owned() + &"1,1,2,3\n2,1,2,3\n".repeat(5));
    desk.write("sizes.csv", "name,size\na,1\nb,2\nc,3\nbig,3.1\n");
    desk.ok("fit wide.csv --scores s_* --label-features sizes.csv --objective order -o m.lrk");
    let top =
        desk.json("predict m.lrk wide.csv --json --label-features sizes.csv --top 2")[0]["order"]
            .take();
    assert!(top == json!(["s_c", "big"]) || top == json!(["big", "s_c"]), "{top}");
    desk.write("sizes.csv", "name,size\na,1\nb,2\n");
    desk.fails(
        "inspect wide.csv --scores s_* --label-features sizes.csv",
        1,
        &["sizes.csv", "s_c"],
    );
    desk.fails("predict m.lrk wide.csv --all-combinations", 1, &["--label-column"]);
}
