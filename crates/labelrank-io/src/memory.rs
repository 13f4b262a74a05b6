//! Running out of memory as an error, where Rust would abort.
//!
//! A collection that grows with the input does so through [`reserve`]. Small allocations, such as
//! an id's text, cannot be checked one by one, and reporting a failure takes memory itself. So
//! the readers stop while some is still spare.

use crate::{Error, Result};

/// Above 32 MiB, so that asking for it does not change how glibc serves later requests.
const SPARE_BYTES: usize = 40 << 20;

pub fn exhausted() -> Error {
    Error::new("out of memory: the input is too large to hold")
}

/// Checks that `bytes` more can be had. The pages are never touched, so this costs little.
pub fn require(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes.saturating_add(SPARE_BYTES)).map_err(|_| exhausted())?;
    std::hint::black_box(&mut probe);
    Ok(())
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
        self.0 += n_pieces * BYTES_PER_PIECE + bytes;
        if self.0 < SPARE_BYTES / 8 {
            return Ok(());
        }
        require(std::mem::take(&mut self.0))
    }
}
