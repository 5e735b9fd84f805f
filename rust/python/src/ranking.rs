//! Bindings of `linkassess_core::ranking`.

use std::sync::Arc;

use linkassess_core::count;
use linkassess_core::ranking::{self, Measure, Scored};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{Array, NodePairs, as_rows, node_pairs};
use crate::graph::{Graph, named};
use crate::resources::Resources;

const MEASURES: [(&str, Measure); 8] = [
    ("cooccurrence", Measure::Cooccurrence),
    ("jaccard", Measure::Jaccard),
    ("cosine", Measure::Cosine),
    ("pearson", Measure::Pearson),
    ("lift", Measure::Lift),
    ("hypergeometric", Measure::Hypergeometric),
    ("adamic_adar", Measure::AdamicAdar),
    ("resource_allocation", Measure::ResourceAllocation),
];

type ScoredArrays<'py> = (NodePairs<'py>, Array<'py, i64>, Array<'py, f64>);

#[pyclass(frozen, module = "linkassess._core")]
pub struct Ordered(pub Arc<count::Ordered>);

#[pymethods]
impl Ordered {
    #[new]
    fn new(py: Python<'_>, graph: &Graph, resources: &Resources) -> PyResult<Self> {
        Ok(Self(Arc::new(resources.run(py, |runner| count::Ordered::new(&graph.0, runner))?)))
    }

    fn graph(&self) -> Graph {
        Graph(self.0.graph.clone())
    }

    fn n_degrees(&self) -> usize {
        self.0.n_degrees()
    }

    fn most_partners(&self, py: Python<'_>, each: u64) -> u64 {
        py.detach(|| self.0.most_partners(each))
    }

    fn ranking(&self, measure: &str) -> PyResult<Ranking> {
        Ok(Ranking(ranking::Ranking::by_measure(self.0.clone(), named(measure, MEASURES)?)))
    }
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Ranking(pub ranking::Ranking);

#[pymethods]
impl Ranking {
    fn top<'py>(
        &self,
        py: Python<'py>,
        limit: usize,
        resources: &Resources,
    ) -> PyResult<ScoredArrays<'py>> {
        arrays(py, &resources.run(py, |runner| self.0.top(limit, runner))?)
    }

    fn neighbors<'py>(
        &self,
        py: Python<'py>,
        nodes: PyReadonlyArray1<u32>,
        limit: usize,
        resources: &Resources,
    ) -> PyResult<ScoredArrays<'py>> {
        let nodes = nodes.as_slice()?;
        arrays(py, &resources.run(py, |runner| self.0.neighbors(nodes, limit, runner))?)
    }

    fn score<'py>(
        &self,
        py: Python<'py>,
        pairs: PyReadonlyArray2<u32>,
        resources: &Resources,
    ) -> PyResult<ScoredArrays<'py>> {
        let pairs = as_rows(&pairs)?;
        arrays(py, &resources.run(py, |runner| self.0.score(pairs, runner))?)
    }

    fn standings<'py>(
        &self,
        py: Python<'py>,
        pairs: PyReadonlyArray2<u32>,
        resources: &Resources,
    ) -> PyResult<[Array<'py, u64>; 2]> {
        let pairs = as_rows(&pairs)?;
        let standings = resources.run(py, |runner| self.0.standings(pairs, runner))?;
        let parts = [standings.overall, standings.local.into_flattened()];
        Ok(parts.map(|part| part.into_flattened().into_pyarray(py)))
    }
}

fn arrays<'py>(py: Python<'py>, pairs: &[Scored]) -> PyResult<ScoredArrays<'py>> {
    let counts = PyArray1::from_iter(py, pairs.iter().map(|pair| i64::from(pair.count)));
    let scores = PyArray1::from_iter(py, pairs.iter().map(|pair| pair.score));
    Ok((node_pairs(py, pairs.iter().map(|pair| pair.nodes))?, counts, scores))
}
