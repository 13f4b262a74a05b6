use serde_json::json;

use super::{is_like_clean, with_damage};
use crate::support::*;

pub const LINES: &str = r#"{"size": 1.5, "town": "Köln", "ranking": "a>b"}
{"ranking": ["b", "a"], "town": "Ulm, Donau", "size": 2}
"#;

#[test]
fn lines_and_arrays_read_like_the_csv_file() {
    let array = format!("[{}]", LINES.replacen('\n', ",", 1));
    let pretty = array.replace("[{", "[\n  {\n    ").replace(", \"", ",\n    \"");
    for text in [LINES, &array, &pretty] {
        is_like_clean(text, json!({}));
        is_like_clean(format!("\u{feff}\n {}\n\n", text.replace('\n', "\r\n")), json!({}));
    }
}

#[test]
fn a_header_with_brackets_is_not_json() {
    assert_eq!(kinds(&load("[cm],ranking\n1,a>b\n", json!({})).dataset), ["[cm]:number"]);
}

#[test]
fn nested_objects_give_dotted_names() {
    let text = r#"{"soil": null, "y": {"a": 1, "b": NaN}, "note": "NaN } \" {"}
        {"soil": {"top": {"wet": true}}, "y": {"a": 1.125, "b": 2}, "note": "u"}"#;
    let dataset = load(text, json!({"scores": ["y.*"]})).dataset;
    assert_eq!(kinds(&dataset), ["note:category", "soil.top.wet:boolean"]);
    assert_eq!(dataset.features().columns()[0].levels(), ["NaN } \" {", "u"]);
    assert_eq!(rankings(&dataset), ["y.a", "y.b>y.a"]);
}

#[test]
fn a_key_may_first_appear_in_the_last_record() {
    let text = "{\"ranking\": \"a>b\"}\n".repeat(2_000) + "{}\n{\"late\": 7, \"ranking\": \"b>a\"}";
    let dataset = load(text, json!({})).dataset;
    assert_eq!(kinds(&dataset), ["late:number"]);
    assert_eq!(dataset.features().values()[2_001], 7.0);
}

#[test]
fn a_fault_names_its_line_or_else_its_record() {
    let good = r#"{"x": 1, "ranking": "a>b"}"#;
    for (text, parts) in [
        (format!("{good}\n\n{{\"ranking\": \"a>a\"}}"), ["line 3", "ranking"]),
        (format!("[{good},{{\"ranking\": \"a>a\"}}]"), ["row 2", "ranking"]),
        (format!("{good}\n{{\"x\": 1,}}"), ["line 2", "trailing comma"]),
        (format!("[{good},{{\"x\": tru}}]"), ["line 1", "record 2"]),
        (format!("{good}\n{{\"x\": 1\n{good}"), ["line 2", "invalid JSON"]),
        (format!("{good}\n{{\"x\": 1, \"x\": 2}}"), ["line 2, column \"x\"", "twice"]),
        (format!("{good}\n{{\"x\": [1, true]}}"), ["line 2, column \"x\"", "a list"]),
        (format!("[{good},\n{good}"), ["line 2", "never closes"]),
        (format!("[{good}\n{good}]"), ["line 2", "a comma"]),
        ("[[1, 2]]".to_owned(), ["JSON", "a record such as"]),
        ("[]".to_owned(), ["JSON", "no record"]),
    ] {
        refused(text, json!({}), &parts);
    }
}

#[test]
fn damage_never_loses_a_record_of_an_array() {
    let array = format!("[{}]", LINES.trim_end().replace('\n', ","));
    with_damage(array.as_bytes(), 400, |outcome| match outcome {
        Ok(loaded) => assert_eq!(loaded.dataset.n_rows(), 2),
        Err(error) => assert!(error.file().is_some() && error.io_kind().is_none(), "{error}"),
    });
}
