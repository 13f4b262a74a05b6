//! Models in, and results out to a file or to standard output.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Stdout, Write};
#[cfg(unix)]
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use labelrank::{Model, Runtime};
use labelrank_io::OutputFile;

use crate::printable::PrintableLines;

const SIGNATURE_BYTES: u64 = 8;

/// Whether the path is a model. A pipe never is, since looking would use it up.
pub fn is_model(path: &Path) -> bool {
    let mut start = Vec::new();
    let mut read = |file: File| file.take(SIGNATURE_BYTES).read_to_end(&mut start);
    path.is_file() && File::open(path).and_then(&mut read).is_ok() && Model::is_model_file(&start)
}

pub fn load_model(path: &Path, runtime: &Runtime) -> Result<Model> {
    let load = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        (&mut file).take(SIGNATURE_BYTES).read_to_end(&mut bytes)?;
        // A large table given by mistake is refused by its first bytes.
        if Model::is_model_file(&bytes) {
            file.read_to_end(&mut bytes)?;
        }
        anyhow::Ok(Model::from_bytes(&bytes, runtime)?)
    };
    load().with_context(|| path.display().to_string())
}

/// Refuses, before any long work, a destination that is an input or cannot be written.
pub fn check_destination<'a>(
    path: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    // Opening and closing a named pipe would end it for its reader.
    #[cfg(unix)]
    if path.metadata().is_ok_and(|found| found.file_type().is_fifo()) {
        return Ok(());
    }
    if path == Path::new("-") {
        return Ok(());
    }
    if let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) {
        // An input that is a folder is an ASlib scenario.
        let is_scenario_file =
            real.ends_with("description.txt") || real.extension().is_some_and(|end| end == "arff");
        // Standard input may have been redirected from the file.
        let named =
            |input: &'a Path| if input == Path::new("-") { Path::new("/dev/stdin") } else { input };
        let mut inputs = inputs.into_iter().filter_map(|input| named(input).canonicalize().ok());
        let is_input = inputs
            .any(|input| input == real || (is_scenario_file && real.parent() == Some(&input)));
        ensure!(
            !is_input,
            "{}: the output would replace an input; give another name",
            path.display()
        );
    }
    OutputFile::create(path)?;
    Ok(())
}

/// The same for the files that some flags name, while standard output has the results.
pub fn check_beside_results<const N: usize>(
    outputs: [(&str, Option<&PathBuf>); N],
    inputs: &[&Path],
) -> Result<()> {
    let mut taken = HashMap::new();
    for (flag, path) in outputs.into_iter().filter_map(|(flag, path)| Some((flag, path?))) {
        ensure!(path.as_os_str() != "-", "standard output is taken by the results; name a file");
        check_destination(path, inputs.iter().copied())?;
        if let Some(other) = taken.insert(std::path::absolute(path)?, flag) {
            bail!("{other} and {flag} name the same file");
        }
    }
    Ok(())
}

/// Refuses to put a model in the place of anything but a model or an empty file.
pub fn check_holds_no_other(path: &Path) -> Result<()> {
    let is_filled = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    ensure!(
        path == Path::new("-") || !is_filled || is_model(path),
        "{}: the file is no model, and would be lost; give another name, or delete it first",
        path.display()
    );
    Ok(())
}

/// Results on their way out. A file or a pipe gets them exactly, and a terminal escaped.
pub struct Output {
    sink: Sink,
    terminal: Option<PrintableLines>,
}

enum Sink {
    Stdout(BufWriter<Stdout>),
    File(OutputFile),
}

impl Output {
    pub fn stdout() -> Self {
        let terminal = io::stdout().is_terminal().then(PrintableLines::default);
        Self { sink: Sink::Stdout(BufWriter::new(io::stdout())), terminal }
    }

    /// The file at `path`, or standard output for `-`.
    pub fn create(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            return Ok(Self::stdout());
        }
        let file = OutputFile::create(path)?;
        let terminal = file.is_terminal().then(PrintableLines::default);
        Ok(Self { sink: Sink::File(file), terminal })
    }

    /// Ends the output. A file takes its place only now.
    pub fn commit(mut self) -> Result<()> {
        if let Some(lines) = &mut self.terminal {
            self.sink.write_all(lines.rest().as_bytes())?;
        }
        match self.sink {
            Sink::Stdout(_) => self.sink.flush()?,
            Sink::File(file) => file.commit()?,
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(lines) = &mut self.terminal else { return self.sink.write(bytes) };
        self.sink.write_all(lines.push(bytes).as_bytes())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stdout(stdout) => stdout.write(bytes).map_err(in_stdout),
            Self::File(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Stdout(stdout) => stdout.flush().map_err(in_stdout),
            Self::File(file) => file.flush(),
        }
    }
}

fn in_stdout(error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("standard output: {error}"))
}
