use labelrank::{Direction, Shape};
use labelrank_io::{read, read_targets, read_test};
use serde_json::json;

use crate::support::*;

#[test]
fn a_ranking_column_gives_chains_ties_and_pairs() {
    let loaded = load("ranking\nc>a>b\n a > b=c \n\"a>b, c>d\"\n\"a>b, b=c\"\nNA\n", json!({}));
    assert_eq!(loaded.dataset.labels().names(), ["a", "b", "c", "d"]);
    assert_eq!(rankings(&loaded.dataset), ["c>a>b", "a>b=c", "a>b, c>d", "a>b=c", ""]);
    notes(&loaded, &["--unranked unknown", "--unranked last"]);
}

#[test]
fn unranked_last_reads_top_lists_without_a_notice() {
    let loaded = load("ranking\na\nb>c>a\n", json!({"unranked": "last"}));
    let row = loaded.dataset.observations().row(0);
    assert_eq!((row.shape(), row.beats(0, 2)), (Shape::Top, true));
    assert!(loaded.notices.is_empty());
}

#[test]
fn bad_rankings_name_their_cell() {
    let cases = [
        ("\"A>B, B>A\"", "cycle"),
        ("\"A=B, A>B\"", "cycle"),
        ("A>B>A", "twice"),
        ("A>>B", "label is missing"),
        ("A>", "label is missing"),
        ("\"A,B\"", "states no preference"),
        ("\"\"\"A>B\"", "never closes"),
    ];
    for (cell, cause) in cases {
        let parts = ["data.csv, line 3, column \"ranking\"", cause];
        refused(format!("x,ranking\n1,A>B\n2,{cell}\n"), json!({}), &parts);
    }
    refused("ranking\na>Jaz\n", json!({"labels": ["a", "Jazz"]}), &["unknown label \"Jaz\""]);
}

#[test]
fn adjacent_letters_tie_only_when_the_labels_are_declared() {
    let table = "ranking\ne>f>abcdg\nb>e>c>g>d>a>f\n";
    let loaded = load(table, json!({"labels": ["a", "b", "c", "d", "e", "f", "g"]}));
    assert_eq!(rankings(&loaded.dataset)[0], "e>f>a=b=c=d=g");
    for table in [table, "ranking\ne>f>abcdg\n", "ranking\nab>cd\nac>bd\n"] {
        refused(table, json!({}), &["line 2", "--labels a,b,c,d"]);
    }
}

#[test]
fn short_names_are_not_taken_for_adjacent_letters() {
    for table in ["ranking\nA>AB>B>O\nO>B>A>AB\n", "ranking\nC>Go>R\n", "ranking\n1>2\n12>3\n"] {
        assert!(try_load(table, json!({})).is_ok(), "{table}");
    }
}

#[test]
fn a_rare_label_like_a_common_one_gets_a_notice() {
    let table = format!("ranking\n{}Jaz>Pop\n", "Jazz>Pop\n".repeat(9));
    notes(&load(table, json!({})), &["\"Jaz\" (1 time) resembles \"Jazz\" (9 times)"]);
    let marked = format!("ranking\n{}**Jazz>Pop**\n", "Jazz>Pop\n".repeat(9));
    notes(&load(marked, json!({})), &["\"**Jazz\" (1 time) resembles \"Jazz\""]);
    let numbered = format!("ranking\n{}item2>Pop\n", "item1>Pop\n".repeat(9));
    assert!(load(numbered, json!({"unranked": "unknown"})).notices.is_empty());
}

#[test]
fn free_text_is_refused_at_the_limit_of_labels() {
    let rows: String = (0..5_000).map(|row| format!("remark number {row}\n")).collect();
    refused(format!("ranking\n{rows}"), json!({}), &["line 2002", "too many labels", "2000"]);
    refused(format!("ranking\n{}>b\n", "a".repeat(2_000)), json!({}), &["1000 bytes"]);
    let phrases: String = (0..5_000).map(|row| format!("phrase {}\n", row % 500)).collect();
    refused(format!("ranking\n{phrases}cost > gain\n"), json!({}), &["looks like free text"]);
    refused("ranking\ngood\nbad\n", json!({}), &["no usable row"]);
}

