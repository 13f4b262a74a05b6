//! The model file, as docs/model-file.md specifies it.

mod header;
mod record;

use std::io::{self, Write};

use super::Model;
use crate::base::{Error, Reader, Result, Runtime, damaged, io_error, memory};

/// The high bit and the line ends reveal a file that was mangled as text.
const MAGIC: &[u8; 8] = b"\x89LRK\r\n\x1a\n";
/// The format that is written. All earlier ones are read.
const VERSION: u32 = 3;
pub(super) const RELEASE: &str = env!("CARGO_PKG_VERSION");
/// The magic, the version, and the lengths of the header and the body.
const PREAMBLE: usize = 28;
const CHECKSUM: usize = 4;
/// At most the bytes in memory for each byte of a header: `"a",` becomes a string.
const HEADER_GROWTH: usize = 16;

struct Checksummed<W> {
    writer: W,
    hasher: crc32fast::Hasher,
}

impl<W: Write> Write for Checksummed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

impl Model {
    /// Whether `start`, the first eight or more bytes of a file, marks it as a model.
    pub fn is_model_file(start: &[u8]) -> bool {
        start.starts_with(MAGIC)
    }

    /// Writes the model file. Every later version of labelrank can open it.
    pub fn write(&self, writer: impl Write) -> io::Result<()> {
        self.check_has_pairs().map_err(io::Error::other)?;
        let header = serde_json::to_vec(&self.header())?;
        let body = self.body().map_err(io_error)?;
        let body_length = body.iter().map(|record| record.n_bytes()).sum::<io::Result<usize>>()?;
        let mut file = io::BufWriter::with_capacity(
            1 << 16,
            Checksummed { writer, hasher: crc32fast::Hasher::new() },
        );
        file.write_all(MAGIC)?;
        let lengths = (header.len() as u64, body_length as u64);
        borsh::to_writer(&mut file, &(VERSION, lengths))?;
        file.write_all(&header)?;
        body.iter().try_for_each(|record| record.write(&mut file))?;
        let Checksummed { mut writer, hasher } =
            file.into_inner().map_err(io::IntoInnerError::into_error)?;
        writer.write_all(&hasher.finalize().to_le_bytes())?;
        writer.flush()
    }

    /// Opens a model file. No bytes can make this, or the model's predictions, panic.
    pub fn from_bytes(bytes: &[u8], runtime: &Runtime) -> Result<Self> {
        let (header, body) = sections(bytes)?;
        Self::from_sections(header, body, runtime).map_err(|error| match (error, later_writer(header)) {
            (Error::ModelFile(_), Some(writer)) => Error::ModelFile(format!(
                "the model file is from labelrank {writer}, and has parts that {RELEASE} does not know; upgrade labelrank"
            )),
            (error, _) => error,
        })
    }

    fn from_sections(header: &[u8], mut body: Reader, runtime: &Runtime) -> Result<Self> {
        // A body takes about its length in memory, in parts that may each be too small to check.
        memory::require_for::<u8>(HEADER_GROWTH * header.len() + body.bytes.len())?;
        let header = serde_json::from_slice(header).map_err(damaged)?;
        runtime.install(|| Self::from_records(header, &mut body))
    }
}

/// The release that wrote a header, if it is later than this one.
fn later_writer(header: &[u8]) -> Option<semver::Version> {
    let header: serde_json::Value = serde_json::from_slice(header).ok()?;
    let writer = header["labelrank"].as_str()?.parse().ok()?;
    (writer > RELEASE.parse::<semver::Version>().ok()?).then_some(writer)
}

/// The header and the body of a whole, unaltered file of a known version.
fn sections(bytes: &[u8]) -> Result<(&[u8], Reader<'_>)> {
    let refuse = |message: String| Err(Error::ModelFile(message));
    if bytes.is_empty() || !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
        return refuse("this is not a labelrank model file".into());
    }
    let preamble = bytes
        .get(MAGIC.len()..PREAMBLE)
        .and_then(|bytes| borsh::from_slice::<(u32, u64, u64)>(bytes).ok());
    let Some((version, header_length, body_length)) = preamble else {
        return refuse(format!("the model file is cut off after {} bytes", bytes.len()));
    };
    if version == 0 {
        return refuse("the model file is damaged: its format version is 0".into());
    }
    if version > VERSION {
        return refuse(format!(
            "the model file has format version {version}, and this labelrank reads up to version {VERSION}; upgrade labelrank"
        ));
    }
    let (found, expected) = (
        bytes.len() as u128,
        u128::from(header_length) + u128::from(body_length) + (PREAMBLE + CHECKSUM) as u128,
    );
    if found != expected {
        let fault = if found < expected { "cut off" } else { "too long" };
        return refuse(format!(
            "the model file is {fault}: it has {found} bytes and should have {expected}"
        ));
    }
    let (content, checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    if crc32fast::hash(content).to_le_bytes() != checksum {
        return refuse("the model file is damaged: its checksum does not match".into());
    }
    let (header, body) = content[PREAMBLE..].split_at(header_length as usize);
    Ok((header, Reader { bytes: body, format: version }))
}
