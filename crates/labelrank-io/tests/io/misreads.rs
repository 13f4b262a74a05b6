//! Tables that could pass for something else.

use labelrank_io::Queries;
use serde_json::json;

use crate::support::*;

#[test]
fn numbered_choice_columns_go_by_their_numbers() {
    let loaded = load("c1,c10,c2\nred,blue,green\n", json!({"order": ["c*"]}));
    assert_eq!(rankings(&loaded.dataset), ["red>green>blue"]);
    let loaded = load("p_top,p_2\nred,blue\n", json!({"order": ["p_*"]}));
    assert_eq!(rankings(&loaded.dataset), ["red>blue"]);
}

#[test]
fn a_numeric_choice_is_one_label_with_or_without_a_decimal_zero() {
    let loaded = load("first,second\n1,2.0\n2,1.0\n", json!({"order": ["first", "second"]}));
    assert_eq!(rankings(&loaded.dataset), ["1>2", "2>1"]);
}

#[test]
fn a_choice_after_an_empty_one_gets_a_notice() {
    let loaded = load("x,y,z\nred,blue,\n,blue,red\n", json!({"order": ["x", "y", "z"]}));
    notes(&loaded, &["follows an empty one in 1 row (line 3)"]);
}

#[test]
fn a_column_is_not_dropped_from_the_target_for_another_role() {
    let table = "a,b,c\n1,2,3\n";
    refused(table, json!({"order": ["a", "a", "c"]}), &["\"a\"", "named twice"]);
    refused(table, json!({"scores": ["a", "b", "c"], "weight_column": "c"}), &["another role"]);
    refused("x,ranking\n1,a>b\n", json!({"id": "ranking"}), &["cannot be --id"]);
    let by_pattern = load(table, json!({"scores": ["*"], "weight_column": "c"}));
    assert_eq!(rankings(&by_pattern.dataset), ["b>a"]);
}

#[test]
fn other_notations_and_words_for_no_answer_are_refused() {
    for (cell, name) in
        [("b<a<c", "b<a<c"), ("a->b", "a-"), ("a>b ~ c", "b ~ c"), ("a>(b=c)", "(b")]
    {
        refused(
            format!("ranking\na>b>c\n{cell}\n"),
            json!({}),
            &["line 3", &format!("{name:?} would be one label")],
        );
    }
    refused("ranking\na>b\nN/A\n", json!({}), &["line 3", "\"N/A\" may mean no answer", "--na"]);
    refused("pick\na\nb\nundervote\n", json!({"choice": "pick"}), &["line 4", "--na", "--labels"]);
    assert_eq!(load("pick\na\nb\nnone\n", json!({"choice": "pick"})).notices, []);
    refused(
        format!("ranking\n{}", "Jazz>Pop\njazz>Pop\n".repeat(3)),
        json!({}),
        &["one label or two"],
    );
    assert_eq!(load("ranking\nPop>Rock>Pop-Rock>1>-1\n", json!({})).notices, []);
}

#[test]
fn signs_must_agree_within_and_between_score_columns() {
    let scores = json!({"scores": ["a", "b", "c"]});
    let loaded = load("a,b,c\n10%,20%,0\n0,5%,0\n", scores.clone());
    assert_eq!(rankings(&loaded.dataset), ["b>a>c", "b>a=c"]);
    refused("a,b,c\n0.5,20%,1%\n", scores, &["column \"a\"", "lack the sign %"]);
    refused("x,ranking\n5%,a>b\n5%,a>b\n7,a>b\n", json!({}), &["line 2", "has a sign"]);
}

#[test]
fn a_comma_marks_thousands_where_other_columns_have_decimal_points() {
    let loaded = load("x,y,ranking\n\"12,000\",1.5,a>b\n", json!({}));
    assert_eq!(values(&loaded.dataset), "[12000.0, 1.5]");
}

#[test]
fn a_short_table_of_new_cases_is_not_read_against_the_training_decimal_mark() {
    let training = load("x;ranking\n1.200,5;a>b\n", json!({}));
    let first = |content: &str| {
        let folder = Folder::new();
        let path = folder.file("new.csv", content);
        let mut queries = Queries::for_model(path, &model_of(&training), &options(json!({})))?;
        queries.next_batch(1).map(|batch| batch.unwrap().features.values()[0])
    };
    says(&first("x;y\n1.250;2\n").unwrap_err().to_string(), &["ambiguous", "--decimal"]);
    assert_eq!(first("x\ty\n1,250\t2\n").unwrap(), 1.25);
    assert_eq!(first("x;y\n1.250;2.5\n").unwrap(), 1.25);
}

