mod arff;
mod gzip;
mod json;
mod parquet;

use labelrank_io::read;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::json;

use crate::support::*;

const CLEAN: &str = "size,town,ranking\n1.5,Köln,a>b\n2,\"Ulm, Donau\",b>a\n";

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[track_caller]
fn is_like_clean(content: impl AsRef<[u8]>, json: serde_json::Value) {
    let dataset = load(content, json).dataset;
    assert_eq!(rankings(&dataset), ["a>b", "b>a"]);
    assert_eq!(values(&dataset), "[1.5, 0.0, 2.0, 1.0]");
    assert_eq!(dataset.features().columns()[1].levels(), ["Köln", "Ulm, Donau"]);
}

/// Reads the file cut off, or with bytes overwritten, and gives `check` each outcome.
fn with_damage(
    whole: &[u8],
    n_trials: usize,
    check: impl Fn(labelrank_io::Result<labelrank_io::Loaded>),
) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(11);
    for trial in 0..n_trials {
        let mut bytes = whole.to_vec();
        for _ in 0..trial % 4 {
            bytes[random.random_range(0..whole.len())] = random.random();
        }
        if trial % 4 == 0 {
            bytes.truncate(random.random_range(0..whole.len()));
        }
        check(try_load(bytes, json!({})));
    }
}

#[test]
fn ordinary_variants_read_like_the_clean_file() {
    let variants = [
        CLEAN.to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n  \n,,\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("ranking", " RANKING "),
        format!("\u{feff}{CLEAN}"),
        format!("sep=,\n{CLEAN}"),
        format!("Ranking\n\n{CLEAN}"),
        format!("Survey,,\nExported:,2024-01-01,\n{CLEAN}"),
        format!("{CLEAN}Total,,\n"),
        "size;town;ranking\n1,5;Köln;a>b\n2;Ulm, Donau;b>a\n".to_owned(),
        "size\ttown\tranking\n1.5\tKöln\ta>b\n2\tUlm, Donau\tb>a\n".to_owned(),
        "size, town, ranking\n 1.5 , Köln , a > b\n2, \"Ulm, Donau\" , \"b>a\"\n".to_owned(),
    ];
    variants.iter().for_each(|variant| is_like_clean(variant, json!({})));
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        is_like_clean(utf16(&format!("\u{feff}{CLEAN}"), bytes), json!({}));
    }
}

#[test]
fn a_title_is_skipped_when_only_a_pattern_names_the_target() {
    let loaded = load(
        "Yields,,,\n,Person,,Target\nx,z,y1,y2\n1,2,3,4\n5,6,8,7\n",
        json!({"scores": ["y*"]}),
    );
    assert_eq!(rankings(&loaded.dataset), ["y2>y1", "y1>y2"]);
    notes(&loaded, &["took line 3 as the header"]);
}

#[test]
fn text_that_is_not_unicode_needs_the_encoding_option() {
    let latin: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    refused(&latin, json!({}), &["line 2", "--encoding"]);
    is_like_clean(&latin, json!({"encoding": "latin-1"}));
    refused(&latin, json!({"encoding": "klingon"}), &["unknown --encoding"]);

    let unmarked = utf16(CLEAN, u16::to_le_bytes);
    refused(&unmarked, json!({}), &["--encoding utf-16le"]);
    is_like_clean(&unmarked, json!({"encoding": "utf-16le"}));
    let lone_surrogate = [utf16("\u{feff}ranking\na>", u16::to_le_bytes), vec![0, 0xd8, b'\n', 0]];
    refused(lone_surrogate.concat(), json!({}), &["line 2", "not valid UTF-16LE"]);
    let cut_off = &"ranking\na>b\nb>ä".as_bytes()[..15];
    refused(cut_off, json!({}), &["line 3", "not valid UTF-8"]);
}

#[test]
fn a_replacement_character_is_text_like_any_other() {
    let table = utf16("\u{feff}ranking\na>\u{fffd}\n", u16::to_le_bytes);
    assert_eq!(rankings(&load(table, json!({})).dataset), ["a>\u{fffd}"]);
}

#[test]
fn characters_survive_the_ends_of_buffers() {
    let table = format!("\u{feff}ranking\n{}", "ä>€>😀\n".repeat(20_000));
    for bytes in [table.clone().into_bytes(), utf16(&table, u16::to_be_bytes)] {
        assert_eq!(rankings(&load(bytes, json!({})).dataset), vec!["ä>€>😀"; 20_000]);
    }
}

#[test]
fn lines_are_counted_with_any_line_end_and_inside_quotes() {
    for end in ["\n", "\r\n", "\r"] {
        let table = "t,ranking\n\n\"two\nlines\",a>b\nu,a>a\n".replace('\n', end);
        refused(table, json!({}), &["line 5, column \"ranking\""]);
    }
}

#[test]
fn broken_tables_name_the_cause() {
    refused("x,y,ranking\n1,2,a>b\n1,a>b\n", json!({}), &["line 3", "2 cells", "header has 3"]);
    refused("x,ranking\n1,a>b\nSource: us\n", json!({}), &["line 3", "\"Source: us\" is a note"]);
    refused("x,ranking\n1,a>b, c>d\n", json!({}), &["line 2", "3 cells", "double quotes"]);
    refused("ranking,x\na>b,1\na>b,2\na>b,1,\n", json!({}), &["line 4", "3 cells"]);
    refused("t,ranking\nu,a>b\n\"open,a>b\nv,b>a\n", json!({}), &["line 3", "never closes"]);
    refused("x,x,ranking\n1,2,a>b\n", json!({}), &["columns 1 and 2 are both named \"x\""]);
    refused("x,y\n1,2\n", json!({}), &["no column \"ranking\"", "--scores", "\"x\", \"y\""]);
    refused("x,ranking\n", json!({}), &["no usable row"]);
    refused("", json!({}), &["empty"]);
    refused(b"\x1f\x8b\x08", json!({}), &["gzip"]);
    refused(b"PK\x03\x04 cut off", json!({}), &["damaged"]);
}

#[test]
fn a_missing_file_reports_the_system_error() {
    let error = read(Folder::new().0.path().join("none.csv"), &options(json!({}))).unwrap_err();
    assert_eq!(error.io_kind(), Some(std::io::ErrorKind::NotFound));
    says(&error.to_string(), &["none.csv"]);
}

#[test]
fn empty_quotes_are_a_row_of_a_single_column() {
    assert_eq!(
        rankings(&load("ranking\na>b\n\"\"\n \nb>a\n", json!({})).dataset),
        ["a>b", "", "b>a"]
    );
}
