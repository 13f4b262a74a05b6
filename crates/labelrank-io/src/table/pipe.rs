//! Standard input that can tell when nothing more has arrived, so that rows need not wait for others.

use std::io::{self, Cursor, ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

const CHUNK_BYTES: usize = 1 << 16;
/// The chunks that may be read ahead.
const CHUNKS: usize = 16;
const ENDLESS: u64 = u64::MAX;

/// How long a read may wait before it fails with [`ErrorKind::WouldBlock`].
#[derive(Clone)]
pub struct Patience(Arc<AtomicU64>);

impl Patience {
    /// Whether `read` finds nothing within `limit`.
    pub fn runs_out(
        &self,
        limit: Duration,
        read: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<bool> {
        self.0.store(limit.as_micros() as u64, Ordering::Relaxed);
        let outcome = read();
        self.0.store(ENDLESS, Ordering::Relaxed);
        outcome.map(|()| false).or_else(|error| {
            if error.kind() == ErrorKind::WouldBlock { Ok(true) } else { Err(error) }
        })
    }
}

/// It gives whole lines, so a reader that has some of a line can finish it without waiting.
pub struct Pipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    patience: Patience,
}

impl Pipe {
    pub fn new(mut input: impl Read + Send + 'static) -> io::Result<(Self, Patience)> {
        let ((sender, chunks), patience) =
            (sync_channel(CHUNKS), Patience(Arc::new(ENDLESS.into())));
        std::thread::Builder::new().spawn(move || {
            let (mut buffer, mut held) = (vec![0; CHUNK_BYTES], Vec::new());
            loop {
                let count = match input.read(&mut buffer) {
                    Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                    Err(error) => return sender.send(Err(error)),
                    Ok(0) => return sender.send(Ok(held)),
                    Ok(count) => count,
                };
                held.extend_from_slice(&buffer[..count]);
                let line_end = memchr::memrchr2(b'\n', b'\r', &buffer[..count])
                    .map(|at| held.len() - count + at + 1);
                if let Some(end) = line_end.or((held.len() > CHUNK_BYTES).then_some(held.len())) {
                    let rest = held.split_off(end);
                    sender.send(Ok(std::mem::replace(&mut held, rest)))?;
                }
            }
        })?;
        Ok((Self { chunks, current: Cursor::default(), patience: patience.clone() }, patience))
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            let limit = Duration::from_micros(self.patience.0.load(Ordering::Relaxed));
            self.current = match self.chunks.recv_timeout(limit) {
                Ok(chunk) => Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::WouldBlock.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            };
        }
        self.current.read(buffer)
    }
}
