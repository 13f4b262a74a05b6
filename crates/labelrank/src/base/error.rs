//! The library's error type.

use crate::base::{Flags, Terms, Wording};

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call was refused. Fields count rows from 0; messages count them from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A row of the data is wrong.
    #[error("row {}{}: {cause}", row + 1, in_column(column.as_deref()))]
    #[non_exhaustive]
    Row {
        /// The row's index.
        row: usize,
        /// The feature or label at fault, if it is a single one.
        column: Option<String>,
        /// What is wrong.
        cause: String,
    },
    /// The data as a whole cannot be used.
    #[error("{0}")]
    Data(String),
    /// An option has a value that cannot be used.
    #[error("{name} {cause}")]
    #[non_exhaustive]
    Option {
        /// The option's name.
        name: &'static str,
        /// What is wrong, as the rest of a sentence that starts with the name.
        cause: String,
        /// The cause with other options in braces, for an interface to name in its own terms.
        #[doc(hidden)]
        template: Option<String>,
    },
    /// The input is past one of the [`limits`](crate::limits).
    #[error("too many {what}: {found}, where the limit is {limit}")]
    #[non_exhaustive]
    Limit {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: usize,
        /// The largest count allowed.
        limit: usize,
    },
    /// The bytes are not a model that this version can open.
    #[error("{0}")]
    ModelFile(String),
    /// The system would not start the worker threads.
    #[error("cannot start worker threads: {0}")]
    Threads(String),
    /// The caller asked for the work to stop.
    #[error("interrupted")]
    Interrupted,
    /// The work needs more memory than the system gives.
    #[error("out of memory: the input is too large to hold")]
    OutOfMemory,
}

fn in_column(column: Option<&str>) -> String {
    column.map_or_else(String::new, |name| format!(", column {name:?}"))
}

impl Error {
    pub(crate) fn row(row: usize, column: Option<&str>, cause: impl ToString) -> Self {
        Self::Row { row, column: column.map(str::to_owned), cause: cause.to_string() }
    }

    pub(crate) fn option(name: &'static str, cause: impl Into<String>) -> Self {
        Self::Option { name, cause: cause.into(), template: None }
    }

    /// An error whose cause names other options, as in `{cutoff}` or `{objective score}`.
    pub(crate) fn naming(name: &'static str, template: String) -> Self {
        Self::Option { name, cause: fill(&template, &Flags), template: Some(template) }
    }
}

fn fill(template: &str, terms: &dyn Terms) -> String {
    let word = |(at, part): (usize, &str)| match part.split_once(' ') {
        _ if at % 2 == 0 => part.to_owned(),
        Some((name, value)) => terms.option_set_to(name, value),
        None => terms.option(part),
    };
    template.split(['{', '}']).enumerate().map(word).collect()
}

impl Wording for Error {
    fn words(&self, terms: &dyn Terms) -> String {
        match self {
            Self::Option { name, template: Some(template), .. } => {
                format!("{} {}", terms.option(name), fill(template, terms))
            }
            Self::Option { name, cause, .. } => format!("{} {cause}", terms.option(name)),
            other => other.to_string(),
        }
    }
}
