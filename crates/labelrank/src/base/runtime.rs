//! Threads, interruption and progress: how work runs, never what it gives.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::base::{Error, Result, memory};

/// More threads than this cannot help and may exhaust the system.
const MAX_THREADS: usize = 1_024;

type Listener = dyn Fn(&str, usize, usize) + Send + Sync;

/// How a call runs. No setting here changes a result.
///
/// Each call starts and stops its own threads, so the library keeps working after `fork`.
#[derive(Clone, Default)]
pub struct Runtime {
    threads: usize,
    interrupt: Option<Arc<AtomicBool>>,
    progress: Option<Arc<Listener>>,
}

impl Runtime {
    /// Uses all cores.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this many threads; 0 means one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Stops with [`Error::Interrupted`] soon after `flag` becomes true.
    #[must_use]
    pub fn interrupt(mut self, flag: Arc<AtomicBool>) -> Self {
        self.interrupt = Some(flag);
        self
    }

    /// Calls `listener(stage, steps done, steps in all)` as long work advances, from any thread.
    #[must_use]
    pub fn progress(
        mut self,
        listener: impl Fn(&str, usize, usize) + Send + Sync + 'static,
    ) -> Self {
        self.progress = Some(Arc::new(listener));
        self
    }

    /// Runs `work` in a pool that this call owns. All parallel iterators belong inside it.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        if self.threads > MAX_THREADS {
            return Err(Error::option("threads", format!("must be at most {MAX_THREADS}")));
        }
        // A thread that starts with no memory left aborts the process.
        memory::require(0)?;
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads)
            .build()
            .map_err(|error| Error::Threads(error.to_string()))?
            .install(work)
    }

    pub(crate) fn check(&self) -> Result<()> {
        match &self.interrupt {
            Some(flag) if flag.load(Ordering::Relaxed) => Err(Error::Interrupted),
            _ => Ok(()),
        }
    }

    pub(crate) fn report(&self, stage: &str, done: usize, total: usize) {
        if let Some(listener) = &self.progress {
            listener(stage, done, total);
        }
    }

    /// The runtime for one step of a job that reports its own progress.
    pub(crate) fn silent(&self) -> Self {
        Self { progress: None, ..self.clone() }
    }
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runtime").field("threads", &self.threads).finish_non_exhaustive()
    }
}
