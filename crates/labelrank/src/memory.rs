//! Running out of memory as an error, where Rust would abort.
//!
//! Whatever grows with the input is allocated here, or follows a call of [`require`]. Small
//! allocations cannot be checked one by one, and reporting a failure takes memory itself, so work
//! stops while some is still spare.

use crate::{Error, Result};

/// Above 32 MiB, so that asking for it does not change how glibc serves later requests.
const SPARE_BYTES: usize = 40 << 20;
/// Less than this comes out of the spare memory unchecked, which keeps small calls fast.
const SMALL_BYTES: usize = 1 << 20;

/// Checks that `bytes` more can be had. The pages are never touched, so this costs little.
pub fn require(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes.saturating_add(SPARE_BYTES))?;
    std::hint::black_box(&mut probe);
    Ok(())
}

/// Checks that there is room for `count` values of type `T`, unless they are few.
#[inline]
pub fn require_for<T>(count: usize) -> Result<()> {
    let bytes = count.saturating_mul(size_of::<T>());
    if bytes < SMALL_BYTES { Ok(()) } else { require(bytes) }
}

/// Makes room for `more` items, growing as `Vec::reserve` does.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    items.try_reserve(more)?;
    if items.capacity() * size_of::<T>() < SMALL_BYTES { Ok(()) } else { require(0) }
}

/// An empty vector with room for `count` items.
pub fn with_capacity<T>(count: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, count)?;
    Ok(items)
}

/// `count` copies of `value`. Zeros cost nothing until they are written.
pub fn filled<T: Clone>(value: T, count: usize) -> Result<Vec<T>> {
    require_for::<T>(count)?;
    Ok(vec![value; count])
}

/// The items of an iterator that knows its length.
pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut collected = with_capacity(items.len())?;
    collected.extend(items);
    Ok(collected)
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::OutOfMemory
    }
}
