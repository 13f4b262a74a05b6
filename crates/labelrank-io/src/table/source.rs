//! Opening a file in whichever format its content shows.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::decoding::Text;
use super::delimited::Delimited;
use super::lines::Lines;
use super::pipe::Pipe;
use super::row::{Row, RowSource};
use super::stream::{GZIP_SIGNATURE, Stream, content_fault};
use super::{Declared, Hints, arff, json, parquet, preflib, workbook};
use crate::error::{Result, refuse};
use crate::options::{Content, ReadOptions};
use crate::wording::{Phrase, quoted};

const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];
const OTHER_SIGNATURES: [(&[u8], &str); 7] = [
    (GZIP_SIGNATURE, "compressed with gzip twice; unpack it"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"),
    (b"\xfd7zXZ\0", "compressed with xz; unpack it, or use gzip"),
    (b"BZh91AY&SY", "compressed with bzip2; unpack it, or use gzip"),
    (b"ARROW1\0", "Arrow or Feather; save it as Parquet"),
    (b"PARE\x15", "encrypted Parquet; save it without encryption"),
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
    /// Whether rows are known by their number, for want of a line.
    pub counts_rows: bool,
    /// Whether each line is a request that waits for an answer of its own.
    pub is_served: bool,
    pub notice: Option<Phrase>,
    /// Whether [`Row::weight`] is a count.
    pub has_counts: bool,
    /// The columns that hold durations or times of day, which are given in seconds.
    pub durations: Vec<usize>,
    /// Those that may hold lists of numbers.
    pub lists: Vec<usize>,
    /// If it is a folder: each file's name, and the rows before it.
    pub files: Vec<(String, u64)>,
}

pub fn display_name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

impl Source {
    /// Rows among which the header is yet to be found.
    fn grid(rows: impl RowSource + 'static) -> Self {
        Self {
            rows: Box::new(rows),
            name: String::new(),
            delimiter: None,
            declared: None,
            counts_rows: false,
            is_served: false,
            notice: None,
            has_counts: false,
            durations: Vec::new(),
            lists: Vec::new(),
            files: Vec::new(),
        }
    }

    /// Rows that are all data, with a cell for each name.
    pub fn records(rows: impl RowSource + 'static, names: Row, declared: Vec<Declared>) -> Self {
        Self { declared: Some((names, declared)), counts_rows: true, ..Self::grid(rows) }
    }

    pub fn open(path: &Path, options: &ReadOptions, hints: &Hints) -> Result<Self> {
        let name = display_name(path);
        if path.is_dir() {
            return Ok(Self { name, ..parquet::open_folder(path, hints)? });
        }
        let (stream, file) = match path == Path::new("-") {
            true if hints.streams => {
                let (pipe, patience) = Pipe::new(io::stdin())?;
                (Stream::arriving(pipe, Some(patience))?, None)
            }
            true => (Stream::new(io::stdin())?, None),
            false => {
                let file = File::open(path)?;
                let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
                (Stream::new(file)?, seekable)
            }
        };
        if is_workbook(&stream.start) {
            let Stream { start: mut bytes, mut rest, .. } = stream;
            rest.read_to_end(&mut bytes)?;
            let chosen = workbook::open(&bytes, options.sheet.as_deref(), hints)?;
            let name = format!("{name}, sheet {}", quoted(&chosen.name));
            let durations = chosen.sheet.durations.clone();
            return Ok(Self { name, durations, notice: chosen.notice, ..Self::grid(chosen.sheet) });
        }
        let source = match parquet::is_parquet(&stream.start) {
            true => parquet::open(file.map_or_else(|| spool(stream.whole()), Ok)?, hints)?,
            false => Self::open_text(stream.unpacked()?, file, options, hints)?,
        };
        if options.sheet.is_some() && matches!(options.content, Content::Examples | Content::Screen)
        {
            refuse!("the file is not a workbook, so it has no sheet to pick");
        }
        Ok(Self { name, ..source })
    }

    /// `file` is where the stream comes from, if it can be read again.
    fn open_text(
        stream: Stream,
        file: Option<File>,
        options: &ReadOptions,
        hints: &Hints,
    ) -> Result<Self> {
        refuse_other_formats(&stream.start)?;
        let encoding = options.encoding.as_deref();
        let (text, start) = Text::decode(stream, encoding)?;
        if json::is_json(&start) {
            let Some(mut file) = file.filter(|_| !hints.keeps_going) else {
                return json::open_pipe(text, hints);
            };
            return json::open(text, hints, move || {
                file.rewind()?;
                Ok(Text::decode(Stream::new(file)?.unpacked()?, encoding)?.0)
            });
        }
        let mut lines = Lines::new(text);
        lines.keeps_going = hints.keeps_going;
        if arff::is_arff(lines.preview()?)? {
            return arff::open(lines);
        }
        if preflib::is_preflib(lines.preview()?)? {
            return preflib::open(lines);
        }
        let is_served = lines.is_served();
        let rows = Delimited::open(lines, hints)?;
        Ok(Self { is_served, delimiter: Some(rows.delimiter()), ..Self::grid(rows) })
    }
}

fn is_workbook(start: &[u8]) -> bool {
    WORKBOOK_SIGNATURES.iter().any(|signature| start.starts_with(signature))
}

fn refuse_other_formats(start: &[u8]) -> Result<()> {
    if is_workbook(start) || parquet::is_parquet(start) {
        refuse!("the file is a workbook or Parquet inside gzip; unpack it");
    }
    if let Some((_, kind)) = OTHER_SIGNATURES.iter().find(|(bytes, _)| start.starts_with(bytes)) {
        refuse!("the file is {kind}");
    }
    if labelrank::Model::is_model_file(start) {
        refuse!("the file is a labelrank model, where a table was expected");
    }
    Ok(())
}

/// A pipe's bytes in a temporary file, which has no name and so goes when it is closed.
fn spool(mut input: impl Read) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    io::copy(&mut input, &mut file).map_err(content_fault)?;
    Ok(file)
}
