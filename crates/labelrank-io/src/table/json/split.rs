//! Cutting JSON text into records, so that only one is held and its size is limited.

use std::io::BufRead;
use std::time::Duration;

use super::Place;
use crate::error::{Error, Result, refuse};
use crate::table::decoding::Text;
use crate::table::lines::{check_empty_lines, check_length};
use crate::table::stream::content_fault;
use crate::wording::quoted;

/// What came last outside the records.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    LoneRecord,
    Opening,
    Element,
    Comma,
    Closing,
}

pub struct Splitter {
    text: Text,
    after: After,
    line: u64,
    n_records: u64,
    /// The line on which the latest record starts.
    latest_line: u64,
    bytes: Vec<u8>,
    /// Whether each line outside an array is a record, whatever it holds, so that a fault ends with it.
    pub is_by_lines: bool,
}

impl Splitter {
    pub fn new(text: Text) -> Self {
        Self {
            text,
            after: After::Nothing,
            line: 1,
            n_records: 0,
            latest_line: 0,
            bytes: Vec::new(),
            is_by_lines: false,
        }
    }

    /// The next record, whose own syntax is not checked yet.
    pub fn next(&mut self) -> Result<Option<(Place, &str)>> {
        if !self.find_record().map_err(|error| error.at_line(self.line))? {
            return Ok(None);
        }
        self.n_records += 1;
        let line = self.line;
        let shares_line = std::mem::replace(&mut self.latest_line, line) == line;
        let record = self.take_record().and_then(|()| self.text.check(&self.bytes));
        let place = Place { line, number: shares_line.then_some(self.n_records) };
        Ok(Some((place, record.map_err(|error| error.at_line(line))?)))
    }

    /// Whether the next record has yet to arrive, even after `limit`.
    pub fn is_idle(&mut self, limit: Duration) -> Result<bool> {
        while self.text.patience.is_some() {
            if self.text.is_idle(limit)? {
                return Ok(true);
            }
            match self.text.input.fill_buf()?.first() {
                Some(&byte) if byte.is_ascii_whitespace() => self.line += u64::from(byte == b'\n'),
                _ => break,
            }
            self.text.input.consume(1);
        }
        Ok(false)
    }

    /// Moves to the next record's brace, or returns false at the end.
    fn find_record(&mut self) -> Result<bool> {
        use After::*;
        let (first_line, mut n_bytes) = (self.line, 0);
        loop {
            let buffer = self.text.input.fill_buf().map_err(content_fault)?;
            self.after = match (buffer.first(), self.after) {
                (None, Nothing | LoneRecord | Closing) => return Ok(false),
                (None, _) => refuse!("the JSON array never closes; is the file cut off?"),
                (Some(b'\n'), after) => {
                    self.line += 1;
                    after
                }
                (Some(b' ' | b'\t' | b'\r' | 0x1a), after) => after,
                (Some(_), LoneRecord) if self.is_by_lines => return Ok(true),
                (Some(b'{'), Nothing | LoneRecord) => {
                    self.after = LoneRecord;
                    return Ok(true);
                }
                (Some(b'{'), Opening | Comma) => {
                    self.after = Element;
                    return Ok(true);
                }
                // Files that were joined end to end give several arrays.
                (Some(b'['), Nothing | Closing) => Opening,
                (Some(b','), Element) => Comma,
                (Some(b']'), Opening | Element) => Closing,
                (Some(_), after) => {
                    let found = String::from_utf8_lossy(&buffer[..buffer.len().min(20)]);
                    let expected = match after {
                        Element => "a comma or ]",
                        Closing => "nothing more",
                        _ => "a record such as {\"x\": 1}",
                    };
                    let error = Error::new(format!(
                        "expected {expected} in the JSON, found {}",
                        quoted(&found)
                    ));
                    self.text.input.consume(1);
                    return Err(error);
                }
            };
            self.text.input.consume(1);
            n_bytes += 1;
            check_empty_lines((self.line - first_line) as usize)?;
            check_length(n_bytes)?;
        }
    }

    /// Takes the bytes up to the brace that closes the record. It stops early where a string
    /// runs past its line or the text ends, and leaves the fault to the parser.
    fn take_record(&mut self) -> Result<()> {
        self.bytes.clear();
        let ends_with_line = self.is_by_lines && self.after == After::LoneRecord;
        let (mut depth, mut in_string, mut is_escaped) = (0_usize, false, false);
        loop {
            let buffer = self.text.input.fill_buf().map_err(content_fault)?;
            let (mut n_taken, mut is_done) = (0, buffer.is_empty());
            while !is_done && let Some(&byte) = buffer.get(n_taken) {
                if in_string && !is_escaped && !matches!(byte, b'"' | b'\\' | b'\n') {
                    let rest = &buffer[n_taken..];
                    let length = memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
                    self.bytes.extend_from_slice(&rest[..length]);
                    n_taken += length;
                    continue;
                }
                n_taken += 1;
                self.bytes.push(byte);
                self.line += u64::from(byte == b'\n');
                match byte {
                    b'\n' if ends_with_line => is_done = true,
                    _ if std::mem::take(&mut is_escaped) => {}
                    b'"' => in_string = !in_string,
                    _ if in_string => (is_escaped, is_done) = (byte == b'\\', byte == b'\n'),
                    b'{' => depth += 1,
                    b'}' => (depth, is_done) = (depth.saturating_sub(1), depth == 1),
                    // Python writes NaN for a missing number, though JSON has no such word.
                    b'N' if self.bytes.ends_with(b"NaN") => {
                        self.bytes.truncate(self.bytes.len() - "NaN".len());
                        self.bytes.extend(b"null");
                    }
                    _ => {}
                }
            }
            self.text.input.consume(n_taken);
            check_length(self.bytes.len())?;
            if is_done {
                return Ok(());
            }
        }
    }
}
