use serde_json::json;

use crate::support::*;

/// A table with one feature, `x`.
fn table(delimiter: char, cells: &[&str]) -> String {
    let rows = cells.iter().map(|cell| format!("\"{cell}\"{delimiter}a>b\n"));
    format!("x{delimiter}ranking\n{}", rows.collect::<String>())
}

#[track_caller]
fn reads(delimiter: char, cells: &[&str], expected: &[f64]) {
    assert_eq!(values(&load(table(delimiter, cells), json!({})).dataset), format!("{expected:?}"));
}

#[test]
fn columns_get_their_kinds_and_missing_cells() {
    let table = "n,c,b,d,ranking\n1.5,red,TRUE,1970-01-03,a>b\nNA,?,no,1970-01-01T12:00:00Z,a>b\n-9,red,,-,b>a\n";
    let dataset = load(table, json!({"na": ["-9.0", "-"]})).dataset;
    assert_eq!(kinds(&dataset), ["n:number", "c:category", "b:boolean", "d:date"]);
    assert_eq!(values(&dataset), "[1.5, 0.0, 1.0, 2.0, NaN, NaN, 0.0, 0.5, NaN, 0.0, NaN, NaN]");
}

#[test]
fn a_stray_word_among_numbers_is_an_error_wherever_it_stands() {
    for line in [2, 500, 2_900] {
        let mut cells = vec!["1.5"; 3_000];
        cells[line - 2] = "oops";
        let place = format!("line {line}, column \"x\"");
        refused(table(',', &cells), json!({}), &[&place, "\"oops\" is not a number", "--na"]);
    }
    let mut sparse = vec![""; 1_500];
    sparse.extend(["oops", "1", "2"]);
    refused(table(',', &sparse), json!({}), &["line 1502", "\"oops\" is not a number"]);
}

#[test]
fn infinite_numbers_are_refused() {
    for cell in ["inf", "-Infinity", "1e999", "1e200"] {
        refused(table(',', &["1", "2", cell]), json!({}), &["line 4", "infinite"]);
    }
}

#[test]
fn options_override_the_guess() {
    let json = json!({"categorical": ["zip"], "ignore": ["n*"]});
    let dataset = load("zip,note,ranking\n01,1,a>b\n1,x,a>b\n", json).dataset;
    assert_eq!(kinds(&dataset), ["zip:category"]);
    assert_eq!(dataset.features().columns()[0].levels(), ["01", "1"]);
    refused("x,ranking\n1,a>b\n", json!({"ignore": ["y"]}), &["no column \"y\" for --ignore"]);
}

#[test]
fn numbers_are_read_as_people_write_them() {
    reads(
        ';',
        &["12,5", "1.234,5", "1 234,5", "1.234", "\u{2212}3"],
        &[12.5, 1234.5, 1234.5, 1234.0, -3.0],
    );
    reads(',', &["1,234", "3.5", "1,234,567", "１２"], &[1234.0, 3.5, 1234567.0, 12.0]);
    reads(';', &["1,234", "2"], &[1.234, 2.0]);
    reads(';', &["1.234", "2"], &[1.234, 2.0]);
    reads(',', &["45%", "7.5 %"], &[45.0, 7.5]);
    reads(',', &["$1,200.50", "-$3"], &[1200.5, -3.0]);
    refused(table(',', &["0.45", "0.2", "45%"]), json!({}), &["\"45%\" has a sign"]);
}

#[test]
fn an_ambiguous_number_needs_the_decimal_option() {
    let table = table(',', &["1,234", "2"]);
    refused(&table, json!({}), &["line 2", "ambiguous", "--decimal"]);
    assert_eq!(values(&load(&table, json!({"decimal": "point"})).dataset), "[1234.0, 2.0]");
    assert_eq!(values(&load(&table, json!({"decimal": "comma"})).dataset), "[1.234, 2.0]");
}

#[test]
fn dates_are_read_unless_day_and_month_could_swap() {
    reads(
        ',',
        &["1970/02/01", "01.02.1970", "1 Feb 1970", "1970-02-01 06:00"],
        &[31.0, 31.0, 31.0, 31.25],
    );
    reads(',', &["01/02/1970", "31/01/1970"], &[31.0, 30.0]);
    reads(',', &["2/1/1970", "1/31/1970 18:00"], &[31.0, 30.75]);
    refused(table(',', &["01/02/1970"]), json!({}), &["ambiguous", "2024-01-31"]);
    refused(
        table(',', &["1970-01-01", "1970-01-02", "1970-02-30"]),
        json!({}),
        &["line 4", "not a date"],
    );
}

