//! Bytes as text. The encoding is that of a byte-order mark, else the one named, else UTF-8.

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};

use super::pipe::Patience;
use super::stream::{Stream, content_fault};
use crate::error::{Error, Result, refuse};
use crate::wording::{phrase, quoted};

const BUFFER_BYTES: usize = 1 << 16;

/// UTF-8, but for a byte that UTF-8 never has wherever the input was not valid. So the error comes
/// up in [`check`](Self::check), where the line is known, and later lines can still be read.
pub struct Text {
    pub input: Box<dyn BufRead + Send>,
    encoding: &'static Encoding,
    pub patience: Option<Patience>,
}

impl Text {
    /// Also gives the start of the text.
    pub fn decode(stream: Stream, name: Option<&str>) -> Result<(Self, Vec<u8>)> {
        let decoder = name.map_or(Ok(UTF_8), named)?.new_decoder();
        let patience = stream.patience.clone();
        let bytes = BufReader::with_capacity(BUFFER_BYTES, stream.whole());
        let decoded = Decoded { bytes, decoder, has_ended: false };
        let mut decoded = BufReader::with_capacity(BUFFER_BYTES, decoded);
        decoded.fill_buf().map_err(content_fault)?;
        let encoding = decoded.get_ref().decoder.encoding();
        let text = Stream::arriving(decoded, patience.clone())?;
        let start = text.start.clone();
        let input = Box::new(BufReader::with_capacity(BUFFER_BYTES, text.whole()));
        Ok((Self { input, encoding, patience }, start))
    }

    /// Text that is all there.
    pub fn of(input: impl BufRead + Send + 'static) -> Self {
        Self { input: Box::new(input), encoding: UTF_8, patience: None }
    }

    /// Whether the text arrives bit by bit, and no more comes within `limit`.
    pub fn is_idle(&mut self, limit: Duration) -> Result<bool> {
        let Some(patience) = &self.patience else { return Ok(false) };
        patience.runs_out(limit, || self.input.fill_buf().map(drop)).map_err(content_fault)
    }

    /// A line or a record that was read from the input, as text.
    #[inline]
    pub fn check<'a>(&self, bytes: &'a [u8]) -> Result<&'a str> {
        let Ok(text) = str::from_utf8(bytes) else {
            refuse!([
                format!("the text is not valid {}; ", self.encoding.name()),
                "save it as UTF-8, or name its encoding, as in `encoding=windows-1252`"
            ])
        };
        Ok(text)
    }
}

/// Python spells some names with one more hyphen, as in `latin-1`.
fn named(name: &str) -> Result<&'static Encoding> {
    let known = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    known(name).or_else(|| known(&name.replace('-', ""))).ok_or_else(|| {
        Error::new(phrase!["unknown `encoding` ", quoted(name), "; try windows-1252 or shift_jis"])
    })
}

/// It needs room for a few characters at each read, so it is read only through a buffer.
struct Decoded<R> {
    bytes: R,
    decoder: Decoder,
    has_ended: bool,
}

impl<R: BufRead> Read for Decoded<R> {
    fn read(&mut self, text: &mut [u8]) -> io::Result<usize> {
        const NOT_UTF_8: u8 = 0xff;
        while !self.has_ended {
            let (bytes, room) = (self.bytes.fill_buf()?, text.len() - 1);
            let is_last = bytes.is_empty();
            let (outcome, n_read, n_written) =
                self.decoder.decode_to_utf8_without_replacement(bytes, &mut text[..room], is_last);
            self.bytes.consume(n_read);
            if let DecoderResult::Malformed(..) = outcome {
                text[n_written] = NOT_UTF_8;
                return Ok(n_written + 1);
            }
            self.has_ended = is_last;
            if n_written > 0 {
                return Ok(n_written);
            }
        }
        Ok(0)
    }
}
