//! Calls into the Parquet decoder, which meets some kinds of damage with a panic.

use std::cell::Cell;
use std::fmt::Display;
use std::panic::{self, AssertUnwindSafe};

use parquet::errors::ParquetError;

use crate::error::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the decoder's panics, which become errors, from being printed too. All others still are.
///
/// It wraps the panic hook, so it is for the start of a program, and no reader calls it.
pub fn silence_caught_panics() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !IS_GUARDED.get() {
            report(panic);
        }
    }));
}

/// Gives the decoder's error, or its panic, as an error. The decoder must not be used after one.
pub fn guarded<T>(decode: impl FnOnce() -> std::result::Result<T, ParquetError>) -> Result<T> {
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    IS_GUARDED.set(false);
    match outcome {
        Ok(Ok(decoded)) => Ok(decoded),
        Ok(Err(ParquetError::General(cause) | ParquetError::EOF(cause))) => Err(damaged(cause)),
        Ok(Err(error)) => Err(damaged(error)),
        Err(_) => Err(damaged("its parts do not fit together")),
    }
}

pub fn damaged(cause: impl Display) -> Error {
    const MAX_CHARS: usize = 120;
    // The cause may quote the file.
    let cause: String =
        cause.to_string().chars().filter(|c| !c.is_control()).take(MAX_CHARS).collect();
    Error::new(format!("the Parquet data is damaged or cut off: {cause}"))
}
