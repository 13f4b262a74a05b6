//! Keyword arguments as the library's options, and back.

use labelrank::evaluation::{DropMode, HoldOut};
use labelrank::{
    Aggregate, Distance, Loss, NeighborWeights, Objective, Options, Scale, TieBreak, Unranked,
};
use labelrank_io::Decimal;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyDict};
use pythonize::{depythonize, pythonize};
use serde::de::DeserializeOwned;

use crate::error::{Exception, Result};
use crate::terms::{python_name, rust_name};

const SWITCHES: [&str; 6] =
    ["effects", "importance", "ties", "lower_is_better", "schedule", "skip_missing_id"];

/// Reads one argument, such as the name of a choice.
pub fn argument<T: DeserializeOwned>(name: &str, value: &Bound<PyAny>) -> Result<T> {
    depythonize(value).map_err(|_| invalid(name, value))
}

/// Reads a struct whose fields all have defaults.
pub fn keywords<T: DeserializeOwned>(given: &Bound<PyDict>) -> Result<T> {
    let (py, all) = (given.py(), PyDict::new(given.py()));
    for (name, value) in given {
        let name: String = name.extract()?;
        // Serde does not say which field is at fault, so each is first tried alone.
        let alone = [(rust_name(&name), &value)].into_py_dict(py)?;
        // Python's booleans are also numbers, but nobody means True as one neighbor.
        let is_stray_bool = value.is_instance_of::<PyBool>() && !SWITCHES.contains(&name.as_str());
        if is_stray_bool || depythonize::<T>(&alone).is_err() {
            return Err(invalid(&name, &value));
        }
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

/// Serde's own message would speak of Rust's types.
fn invalid(name: &str, value: &Bound<PyAny>) -> Exception {
    let expected = match name {
        "n_neighbors" | "trees" | "leaves" | "leaf_size" | "components" => {
            "a whole number, at least 1, or 'auto'".into()
        }
        "penalty" | "gamma" => "a number or 'auto'".into(),
        "confidence" => "a number between 0 and 1, or None".into(),
        "repeats" | "portfolio" | "tries" => "a whole number, at least 1".into(),
        "drop" => "a number or a list of numbers".into(),
        "cost_weight" | "budget" | "cutoff" => "a number".into(),
        "assume" => one_of(labelrank::Assume::ALL),
        "objective" => one_of(Objective::ALL),
        "scale" => one_of(Scale::ALL),
        "neighbor_weights" => one_of(NeighborWeights::ALL),
        "distance" => one_of(Distance::WITH_SPECIAL),
        "loss" => one_of(Loss::ALL),
        "tie_break" => one_of(TieBreak::ALL),
        "aggregate" => one_of(Aggregate::ALL),
        "unranked" => one_of(Unranked::ALL),
        "drop_mode" => one_of(DropMode::ALL),
        "hold_out" => one_of(HoldOut::ALL),
        "decreasing" | "increasing" => "a name or a list of names".into(),
        "repeated" => one_of(labelrank_io::Repeated::ALL),
        "header_rows" => "1 or 2".into(),
        "decimal" => one_of(Decimal::ALL),
        _ if SWITCHES.contains(&name) => "True or False".into(),
        _ => "a string".into(),
    };
    Exception::value(format!("{name} must be {expected}, not {value:?}"))
}

fn one_of(choices: &[impl std::fmt::Display]) -> String {
    let names: Vec<String> = choices.iter().map(|choice| format!("'{choice}'")).collect();
    format!("one of {}", names.join(", "))
}
