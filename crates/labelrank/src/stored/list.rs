//! Borsh lists that are written without a copy, and read without aborting when memory runs out.

use std::borrow::Cow;
use std::io::{ErrorKind, Read, Result, Write};

use borsh::{BorshDeserialize, BorshSerialize};

use super::io_error;
use crate::memory;

/// A damaged count must not claim much memory, so room is taken in steps that start at this size.
const FIRST_STEP: usize = 4_096;

#[derive(Clone, BorshSerialize)]
pub(crate) struct List<'a, T: Clone>(Cow<'a, [T]>);

impl<'a, T: Clone> List<'a, T> {
    pub fn lent(items: &'a [T]) -> Self {
        Self(Cow::Borrowed(items))
    }

    pub fn owned(items: Vec<T>) -> Self {
        Self(Cow::Owned(items))
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0.into_owned()
    }

    pub fn into_items(self) -> std::vec::IntoIter<T> {
        self.into_vec().into_iter()
    }
}

impl<T: Clone + BorshDeserialize> BorshDeserialize for List<'_, T> {
    fn deserialize_reader<R: Read>(reader: &mut R) -> Result<Self> {
        let (count, mut items) = (u32::deserialize_reader(reader)? as usize, Vec::new());
        while items.len() < count {
            let step = items.len().max(FIRST_STEP).min(count - items.len());
            memory::reserve_exact(&mut items, step).map_err(io_error)?;
            for _ in 0..step {
                if std::mem::needs_drop::<T>() {
                    memory::require_for_small(items.len(), 2).map_err(io_error)?;
                }
                items.push(T::deserialize_reader(reader)?);
            }
        }
        Ok(Self::owned(items))
    }
}

/// Writes the [`List`] of the items' records, holding only one of them at a time.
pub(crate) struct Converted<'a, T, R>(pub &'a [T], pub fn(&'a T) -> R);

impl<T, R: BorshSerialize> BorshSerialize for Converted<'_, T, R> {
    fn serialize<W: Write>(&self, writer: &mut W) -> Result<()> {
        u32::try_from(self.0.len()).map_err(|_| ErrorKind::InvalidData)?.serialize(writer)?;
        self.0.iter().try_for_each(|item| self.1(item).serialize(writer))
    }
}
