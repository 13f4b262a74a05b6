//! Bytes as numbered lines of Unicode text.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::time::Duration;

use super::decoding::Text;
use super::stream::{GRACE, content_fault};
use crate::error::{Error, Result, refuse};
use crate::limits::{MAX_EMPTY_LINES, MAX_ROW_BYTES};

pub struct Lines {
    text: Text,
    after_return: bool,
    bytes: Vec<u8>,
    peeked: VecDeque<String>,
    number: u64,
    /// The empty lines since the last one with text.
    n_empty: usize,
    /// Whether reading goes on after a bad line, whose error must then come up in its turn.
    pub keeps_going: bool,
    /// The error of the line after those peeked at.
    fault: Option<Error>,
}

impl Lines {
    pub fn new(text: Text) -> Self {
        Self {
            text,
            after_return: false,
            bytes: Vec::new(),
            peeked: VecDeque::new(),
            number: 0,
            n_empty: 0,
            keeps_going: false,
            fault: None,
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
            let has_text = self.peeked.iter().any(|line| !line.trim().is_empty());
            if has_text && (self.is_served() || self.would_wait(GRACE)?) {
                break;
            }
            let Some(length) = self.peek()? else { break };
            bytes += length;
        }
        Ok(Self { peeked: self.peeked.clone(), ..Self::new(Text::of(io::empty())) })
    }

    /// Whether the next line with any text has yet to arrive, even after `limit`.
    pub fn is_idle(&mut self, limit: Duration) -> Result<bool> {
        while self.text.patience.is_some()
            && self.peeked.back().is_none_or(|line| line.trim().is_empty())
        {
            if self.would_wait(limit)? {
                return Ok(self.peeked.iter().all(|line| line.trim().is_empty()));
            }
            if self.peek()?.is_none() {
                break;
            }
        }
        Ok(false)
    }

    /// Whether the lines are requests, each of which gets an answer of its own.
    pub fn is_served(&self) -> bool {
        self.keeps_going && self.text.patience.is_some()
    }

    /// Fetches one more line, which stays to be read, and returns its length.
    fn peek(&mut self) -> Result<Option<usize>> {
        let mut line = String::new();
        match self.fault.is_none().then(|| self.fetch(&mut line)) {
            Some(Ok(true)) => self.peeked.push_back(line),
            Some(Err(error)) if self.keeps_going => {
                self.fault = Some(error);
                return Ok(None);
            }
            Some(Err(error)) => return Err(error),
            Some(Ok(false)) | None => return Ok(None),
        }
        Ok(self.peeked.back().map(String::len))
    }

    fn would_wait(&mut self, limit: Duration) -> Result<bool> {
        while self.text.patience.is_some() {
            if self.text.is_idle(limit)? {
                return Ok(true);
            }
            // The end of a CR LF is no line.
            if !(std::mem::take(&mut self.after_return)
                && self.text.input.fill_buf()?.starts_with(b"\n"))
            {
                break;
            }
            self.text.input.consume(1);
        }
        Ok(false)
    }

    /// Overwrites `line` with the next one, without its end, or returns false.
    pub fn read(&mut self, line: &mut String) -> Result<bool> {
        let found = match self.peeked.pop_front() {
            Some(peeked) => {
                *line = peeked;
                true
            }
            None => {
                let found = self.fault.take().map_or_else(|| self.fetch(line), Err);
                found.inspect_err(|_| self.number += 1)?
            }
        };
        self.number += u64::from(found);
        Ok(found)
    }

    fn fetch(&mut self, line: &mut String) -> Result<bool> {
        let number = self.number + self.peeked.len() as u64 + 1;
        if !self.fetch_bytes(number)? {
            return Ok(false);
        }
        self.n_empty = if self.bytes.is_empty() { self.n_empty + 1 } else { 0 };
        check_empty_lines(self.n_empty).map_err(|error| error.at_line(number))?;
        // No header has these. Read on, UTF-16 would give names with a NUL beside every letter.
        if number == 1 && memchr::memchr_iter(0, &self.bytes).count() > 1 {
            let cause = "the text has NUL bytes; if it is UTF-16, say so with `encoding=utf-16le`";
            return Err(Error::new(cause).at_line(number));
        }
        self.text.check(&self.bytes).map_err(|error| error.at_line(number))?.clone_into(line);
        Ok(true)
    }

    /// Takes the bytes up to LF, CR or CR LF.
    fn fetch_bytes(&mut self, number: u64) -> Result<bool> {
        self.bytes.clear();
        loop {
            let buffer = self.text.input.fill_buf().map_err(content_fault)?;
            let Some(&first) = buffer.first() else { return Ok(!self.bytes.is_empty()) };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.text.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.unwrap_or(buffer.len());
            self.bytes.extend_from_slice(&buffer[..taken]);
            self.after_return = buffer.get(taken) == Some(&b'\r');
            self.text.input.consume(taken + usize::from(end.is_some()));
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

pub fn check_empty_lines(count: usize) -> Result<()> {
    if count > MAX_EMPTY_LINES {
        refuse!("the run of empty lines is past the limit of {MAX_EMPTY_LINES}");
    }
    Ok(())
}
