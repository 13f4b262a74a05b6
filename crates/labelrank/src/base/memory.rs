//! Running out of memory as an error, where Rust would abort.
//!
//! Whatever grows with the input is allocated here, or follows a call of [`require`]. Small
//! allocations cannot be checked one by one, and reporting a failure takes memory itself, so work
//! stops while some is still spare.

use crate::base::{Error, Result};

/// Above 32 MiB, so that asking for it does not change how glibc serves later requests.
const SPARE_BYTES: usize = 40 << 20;
/// Less than this comes out of the spare memory unchecked, which keeps small calls fast.
const SMALL_BYTES: usize = 1 << 20;
/// The pages that small allocations may take between two checks: 8 MiB of the spare memory.
const UNCHECKED_PAGES: usize = 2_048;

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

/// Checks that each thread of the caller's pool can have `bytes` more.
pub fn require_per_thread(bytes: usize) -> Result<()> {
    require_for::<u8>(bytes.saturating_mul(rayon::current_num_threads()))
}

/// Checks for the item at `index` of many that each keep `bytes`, and so add up however small.
#[inline]
pub fn require_in_series(index: usize, bytes: usize) -> Result<()> {
    let is_due = (index + 1).is_multiple_of(SMALL_BYTES.div_ceil(bytes.max(1)));
    if is_due { require(bytes) } else { Ok(()) }
}

/// Checks for the item at `index` of many that each keep so many small allocations. A thread for
/// which glibc finds no room for a heap takes a whole page for each, so their bytes say too little.
#[inline]
pub fn require_for_small(index: usize, n_allocations: usize) -> Result<()> {
    require_in_series(index, n_allocations * SMALL_BYTES / UNCHECKED_PAGES)
}

/// Checks that an allocation just made has left some memory spare.
#[inline]
fn require_spare<T>(items: &Vec<T>) -> Result<()> {
    if items.capacity() * size_of::<T>() < SMALL_BYTES { Ok(()) } else { require(0) }
}

/// Makes room for `more` items and no others.
pub fn reserve_exact<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve_exact(more)?;
    require_spare(items)
}

/// Makes room for `more` items, growing as `Vec::reserve` does.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    items.try_reserve(more)?;
    require_spare(items)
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

/// `count` zeros. Unlike with [`filled`], no other thread can take the room that was found.
pub fn zeros<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    let items = bytemuck::try_zeroed_vec(count).map_err(|()| Error::OutOfMemory)?;
    require_spare(&items)?;
    Ok(items)
}

/// The items in a vector of their own.
pub fn copy<T: Clone>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = with_capacity(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}

/// The items of an iterator, each of which makes up to so many small allocations.
pub fn collect_owners<T>(items: impl Iterator<Item = T>, n_allocations: usize) -> Result<Vec<T>> {
    let mut collected = with_capacity(items.size_hint().0)?;
    for item in items {
        require_for_small(collected.len(), n_allocations)?;
        reserve(&mut collected, 1)?;
        collected.push(item);
    }
    Ok(collected)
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
