//! The library's errors as Python exceptions.

use std::io;

use labelrank::internal::{Terms, Wording};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

use crate::terms::{Keywords, python_name};

pub type Result<T> = std::result::Result<T, Exception>;

/// An exception that `?` can make from any error here. Making one does not need the GIL.
pub struct Exception(PyErr);

impl Exception {
    pub fn value(message: impl Into<String>) -> Self {
        Self(PyValueError::new_err(message.into()))
    }

    /// The command counts rows from 1 and Python from 0, so the message gives both.
    pub fn at_row(index: usize, column: Option<&str>, cause: &str) -> Self {
        let column = column.map_or_else(String::new, |name| format!(", column {name:?}"));
        Self::value(format!("row {} (index {index}){column}: {cause}", index + 1))
    }
}

impl From<Exception> for PyErr {
    fn from(exception: Exception) -> Self {
        exception.0
    }
}

impl From<PyErr> for Exception {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<io::Error> for Exception {
    fn from(error: io::Error) -> Self {
        Self(error.into())
    }
}

impl From<pythonize::PythonizeError> for Exception {
    fn from(error: pythonize::PythonizeError) -> Self {
        Self(error.into())
    }
}

impl From<labelrank::Error> for Exception {
    fn from(error: labelrank::Error) -> Self {
        use labelrank::Error;
        match error {
            Error::Row { row, column, cause, .. } => Self::at_row(row, column.as_deref(), &cause),
            Error::Option { name, .. } => {
                let words = error.words(&Keywords);
                let cause = words.strip_prefix(&Keywords.option(name)).unwrap_or_default();
                Self::value(format!("{}{cause}", python_name(name)))
            }
            Error::OutOfMemory => Self(PyMemoryError::new_err(error.to_string())),
            Error::Threads(_) => Self(PyRuntimeError::new_err(error.to_string())),
            _ => Self::value(error.to_string()),
        }
    }
}

impl From<labelrank_io::Error> for Exception {
    fn from(error: labelrank_io::Error) -> Self {
        let cause = error.words(&Keywords);
        if let (None, Some(row @ 1..)) = (error.file(), error.line())
            && error.io_kind().is_none()
        {
            return Self::at_row(row as usize - 1, error.column(), &cause);
        }
        let whole = error.to_string();
        let place = whole.strip_suffix(&error.cause()).unwrap_or_default();
        match error.io_kind() {
            None | Some(io::ErrorKind::InvalidData) => Self::value(format!("{place}{cause}")),
            Some(kind) => io::Error::new(kind, format!("{place}{cause}")).into(),
        }
    }
}
