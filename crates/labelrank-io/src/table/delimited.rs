//! CSV and its relatives.
//!
//! `csv_core` is fed one line at a time, since the `csv` reader above it miscounts lines that end
//! in CR and takes an unclosed quote to the end of the file without a word.

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::header::{self, Hints};
use super::lines::{Lines, check_length};
use super::row::{Row, RowSource};
use crate::cell::text;
use crate::error::{Error, Result, refuse};
use crate::limits::MAX_COLUMNS;

/// A later one wins when two fit equally well, since it is less likely to occur by chance.
const DELIMITERS: [u8; 4] = *b"|,;\t";

pub struct Delimited {
    lines: Lines,
    delimiter: u8,
    parser: csv_core::Reader,
    line: String,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    is_too_wide: bool,
}

impl Delimited {
    pub fn open(mut lines: Lines, hints: &Hints) -> Result<Self> {
        let mut first = String::new();
        lines.preview()?.read(&mut first)?;
        // Excel's way to declare the delimiter.
        if let [b's', b'e', b'p', b'=', delimiter] = *first.trim_matches(['"', ' ']).as_bytes() {
            lines.read(&mut first)?;
            return Ok(Self::new(lines, delimiter));
        }
        let mut fits = Vec::new();
        for delimiter in DELIMITERS {
            fits.push((Self::new(lines.preview()?, delimiter).fit(hints), delimiter));
        }
        let best = fits.into_iter().max_by_key(|&(fit, _)| fit);
        Ok(Self::new(lines, best.map_or(b',', |(_, delimiter)| delimiter)))
    }

    fn new(lines: Lines, delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            lines,
            delimiter,
            parser,
            line: String::new(),
            bytes: Vec::new(),
            ends: Vec::new(),
            is_too_wide: false,
        }
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// How many expected names the header has, whether a row has too many cells, and how many rows
    /// are as wide as the header. So a delimiter that gives too many cells is chosen, and reading
    /// reports the limit, unless another finds more of the names.
    fn fit(mut self, hints: &Hints) -> (usize, bool, usize) {
        let (mut rows, mut row) = (Vec::new(), Row::default());
        // The preview may end inside a quoted cell; the rows before it still count.
        while self.read(&mut row).unwrap_or(false) {
            rows.extend((!row.is_blank()).then(|| row.clone()));
        }
        let Some(header) = header::locate(&rows, hints).map(|at| &rows[at]) else {
            return (0, self.is_too_wide, 0);
        };
        let alike = rows.iter().filter(|row| row.width() > 1 && row.width() == header.width());
        (hints.count_in(header), self.is_too_wide, alike.count())
    }

    /// Drops the spaces in `a, "b, c"`, which would hide the quote from the parser.
    fn unpad_quotes(&mut self, mut in_quotes: bool) {
        let mut line = String::with_capacity(self.line.len());
        for piece in self.line.split_inclusive('"') {
            let before = piece.strip_suffix('"').map(|text| text.trim_end_matches(' '));
            let opens = |text: &&str| {
                text.ends_with(char::from(self.delimiter)) || (text.is_empty() && line.is_empty())
            };
            match before.filter(|text| !in_quotes && opens(text)) {
                Some(text) => line.extend([text, "\""]),
                None => line.push_str(piece),
            }
            in_quotes = !in_quotes;
        }
        self.line = line;
    }

    fn parse(&mut self, row: &mut Row) -> Result<()> {
        let (mut n_bytes, mut n_ends) = (0, 0);
        let mut is_continued = false;
        loop {
            if self.line.contains('"') && self.line.contains(" \"") {
                self.unpad_quotes(is_continued);
            }
            self.line.push('\n');
            // With this much room, the parser takes the whole line or stops at too many cells.
            let n_delimiters = memchr::memchr_iter(self.delimiter, self.line.as_bytes()).count();
            self.bytes.resize(self.bytes.len().max(n_bytes + self.line.len() + 1), 0);
            let room = (n_ends + n_delimiters + 2).min(MAX_COLUMNS + 1);
            self.ends.resize(self.ends.len().max(room), 0);
            let (outcome, _, bytes, ends) = self.parser.read_record(
                self.line.as_bytes(),
                &mut self.bytes[n_bytes..],
                &mut self.ends[n_ends..],
            );
            (n_bytes, n_ends) = (n_bytes + bytes, n_ends + ends);
            if n_ends > MAX_COLUMNS {
                self.is_too_wide = true;
                refuse!("too many columns: the row is past the limit of {MAX_COLUMNS}");
            }
            if outcome == ReadRecordResult::Record {
                // Only ASCII was removed from valid text, so this cannot fail.
                let text = std::str::from_utf8(&self.bytes[..n_bytes]);
                row.text.push_str(text.map_err(|error| Error::new(error.to_string()))?);
                row.ends.extend_from_slice(&self.ends[..n_ends]);
                return Ok(());
            }
            check_length(n_bytes + n_ends)?;
            if self.lines.is_served() || !self.lines.read(&mut self.line)? {
                return Err(Error::new("a quote opens in this row and never closes"));
            }
            is_continued = true;
        }
    }
}

impl RowSource for Delimited {
    fn is_idle(&mut self, limit: std::time::Duration) -> Result<bool> {
        self.lines.is_idle(limit)
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        while self.lines.read(&mut self.line)? {
            if !text::trim(&self.line).is_empty() || self.line.contains(char::from(self.delimiter))
            {
                row.start(self.lines.number());
                let parsed = self.parse(row).inspect_err(|_| self.parser.reset());
                parsed.map_err(|error| error.at_line(row.line))?;
                return Ok(true);
            }
        }
        Ok(false)
    }
}
