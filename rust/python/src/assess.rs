//! Bindings of `linkassess_core::assess`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use linkassess_core::assess::{self, Cells, Count, Pair, Schedule, Totals};
use linkassess_core::chain::Focus;
use linkassess_core::ranking;
use numpy::{Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::arrays::{Array, NodePairs, as_rows, node_pairs};
use crate::graph::method_for;
use crate::ranking::{Ordered, Ranking};
use crate::resources::Resources;

type CellArrays<'py> = (Array<'py, u64>, Array<'py, u64>, Array<'py, u32>, Array<'py, u64>);

fn arrays(py: Python<'_>, Cells { numbers, pools, counts, pairs }: Cells) -> CellArrays<'_> {
    (
        numbers.into_pyarray(py),
        pools.into_pyarray(py),
        counts.into_pyarray(py),
        pairs.into_pyarray(py),
    )
}

#[derive(FromPyObject)]
struct PySchedule {
    method: String,
    key: u64,
    burn_in: usize,
    thinning: usize,
    batch: usize,
}

#[derive(FromPyObject)]
struct Tally<'py, C: Element> {
    draws: PyReadwriteArray1<'py, C>,
    sums: PyReadwriteArray1<'py, u64>,
    squares: PyReadwriteArray1<'py, u64>,
    at_least: PyReadwriteArray1<'py, C>,
    at_most: PyReadwriteArray1<'py, C>,
}

#[derive(FromPyObject)]
enum AnyTally<'py> {
    Narrow(Tally<'py, u32>),
    Wide(Tally<'py, u64>),
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Observed(Arc<assess::Observed>);

#[pymethods]
impl Observed {
    #[new]
    fn new(py: Python<'_>, input: &Ordered, resources: &Resources) -> PyResult<Self> {
        Ok(Self(Arc::new(
            resources.run(py, |runner| assess::Observed::new(input.0.clone(), runner))?,
        )))
    }

    fn n_cooccurring(&self) -> u64 {
        self.0.n_cooccurring()
    }

    fn sizes(&self) -> (usize, usize) {
        self.0.sizes()
    }

    fn cells_by_class(&self) -> Vec<usize> {
        self.0.cells_by_class().collect()
    }

    fn cells<'py>(&self, py: Python<'py>, start: usize, stop: usize) -> CellArrays<'py> {
        arrays(py, py.detach(|| self.0.cells(start..stop)))
    }

    fn ranking(&self, scores: PyReadonlyArray1<f64>) -> PyResult<Ranking> {
        Ok(Ranking(ranking::Ranking::by_cells(self.0.clone(), scores.as_slice()?.to_vec())))
    }

    fn best_pairs<'py>(
        &self,
        py: Python<'py>,
        ranks: PyReadonlyArray1<u32>,
        start: u32,
        stop: u32,
        limit: usize,
        resources: &Resources,
    ) -> PyResult<(NodePairs<'py>, CellArrays<'py>)> {
        let ranks = ranks.as_slice()?;
        let pairs =
            resources.run(py, |runner| self.0.best_pairs(ranks, start..stop, limit, runner))?;
        Ok((node_pairs(py, pairs.iter().map(|pair| pair.nodes))?, self.cells_for(py, pairs)))
    }

    fn cells_of<'py>(
        &self,
        py: Python<'py>,
        pairs: PyReadonlyArray2<u32>,
        resources: &Resources,
    ) -> PyResult<CellArrays<'py>> {
        let pairs = as_rows(&pairs)?;
        Ok(self.cells_for(py, resources.run(py, |runner| self.0.counted(pairs, runner))?))
    }

    fn cells_of_counted<'py>(
        &self,
        py: Python<'py>,
        pairs: PyReadonlyArray2<u32>,
        counts: PyReadonlyArray1<i64>,
    ) -> PyResult<CellArrays<'py>> {
        let counted = as_rows(&pairs)?.iter().zip(counts.as_slice()?);
        let pairs = counted.map(|(&nodes, &count)| Pair { nodes, count: count as u32 });
        Ok(arrays(py, py.detach(|| self.0.cells_of(pairs))))
    }
}

impl Observed {
    fn cells_for<'py>(&self, py: Python<'py>, pairs: Vec<Pair>) -> CellArrays<'py> {
        arrays(py, py.detach(|| self.0.cells_of(pairs.into_iter())))
    }
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Sampler(assess::Sampler);

#[pymethods]
impl Sampler {
    #[new]
    fn new(
        py: Python<'_>,
        observed: &Observed,
        schedule: PySchedule,
        resources: &Resources,
    ) -> PyResult<Self> {
        let PySchedule { method, key: seed, burn_in, thinning, batch } = schedule;
        let method = method_for(&observed.0.input().graph, &method, Focus::Left)?;
        let schedule = Schedule { method, seed, burn_in, thinning, batch };
        resources.run(py, |runner| {
            Ok(Self(assess::Sampler::new(observed.0.clone(), schedule, runner.level())))
        })
    }

    fn lanes(&self, py: Python<'_>, resources: &Resources) -> PyResult<usize> {
        resources.run(py, |runner| Ok(self.0.lanes(runner)))
    }

    fn most_draws(&self) -> u64 {
        self.0.most_draws()
    }

    fn add(
        &self,
        start: usize,
        stop: usize,
        tally: AnyTally,
        resources: &Resources,
    ) -> PyResult<()> {
        match tally {
            AnyTally::Narrow(tally) => self.add_to(start..stop, tally, resources),
            AnyTally::Wide(tally) => self.add_to(start..stop, tally, resources),
        }
    }

    fn histogram(
        &self,
        py: Python<'_>,
        pair: [u32; 2],
        samples: usize,
        resources: &Resources,
    ) -> PyResult<BTreeMap<u32, u64>> {
        resources.run(py, |runner| self.0.histogram(pair, samples, runner))
    }
}

impl Sampler {
    fn add_to<C: Count + Element>(
        &self,
        samples: Range<usize>,
        mut tally: Tally<C>,
        resources: &Resources,
    ) -> PyResult<()> {
        let py = tally.sums.py();
        let totals = Totals {
            draws: tally.draws.as_slice_mut()?,
            sums: tally.sums.as_slice_mut()?,
            squares: tally.squares.as_slice_mut()?,
            at_least: tally.at_least.as_slice_mut()?,
            at_most: tally.at_most.as_slice_mut()?,
        };
        resources.run(py, |runner| self.0.tally(samples, totals, runner))
    }
}
