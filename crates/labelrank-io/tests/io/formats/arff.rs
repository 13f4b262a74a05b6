use serde_json::json;

use crate::support::*;

#[test]
fn xarff_declares_kinds_and_labels_and_separates_chains_with_bars() {
    let text = "% note\n@RELATION r\r\n@attribute 'the size' REAL\n@attribute code{1,2}\n\
        @attribute L RANKING {z,'hard rock',a,b}\n@data\n1.5,\t2,\tz>a|b>'hard rock'\r\n\
        ?,'1','a>hard rock' % remark\n{2 b>z|a}\n";
    let dataset = load(text, json!({})).dataset;
    assert_eq!(dataset.labels().names(), ["z", "hard rock", "a", "b"]);
    assert_eq!(kinds(&dataset), ["the size:number", "code:category"]);
    assert_eq!(values(&dataset), "[1.5, 0.0, NaN, 1.0, 0.0, 1.0]");
    assert_eq!(rankings(&dataset), ["z>a, b>hard rock", "a>hard rock", "a, b>z"]);
}

#[test]
fn broken_arff_names_the_line() {
    let head = "@relation r\n@attribute x numeric\n@attribute L RANKING {a,b}\n";
    refused(head, json!({}), &["before its @data"]);
    refused(format!("{head}@data\n1,a>c\n"), json!({}), &["line 5, column \"L\"", "unknown label"]);
    refused(format!("{head}@data\nx,a>b\n"), json!({}), &["line 5, column \"x\"", "not a number"]);
    refused(format!("{head}@data\n{{7 a>b}}\n"), json!({}), &["line 5", "sparse"]);
    refused("@relation r\n@attribute x relational\n", json!({}), &["line 2", "relational"]);
}

/// A file with one feature of this type, after the ranking.
fn with_feature(kind: &str, rows: &str) -> String {
    format!("@relation r\n@attribute L RANKING {{a,b}}\n@attribute x {kind}\n@data\n{rows}\n")
}

fn levels(kind: &str, rows: &str) -> Vec<String> {
    let dataset = load(with_feature(kind, rows), json!({})).dataset;
    dataset.features().columns()[0].levels().to_vec()
}

#[test]
fn the_declared_form_decides_a_date() {
    for (pattern, cell, days) in [
        ("\"MM.dd.yyyy\"", "01.02.1970", 1.0),
        ("yyyyMMdd", "19700201", 31.0),
        ("dd/MM/yyyy % note", "01/02/1970", 31.0),
        ("\"yyyy-MM-dd'T'HH:mm:ssZ\"", "1970-01-02T18:00:00+0600", 1.5),
        ("'d MMM yy h:mm a'", "'3 Jan 70 6:00 PM'", 2.75),
        ("'yyyy-MM-dd HH:mm'", "1970-01-05", 4.0),
        ("yyyy-mm-dd", "1970-02-01", 31.0),
        ("yyyy-MM", "1970-02", 31.0),
        ("", "1970-01-02T12:00:00", 1.5),
    ] {
        let text = with_feature(&format!("date {pattern}"), &format!("a>b,{cell}\nb>a,?"));
        let dataset = load(text, json!({})).dataset;
        assert_eq!(kinds(&dataset), ["x:date"], "{pattern}");
        assert_eq!(values(&dataset), format!("[{days:?}, NaN]"), "{pattern}");
    }
    let misfit = with_feature("date MM.dd.yyyy", "a>b,31.01.2024");
    refused(misfit, json!({}), &["line 5, column \"x\"", "\"MM.dd.yyyy\""]);
}

#[test]
fn declared_values_are_never_guessed() {
    assert_eq!(levels("{NA,EU,'?'}", "a>b,NA\na>b,'?'\na>b,?\nb>a,EU"), ["NA", "?", "EU"]);
    assert_eq!(levels("{EU,US}", "a>b,NA\nb>a,EU"), ["EU"]);
    assert_eq!(levels("string", "a>b,'01234'\nb>a,'1234'"), ["01234", "1234"]);
}

#[test]
fn a_percent_sign_starts_a_comment_unless_it_is_part_of_a_value() {
    assert_eq!(levels("{u,v}%note", "a>b,u%note, more\nb>a,'v'%it's"), ["u", "v"]);
    assert_eq!(levels("string", "a>b,'5 % up'\nb>a,O'Neil % it's"), ["5 % up", "O'Neil"]);
    assert_eq!(levels("{5%,9%}", "a>b,5%\nb>a,9% % note"), ["5%", "9%"]);
}

#[test]
fn tabs_separate_values_whatever_their_quotes_hold() {
    assert_eq!(levels("string", "a>b\t'u, v'\nb>a \t w"), ["u, v", "w"]);
}

#[test]
fn an_instance_has_the_weight_in_its_braces() {
    let rows = "a>b,u\n{0 b>a,1 v}, {5}\na>b,u {2}\na>b,v,{ 0.5 } % note\nb>a\tu\t{3}";
    let dataset = load(with_feature("{u,v}", rows), json!({})).dataset;
    assert_eq!(values(&dataset), "[0.0, 1.0, 0.0, 1.0, 0.0]");
    assert_eq!(dataset.weights().unwrap(), [1.0, 5.0, 2.0, 0.5, 3.0]);
    refused(with_feature("{u,v}", "a>b,u {-1}"), json!({}), &["line 5", "negative"]);
}

#[test]
fn a_row_must_have_each_value_once() {
    for (row, cause) in [
        ("a>b", "1 cell"),
        ("a>b,1,2", "3 cells"),
        ("{0 a>b,1 1,1 2}", "sparse"),
        ("{0 a>b} 7", "sparse"),
    ] {
        refused(with_feature("real", row), json!({}), &["line 5", cause]);
    }
}
