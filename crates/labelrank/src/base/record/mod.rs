//! The bytes of a model's body: a series of Borsh records, as docs/model-file.md specifies them.
//!
//! A released record never changes. Whoever reads one checks it, so that no bytes can cause a panic.

mod choice;
mod list;

use std::io::{self, BufWriter, Write};

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use self::choice::{Choice, Numbered};
pub(crate) use self::list::{Bytes, List};
use crate::base::{Error, Result};

/// A record of any type, ready to be written.
pub(crate) trait Record {
    fn n_bytes(&self) -> io::Result<usize>;

    fn write(&self, writer: &mut BufWriter<dyn Write + '_>) -> io::Result<()>;
}

impl<T: BorshSerialize> Record for T {
    fn n_bytes(&self) -> io::Result<usize> {
        borsh::object_length(self)
    }

    fn write(&self, mut writer: &mut BufWriter<dyn Write + '_>) -> io::Result<()> {
        self.serialize(&mut writer)
    }
}

/// Records, one after another.
pub(crate) struct Sequence<'a>(pub Vec<Box<dyn Record + 'a>>);

impl Record for Sequence<'_> {
    fn n_bytes(&self) -> io::Result<usize> {
        self.0.iter().map(|record| record.n_bytes()).sum()
    }

    fn write(&self, writer: &mut BufWriter<dyn Write + '_>) -> io::Result<()> {
        self.0.iter().try_for_each(|record| record.write(writer))
    }
}

/// The bytes of a model's body that are still to be read.
pub(crate) struct Reader<'a> {
    pub bytes: &'a [u8],
    /// The file's format version.
    pub format: u32,
}

impl Reader<'_> {
    pub fn read<T: BorshDeserialize>(&mut self) -> Result<T> {
        T::deserialize(&mut self.bytes).map_err(|error| match error.kind() {
            io::ErrorKind::OutOfMemory => Error::OutOfMemory,
            _ => damaged(error),
        })
    }

    /// Reads the tag if it is this one.
    pub fn takes_tag(&mut self, tag: u8) -> bool {
        self.bytes.strip_prefix(&[tag]).map(|rest| self.bytes = rest).is_some()
    }

    /// Reads the tag that says which record follows. It must be the one that the header implies.
    pub fn expect_tag(&mut self, tag: u8) -> Result<()> {
        intact(self.takes_tag(tag), "members")
    }
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::ModelFile(format!("the model file is damaged: {cause}"))
}

/// Checks an invariant of a part that was read from a model file.
pub(crate) fn intact(holds: bool, part: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(damaged(format_args!("invalid {part}"))) }
}

/// An error of the core, where only an I/O error can be given.
pub(crate) fn io_error(error: Error) -> io::Error {
    let is_memory = matches!(error, Error::OutOfMemory);
    let kind = if is_memory { io::ErrorKind::OutOfMemory } else { io::ErrorKind::InvalidData };
    io::Error::new(kind, error)
}
