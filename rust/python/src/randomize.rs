//! Bindings of `linkassess_core::randomize`.

use linkassess_core::chain::Focus;
use linkassess_core::randomize::{self, Plan, Sample};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::graph::{Graph, method_for};
use crate::resources::Resources;

type Ends<'py> = (Option<Array<'py, u32>>, Array<'py, u32>);

#[pyclass(module = "linkassess._core")]
pub struct Samples(randomize::Samples);

#[pymethods]
impl Samples {
    #[new]
    fn new(
        graph: &Bound<'_, Graph>,
        method: &str,
        key: u64,
        burn_in: usize,
        spacing: usize,
        samples: u64,
        resources: &Resources,
    ) -> PyResult<Self> {
        let input = graph.get().0.clone();
        let plan = Plan {
            method: method_for(&input, method, Focus::Both)?,
            seed: key,
            burn_in,
            spacing,
            samples,
        };
        Ok(Self(resources.run(graph.py(), |runner| randomize::Samples::new(input, plan, runner))?))
    }

    fn draw<'py>(&mut self, py: Python<'py>, resources: &Resources) -> PyResult<Vec<Ends<'py>>> {
        let samples = resources.run(py, |runner| self.0.draw(runner))?;
        let ends = |Sample { sources, targets }| {
            (sources.map(|sources| sources.into_pyarray(py)), targets.into_pyarray(py))
        };
        Ok(samples.into_iter().map(ends).collect())
    }
}
