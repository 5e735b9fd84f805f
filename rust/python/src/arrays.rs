//! NumPy arrays, in and out.

use numpy::{
    IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;
pub type NodePairs<'py> = Bound<'py, PyArray2<u32>>;

pub fn as_pairs<'a>(array: &'a PyReadonlyArray2<u32>) -> PyResult<&'a [[u32; 2]]> {
    if array.shape()[1] != 2 || !array.is_c_contiguous() {
        return Err(PyValueError::new_err("pairs must be a C-ordered array of two columns"));
    }
    Ok(array.as_slice()?.as_chunks().0)
}

pub fn node_pairs(
    py: Python<'_>,
    pairs: impl Iterator<Item = [u32; 2]>,
) -> PyResult<NodePairs<'_>> {
    let nodes = pairs.collect::<Vec<_>>().into_flattened();
    let shape = [nodes.len() / 2, 2];
    nodes.into_pyarray(py).reshape(shape)
}
