//! The files come from `tests/parquet/make.py`.

use serde_json::json;

use super::with_damage;
use crate::support::*;

const WRITERS: [&str; 4] = ["pandas", "polars", "duckdb", "pyarrow"];

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/parquet/{name}.parquet", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn every_library_and_codec_gives_the_same_typed_table() {
    let nan = f64::NAN;
    let expected = [
        [1.125, 1.0, 0.1, 1.0, 10.0, 1.5, 0.0, 0.0, 6.5],
        [nan, 2.0, -12.35, nan, nan, -0.25, 1.0, 1.0, nan],
        [-3.0, nan, nan, 0.0, -1.0, nan, nan, 0.0, nan],
    ];
    for writer in WRITERS {
        let dataset = load(file(writer), json!({})).dataset;
        assert_eq!(
            kinds(&dataset).join(" "),
            "size:number count:number price:number wet:boolean day:date at:date zone:category \
             code:category soil.ph:number",
            "{writer}"
        );
        assert_eq!(values(&dataset), format!("{:?}", expected.concat()), "{writer}");
        assert_eq!(dataset.features().columns()[6].levels(), ["NA", "EU"]);
        assert_eq!(rankings(&dataset), ["b>\"a, c\"", "", "\"a, c\">b"]);
    }
}

#[test]
fn an_index_of_pandas_is_a_column_if_it_has_a_name() {
    notes(&load(file("pandas"), json!({})), &["has no name"]);
    assert_eq!(load(file("range"), json!({"id": "plot"})).dataset.ids().unwrap(), ["10", "20"]);
}

#[test]
fn unusual_types_keep_their_values() {
    let loaded = load(file("unusual"), json!({"id": "key", "ignore": ["vector"]}));
    assert_eq!(values(&loaded.dataset), "[4294967295.0, -1.5, 21600.0, 0.0, 0.25, 64800.0]");
    assert_eq!(loaded.dataset.ids().unwrap(), ["18446744073709551615", "18446744073709551614"]);
}

#[test]
fn lists_of_different_lengths_must_be_ignored() {
    refused(file("unusual"), json!({}), &["row 2, column \"vector\"", "has 2 numbers", "--ignore"]);
}

#[test]
fn the_limits_hold_for_what_is_unpacked() {
    refused(file("bomb"), json!({}), &["column \"ranking\"", "64 MiB"]);
}

#[test]
fn a_header_that_starts_like_parquet_is_text() {
    assert_eq!(kinds(&load("PAR10,ranking\n1,a>b\n", json!({})).dataset), ["PAR10:number"]);
}

#[test]
fn damage_is_an_error_or_keeps_the_rows() {
    for writer in WRITERS {
        let whole = file(writer);
        refused(&whole[..whole.len() - 1], json!({}), &["Parquet data is damaged or cut off"]);
        with_damage(&whole, 600, |outcome| match outcome {
            Ok(loaded) => assert_eq!(loaded.dataset.n_rows(), 3),
            Err(error) => assert!(error.file().is_some() && error.io_kind().is_none(), "{error}"),
        });
    }
}
