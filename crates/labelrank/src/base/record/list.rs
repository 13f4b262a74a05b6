//! Borsh lists that are written without a copy, and read without aborting when memory runs out.

use std::borrow::Cow;
use std::io::{Read, Result};

use borsh::{BorshDeserialize, BorshSerialize};

use super::io_error;
use crate::base::memory;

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

impl<T: Clone> std::ops::Deref for List<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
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

/// A [`List`] of bytes that is read in one piece.
#[derive(Clone, BorshSerialize)]
pub(crate) struct Bytes(pub Vec<u8>);

impl BorshDeserialize for Bytes {
    fn deserialize_reader<R: Read>(reader: &mut R) -> Result<Self> {
        let (count, mut bytes) = (u32::deserialize_reader(reader)? as usize, Vec::new());
        while bytes.len() < count {
            let start = bytes.len();
            let step = start.max(256 * FIRST_STEP).min(count - start);
            memory::reserve_exact(&mut bytes, step).map_err(io_error)?;
            bytes.resize(start + step, 0);
            reader.read_exact(&mut bytes[start..])?;
        }
        Ok(Self(bytes))
    }
}
