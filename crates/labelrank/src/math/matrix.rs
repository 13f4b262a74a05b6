//! A dense row-major table.

use std::io::{self, Read};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::base::{List, Result, memory};

/// Invariant: there is at least one column, and the values fill whole rows.
#[derive(Clone, Debug, PartialEq, BorshSerialize)]
pub(crate) struct Matrix<T = f64> {
    width: usize,
    values: Vec<T>,
}

impl<T: Copy + Default> Matrix<T> {
    pub fn new(width: usize, values: Vec<T>) -> Self {
        assert!(width > 0 && values.len().is_multiple_of(width));
        Self { width, values }
    }

    pub fn zeros(height: usize, width: usize) -> Self {
        Self::new(width, vec![T::default(); height * width])
    }

    pub fn try_zeros(height: usize, width: usize) -> Result<Self>
    where
        T: bytemuck::Zeroable,
    {
        Ok(Self::new(width, memory::zeros(height * width)?))
    }

    pub fn width(&self) -> usize {
        self.width
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.width
    }

    pub fn values(&self) -> &[T] {
        &self.values
    }

    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.values
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[T] {
        &self.values[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.values[row * self.width..][..self.width]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, T> {
        self.values.chunks_exact(self.width)
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, T> {
        self.values.chunks_exact_mut(self.width)
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self::new(self.width, gather(&self.values, self.width, rows))
    }

    pub fn try_select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self::new(self.width, try_gather(&self.values, self.width, rows)?))
    }

    pub fn has_shape(&self, height: usize, width: usize) -> bool {
        (self.height(), self.width) == (height, width)
    }
}

impl<T: Clone + BorshDeserialize> BorshDeserialize for Matrix<T> {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Self> {
        let (width, values) = <(usize, List<T>)>::deserialize_reader(reader)?;
        match width > 0 && values.len().is_multiple_of(width) {
            true => Ok(Self { width, values: values.into_vec() }),
            false => Err(io::Error::new(io::ErrorKind::InvalidData, "invalid parameters")),
        }
    }
}

impl Matrix {
    /// Each column's weighted mean over the cells that are not NaN; NaN if there is none.
    pub fn column_means(&self, weight: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.width];
        for (row, cells) in self.rows().enumerate() {
            for (sum, cell) in sums.iter_mut().zip(cells).filter(|pair| !pair.1.is_nan()) {
                *sum = (sum.0 + weight(row) * cell, sum.1 + weight(row));
            }
        }
        sums.into_iter().map(|(sum, weight)| sum / weight).collect()
    }
}

/// The given rows of a row-major table.
pub(crate) fn gather<T: Copy>(values: &[T], width: usize, rows: &[usize]) -> Vec<T> {
    let mut gathered = Vec::with_capacity(rows.len() * width);
    runs(values, width, rows).for_each(|run| gathered.extend_from_slice(run));
    gathered
}

pub(crate) fn try_gather<T: Copy>(values: &[T], width: usize, rows: &[usize]) -> Result<Vec<T>> {
    let mut gathered = memory::with_capacity(rows.len() * width)?;
    runs(values, width, rows).for_each(|run| gathered.extend_from_slice(run));
    Ok(gathered)
}

/// The same cells in place, as one slice for each run of consecutive rows.
#[inline(always)]
pub(crate) fn runs<'a, T>(
    values: &'a [T],
    width: usize,
    rows: &'a [usize],
) -> impl Iterator<Item = &'a [T]> {
    let runs = rows.chunk_by(|row, next| row + 1 == *next);
    runs.map(move |run| &values[run[0] * width..][..run.len() * width])
}

pub(crate) fn pick<T: Clone>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row].clone()).collect()
}

pub(crate) fn try_pick<T: Copy>(values: &[T], rows: &[usize]) -> Result<Vec<T>> {
    memory::collect(rows.iter().map(|&row| values[row]))
}
