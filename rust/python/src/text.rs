//! Bindings of `linkassess_text`.

use std::collections::HashMap;

use linkassess_text::graphml::{self, Column};
use linkassess_text::integers;
use linkassess_text::texts::Texts;
use numpy::IntoPyArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::{Array, rows};
use crate::resources::Resources;

#[pyfunction]
pub fn integer_rows<'py>(
    py: Python<'py>,
    text: &[u8],
    start: usize,
    separator: u8,
    width: usize,
    resources: &Resources,
) -> PyResult<Option<Vec<Array<'py, i64>>>> {
    let parts =
        resources.run(py, |runner| integers::rows(&text[start..], separator, width, runner))?;
    Ok(parts.map(|parts| parts.into_iter().map(|part| part.into_pyarray(py)).collect()))
}

#[pyfunction]
pub fn parse_graphml<'py>(
    py: Python<'py>,
    xml: &str,
    wanted: [Vec<String>; 2],
    resources: &Resources,
) -> PyResult<Bound<'py, PyTuple>> {
    let wanted = wanted.each_ref().map(Vec::as_slice);
    let parsed = resources.run(py, |runner| {
        runner.run(xml.len() as u64, |_, signal| Ok(graphml::parse(xml, wanted, signal)))
    })?;
    let graphml::Contents { ids, ends, is_directed, by_default_directed, keys, columns } =
        parsed.map_err(PyValueError::new_err)?;
    let arrays = |Texts { offsets, bytes }| (offsets.into_pyarray(py), bytes.into_pyarray(py));
    let filled = |(columns, count): (&HashMap<_, Column, _>, _)| -> HashMap<String, _> {
        let whole = |(name, column): (&String, &Column)| {
            column.filled(count).map(|(texts, is_whole)| (name.clone(), (arrays(texts), is_whole)))
        };
        columns.iter().filter_map(whole).collect()
    };
    let columns = [(&columns[0], ids.texts.count()), (&columns[1], ends.len())].map(filled);
    let attributes: Vec<_> = keys.values().map(|[name, _]| name).collect();
    let (ends, is_directed) = (rows(py, ends)?, is_directed.into_pyarray(py));
    (arrays(ids.texts), columns, ends, is_directed, by_default_directed, attributes)
        .into_pyobject(py)
}
