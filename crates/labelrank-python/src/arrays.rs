//! NumPy arrays in and out.

use labelrank::internal::memory;
use labelrank::{Costs, Observations, Scores};
use numpy::ndarray::{Dimension, Ix1, Ix2};
use numpy::{Element, PyArray, PyArray1, PyArrayMethods, PyReadonlyArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::error::Result;

pub type Array<'py> = Bound<'py, PyAny>;
pub type Vector<'py, T> = Input<'py, T, Ix1>;
pub type Matrix<'py> = Input<'py, f64, Ix2>;

/// An array from Python, which is copied only if it is not aligned and in C order.
///
/// The package cannot see to that itself: Dask hands over arrays that are unaligned.
pub struct Input<'py, T: Element, D: Dimension>(PyReadonlyArray<'py, T, D>);

impl<'a, 'py, T: Element, D: Dimension> FromPyObject<'a, 'py> for Input<'py, T, D> {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let mut array = object.to_owned().cast_into::<PyArray<T, D>>()?;
        if !(array.is_c_contiguous() && array.is_aligned()) {
            array = array.call_method1("copy", ("C",))?.cast_into()?;
        }
        Ok(Self(array.try_readonly()?))
    }
}

impl<'py, T: Element, D: Dimension> Input<'py, T, D> {
    pub fn py(&self) -> Python<'py> {
        self.0.py()
    }

    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// The cells, row after row.
    pub fn cells(&self) -> Result<&[T]> {
        Ok(self.0.as_slice().map_err(PyErr::from)?)
    }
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

/// Unlike [`rows_of`], it allows rows without a cell.
pub fn matrix(py: Python<'_>, cells: Vec<f64>, n_rows: usize, width: usize) -> Result<Array<'_>> {
    Ok(PyArray1::from_vec(py, cells).reshape([n_rows, width])?.into_any())
}

/// The scores behind `rows`.
pub fn scores_matrix<'py>(
    py: Python<'py>,
    scores: &Scores,
    rows: &Observations,
) -> Result<Array<'py>> {
    let mut cells = memory::with_capacity(rows.n_rows() * rows.n_labels())?;
    cells.extend((0..rows.n_rows()).flat_map(|row| scores.row(row)));
    matrix(py, cells, rows.n_rows(), rows.n_labels())
}

/// A vector if the costs are fixed, and otherwise a matrix.
pub fn costs_array<'py>(py: Python<'py>, costs: &Costs, n_rows: usize) -> Result<Array<'py>> {
    let first = costs.row(0);
    if costs.is_fixed() {
        return rows_of(py, first.to_vec(), &[]);
    }
    let mut cells: Vec<f64> = memory::with_capacity(n_rows * first.len())?;
    cells.extend((0..n_rows).flat_map(|row| costs.row(row)));
    rows_of(py, cells, &[first.len()])
}

/// Ranks as NumPy's usual integers, so that users' differences and squares cannot wrap around.
pub fn widen(ranks: &[u16]) -> Result<Vec<i64>> {
    Ok(memory::collect(ranks.iter().map(|&rank| rank.into()))?)
}

/// How many rows of pairwise probabilities to work out at once, beside the array that takes them.
pub fn pairwise_batch(n_labels: usize) -> usize {
    const CELLS: usize = 1 << 22;
    CELLS.div_ceil(n_labels * n_labels).max(8)
}
