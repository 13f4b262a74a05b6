//! Errors that name their place.

use std::{fmt, io};

use labelrank::internal::{Flags, Terms, Wording};

use crate::wording::{Phrase, phrase, quoted};

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a file was refused, and where: `survey.csv, line 14, column "ranking": unknown label`.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug, Default)]
struct Details {
    file: Option<String>,
    line: Option<u64>,
    /// Whether the file has records where text has lines.
    counts_rows: bool,
    column: Option<String>,
    cause: Phrase,
    /// What to do with options that only a reader of files has.
    remedy: Phrase,
    io: Option<io::ErrorKind>,
}

impl Error {
    /// The file at fault, with the sheet if it is a workbook.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line of a file, or the row of a sheet or list, counted from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The name of the column at fault.
    pub fn column(&self) -> Option<&str> {
        self.0.column.as_deref()
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> String {
        self.words(&Flags)
    }

    /// What the system reported, if the fault is not in the file's content.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io
    }

    pub(crate) fn new(cause: impl Into<Phrase>) -> Self {
        Self(Box::new(Details { cause: cause.into(), ..Details::default() }))
    }

    pub(crate) fn of_kind(mut self, kind: io::ErrorKind) -> Self {
        self.0.io = Some(kind);
        self
    }

    /// A cell whose content cannot be used.
    pub(crate) fn bad_cell(cell: &str, fault: &str) -> Self {
        Self::new(format!("{} {fault}", quoted(cell)))
            .with_remedy(phrase!["; correct it, or read it as missing with `na`"])
    }

    /// Sets the words that follow the cause, with their leading punctuation.
    pub(crate) fn with_remedy(mut self, remedy: Phrase) -> Self {
        self.0.remedy = remedy;
        self
    }

    /// The error for a table in memory, which is no file and is read without a file's options.
    pub(crate) fn in_memory(self) -> Self {
        self.without_file().with_remedy(Phrase::default())
    }

    pub(crate) fn without_file(mut self) -> Self {
        self.0.file = None;
        self
    }

    pub(crate) fn counting_rows(mut self) -> Self {
        self.0.counts_rows = true;
        self
    }

    /// Turns a row of a folder into that of its file. `files` has each one's name, and the rows before it.
    pub(crate) fn in_part_of(mut self, files: &[(String, u64)]) -> Self {
        if let Some((line, (name, before))) =
            self.0.line.and_then(|line| Some((line, files.iter().rfind(|it| it.1 < line)?)))
        {
            (self.0.file, self.0.line) = (Some(name.clone()), Some(line - before));
        }
        self
    }

    // The innermost code knows the place best, so a part that is set stays as it is.

    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Line 0 is that of a header which has no place, as in Parquet.
    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = self.0.line.or((line > 0).then_some(line));
        self
    }

    pub(crate) fn in_column(mut self, column: &str) -> Self {
        self.0.column.get_or_insert_with(|| column.to_owned());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = if self.file().is_some() && !self.0.counts_rows { "line" } else { "row" };
        let place = [
            self.file().map(str::to_owned),
            self.line().map(|line| format!("{unit} {line}")),
            self.column().map(|name| format!("column {}", quoted(name))),
        ];
        let place: Vec<String> = place.into_iter().flatten().collect();
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(&self.cause())
    }
}

/// The cause alone, since each interface has its own way to give a place.
impl Wording for Error {
    fn words(&self, terms: &dyn Terms) -> String {
        self.0.cause.words(terms) + &self.0.remedy.words(terms)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(error.to_string()).of_kind(error.kind())
    }
}

impl From<labelrank::Error> for Error {
    fn from(error: labelrank::Error) -> Self {
        let converted = Self::new(error.to_string());
        match error {
            labelrank::Error::OutOfMemory => converted.of_kind(io::ErrorKind::OutOfMemory),
            _ => converted,
        }
    }
}

/// Returns an [`Error`] with no place yet. The cause is formatted, or is a list of the pieces of a
/// [`Phrase`].
macro_rules! refuse {
    ([$($pieces:tt)*]) => {
        return Err($crate::error::Error::new($crate::wording::phrase![$($pieces)*]))
    };
    ($($message:tt)*) => {
        return Err($crate::error::Error::new(format!($($message)*)))
    };
}
pub(crate) use refuse;
