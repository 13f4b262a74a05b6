use labelrank::{Dataset, Direction};
use labelrank_io::{Loaded, read};
use serde_json::{Value, json};

use crate::support::*;

const WIDE: &str = "x,q_a,q_b,usd_b,usd_a\n1,0.5,1,20,3\n2,,0,40,\n";

fn costs(dataset: &Dataset) -> String {
    let rows = (0..dataset.n_rows()).map(|row| dataset.costs().unwrap().row(row));
    format!("{:?}", Vec::from_iter(rows))
}

fn paired() -> Value {
    json!({"scores": ["q_*"], "costs": ["usd_*"]})
}

fn with_prices(prices: &str, column: Option<&str>) -> labelrank_io::Result<Loaded> {
    let folder = Folder::new();
    let prices = folder.file("prices.csv", prices);
    let options = options(json!({"scores": ["q_*"], "costs_file": prices, "costs_column": column}));
    read(folder.file("data.csv", "q_a,q_b\n1,0\n"), &options)
}

#[test]
fn costs_pair_with_scores_by_what_the_star_matches_and_are_no_features() {
    let data = load(WIDE, paired()).dataset;
    assert_eq!(costs(&data), "[[3.0, 20.0], [NaN, 40.0]]");
    assert_eq!(kinds(&data), ["x:number"]);
}

#[test]
fn a_pattern_of_scores_leaves_the_costs_that_it_also_matches() {
    let table = "é,b,b_cost,É_COST\n1,0,5,7\n";
    let data = load(table, json!({"scores": ["*"], "costs": ["*_cost", "*_COST"]})).dataset;
    assert_eq!(data.labels().names(), ["é", "b"]);
    assert_eq!(costs(&data), "[[7.0, 5.0]]");
}

#[test]
fn a_long_table_averages_repeated_costs() {
    let table = "id,m,q,usd\np,b,1,2\np,a,0,1\nr,a,1,5\np,b,0,4\nr,b,,\n";
    let long = json!({"id": "id", "label_column": "m", "scores": ["q"], "costs": ["usd"]});
    let data = load(table, long.clone()).dataset;
    assert_eq!(costs(&data), "[[1.0, 3.0], [5.0, NaN]]");
    assert!(kinds(&data).is_empty());
    refused("id,m,q,usd\np,b,1,2\np,a,0,\n", long, &["line 3, column \"usd\"", "missing"]);
}

#[test]
fn a_cost_that_cannot_be_used_is_refused_at_its_place() {
    let header = "q_a,q_b,usd_a,usd_b\n";
    for (cell, cause) in [("-2", "negative"), ("", "missing"), ("dear", "not a number")] {
        refused(format!("{header}1,0,1,{cell}\n"), paired(), &["line 2, column \"usd_b\"", cause]);
    }
    refused("q_a,q_b,usd_a\n1,0,1\n", paired(), &["line 1", "no column for \"q_b\""]);
    refused("q_a,q_b,usd_a,usd_c\n1,0,1,1\n", paired(), &["\"usd_c\"", "unknown label \"c\""]);
    refused(WIDE, json!({"scores": ["q_*"], "costs": ["usd_a"]}), &["one * stands for"]);
    refused(WIDE, json!({"ranks": ["q_*"], "costs": ["usd_*"]}), &["--costs needs --scores"]);
}

#[test]
fn a_file_of_costs_names_labels_in_full_or_by_their_stems() {
    let files = [
        ("model,price\nq_b,2\nq_a,0\n", None),
        ("model;in;out\nB;9;2,0\na;9;0\n", Some("out")),
        (",model,price\n0,a,0\n1,b,2\n", None),
        (",price\na,0\nb,2\n", None),
    ];
    for (prices, column) in files {
        assert_eq!(costs(&with_prices(prices, column).unwrap().dataset), "[[0.0, 2.0]]");
    }
}

#[test]
fn a_file_of_costs_needs_one_cost_for_each_label() {
    let faults: [(&str, &[&str]); 7] = [
        ("m,in,out\na,1,2\nb,1,2\n", &["--costs-column", "\"in\", \"out\""]),
        ("m\na\nb\n", &["one column"]),
        ("m,usd\na,1\n", &["no row for \"q_b\""]),
        ("m,usd\na,1\nb,1\nc,1\n", &["line 4", "unknown label \"c\""]),
        ("m,usd\na,1\nb,1\nq_a,1\n", &["line 4", "earlier row"]),
        ("m,usd\na,1\nb,-1\n", &["line 3, column \"usd\"", "negative"]),
        ("m,usd\na,\nb,1\n", &["line 2, column \"usd\"", "missing"]),
    ];
    for (prices, parts) in faults {
        let message = with_prices(prices, None).unwrap_err().to_string();
        says(&message, parts);
        says(&message, &["prices.csv"]);
    }
}

#[test]
fn run_times_at_or_past_the_cutoff_tie_for_last_at_ten_cutoffs() {
    let timed = json!({"scores": ["a", "b", "c"], "cutoff": 10});
    let data = load("a,b,c\n10,9.5,12\n", timed.clone()).dataset;
    let scores = data.scores().unwrap();
    assert_eq!(scores.row(0), [100.0, 9.5, 100.0]);
    assert_eq!((scores.cutoff(), scores.direction()), (Some(10.0), Direction::LowerIsBetter));
    assert_eq!(rankings(&data), ["b>a=c"]);
    refused("a,b,c\n1,-1,2\n", timed, &["line 2, column \"b\"", "negative run time"]);
    refused("a,b\n1,2\n", json!({"scores": ["*"], "cutoff": 0}), &["--cutoff", "positive"]);
}

#[test]
fn rows_with_one_score_each_are_read() {
    assert_eq!(load("a,b\n1,\n,2\n", json!({"scores": ["*"]})).dataset.n_rows(), 2);
    refused("x,a,b\n1,,\n", json!({"scores": ["a", "b"]}), &["no usable row", "a score"]);
}
