//! Bindings of `linkassess_core::assess`.

use std::sync::Arc;

use linkassess_core::assess::{self, Sampler, Schedule};
use linkassess_core::chain::Focus;
use linkassess_core::ranking;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{Array, NodePairs, as_rows, node_pairs};
use crate::graph::method_for;
use crate::ranking::{Ordered, Ranking};
use crate::resources::Resources;

type PairsAndCells<'py> = (NodePairs<'py>, Array<'py, u64>);
/// The first cell of each pool, then each cell's count and its number of pairs.
type CellArrays<'py> = (Array<'py, u64>, Array<'py, u32>, Array<'py, u64>);

#[derive(FromPyObject)]
struct PySchedule {
    method: String,
    key: u64,
    burn_in: usize,
    thinning: usize,
    batch: usize,
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Observed(Arc<assess::Observed>);

#[pyfunction]
pub fn observe<'py>(
    py: Python<'py>,
    input: &Ordered,
    resources: &Resources,
) -> PyResult<(Observed, CellArrays<'py>)> {
    let (observed, cells) =
        resources.run(py, |runner| assess::Observed::new(input.0.clone(), runner))?;
    let arrays = (
        cells.pool_starts.into_pyarray(py),
        cells.counts.into_pyarray(py),
        cells.pairs.into_pyarray(py),
    );
    Ok((Observed(Arc::new(observed)), arrays))
}

#[pymethods]
impl Observed {
    fn ranking(&self, scores: PyReadonlyArray1<f64>) -> PyResult<Ranking> {
        Ok(Ranking(ranking::Ranking::by_cells(self.0.clone(), scores.as_slice()?.to_vec())))
    }

    fn tally<'py>(
        &self,
        py: Python<'py>,
        schedule: PySchedule,
        start: usize,
        stop: usize,
        resources: &Resources,
    ) -> PyResult<[Array<'py, u64>; 5]> {
        let schedule = self.schedule(schedule)?;
        let totals = resources.run(py, |runner| {
            Sampler::new(&self.0, schedule, runner.level()).tally(start..stop, runner)
        })?;
        let fields = [totals.draws, totals.sums, totals.squares, totals.at_least, totals.at_most];
        Ok(fields.map(|field| field.into_pyarray(py)))
    }

    fn histogram(
        &self,
        py: Python<'_>,
        schedule: PySchedule,
        pair: [u32; 2],
        samples: usize,
        resources: &Resources,
    ) -> PyResult<std::collections::BTreeMap<u32, u64>> {
        let schedule = self.schedule(schedule)?;
        resources.run(py, |runner| {
            Sampler::new(&self.0, schedule, runner.level()).histogram(pair, samples, runner)
        })
    }

    fn best_pairs<'py>(
        &self,
        py: Python<'py>,
        ranks: PyReadonlyArray1<u32>,
        start: u32,
        stop: u32,
        limit: usize,
        resources: &Resources,
    ) -> PyResult<PairsAndCells<'py>> {
        let ranks = ranks.as_slice()?;
        let pairs =
            resources.run(py, |runner| self.0.best_pairs(ranks, start..stop, limit, runner))?;
        let cells = PyArray1::from_iter(py, pairs.iter().map(|pair| pair.cell));
        Ok((node_pairs(py, pairs.iter().map(|pair| pair.nodes))?, cells))
    }

    fn cells_of<'py>(
        &self,
        py: Python<'py>,
        pairs: PyReadonlyArray2<u32>,
        resources: &Resources,
    ) -> PyResult<Array<'py, u64>> {
        let pairs = as_rows(&pairs)?;
        Ok(resources.run(py, |runner| self.0.cells_of(pairs, runner))?.into_pyarray(py))
    }
}

impl Observed {
    fn schedule(&self, schedule: PySchedule) -> PyResult<Schedule> {
        let PySchedule { method, key, burn_in, thinning, batch } = schedule;
        Ok(Schedule {
            method: method_for(&self.0.input().graph, &method, Focus::Left)?,
            seed: key,
            burn_in,
            thinning,
            batch,
        })
    }
}
