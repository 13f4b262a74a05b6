//! NumPy arrays in and out.

use labelrank::Prediction;
use numpy::ndarray::Dimension;
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::error::{Exception, Result};

pub type Array<'py> = Bound<'py, PyAny>;

/// The cells of an array, row after row, without a copy.
pub fn cells<'a, T: Element, D: Dimension>(array: &'a PyReadonlyArray<T, D>) -> Result<&'a [T]> {
    // `as_slice` alone would accept Fortran order too.
    let cells = array.as_slice().ok().filter(|_| array.is_c_contiguous());
    cells.ok_or_else(|| Exception::value("the array must be aligned and in C order"))
}

/// Hands `cells` over to NumPy as rows of the given shape.
pub fn rows_of<'py, T: Element>(
    py: Python<'py>,
    cells: Vec<T>,
    row_shape: &[usize],
) -> Result<Array<'py>> {
    let n_rows = cells.len() / row_shape.iter().product::<usize>();
    Ok(PyArray1::from_vec(py, cells).reshape([&[n_rows], row_shape].concat())?.into_any())
}

/// Ranks as NumPy's usual integers, so that users' differences and squares cannot wrap around.
pub fn widen<'a>(ranks: impl IntoIterator<Item = &'a u16>) -> Vec<i64> {
    ranks.into_iter().map(|&rank| rank.into()).collect()
}

pub fn pairwise(prediction: Prediction) -> Vec<f64> {
    prediction.pairwise.as_slice().to_vec()
}