#[test]
fn rank_columns_keep_only_the_order() {
    let loaded = load("x,L1,L2,L3\n1,2,1,2\n2,,5,1\n3,,1,2\n", json!({"ranks": ["L*"]}));
    assert_eq!(rankings(&loaded.dataset), ["L2>L1=L3", "L3>L2", "L2>L3"]);
    notes(&loaded, &["skip numbers in 1 row (line 3)"]);
    refused("a,b\n1,-2\n", json!({"ranks": ["a", "b"]}), &["line 2, column \"b\"", "negative"]);
    refused("a,b\n1,1\n", json!({"ranks": ["a", "b"]}), &["no usable row"]);
    refused("a,b\n1,2\n", json!({"ranks": ["L*"]}), &["no column \"L*\" for --ranks"]);
}

#[test]
fn usual_ways_to_number_ties_are_not_skips() {
    let table = "a,b,c,d\n1,2,2,3\n1,2,2,4\n1,2.5,2.5,4\n1,3,3,4\n";
    assert!(load(table, json!({"ranks": ["*"]})).notices.is_empty());
}

#[test]
fn ranks_from_zero_and_scores_given_as_ranks_are_refused() {
    let ranks = json!({"ranks": ["*"]});
    refused("a,b,c\n0,1,2\n2,0,1\n", ranks.clone(), &["line 2", "count from 0"]);
    refused("a,b,c\n0,1,\n,0,1\n", json!({"ranks": ["*"], "unranked": "last"}), &["count from 0"]);
    let long = json!({"id": "id", "label_column": "item", "ranks": ["y"]});
    refused("id,item,y\np,a,0\np,b,1\nq,c,0\nq,a,1\n", long, &["count from 0"]);
    assert_eq!(
        rankings(&load("a,b,c\n0,1,2\n", json!({"ranks": ["*"], "unranked": "unknown"})).dataset),
        ["b>c"]
    );
    for rows in ["90,70,50\n20,80,45", "0.9,0.1,0.4\n0.2,0.3,0.5", "5,4,4\n3,5,2"] {
        refused(format!("a,b,c\n{rows}\n"), ranks.clone(), &["no ranks", "--scores"]);
    }
}

#[test]
fn scores_tie_when_equal_and_zero_is_a_score() {
    let table = "y_a,y_b,y_c\n0,-1,\n5,5,7\n";
    let higher = load(table, json!({"scores": ["y_*"]}));
    assert_eq!(rankings(&higher.dataset), ["y_a>y_b", "y_c>y_a=y_b"]);
    let lower = load(table, json!({"scores": ["y_*"], "lower_is_better": true}));
    assert_eq!(rankings(&lower.dataset), ["y_b>y_a", "y_a=y_b>y_c"]);
    assert_eq!(lower.dataset.scores().unwrap().direction(), Direction::LowerIsBetter);
}

#[test]
fn declared_labels_order_the_columns() {
    let loaded = load("a,B\n1,2\n", json!({"ranks": ["*"], "labels": ["b", "c", "a"]}));
    assert_eq!(loaded.dataset.labels().names(), ["b", "c", "a"]);
    assert_eq!(rankings(&loaded.dataset), ["a>b"]);
}

#[test]
fn choice_columns_hold_plain_names() {
    let order = json!({"order": ["first", "second", "third"], "unranked": "unknown"});
    let loaded = load("third,first,second\nc,\"a, b\",x>y\n,c,\"a, b\"\n", order.clone());
    assert_eq!(rankings(&loaded.dataset), ["\"a, b\">\"x>y\">c", "c>\"a, b\""]);
    refused("first,second,third\na,b,a\n", order, &["line 2, column \"third\"", "twice"]);
}

fn long() -> serde_json::Value {
    json!({"id": "id", "label_column": "item", "scores": ["y"]})
}

