//! Bytes and lists between Python and Rust, where PyO3's own conversions would abort or panic
//! for want of memory.

use std::io::{self, Write};

use borsh::BorshSerialize;
use labelrank::internal::memory;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::error::{Exception, Result};

/// What a string or a list takes in Python and in a list of them, beyond its content.
pub const OBJECT_BYTES: usize = 80;

/// Becomes Python's `bytes`.
#[derive(Default)]
pub struct Bytes(Vec<u8>);

impl Bytes {
    pub fn of(value: &impl BorshSerialize) -> Result<Self> {
        let mut bytes = Self::default();
        value.serialize(&mut bytes)?;
        Ok(bytes)
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl Write for Bytes {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        memory::reserve(&mut self.0, bytes.len()).map_err(|_| io::ErrorKind::OutOfMemory)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl<'py> IntoPyObject<'py> for Bytes {
    type Target = PyBytes;
    type Output = Bound<'py, PyBytes>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        PyBytes::new_with(py, self.0.len(), |bytes| {
            bytes.copy_from_slice(&self.0);
            Ok(())
        })
    }
}

/// The items of a Python list.
pub struct List<T>(pub Vec<T>);

impl<'a, 'py, T: FromPyObjectOwned<'py>> FromPyObject<'a, 'py> for List<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'a, 'py, PyAny>) -> PyResult<Self> {
        let mut items = memory::with_capacity(object.len()?).map_err(Exception::from)?;
        for item in object.try_iter()? {
            items.push(item?.extract().map_err(Into::into)?);
        }
        Ok(Self(items))
    }
}

pub fn copy<T: Copy>(items: &[T]) -> Result<Vec<T>> {
    Ok(memory::collect(items.iter().copied())?)
}

/// Checks that there is room for one more copy of `texts`, in Rust or in Python.
pub fn require_texts(texts: &[impl AsRef<str>]) -> Result<()> {
    let bytes = texts.iter().map(|text| text.as_ref().len() + OBJECT_BYTES).sum();
    Ok(memory::require_for::<u8>(bytes)?)
}

pub fn copy_texts(texts: &[impl AsRef<str>]) -> Result<Vec<String>> {
    require_texts(texts)?;
    Ok(texts.iter().map(|text| text.as_ref().to_owned()).collect())
}
