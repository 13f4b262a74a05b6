//! Opening a file in whichever format its content shows.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::arff::{self, Arff};
use super::delimited::Delimited;
use super::lines::Lines;
use super::row::{Row, RowSource};
use super::{Declared, Hints, workbook};
use crate::error::refuse;
use crate::wording::quoted;
use crate::{ReadOptions, Result};

const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
const JSON: &str = "JSON; save the table as CSV";
const OTHER_SIGNATURES: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "compressed with gzip; unpack it, or pipe it in and give - as the file"),
    (b"PAR1\x15", "Parquet; save it as CSV, or use the Python package"),
    (b"{\"", JSON),
    (b"[{\"", JSON),
    (b"[\n{\"", JSON),
    (b"%PDF-", "a PDF; save the table as CSV"),
];

/// Rows, and what their format says about them.
pub struct Source {
    pub rows: Box<dyn RowSource>,
    /// The file's name in messages.
    pub name: String,
    pub delimiter: Option<u8>,
    /// The header, if the format declares it.
    pub declared: Option<(Row, Vec<Declared>)>,
    /// Whether the rows are records that a program wrote: each is a case, and none has a line.
    pub has_records: bool,
    pub notice: Option<String>,
}

pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

impl Source {
    pub fn open(path: &Path, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let mut input: Box<dyn Read + Send> = match path == Path::new("-") {
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path)?),
        };
        let mut start = Vec::new();
        input.by_ref().take(8).read_to_end(&mut start)?;
        let source = |rows| Self {
            rows,
            name: display_name(path),
            delimiter: None,
            declared: None,
            has_records: false,
            notice: None,
        };

        if WORKBOOK_SIGNATURES.iter().any(|signature| start.starts_with(signature)) {
            input.read_to_end(&mut start)?;
            let chosen = workbook::open(&start, options.sheet.as_deref(), hints)?;
            let name = format!("{}, sheet {}", display_name(path), quoted(&chosen.name));
            return Ok(Self { name, notice: chosen.notice, ..source(Box::new(chosen.sheet)) });
        }
        if let Some((_, kind)) = OTHER_SIGNATURES.iter().find(|(bytes, _)| start.starts_with(bytes))
        {
            refuse!("the file is {kind}");
        }
        if labelrank::Model::is_model_file(&start) {
            refuse!("the file is a labelrank model, where a table was expected");
        }
        let whole = io::Cursor::new(start.clone()).chain(input);
        let mut lines = Lines::new(whole, &start, options.encoding.as_deref())?;
        let notice =
            options.sheet.as_ref().map(|_| "not a workbook, so it has no sheets".to_owned());
        if arff::is_arff(lines.preview()?)? {
            let (rows, names, declared) = Arff::open(lines)?;
            return Ok(Self {
                declared: Some((names, declared)),
                notice,
                ..source(Box::new(rows))
            });
        }
        let rows = Delimited::open(lines, hints)?;
        Ok(Self { delimiter: Some(rows.delimiter()), notice, ..source(Box::new(rows)) })
    }
}
