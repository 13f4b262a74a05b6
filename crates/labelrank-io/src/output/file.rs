//! A file that appears whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Linux gives up on a chain of symbolic links at this length too.
const MAX_LINKS: usize = 40;

/// Output that replaces its destination only at [`commit`](Self::commit).
///
/// Until then, and if it is dropped, an existing file stays as it was, and the new content has no
/// name, so that a process that is killed leaves nothing behind. A replaced file keeps its
/// permissions, and a symbolic link stays one. A device or a pipe is written directly.
#[derive(Debug)]
pub struct OutputFile {
    name: PathBuf,
    file: BufWriter<File>,
    /// Where the file goes at the end; `None` if it is written directly.
    destination: Option<PathBuf>,
}

impl OutputFile {
    /// Starts the file, so that a destination that cannot be written is known before long work.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::open(path).map_err(|error| Error::from(error).in_file(path.display()))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let is_replaceable = existing.as_ref().is_none_or(fs::Metadata::is_file);
        let destination = follow_links(path)?.filter(|_| is_replaceable);
        let file = match &destination {
            None => {
                let mut file = OpenOptions::new().append(true).open(path)?;
                // A device that takes no data refuses even an empty write.
                let _ = file.write(&[])?;
                file
            }
            Some(destination) if !ends_in_file_name(destination) => {
                return Err(io::Error::other("this names a folder; give the name of a file"));
            }
            Some(destination) => {
                if existing.is_some() {
                    // Renaming would pass over the protection of a file that is read-only.
                    OpenOptions::new().write(true).open(path)?;
                }
                tempfile::tempfile_in(folder(destination))?
            }
        };
        Ok(Self { name: path.to_owned(), file: BufWriter::new(file), destination })
    }

    /// Whether the destination is a terminal.
    pub fn is_terminal(&self) -> bool {
        self.file.get_ref().is_terminal()
    }

    /// Syncs the content to the disk and moves it into place.
    pub fn commit(mut self) -> Result<()> {
        self.finish().map_err(|error| Error::from(error).in_file(self.name.display()))
    }

    fn finish(&mut self) -> io::Result<()> {
        self.file.flush()?;
        let Some(destination) = self.destination.take() else { return Ok(()) };
        // Only a file with a name can replace another in one step.
        let mut named = tempfile::Builder::new()
            .prefix(".labelrank-")
            .make_in(folder(&destination), |path| File::create_new(path))?;
        if let Ok(replaced) = fs::metadata(&destination) {
            named.as_file().set_permissions(replaced.permissions())?;
        }
        self.file.get_mut().rewind()?;
        io::copy(self.file.get_mut(), named.as_file_mut())?;
        named.as_file().sync_all()?;
        named.persist(&destination)?;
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

/// False for `new/` and `new/.`, which `Path::file_name` reads as `new`.
fn ends_in_file_name(path: &Path) -> bool {
    let ends_in =
        |name: &OsStr| path.as_os_str().as_encoded_bytes().ends_with(name.as_encoded_bytes());
    path.file_name().is_some_and(ends_in)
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