#[test]
fn a_long_table_averages_repeats_and_drops_what_varies() {
    let table =
        "id,item,y,size,note\nq,b,0.1,7,1\np,a,1,3,2\nq,b,0.2,7,1\nq,a,0.15,,oops\np,c,2,3,5\n";
    let loaded = load(table, long());
    assert_eq!(loaded.dataset.ids().unwrap(), ["q", "p"]);
    assert_eq!(rankings(&loaded.dataset), ["a=b", "c>a"]);
    assert_eq!(values(&loaded.dataset), "[7.0, 3.0]");
    notes(&loaded, &["averaged repeated measurements for 1 pair", "\"note\", since it varies"]);
    refused("id,item,y\np,a,1\n,b,2\n", long(), &["line 3, column \"id\"", "empty"]);
}

#[test]
fn features_are_joined_by_id_and_never_by_position() {
    let folder = Folder::new();
    let ranks = folder.file("ranks.csv", "id,item,rank\n1,a,1\n1,b,2\n2,b,1\n2,a,2\n");
    let with = |features: &str| {
        let features = folder.file("farms.csv", features);
        let json = json!({"id": "id", "label_column": "item", "ranks": ["rank"], "features": features, "group": "trial"});
        read(&ranks, &options(json))
    };
    let loaded = with("ID,trial,rain\n9,x,text\n2.0,t,20\n1,u,10\n").unwrap();
    assert_eq!(values(&loaded.dataset), "[10.0, 20.0]");
    assert_eq!(loaded.dataset.groups().unwrap(), [1, 0]);
    let absent = with("id,trial,rain\n1,u,10\n").unwrap_err().to_string();
    says(&absent, &["ranks.csv, line 4", "farms.csv has no row for the id \"2\""]);
    let twice = with("id,trial,rain\n1,u,10\n2,u,1\n1,u,11\n").unwrap_err().to_string();
    says(&twice, &["farms.csv, line 4, column \"rain\"", "same id"]);
}

#[test]
fn contradictory_options_are_refused() {
    let table = "id,a,b,ranking\n1,1,2,a>b\n";
    refused(table, json!({"ranks": ["a"], "scores": ["b"]}), &["--ranks and --scores"]);
    refused(table, json!({"lower_is_better": true}), &["applies to --scores"]);
    refused(table, json!({"label_column": "a", "ranks": ["b"]}), &["needs --id"]);
    refused(table, json!({"features": "other.csv"}), &["needs --id"]);
}

#[test]
fn a_test_table_takes_the_labels_and_features_of_training() {
    let grouped = json!({"group": "g"});
    let training = load("g,x,y,ranking\n1,1,u,a>b>c\n2,2,v,c>b>a\n", grouped.clone());
    let folder = Folder::new();
    let path = folder.file("test.csv", "ranking,y,extra,x\nc>b,v,?,5\n");
    let test = read_test(path, &options(grouped), &training).unwrap().dataset;
    assert_eq!(test.labels(), training.dataset.labels());
    assert_eq!(values(&test), "[5.0, 1.0]");
}

#[test]
fn reading_targets_alone_overlooks_faulty_features() {
    let folder = Folder::new();
    let path = folder.file("data.csv", "x,ranking\n1,a>b\n2,a>b\noops,b>a\n");
    assert_eq!(read_targets(path, &options(json!({}))).unwrap().dataset.n_rows(), 3);
}

#[test]
fn a_whole_number_is_one_id_with_or_without_its_point() {
    let loaded = load("id,item,y\n7.0,a,1\n7,b,2\n07,a,3\n", long());
    assert_eq!(loaded.dataset.ids().unwrap(), ["7.0", "07"]);
}

#[test]
fn undeclared_labels_sort_by_value_if_all_are_numbers() {
    let labels = |ranking: &str| {
        load(format!("ranking\n{ranking}\n"), json!({})).dataset.labels().names().join(" ")
    };
    assert_eq!(labels("10>9>-1>2.5"), "-1 2.5 9 10");
    assert_eq!(labels("10>9>inf"), "10 9 inf");
}