#[test]
fn further_header_rows_are_skipped_with_a_notice() {
    let joined = load("k,ranking\np,a>b\nk,ranking\nq,b>a\n", json!({}));
    assert_eq!(rankings(&joined.dataset), ["a>b", "b>a"]);
    notes(&joined, &["header again in 1 row (line 3)"]);
    assert_eq!(load("1,2\n1,2\n2,1\n", json!({"ranks": ["1", "2"]})).dataset.n_rows(), 2);

    let ids =
        r#""{""ImportId"":""QID1""}","{""ImportId"":""QID2_1""}","{""ImportId"":""QID2_2""}""#;
    let export = format!("age,Q2_1,Q2_2\nYour age?,Rank - Tea,Rank - Milk\n{ids}\n20,2,1\n");
    let survey = load(export, json!({"ranks": ["Q2_*"]}));
    assert_eq!(rankings(&survey.dataset), ["Q2_2>Q2_1"]);
    notes(&survey, &["questions and import ids"]);
}

#[test]
fn last_rows_of_statistics_are_skipped_unless_the_word_is_a_category() {
    let scores = json!({"scores": ["a", "b"]});
    for (end, n_rows) in
        [("Mean,3,2", 2), ("Mean,3,2\n,,\nSD,2.8,0", 2), ("max,5,2", 3), ("mean,3,2\nr,1,2", 4)]
    {
        assert_eq!(
            load(format!("k,a,b\np,1,2\nq,5,2\n{end}\n"), scores.clone()).dataset.n_rows(),
            n_rows
        );
    }
    assert_eq!(load("k,a,b\naverage,1,2\ngood,5,2\naverage,3,2\n", scores).notices, []);
}

#[test]
fn refusals_name_the_likely_cause() {
    refused("x,ranking\nr1,5,a>b\nr2,6,b>a\n", json!({}), &["line 2", "as R writes"]);
    let folder = Folder::new();
    let features = folder.file("farms.csv", "id,x\n001,5\n");
    refused("id,ranking\n1,a>b\n", json!({"id": "id", "features": features}), &["such as \"001\""]);
    refused(
        "g,f,ranking\nu,1,a>b\nv,1,a>b\nu,2,a>b\n",
        json!({"group": "g", "fold_column": "f"}),
        &["data.csv, line 4, column \"f\"", "\"u\" is in another fold on line 2"],
    );
}

#[test]
fn limits_hold_for_rows_of_data_and_for_labels_in_the_header() {
    let commas = ",".repeat(labelrank_io::limits::MAX_COLUMNS);
    refused(format!("x,ranking\n1,a>b\n{commas}\n"), json!({}), &["line 3", "too many columns"]);
    refused(format!("a,{}\n1,2\n", "b".repeat(1_001)), json!({"ranks": ["*"]}), &["1000 bytes"]);
}

#[test]
fn a_header_with_too_many_columns_is_refused_as_such() {
    for delimiter in [",", ";", "\t", "|"] {
        let names = format!("x{delimiter}").repeat(labelrank_io::limits::MAX_COLUMNS);
        refused(format!("{names}ranking\n"), json!({}), &["line 1", "too many columns"]);
    }
}

#[test]
fn a_cell_full_of_another_delimiter_is_one_cell() {
    let bars = "|".repeat(labelrank_io::limits::MAX_COLUMNS);
    assert_eq!(rankings(&load(format!("x,ranking\n{bars},a>b\n"), json!({})).dataset), ["a>b"]);
}

#[test]
fn an_empty_line_in_a_table_of_one_column_gets_a_notice() {
    notes(&load("ranking\na>b\n\nb>a\n\n", json!({})), &["skipped 1 row (line 3)"]);
}

#[test]
fn a_declared_label_without_a_column_gets_a_notice() {
    let loaded = load("y1,y2\n1,2\n", json!({"scores": ["y*"], "labels": ["y1", "y2", "y3"]}));
    notes(&loaded, &["no column for \"y3\""]);
}
