//! A file's bytes, unpacked and decoded.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::time::Duration;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::pipe::Patience;
use crate::error::{Error, Result, refuse};
use crate::wording::{phrase, quoted};

pub const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b";

/// How long the first rows of a pipe wait for more, from which to learn how it is written.
pub const GRACE: Duration = Duration::from_millis(20);

/// Bytes, of which the first are known.
pub struct Stream {
    pub start: Vec<u8>,
    pub rest: Box<dyn Read + Send>,
    /// If the bytes are used as they arrive.
    pub patience: Option<Patience>,
}

impl Stream {
    pub fn new(input: impl Read + Send + 'static) -> Result<Self> {
        Self::arriving(input, None)
    }

    /// With `patience`, the start is what has arrived, if that is a line with some text.
    pub fn arriving(
        mut input: impl Read + Send + 'static,
        patience: Option<Patience>,
    ) -> Result<Self> {
        const START_BYTES: u64 = 1 << 10;
        let mut start = Vec::new();
        loop {
            let mut read = || {
                input
                    .by_ref()
                    .take(START_BYTES - start.len() as u64)
                    .read_to_end(&mut start)
                    .map(drop)
            };
            let is_waiting = match &patience {
                Some(patience) => patience.runs_out(GRACE, read),
                None => read().map(|()| false),
            };
            if !is_waiting.map_err(content_fault)? || start.trim_ascii().len() > 1 {
                return Ok(Self { start, rest: Box::new(input), patience });
            }
        }
    }

    pub fn whole(self) -> impl Read + Send + use<> {
        Cursor::new(self.start).chain(self.rest)
    }

    /// What is inside, if the bytes are gzip.
    pub fn unpacked(self) -> Result<Self> {
        match self.start.starts_with(GZIP_SIGNATURE) {
            true => Self::new(Gzip(MultiGzDecoder::new(self.whole()))),
            false => Ok(self),
        }
    }
}

struct Gzip<R>(MultiGzDecoder<R>);

impl<R: Read> Read for Gzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => io::Error::other(Error::new(format!(
                "the gzip data is damaged or cut off: {error}"
            ))),
        })
    }
}

/// Tells a fault that a reader found in the bytes from one of the system.
pub fn content_fault(error: io::Error) -> Error {
    error.downcast::<Error>().unwrap_or_else(Error::from)
}

/// Bytes that are meant to be UTF-8.
pub struct Text {
    pub input: Box<dyn BufRead + Send>,
    /// The decoder marks invalid bytes with U+FFFD, which is then an error.
    pub is_transcoded: bool,
    pub patience: Option<Patience>,
}

impl Text {
    /// Reads UTF-8, the encoding of a byte-order mark, or else the one named. Also gives the
    /// start of the text.
    pub fn decode(stream: Stream, name: Option<&str>) -> Result<(Self, Vec<u8>)> {
        let named = name.map(|name| {
            let known = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
            known(name).or_else(|| known(&name.replace('-', ""))).ok_or_else(|| {
                let name = quoted(name);
                Error::new(phrase!["unknown `encoding` ", name, "; try windows-1252 or shift_jis"])
            })
        });
        let named = named.transpose()?;
        let marked = Encoding::for_bom(&stream.start).map(|(encoding, _)| encoding);
        let encoding = marked.or(named).filter(|&encoding| encoding != encoding_rs::UTF_8);
        let patience =
            stream.patience.clone().filter(|_| encoding.is_none_or(Encoding::is_ascii_compatible));
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream.whole());
        let decoded = Stream::arriving(decoded, patience.clone())?;
        let start = decoded.start.clone();
        let input = Box::new(BufReader::with_capacity(1 << 16, decoded.whole()));
        Ok((Self { input, is_transcoded: encoding.is_some(), patience }, start))
    }

    /// Text that is all there.
    pub fn of(input: impl BufRead + Send + 'static) -> Self {
        Self { input: Box::new(input), is_transcoded: false, patience: None }
    }

    /// Whether the text arrives bit by bit, and no more comes within `limit`.
    pub fn is_idle(&mut self, limit: Duration) -> Result<bool> {
        let Some(patience) = &self.patience else { return Ok(false) };
        patience.runs_out(limit, || self.input.fill_buf().map(drop)).map_err(content_fault)
    }

    /// A line or a record that was read from the input, as text.
    #[inline]
    pub fn check<'a>(&self, bytes: &'a [u8], is_first: bool) -> Result<&'a str> {
        // UTF-16 without a byte-order mark is valid UTF-8 with a NUL beside every letter.
        let is_binary = is_first && bytes.iter().filter(|&&byte| byte == 0).count() > 1;
        match std::str::from_utf8(bytes) {
            Ok(text) if !(is_binary || self.is_transcoded && text.contains('\u{fffd}')) => Ok(text),
            _ => {
                let expected = if self.is_transcoded { "valid in its encoding" } else { "UTF-8" };
                let example =
                    if is_binary { "`encoding=utf-16le`" } else { "`encoding=windows-1252`" };
                refuse!([
                    "the text is not ",
                    expected,
                    "; save it as UTF-8, or name its encoding, as in ",
                    example
                ])
            }
        }
    }
}
