//! The steps of nearest-neighbor learning on partitioned rows. Messages between them are bytes.

use borsh::{BorshDeserialize, BorshSerialize, from_slice};
use labelrank::Options;
use labelrank::internal::memory;
use labelrank::internal::partitioned::{self, Candidates, Extent, Totals};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::arrays::{Array, rows_of, widen};
use crate::buffers::Bytes;
use crate::call;
use crate::error::{Exception, Result};
use crate::inputs::{Data, Features};
use crate::options::{keywords, to_keywords};
use crate::terms::sentences;

#[pyfunction]
pub fn extent(py: Python, data: Data, threads: usize) -> Result<Bytes> {
    let data = data.borrow()?;
    call::long(py, threads, |runtime| Bytes::of(&Extent::new(&data()?, runtime)?))
}

#[pyfunction]
pub fn totals(py: Python, data: Data, extent: &[u8], threads: usize) -> Result<Bytes> {
    let data = data.borrow()?;
    call::long(py, threads, |runtime| {
        Bytes::of(&Totals::new(&data()?, &from_slice(extent)?, runtime)?)
    })
}

#[pyfunction]
pub fn merge_extents(py: Python, parts: Vec<PyBackedBytes>) -> Result<Bytes> {
    merge(py, &parts, Extent::merge)
}

#[pyfunction]
pub fn merge_totals(py: Python, parts: Vec<PyBackedBytes>) -> Result<Bytes> {
    merge(py, &parts, |a: Totals, b| Ok(a.merge(b)))
}

#[pyfunction]
pub fn merge_candidates(py: Python, parts: Vec<PyBackedBytes>) -> Result<Bytes> {
    merge(py, &parts, Candidates::merge)
}

fn merge<T: BorshSerialize + BorshDeserialize>(
    py: Python,
    parts: &[PyBackedBytes],
    join: fn(T, T) -> labelrank::Result<T>,
) -> Result<Bytes> {
    let (first, others) = parts.split_first().ok_or_else(|| Exception::value("no partition"))?;
    call::brief(py, || {
        memory::require_for::<[u8; 2]>(parts.iter().map(|part| part.len()).sum())?;
        let mut merged = from_slice(first)?;
        for part in others {
            merged = join(merged, from_slice(part)?)?;
        }
        Bytes::of(&merged)
    })
}

#[pyclass(frozen, module = "labelrank._native")]
pub struct Plan {
    plan: partitioned::Plan,
    /// What it was made from, which is its pickle.
    inputs: (Vec<u8>, Vec<u8>, Options),
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python, extent: &[u8], totals: &[u8], options: &Bound<PyDict>) -> Result<Self> {
        let options: Options = keywords(options)?;
        call::brief(py, || {
            let plan =
                partitioned::Plan::new(from_slice(extent)?, &from_slice(totals)?, options.clone())?;
            Ok(Self { plan, inputs: (extent.to_vec(), totals.to_vec(), options) })
        })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(&[u8], &[u8], Bound<'py, PyDict>)> {
        let (extent, totals, options) = &self.inputs;
        Ok((extent, totals, to_keywords(py, options)?))
    }

    fn notices(&self) -> Vec<String> {
        sentences(self.plan.notice().as_slice())
    }

    /// Indexes one partition. Rows are numbered by partition, and then by their place in it.
    fn index(&self, py: Python, data: Data, partition: usize, threads: usize) -> Result<Shard> {
        let (data, first_row) = (data.borrow()?, partition * labelrank::limits::MAX_ROWS);
        call::long(py, threads, |runtime| {
            Ok(Shard(partitioned::Shard::new(&self.plan, &data()?, first_row, runtime)?))
        })
    }

    fn search(&self, py: Python, shard: &Shard, x: Features, threads: usize) -> Result<Bytes> {
        let x = x.borrow()?;
        call::long(py, threads, |runtime| Bytes::of(&shard.0.search(&self.plan, &x()?, runtime)?))
    }

    fn predict<'py>(&self, py: Python<'py>, found: &[u8], threads: usize) -> Result<Array<'py>> {
        let rankings = call::long(py, threads, |runtime| {
            memory::require_for::<[u8; 2]>(found.len())?;
            Ok(self.plan.predict(&from_slice(found)?, runtime)?)
        })?;
        rows_of(py, widen(rankings.as_slice())?, &[rankings.n_labels()])
    }
}

#[pyclass(frozen, module = "labelrank._native")]
pub struct Shard(partitioned::Shard);

#[pymethods]
impl Shard {
    /// Unpickles, as Dask does when it moves a shard or spills it to disk.
    #[new]
    fn new(py: Python, bytes: &[u8]) -> Result<Self> {
        call::long(py, 1, |runtime| Ok(Self(partitioned::Shard::from_bytes(bytes, runtime)?)))
    }

    fn __getnewargs__(&self, py: Python) -> Result<(Bytes,)> {
        call::brief(py, || Ok((self.0.to_bytes()?.into(),)))
    }

    /// Dask goes by this to bring the queries to the shard, and not the shard to the queries.
    fn __sizeof__(&self) -> usize {
        self.0.size()
    }
}
