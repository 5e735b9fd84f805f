//! Bindings of `linkassess_core::graph`, and the names of kinds, sides and methods.

use std::sync::Arc;

use linkassess_core::chain::{Focus, Method, Storage};
use linkassess_core::graph::{self, Kind, Side};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::resources::Resources;

pub const KINDS: [(&str, Kind); 3] = [
    ("bipartite", Kind::Bipartite),
    ("directed", Kind::Directed),
    ("undirected", Kind::Undirected),
];
pub const SIDES: [(&str, Side); 2] = [("left", Side::Left), ("right", Side::Right)];

#[pyclass(frozen, module = "linkassess._core")]
pub struct Graph(pub Arc<graph::Graph>);

#[pymethods]
impl Graph {
    #[new]
    fn new(
        py: Python<'_>,
        kind: &str,
        sizes: [usize; 2],
        ends: [PyReadonlyArray1<u32>; 2],
        resources: &Resources,
    ) -> PyResult<Self> {
        let (kind, ends) = (named(kind, KINDS)?, [ends[0].as_slice()?, ends[1].as_slice()?]);
        let graph =
            resources.run(py, |runner| graph::Graph::from_edges(kind, sizes, ends, runner))?;
        Ok(Self(Arc::new(graph)))
    }

    fn by_degree(&self, py: Python<'_>, resources: &Resources) -> PyResult<Self> {
        Ok(Self(Arc::new(resources.run(py, |runner| self.0.by_degree(runner))?.0)))
    }

    fn degrees<'py>(&self, py: Python<'py>) -> [Array<'py, i64>; 2] {
        SIDES.map(|(_, side)| PyArray1::from_iter(py, self.0.side(side).degrees().map(i64::from)))
    }

    fn is_mixed(&self) -> bool {
        matches!(Storage::cheapest(&self.0, Focus::Left), Storage::Mixed(_))
    }

    fn shares_chains(&self) -> bool {
        Method::Global(Storage::cheapest(&self.0, Focus::Left), Focus::Left).is_shared(&self.0)
    }

    fn is_rigid(&self, py: Python<'_>) -> bool {
        py.detach(|| self.0.is_rigid())
    }
}

#[pyfunction]
pub fn sorted_edges<'py>(
    py: Python<'py>,
    kind: &str,
    sizes: [u32; 2],
    ends: [PyReadonlyArray1<u32>; 2],
    resources: &Resources,
) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
    let (kind, ends) = (named(kind, KINDS)?, [ends[0].as_slice()?, ends[1].as_slice()?]);
    let [sources, targets] =
        resources.run(py, |runner| graph::sorted_edges(kind, sizes, ends, runner))?;
    Ok((sources.into_pyarray(py), targets.into_pyarray(py)))
}

#[pyfunction]
pub fn distances(
    py: Python<'_>,
    graph: &Graph,
    sources: Vec<u32>,
    resources: &Resources,
) -> PyResult<Vec<u64>> {
    resources
        .run(py, |runner| linkassess_core::distances::distances(graph.0.left(), &sources, runner))
}

pub fn method_for(graph: &graph::Graph, name: &str, focus: Focus) -> PyResult<Method> {
    let methods = [
        ("global", Method::Global(Storage::cheapest(graph, focus), focus)),
        ("scb", Method::SortedCurveball),
        ("hcb", Method::HashedCurveball),
        ("es", Method::Switching),
    ];
    named(name, methods)
}

/// The Python package has checked the name, so the error is terse.
pub fn named<T>(name: &str, choices: impl IntoIterator<Item = (&'static str, T)>) -> PyResult<T> {
    let found = choices.into_iter().find(|(choice, _)| *choice == name);
    found.map(|(_, value)| value).ok_or_else(|| PyValueError::new_err(name.to_owned()))
}
