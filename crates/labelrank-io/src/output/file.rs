//! A file that appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// Linux gives up on a chain of symbolic links at this length too.
const MAX_LINKS: usize = 40;

/// Output that replaces its destination only at [`commit`](Self::commit).
///
/// Until then, and if it is dropped, an existing file stays as it was. A replaced file keeps its
/// permissions, and a symbolic link stays one. A device or a pipe is written directly.
#[derive(Debug)]
pub struct OutputFile {
    name: PathBuf,
    file: BufWriter<File>,
    /// The temporary file, and the place to move it to.
    pending: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Starts the file, so that a destination that cannot be written is known before long work.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open(path).map_err(|error| Error::from(error).in_file(path.display()))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        let destination = follow_links(path)?;
        let is_replaceable = existing.as_ref().is_none_or(fs::Metadata::is_file);
        let Some(destination) = destination.filter(|_| is_replaceable) else {
            let file = BufWriter::new(OpenOptions::new().append(true).open(path)?);
            return Ok(Self { name: path.to_owned(), file, pending: None });
        };
        if existing.is_some() {
            // Renaming would pass over the protection of a file that is read-only.
            OpenOptions::new().write(true).open(path)?;
        }
        // Opened as any new file is, and not with the owner-only mode of a temporary one.
        let create = |path: &Path| File::create_new(path);
        let temporary =
            tempfile::Builder::new().prefix(".labelrank-").make_in(folder(&destination), create)?;
        let (file, temporary) = temporary.into_parts();
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        let file = BufWriter::new(file);
        Ok(Self { name: path.to_owned(), file, pending: Some((temporary, destination)) })
    }

    /// Syncs the content to the disk and moves it into place.
    pub fn commit(mut self) -> Result<()> {
        self.finish().map_err(|error| Error::from(error).in_file(self.name.display()))
    }

    fn finish(&mut self) -> io::Result<()> {
        self.file.flush()?;
        let Some((temporary, destination)) = self.pending.take() else { return Ok(()) };
        self.file.get_ref().sync_all()?;
        temporary.persist(&destination)?;
        // The file is in place by now, and not every system can sync a folder.
        let _ = File::open(folder(&destination)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.name.display()))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush().map_err(|error| self.named(error))
    }
}

/// Writes a whole file through an [`OutputFile`].
pub fn write_file(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let mut output = OutputFile::create(&path)?;
    let written = output.file.write_all(bytes);
    written.map_err(|error| Error::from(error).in_file(path.as_ref().display()))?;
    output.commit()
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where symbolic links lead, even to a file that does not exist yet. `None` for an open
/// descriptor such as /dev/stdout, whose owner would lose a file that was replaced.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let real_folder = folder(&path).canonicalize()?;
        if real_folder.starts_with("/proc") || real_folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = real_folder.join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
