//! Bindings of `linkassess_core::mixing`.

use linkassess_core::chain::Focus;
use linkassess_core::mixing::{self, Sentinels};
use numpy::{PyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::arrays::Array;
use crate::graph::{Graph, SIDES, method_for, named};
use crate::resources::Resources;

#[pyclass(frozen, module = "linkassess._core")]
pub struct Pilot(mixing::Pilot);

#[pymethods]
impl Pilot {
    #[new]
    fn new(
        graph: &Bound<'_, Graph>,
        method: &str,
        sides: Vec<String>,
        alike: Vec<Vec<u32>>,
        key: u64,
        chains: u64,
        resources: &Resources,
    ) -> PyResult<Self> {
        let (py, input) = (graph.py(), graph.get().0.clone());
        let focus = if sides == ["left"] { Focus::Left } else { Focus::Both };
        let method = method_for(&input, method, focus)?;
        let sides = sides.iter().map(|side| named(side, SIDES)).collect::<PyResult<Vec<_>>>()?;
        resources.run(py, |runner| {
            let sentinels = Sentinels::new(&input, &sides, alike, runner.level());
            Ok(Self(mixing::Pilot::new(input, method, sentinels, key, chains, runner.level())))
        })
    }

    fn names(&self) -> Vec<(&'static str, &'static str)> {
        let names = self.0.sentinels().names().into_iter();
        names
            .map(|(side, what)| (side.map_or("both", |side| SIDES[side as usize].0), what))
            .collect()
    }

    fn origin<'py>(&self, py: Python<'py>) -> Array<'py, u64> {
        self.0.origin().to_pyarray(py)
    }

    fn extend<'py>(
        &self,
        py: Python<'py>,
        rounds: usize,
        resources: &Resources,
    ) -> PyResult<Bound<'py, PyArray2<u64>>> {
        Ok(PyArray2::from_vec2(py, &resources.run(py, |runner| self.0.extend(rounds, runner))?)?)
    }
}
