//! The core's checks for memory, for maps and for many small allocations.

use crate::error::{Error, Result};

pub fn exhausted() -> Error {
    labelrank::Error::OutOfMemory.into()
}

/// Checks that `bytes` more can be had, with some to spare.
pub fn require(bytes: usize) -> Result<()> {
    Ok(labelrank::internal::memory::require(bytes)?)
}

/// Makes room for `more` items in a vector, map or set, or returns an error.
macro_rules! reserve {
    ($items:expr, $more:expr) => {
        if $items.capacity() - $items.len() < $more {
            $items.try_reserve($more).map_err(|_| $crate::memory::exhausted())?;
            $crate::memory::require(0)?;
        }
    };
}
pub(crate) use reserve;

/// Counts small allocations, to check for spare memory long before they can use it up.
#[derive(Default)]
pub struct Meter(usize);

impl Meter {
    /// Allows for keeping `n_pieces` separate values with `bytes` in all.
    #[inline]
    pub fn count(&mut self, n_pieces: usize, bytes: usize) -> Result<()> {
        const BYTES_PER_PIECE: usize = 64;
        const BYTES_PER_CHECK: usize = 5 << 20;
        self.0 += n_pieces * BYTES_PER_PIECE + bytes;
        if self.0 < BYTES_PER_CHECK {
            return Ok(());
        }
        require(std::mem::take(&mut self.0))
    }
}
