//! The exports of surveys, ballots and trials.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::support::*;

#[track_caller]
fn read(content: &str, options: serde_json::Value) -> Vec<String> {
    rankings(&load(content, options).dataset)
}

#[test]
fn lists_need_their_separator_unless_they_are_json() {
    let both = ["Tea>Coffee>Juice", "Juice>Tea>Coffee"];
    assert_eq!(
        read(
            "x,ranking\n1,Tea;Coffee;Juice;\n2,Juice; Tea\n",
            json!({"separator": ";", "unranked": "last"})
        ),
        both
    );
    assert_eq!(
        read(
            "x,ranking\n1,Tea  Coffee Juice\n2,Juice Tea\n",
            json!({"separator": " ", "unranked": "last"})
        ),
        both
    );
    assert_eq!(
        read(
            "x,ranking\n1,Tea -> Coffee -> Juice\n2,Juice->Tea\n",
            json!({"separator": "->", "unranked": "last"})
        ),
        both
    );
    assert_eq!(
        read(
            "x\tranking\n1\t[\"Tea\",\"Coffee\",\"Juice\"]\n2\t['Juice', 'Tea']\n",
            json!({"unranked": "last"})
        ),
        both
    );
    assert_eq!(read("x\tranking\n1\t[2,[1,3]]\n2\t[]\n", json!({})), ["2>1=3", ""]);
    refused("x\tranking\n1\t[1,null]\n", json!({}), &["line 2", "no label"]);
    for cells in
        ["Tea;Coffee;\n2,Coffee;Tea;", "Tea;Coffee\n2,Coffee;Tea", "tea coffee\n2,coffee tea"]
    {
        refused(format!("x,ranking\n1,{cells}\n"), json!({}), &["--separator"]);
    }
    for cells in ["tea coffee\n2,coffee tea", "a|b\n2,c|a"] {
        refused(format!("x,ranking\n1,{cells}\n"), json!({"unranked": "last"}), &["--separator"]);
    }
}

#[test]
fn rank_cells_may_be_ordinals() {
    let content = "a,b,c\n3rd choice,First,2nd\ntwenty-first,1st (best),Twentieth place\n";
    assert_eq!(read(content, json!({"ranks": ["*"]})), ["b>c>a", "b>c>a"]);
    refused("a,b\n1st,2nd worst\n", json!({"ranks": ["*"]}), &["line 2", "2nd worst"]);
    refused("a,b\n1st,2nd\n", json!({"scores": ["*"]}), &["1st"]);
    for cells in ["First,Second\nSecond,First", "1,2\n2,1"] {
        refused(format!("Tea,Juice\n{cells}\n"), json!({"order": ["*"]}), &["--ranks"]);
    }
    assert!(load("first,second\n1,2\n2,1\n", json!({"order": ["*"]})).notices.is_empty());
}

#[test]
fn ballots_name_their_marks_and_may_repeat_a_candidate() {
    let content = "r1,r2,r3\nAda,Ada,Bo\nBo,overvote,undervote\n";
    refused(content, json!({"order": ["r*"]}), &["line 2", "--repeated first"]);
    refused(
        content,
        json!({"order": ["r*"], "repeated": "first"}),
        &["line 3", "\"overvote\"", "--na"],
    );
    assert_eq!(read("ranking\nx>y>x=z\n", json!({"repeated": "first"})), ["x>y>z"]);
}

#[test]
fn two_header_rows_give_two_names() {
    let codes =
        "id,Q1,Q2_1,Q2_2,Q2_DO_1\nResponse,Age,Tea,Juice,Order\n{\"ImportId\":1},,,,\na,31,2,1,1\n";
    let loaded =
        load(codes, json!({"header_rows": 2, "ranks": ["Q2_?"], "id": "id", "ignore": ["Order"]}));
    assert_eq!(
        (rankings(&loaded.dataset), kinds(&loaded.dataset)),
        (vec!["Juice>Tea".into()], vec!["Age:number".into()])
    );
    refused("Q2_1,Q2_2,Q2_DO_1\n1,2,2\n", json!({"ranks": ["Q2_*"]}), &["Q2_DO_1", "--ignore"]);

    let spanning = "ID,Age,Size,Rank these,,\n,Response,Response,Tea,Juice,Milk\n7,31,4,2,1,3\n";
    let loaded = load(spanning, json!({"header_rows": 2, "ranks": ["Rank these"], "id": "ID"}));
    assert_eq!(rankings(&loaded.dataset), ["Juice>Tea>Milk"]);
    assert_eq!(kinds(&loaded.dataset), ["Age:number", "Size:number"]);
    refused(spanning, json!({"header_rows": 3}), &["--header-rows"]);
}

#[test]
fn best_and_worst_go_by_name_or_by_slot() {
    let layout = json!({"options": ["option_*"], "best": "best", "worst": "worst"});
    let table = |rows: &str| format!("option_a,option_b,option_c,option_d,best,worst\n{rows}\n");
    let rows = "Delta,Cedar,Birch,,C,A\nDelta,Cedar,Birch,,birch,1\nDelta,Cedar,Birch,Elm,Elm,b\nDelta,Cedar,Birch,,A,";
    let expected = [
        "Birch>Cedar>Delta",
        "Birch>Cedar>Delta",
        "Elm>Birch, Elm>Delta, Birch>Cedar, Delta>Cedar",
        "Delta>Birch, Delta>Cedar",
    ];
    assert_eq!(read(&table(rows), layout.clone()), expected);
    for (rows, cause) in [
        ("x,y,z,,D,A", "neither one of the row's options"),
        ("x,y,z,,A,x", "both the best and the worst"),
        ("x,y,x,,A,B", "twice"),
        ("D,E,F,,A,B\nB,C,A,,A,B", "slots in some rows"),
    ] {
        refused(table(rows), layout.clone(), &["line", cause]);
    }
    refused(table(rows), json!({"options": ["option_*"]}), &["--best"]);
}

