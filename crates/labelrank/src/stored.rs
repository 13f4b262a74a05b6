//! Public enums in a model's body, as one byte each. Deriving Borsh on them would put its traits
//! into the public API.

use std::io::{Error, ErrorKind, Read, Result, Write};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Aggregate, Distance, Loss, NeighborWeights, Shape, TieBreak};

pub(crate) trait Stored: Copy + PartialEq + 'static {
    /// A value's byte is its place here, so new values go at the end.
    const VALUES: &[Self];

    fn to_byte(self) -> Result<u8> {
        let place = Self::VALUES.iter().position(|&value| value == self);
        place.map(|place| place as u8).ok_or_else(unknown)
    }

    fn from_byte(byte: u8) -> Result<Self> {
        Self::VALUES.get(usize::from(byte)).copied().ok_or_else(unknown)
    }
}

macro_rules! store_choices {
    ($($name:ty),*) => {
        $(impl Stored for $name {
            const VALUES: &[Self] = Self::ALL;
        })*
    };
}
store_choices!(Aggregate, Distance, Loss, NeighborWeights, TieBreak);

impl Stored for Shape {
    const VALUES: &[Self] =
        &[Self::Unusable, Self::Complete, Self::Tied, Self::Top, Self::Gaps, Self::Loose];
}

fn unknown() -> Error {
    Error::new(ErrorKind::InvalidData, "a setting or a row is of an unknown kind")
}

pub(crate) fn write(value: &impl Stored, writer: &mut impl Write) -> Result<()> {
    value.to_byte()?.serialize(writer)
}

pub(crate) fn read<T: Stored>(reader: &mut impl Read) -> Result<T> {
    T::from_byte(u8::deserialize_reader(reader)?)
}

pub(crate) fn write_all(values: &[impl Stored], writer: &mut impl Write) -> Result<()> {
    values.iter().map(|value| value.to_byte()).collect::<Result<Vec<u8>>>()?.serialize(writer)
}

pub(crate) fn read_all<T: Stored>(reader: &mut impl Read) -> Result<Vec<T>> {
    Vec::deserialize_reader(reader)?.into_iter().map(T::from_byte).collect()
}
