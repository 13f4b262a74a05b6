//! The typed columns of a frame, as a table for the readers.

use labelrank::internal::memory;
use labelrank_io::internal::{Columns, Value, Values};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyString};

use crate::arrays::Vector;
use crate::buffers::{List, copy, require_texts};
use crate::error::Result;

/// `labelrank._columns.TypedColumn`.
#[derive(FromPyObject)]
struct TypedColumn<'py>(String, String, Bound<'py, PyAny>, List<Bound<'py, PyAny>>);

/// Takes the columns one at a time, so that Python can let go of each.
pub fn table(name: &str, columns: &Bound<PyAny>, n_rows: usize) -> Result<Columns> {
    let mut table = Columns::new(name, n_rows);
    for column in columns.try_iter()? {
        let TypedColumn(name, kind, cells, distinct) = column?.extract()?;
        let values = match kind.as_str() {
            "coded" => Values::Coded {
                values: values(&distinct.0)?,
                codes: copy(cells.extract::<Vector<i32>>()?.cells()?)?,
            },
            _ => plain(&kind, cells.extract::<Vector<f64>>()?.cells()?)?,
        };
        table.push(name, values)?;
    }
    Ok(table)
}

fn plain(kind: &str, cells: &[f64]) -> Result<Values> {
    Ok(match kind {
        "booleans" => Values::Bools(memory::collect(cells.iter().map(|&cell| cell == 1.0))?),
        "dates" => Values::Dates(copy(cells)?),
        _ => Values::Numbers(copy(cells)?),
    })
}

fn values(cells: &[Bound<PyAny>]) -> Result<Vec<Value>> {
    let mut texts = memory::with_capacity(cells.len())?;
    for text in cells.iter().filter_map(|cell| cell.cast::<PyString>().ok()) {
        texts.push(text.to_str()?);
    }
    let mut values = memory::with_capacity(cells.len())?;
    require_texts(&texts)?;
    for cell in cells {
        values.push(value(cell)?);
    }
    Ok(values)
}

fn value(cell: &Bound<PyAny>) -> PyResult<Value> {
    Ok(if let Ok(text) = cell.cast::<PyString>() {
        Value::Name(text.to_str()?.into())
    } else if cell.is_instance_of::<PyList>() {
        // What is no JSON is no list that can be read.
        Value::list(&pythonize::depythonize::<Vec<_>>(cell).unwrap_or_else(|_| vec![false.into()]))
    } else if cell.is_instance_of::<PyBool>() {
        Value::Bool(cell.extract()?)
    } else if cell.is_instance_of::<PyInt>() {
        Value::Integer(cell.extract()?)
    } else if cell.is_instance_of::<PyFloat>() {
        Value::Number(cell.extract()?)
    } else {
        Value::Date(cell.getattr("days")?.extract()?)
    })
}
