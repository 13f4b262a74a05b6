//! Bytes as numbered lines of Unicode text.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::refuse;
use crate::limits::MAX_ROW_BYTES;
use crate::wording::quoted;
use crate::{Error, Result};

pub struct Lines {
    input: Box<dyn BufRead + Send>,
    /// The decoder marks invalid bytes with U+FFFD, which is then an error.
    is_transcoded: bool,
    after_return: bool,
    bytes: Vec<u8>,
    peeked: VecDeque<String>,
    number: u64,
}

impl Lines {
    /// Reads UTF-8, the encoding of a byte-order mark in `start`, or else the one named.
    pub fn new(
        input: impl Read + Send + 'static,
        start: &[u8],
        name: Option<&str>,
    ) -> Result<Self> {
        let named = name.map(|name| {
            let known = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
            known(name).or_else(|| known(&name.replace('-', ""))).ok_or_else(|| {
                let name = quoted(name);
                Error::new(format!("unknown --encoding {name}; try windows-1252 or shift_jis"))
            })
        });
        let named = named.transpose()?;
        let marked = Encoding::for_bom(start).map(|(encoding, _)| encoding);
        let encoding = marked.or(named).filter(|&encoding| encoding != encoding_rs::UTF_8);
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(input);
        Ok(Self::over(BufReader::with_capacity(1 << 16, decoded), encoding.is_some()))
    }

    fn over(input: impl BufRead + Send + 'static, is_transcoded: bool) -> Self {
        Self {
            input: Box::new(input),
            is_transcoded,
            after_return: false,
            bytes: Vec::new(),
            peeked: VecDeque::new(),
            number: 0,
        }
    }

    /// The number of the line last read.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// A copy of the first lines, which stay to be read.
    pub fn preview(&mut self) -> Result<Self> {
        const MAX_LINES: usize = 200;
        const MAX_BYTES: usize = 1 << 20;
        let mut bytes: usize = self.peeked.iter().map(String::len).sum();
        while self.peeked.len() < MAX_LINES && bytes < MAX_BYTES {
            let mut line = String::new();
            if !self.fetch(&mut line)? {
                break;
            }
            bytes += line.len();
            self.peeked.push_back(line);
        }
        Ok(Self { peeked: self.peeked.clone(), ..Self::over(std::io::empty(), false) })
    }

    /// Overwrites `line` with the next one, without its end, or returns false.
    pub fn read(&mut self, line: &mut String) -> Result<bool> {
        let found = match self.peeked.pop_front() {
            Some(peeked) => {
                *line = peeked;
                true
            }
            None => self.fetch(line)?,
        };
        self.number += u64::from(found);
        Ok(found)
    }

    fn fetch(&mut self, line: &mut String) -> Result<bool> {
        let number = self.number + self.peeked.len() as u64 + 1;
        if !self.fetch_bytes(number)? {
            return Ok(false);
        }
        // UTF-16 without a byte-order mark is valid UTF-8 with a NUL beside every letter.
        let is_binary = number == 1 && self.bytes.iter().filter(|&&byte| byte == 0).count() > 1;
        match std::str::from_utf8(&self.bytes) {
            Ok(text) if !(is_binary || self.is_transcoded && text.contains('\u{fffd}')) => {
                text.clone_into(line);
                Ok(true)
            }
            _ => {
                let expected = if self.is_transcoded { "valid in its encoding" } else { "UTF-8" };
                let example = if is_binary { "utf-16le" } else { "windows-1252" };
                let cause = format!(
                    "the text is not {expected}; save it as UTF-8, or name its encoding, as in \
                     --encoding {example}"
                );
                Err(Error::new(cause).at_line(number))
            }
        }
    }

    /// Takes the bytes up to LF, CR or CR LF.
    fn fetch_bytes(&mut self, number: u64) -> Result<bool> {
        self.bytes.clear();
        loop {
            let buffer = self.input.fill_buf()?;
            let Some(&first) = buffer.first() else { return Ok(!self.bytes.is_empty()) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..taken]);
            self.after_return = buffer.get(taken) == Some(&b'\r');
            self.input.consume(taken + usize::from(end.is_some()));
            check_length(self.bytes.len()).map_err(|error| error.at_line(number))?;
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}

pub fn check_length(bytes: usize) -> Result<()> {
    if bytes > MAX_ROW_BYTES {
        refuse!("the row is past the limit of {} MiB; is a quote left open?", MAX_ROW_BYTES >> 20);
    }
    Ok(())
}
