//! NumPy arrays, in and out.

use linkassess_core::graph::Edges;
use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;
pub type Rows<'py, T> = Bound<'py, PyArray2<T>>;
pub type NodePairs<'py> = Rows<'py, u32>;

/// The number of nodes of a one-mode graph, and its own arrays of sources and targets.
#[derive(FromPyObject)]
pub struct SortedEdges<'py>(usize, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, u32>);

impl SortedEdges<'_> {
    pub fn view(&self) -> PyResult<Edges<'_>> {
        Ok(Edges { nodes: self.0, sources: self.1.as_slice()?, targets: self.2.as_slice()? })
    }
}

pub fn as_rows<'a, T: Element, const N: usize>(
    array: &'a PyReadonlyArray2<T>,
) -> PyResult<&'a [[T; N]]> {
    if array.shape()[1] != N || !array.is_c_contiguous() {
        return Err(PyValueError::new_err(format!("expected a C-ordered array of {N} columns")));
    }
    Ok(array.as_slice()?.as_chunks().0)
}

pub fn node_pairs(
    py: Python<'_>,
    pairs: impl Iterator<Item = [u32; 2]>,
) -> PyResult<NodePairs<'_>> {
    rows(py, pairs.collect())
}

pub fn rows<T: Element, const N: usize>(
    py: Python<'_>,
    rows: Vec<[T; N]>,
) -> PyResult<Rows<'_, T>> {
    let shape = [rows.len(), N];
    rows.into_flattened().into_pyarray(py).reshape(shape)
}
