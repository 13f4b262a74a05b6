//! Observations as bytes, to pass between processes.

use std::io::{Read, Result, Write};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::io_error;
use crate::data::{Observations, stored};

/// The bytes are not checked on reading, so they must be as they were written. Pickles hold them.
#[derive(Clone)]
pub struct Packed(pub Observations);

impl BorshSerialize for Packed {
    fn serialize<W: Write>(&self, writer: &mut W) -> Result<()> {
        self.0.to_record().map_err(io_error)?.serialize(writer)
    }
}

impl BorshDeserialize for Packed {
    fn deserialize_reader<R: Read>(reader: &mut R) -> Result<Self> {
        Observations::from_record(stored::Rows::deserialize_reader(reader)?)
            .map(Self)
            .map_err(io_error)
    }
}