#[test]
fn a_third_answer_makes_yes_and_no_a_category() {
    let mut cells = vec!["yes"; 1_200];
    cells.extend(["no", "maybe"]);
    assert_eq!(kinds(&load(table(',', &cells), json!({})).dataset), ["x:category"]);
}

#[test]
fn ids_and_empty_columns_get_notices() {
    let rows: String = (1..=9).map(|row| format!("{row},name {row}x,{row},,ok,a>b\n")).collect();
    let loaded = load(format!(",who,serial,void,state,ranking\n{rows}"), json!({}));
    assert!(kinds(&loaded.dataset).is_empty());
    notes(
        &loaded,
        &[
            "\"who\", since it is text",
            "\"serial\", since it counts the rows",
            "no name",
            "no values",
            "same text",
        ],
    );
}

#[test]
fn columns_with_a_role_are_never_features() {
    let json = json!({"id": "i", "group": "g", "fold_column": "f", "weight_column": "w"});
    let loaded = load("i,g,f,w,x,ranking\np,NA,10,2,5,a>b\nq,EU,9,0.5,6,b>a\n", json.clone());
    assert_eq!(kinds(&loaded.dataset), ["x:number"]);
    assert_eq!(loaded.folds.unwrap(), [1, 0]);
    assert_eq!(loaded.dataset.weights().unwrap(), [2.0, 0.5]);
    refused("i,g,f,w,ranking\np,u,1,-1,a>b\n", json.clone(), &["line 2, column \"w\"", "negative"]);
    refused("i,g,f,w,ranking\np,,1,1,a>b\n", json, &["line 2, column \"g\"", "no group"]);
}

#[test]
fn a_second_form_of_the_target_is_not_a_feature() {
    let loaded = load("a,b,ranking\n1,2,a>b\n", json!({"ranks": ["a", "b"]}));
    assert!(kinds(&loaded.dataset).is_empty());
    notes(&loaded, &["\"ranking\", since it holds rankings"]);
}

#[test]
fn accents_and_spaces_that_look_alike_are_one_level() {
    reads(',', &["caf\u{e9} noir", "cafe\u{301}\u{a0}noir\0"], &[0.0, 0.0]);
}

#[test]
fn features_past_the_limit_are_refused() {
    let names: String = (0..100_001).map(|index| format!("x{index},")).collect();
    refused(format!("{names}ranking\n"), json!({}), &["too many features: 100001"]);
}

#[test]
fn text_that_looks_like_numbers_or_dates_is_pointed_out() {
    notes(&load(table(',', &["170 cm", "1,5 m"]), json!({})), &["\"x\" has numbers with units"]);
    notes(
        &load(table(',', &["1/31/24", "2/1/24"]), json!({})),
        &["\"x\" has dates of an unknown form"],
    );
    notes(&load(table(',', &["Male", "male"]), json!({})), &["both \"Male\" and \"male\""]);
}

#[test]
fn a_column_named_like_an_id_is_no_feature_and_groups_the_rows_if_it_repeats() {
    let rows = String::from_iter(
        (0..60).map(|row| format!("{},{},{},a>b\n", row / 3, row % 4, row * row % 7)),
    );
    let table = format!("user_id,siteId,size,ranking\n{rows}");
    let loaded = load(&table, json!({}));
    assert_eq!(kinds(&loaded.dataset), ["size:number"]);
    assert_eq!(loaded.dataset.groups().unwrap()[..7], [0, 0, 0, 1, 1, 1, 2]);
    let asked = load(&table, json!({"numeric": ["user_id"], "categorical": ["siteId"]})).dataset;
    assert_eq!((kinds(&asked).len(), asked.groups()), (3, None));
}

#[test]
fn a_wild_number_gets_a_notice() {
    let with = |more: &[&str]| {
        load(table(',', &[&["3", "1", "", "4", "1.5", "9"], more].concat()), json!({}))
    };
    notes(&with(&["99999"]), &["column \"x\" has 99999 among values from 1 to 9", "--na"]);
    notes(&with(&["-9999", "2", "-9999"]), &["has -9999 among values from 1 to 9"]);
    assert!(with(&["500"]).notices.is_empty());
    let flag = table(',', &["0", "0", "0", "0", "0", "0", "99999"]);
    assert!(load(flag, json!({})).notices.is_empty());
}

#[test]
fn notices_past_the_tenth_column_are_counted() {
    let header: String = ('a'..='l').map(|name| format!("{name},")).collect();
    let rows = [1, 2, 2, 3, 3, 99999].map(|cell| format!("{cell},").repeat(12) + "p>q\n");
    let loaded = load(format!("{header}ranking\n{}", rows.concat()), json!({}));
    assert_eq!(sentences(&loaded.notices)[10..], ["left out the notices on 2 more columns"]);
}