fn preflib(kind: &str, n_voters: u32, orders: &str) -> String {
    let names = "# ALTERNATIVE NAME 1: Ada, Jr.\n# ALTERNATIVE NAME 2: Bo\n# ALTERNATIVE NAME 3: NA\n# ALTERNATIVE NAME 4: Di";
    format!(
        "# TITLE: a, b\n# DATA TYPE: {kind}\n# NUMBER ALTERNATIVES: 4\n# NUMBER VOTERS: {n_voters}\n{names}\n{orders}\n"
    )
}

#[test]
fn preflib_files_keep_to_their_type_and_their_counts() {
    let loaded =
        load(preflib("toi", 16, "13: 1, {4, 3}, 2\n3: 2,4"), json!({"unranked": "unknown"}));
    refused(preflib("soi", 3, "3: 2,4"), json!({}), &["--unranked last", "--unranked unknown"]);
    assert_eq!(rankings(&loaded.dataset), ["\"Ada, Jr.\">\"NA\"=Di>Bo", "Bo>Di"]);
    assert_eq!(loaded.dataset.counts(), Some(&[13.0, 3.0][..]));
    for (kind, orders, cause) in [
        ("soc", "2: 1,2,3", "lacks alternatives"),
        ("soi", "2: 1,{2,3}", "has a tie"),
        ("toi", "2: 1,{2,3", "never closes"),
        ("toi", "2: 0,1", "no alternative 0"),
        ("toi", "2: 1,2,1", "twice"),
        ("toi", "1: 1,2", "cut off"),
        ("cat", "2: 1,2", "\"cat\" is not read"),
    ] {
        refused(preflib(kind, 2, orders), json!({}), &[cause]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_order_reads_alike_in_every_layout(order in subsequence(vec![1_usize, 2, 3, 4], 2..=4).prop_shuffle()) {
        let names = ["Ada, Jr.", "Bo", "NA", "Di"];
        let listed = Vec::from_iter(order.iter().map(|number| names[number - 1]));
        let numbers = Vec::from_iter(order.iter().map(usize::to_string)).join(", ");
        let expected = read(&preflib("soi", 1, &format!("1: {numbers}")), json!({"unranked": "unknown"}));
        let cell = |cell: String, separator| read(&format!("x\tranking\n1\t{cell}\n"), json!({"labels": names, "separator": separator, "unranked": "unknown"}));
        prop_assert_eq!(&cell(json!(listed).to_string(), None), &expected);
        prop_assert_eq!(&cell(listed.join("; ") + ";", Some(";")), &expected);
        let place = |number| order.iter().position(|&it| it == number).map_or("", |at| ["First", "2nd choice", "3RD", "fourth"][at]);
        let ranks = format!("{}\n{}\n", names.join("\t"), [1, 2, 3, 4].map(place).join("\t"));
        prop_assert_eq!(read(&ranks, json!({"ranks": ["*"]})), expected);
    }

    #[test]
    fn no_soup_makes_a_parser_panic(pieces in prop::collection::vec(select(&["1", "2", "{", "}", ",", ":", " ", "\n", "é", "[", "]", "\"", "'", "st", "y-", "(", "#", "A"][..]), 0..14)) {
        let soup = pieces.concat();
        let layouts = [
            json!({"ranking": "a"}),
            json!({"ranking": "a", "separator": ","}),
            json!({"ranking": "a", "separator": "é"}),
            json!({"ranks": ["*"]}),
            json!({"ranks": ["*"], "header_rows": 2}),
            json!({"options": ["a", "b"], "best": "c"}),
        ];
        let tables = layouts.map(|layout| try_load(format!("a\tb\tc\n{soup}\t1\t{soup}\n"), layout));
        for read in tables.into_iter().chain([try_load(preflib("toi", 1, &format!("1:{soup}")), json!({}))]) {
            prop_assert!(read.map_or_else(|error| error.file().is_some(), |it| it.dataset.n_rows() > 0));
        }
    }
}

#[test]
fn items_that_qualtrics_showed_lie_between_the_best_and_the_worst() {
    let table = |list: &str, last: &str| {
        format!("Q1_1,Q1_2,Q1_3,Q1_4,{list}\n2,,1,,1|2|3\n,1,,,4|2|1\n{last}\n")
    };
    for list in ["DO-Q-Q1", "Q1_DO"] {
        let found = read(&table(list, ",,,2,3|4|1"), json!({"ranks": ["Q1_*"]}));
        assert_eq!(found, ["Q1_3>Q1_2>Q1_1", "Q1_2>Q1_1=Q1_4", "Q1_1=Q1_3>Q1_4"]);
    }
    refused(table("Q1_DO", "1,,,2,3|4"), json!({"ranks": ["Q1_*"]}), &["line 4", "must be listed"]);
}
