//! Public enums as one byte each. Deriving Borsh on them would put its traits into the public API.

use std::io::{Error, ErrorKind, Read, Result, Write};

use borsh::{BorshDeserialize, BorshSerialize};

#[derive(Clone, Copy)]
pub(crate) struct Choice<T>(pub T);

pub(crate) trait Numbered: Copy + PartialEq + 'static {
    /// A value's byte is its place here, so new values go at the end.
    const VALUES: &[Self];
}

fn unknown() -> Error {
    Error::new(ErrorKind::InvalidData, "a setting or a row is of an unknown kind")
}

impl<T: Numbered> BorshSerialize for Choice<T> {
    fn serialize<W: Write>(&self, writer: &mut W) -> Result<()> {
        let place = T::VALUES.iter().position(|&value| value == self.0).ok_or_else(unknown)?;
        (place as u8).serialize(writer)
    }
}

impl<T: Numbered> BorshDeserialize for Choice<T> {
    fn deserialize_reader<R: Read>(reader: &mut R) -> Result<Self> {
        let place = usize::from(u8::deserialize_reader(reader)?);
        T::VALUES.get(place).copied().map(Self).ok_or_else(unknown)
    }
}
