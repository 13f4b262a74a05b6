//! Keyword arguments as the library's options, and back.

use labelrank::Options;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyDict};
use pythonize::{depythonize, pythonize};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::error::{Exception, Result};
use crate::terms::{python_name, rust_name};

/// Reads one argument, such as the name of a choice.
pub fn argument<T: DeserializeOwned>(name: &str, value: &Bound<PyAny>) -> Result<T> {
    depythonize(value).map_err(|_| invalid(name, value, serde_json::from_value::<T>))
}

/// Reads a struct whose fields all have defaults.
pub fn keywords<T: DeserializeOwned>(given: &Bound<PyDict>) -> Result<T> {
    let (py, all) = (given.py(), PyDict::new(given.py()));
    for (name, value) in given {
        let name: String = name.extract()?;
        let field = rust_name(&name);
        let read = |sample: Value| serde_json::from_value::<T>(json!({ field: sample }));
        // Serde does not say which field is at fault, so each is first tried alone.
        let alone = [(field, &value)].into_py_dict(py)?;
        // Python's booleans are also numbers, but nobody means True as one neighbor.
        let is_stray_bool = value.is_instance_of::<PyBool>() && read(json!(true)).is_err();
        if is_stray_bool || depythonize::<T>(&alone).is_err() {
            return Err(invalid(&name, &value, read));
        }
        all.set_item(field, value)?;
    }
    Ok(depythonize(&all)?)
}

/// The inverse of [`keywords`].
pub fn to_keywords<'py>(py: Python<'py>, options: &Options) -> Result<Bound<'py, PyDict>> {
    let fields: Vec<(String, Bound<PyAny>)> =
        pythonize(py, options)?.cast_into::<PyDict>().map_err(PyErr::from)?.items().extract()?;
    Ok(fields.iter().map(|(name, value)| (python_name(name), value)).into_py_dict(py)?)
}

/// Serde's own message would speak of Rust's types.
fn invalid<T>(
    name: &str,
    value: &Bound<PyAny>,
    read: impl Fn(Value) -> serde_json::Result<T>,
) -> Exception {
    let expected = match name {
        "n_neighbors" | "trees" | "leaves" | "leaf_size" | "components" => {
            "a whole number, at least 1, or 'auto'"
        }
        "penalty" | "gamma" => "a number or 'auto'",
        "confidence" => "a number between 0 and 1, or None",
        "repeats" | "portfolio" | "tries" => "a whole number, at least 1",
        "drop" => "a number or a list of numbers",
        "header_rows" => "1 or 2",
        _ => &kind(read),
    };
    Exception::value(format!("{name} must be {expected}, not {value:?}"))
}

/// What a setting takes, going by the samples that it can `read`.
fn kind<T>(read: impl Fn(Value) -> serde_json::Result<T>) -> String {
    let kinds = [
        (json!(true), "True or False"),
        (json!(0.5), "a number"),
        (json!(1), "a whole number"),
        (json!([""]), "a name or a list of names"),
    ];
    if let Some((_, kind)) = kinds.into_iter().find(|(sample, _)| read(sample.clone()).is_ok()) {
        return kind.to_owned();
    }
    // A choice answers "unknown variant ``, expected `a` or `b`".
    let refusal = read(json!("")).err().map(|error| error.to_string()).unwrap_or_default();
    let names = Vec::from_iter(refusal.split('`').skip(3).step_by(2));
    if names.is_empty() { "a string".into() } else { format!("one of '{}'", names.join("', '")) }
}
