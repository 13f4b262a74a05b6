//! Keyword arguments as the library's options, and back.

use labelrank::Options;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::{depythonize, pythonize};
use serde::de::DeserializeOwned;

use crate::error::{Exception, Result};

/// The settings for which scikit-learn has a name of its own.
const RENAMED: [(&str, &str); 3] =
    [("neighbors", "n_neighbors"), ("seed", "random_state"), ("threads", "n_jobs")];

pub fn python_name(name: &str) -> &str {
    RENAMED.iter().find(|names| names.0 == name).map_or(name, |names| names.1)
}

fn rust_name(name: &str) -> &str {
    RENAMED.iter().find(|names| names.1 == name).map_or(name, |names| names.0)
}

/// Reads one argument, such as the name of a choice.
pub fn argument<T: DeserializeOwned>(name: &str, value: &Bound<PyAny>) -> Result<T> {
    depythonize(value).map_err(|error| invalid(name, value, &error))
}

/// Reads a struct whose fields all have defaults.
pub fn keywords<T: DeserializeOwned>(given: &Bound<PyDict>) -> Result<T> {
    let (py, all) = (given.py(), PyDict::new(given.py()));
    for (name, value) in given {
        let name: String = name.extract()?;
        // Serde does not say which field is at fault, so each is first tried alone.
        let alone = [(rust_name(&name), &value)].into_py_dict(py)?;
        depythonize::<T>(&alone).map_err(|error| invalid(&name, &value, &error))?;
        all.set_item(rust_name(&name), value)?;
    }
    Ok(depythonize(&all)?)
}

/// The inverse of [`keywords`].
pub fn to_keywords<'py>(py: Python<'py>, options: &Options) -> Result<Bound<'py, PyDict>> {
    let fields: Vec<(String, Bound<PyAny>)> =
        pythonize(py, options)?.cast_into::<PyDict>().map_err(PyErr::from)?.items().extract()?;
    Ok(fields.iter().map(|(name, value)| (python_name(name), value)).into_py_dict(py)?)
}

fn invalid(name: &str, value: &Bound<PyAny>, cause: &dyn std::fmt::Display) -> Exception {
    Exception::value(format!("{name} cannot be {value:?}: {cause}"))
}
