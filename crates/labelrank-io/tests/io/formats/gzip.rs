use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::{CLEAN, is_like_clean, utf16, with_damage};
use crate::support::*;

pub fn gzip(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn any_text_reads_the_same_inside_gzip() {
    let arff = "@relation r\n@attribute size real\n@attribute town string\n\
        @attribute L RANKING {a,b}\n@data\n1.5,Köln,a>b\n2,'Ulm, Donau',b>a\n";
    for text in [CLEAN, arff, super::json::LINES] {
        is_like_clean(gzip(text), json!({}));
        let (start, end) = text.as_bytes().split_at(25);
        is_like_clean([gzip(start), gzip(""), gzip(end)].concat(), json!({}));
        is_like_clean(gzip(utf16(&format!("\u{feff}{text}"), u16::to_le_bytes)), json!({}));
    }
    refused(gzip(gzip(CLEAN)), json!({}), &["gzip twice"]);
    refused(gzip(b"PK\x03\x04"), json!({}), &["inside gzip"]);
}

#[test]
fn the_limits_hold_for_what_is_unpacked() {
    let endless =
        |start: &str, byte| [gzip(start), gzip(vec![byte; 1 << 20]).repeat(1_000)].concat();
    refused(endless("ranking\n", b'a'), json!({}), &["line 2", "64 MiB"]);
    refused(endless("ranking\n", b'\n'), json!({}), &["empty lines"]);
    refused(endless("{\"ranking\":\"", b'a'), json!({}), &["line 1", "64 MiB"]);
}

#[test]
fn damage_is_an_error_or_changes_nothing() {
    let text = (0..300).fold("x,ranking\n".to_owned(), |text, x| text + &format!("{x},a>b\n"));
    let (whole, expected) = (gzip(&text), values(&load(&text, json!({})).dataset));
    with_damage(&whole, 300, |outcome| match outcome {
        Ok(loaded) => assert_eq!(values(&loaded.dataset), expected),
        Err(error) => assert_eq!(error.io_kind(), None, "{error}"),
    });
    refused(&whole[..whole.len() - 1], json!({}), &["gzip data is damaged or cut off"]);
}
