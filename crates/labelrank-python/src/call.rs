//! Running Rust work for Python: without the GIL, open to Ctrl-C, and with no panic let through.
//!
//! Python runs signal handlers only on its main thread and only when asked. So long work moves to
//! a thread of its own, while the calling thread waits for it and asks at intervals.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use labelrank::Runtime;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::Result;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Runs work on the calling thread, where Python cannot stop it.
pub fn brief<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| without_panic(work))
}

/// Runs work that stops when its runtime is interrupted. `threads` is 0 for all cores.
pub fn long<T: Send>(
    py: Python,
    threads: usize,
    work: impl FnOnce(&Runtime) -> Result<T> + Send,
) -> Result<T> {
    let stop = Arc::new(AtomicBool::new(false));
    let runtime = Runtime::new().threads(threads).interrupt(Arc::clone(&stop));
    py.detach(|| {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            thread::Builder::new()
                .spawn_scoped(scope, move || sender.send(without_panic(|| work(&runtime))).ok())?;
            wait(&receiver).inspect_err(|_| stop.store(true, Ordering::Relaxed))
        })
    })
}

/// Runs work that cannot be stopped, such as a blocked read. Ctrl-C leaves it to end by itself.
pub fn abandonable<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        thread::Builder::new().spawn(move || sender.send(without_panic(work)).ok())?;
        wait(&receiver)
    })
}

/// Runs work on `n_rows` rows that cannot be stopped, on a thread of its own unless they are few.
pub fn sized<T: Send + 'static>(
    py: Python,
    n_rows: usize,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    const FEW_ROWS: usize = 1_000;
    if n_rows <= FEW_ROWS { brief(py, work) } else { abandonable(py, work) }
}

fn wait<T>(receiver: &Receiver<Result<T>>) -> Result<T> {
    loop {
        match receiver.recv_timeout(SIGNAL_INTERVAL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Disconnected) => return Err(fault("a thread was lost").into()),
            // A daemon thread cannot attach while the interpreter shuts down.
            Err(RecvTimeoutError::Timeout) => {
                Python::try_attach(|py| py.check_signals()).transpose()?;
            }
        }
    }
}

/// PyO3 would raise a panic as a `BaseException`, which passes through `except Exception`.
fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Err(fault(text.or(panic.downcast_ref().copied()).unwrap_or("no message")).into())
    })
}

fn fault(message: &str) -> PyErr {
    PyRuntimeError::new_err(format!("internal error in labelrank; please report it: {message}"))
}
