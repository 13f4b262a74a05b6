//! A file's bytes, unpacked.

use std::io::{self, Cursor, Read};
use std::time::Duration;

use flate2::read::MultiGzDecoder;

use super::pipe::Patience;
use crate::error::{Error, Result};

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
