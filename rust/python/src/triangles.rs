//! Bindings of `linkassess_core::triangles` and `linkassess_core::wedges`.

use linkassess_core::graph::DegreeClass;
use linkassess_core::triangles::{self, Reach};
use linkassess_core::wedges::{self, Bin, Stratum, Weighting};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{Array, Rows, SortedEdges, as_rows, rows};
use crate::graph::{Graph, named};
use crate::resources::Resources;

const WEIGHTINGS: [(&str, Weighting); 2] =
    [("wedges", Weighting::Wedges), ("centres", Weighting::Centres)];

fn bins_of(bins: Vec<(u32, u32, u64)>) -> Vec<Bin> {
    bins.into_iter().map(|(least, most, draws)| Bin { degrees: least..=most, draws }).collect()
}

#[pyfunction]
pub fn triangles_at_nodes<'py>(
    py: Python<'py>,
    edges: SortedEdges,
    resources: &Resources,
) -> PyResult<(Rows<'py, i64>, Array<'py, u64>)> {
    let edges = edges.view()?;
    let found = resources.run(py, |runner| triangles::at_nodes(edges, runner))?;
    let rising = found.classes.iter().rev();
    let classes =
        rising.map(|&(class, closed)| [class.degree.into(), class.nodes.into(), closed as i64]);
    Ok((rows(py, classes.collect())?, found.triangles.into_pyarray(py)))
}

#[pyfunction]
pub fn triangles_touching(
    py: Python<'_>,
    edges: SortedEdges,
    bounds: Vec<u32>,
    resources: &Resources,
) -> PyResult<Vec<u64>> {
    let edges = edges.view()?;
    resources.run(py, |runner| triangles::touching(edges, &bounds, runner))
}

#[pyfunction]
pub fn butterflies<'py>(
    py: Python<'py>,
    graph: &Graph,
    resources: &Resources,
) -> PyResult<(u128, u128, Array<'py, f64>)> {
    let found = resources.run(py, |runner| triangles::butterflies(&graph.0, runner))?;
    Ok((found.count.into(), found.caterpillars, found.metamorphosis.into_pyarray(py)))
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Wedges(wedges::Wedges);

#[pymethods]
impl Wedges {
    #[new]
    fn new(py: Python<'_>, edges: SortedEdges, resources: &Resources) -> PyResult<Self> {
        let edges = edges.view()?;
        Ok(Self(resources.run(py, |runner| wedges::Wedges::new(edges, runner))?))
    }

    fn classes<'py>(&self, py: Python<'py>) -> PyResult<Rows<'py, i64>> {
        let rising = self.0.classes().iter().rev();
        rows(py, rising.map(|class| [class.degree, class.nodes].map(i64::from)).collect())
    }

    fn closed<'py>(
        &self,
        py: Python<'py>,
        edges: SortedEdges,
        bins: Vec<(u32, u32, u64)>,
        weighting: &str,
        key: u64,
        resources: &Resources,
    ) -> PyResult<Rows<'py, u64>> {
        let (edges, bins, weighting) =
            (edges.view()?, bins_of(bins), named(weighting, WEIGHTINGS)?);
        rows(py, resources.run(py, |runner| self.0.closed(edges, &bins, weighting, key, runner))?)
    }

    fn triangles<'py>(
        &self,
        py: Python<'py>,
        edges: SortedEdges,
        wanted: usize,
        key: u64,
        resources: &Resources,
    ) -> PyResult<Rows<'py, u32>> {
        let edges = edges.view()?;
        rows(py, resources.run(py, |runner| self.0.triangles(edges, wanted, key, runner))?)
    }
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct WedgeLottery(Vec<Stratum>);

#[pymethods]
impl WedgeLottery {
    #[new]
    fn new(
        classes: PyReadonlyArray2<i64>,
        bins: Vec<(u32, u32, u64)>,
        weighting: &str,
        key: u64,
    ) -> PyResult<Self> {
        let falling =
            as_rows(&classes)?.iter().rev().map(|class| class.map(|number| number as u32));
        let weighting = named(weighting, WEIGHTINGS)?;
        Ok(Self(Stratum::of_bins(&DegreeClass::ranked(falling), &bins_of(bins), weighting, key)))
    }

    fn units(&self) -> usize {
        Stratum::units(&self.0).count()
    }

    fn draw<'py>(&self, py: Python<'py>, start: usize, stop: usize) -> PyResult<Rows<'py, u32>> {
        let (mut drawn, mut wedges) = (Vec::new(), Vec::new());
        for (bin, unit) in Stratum::units(&self.0).take(stop).skip(start) {
            self.0[bin].draw(unit, &mut wedges);
            drawn.extend(wedges.drain(..).map(|[centre, a, b]| [bin as u32, centre, a, b]));
        }
        rows(py, drawn)
    }
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Arcs(triangles::Arcs);

#[pymethods]
impl Arcs {
    #[new]
    fn new(py: Python<'_>, edges: SortedEdges, resources: &Resources) -> PyResult<Self> {
        let edges = edges.view()?;
        Ok(Self(resources.run(py, |runner| triangles::Arcs::new(edges, runner))?))
    }

    fn degrees<'py>(&self, py: Python<'py>) -> [Array<'py, i64>; 3] {
        Reach::ALL
            .map(|reach| PyArray1::from_iter(py, self.0.degrees(reach).iter().map(|&d| d.into())))
    }

    fn triangles(
        &self,
        py: Python<'_>,
        edges: SortedEdges,
        resources: &Resources,
    ) -> PyResult<Vec<u64>> {
        let edges = edges.view()?;
        resources.run(py, |runner| self.0.triangles(edges, runner))
    }

    fn closings(
        &self,
        py: Python<'_>,
        edges: SortedEdges,
        kinds: Vec<([usize; 2], u64)>,
        key: u64,
        resources: &Resources,
    ) -> PyResult<Vec<[u64; 4]>> {
        let edges = edges.view()?;
        let kind = |(reaches, draws): ([usize; 2], _)| (reaches.map(|r| Reach::ALL[r - 1]), draws);
        let kinds: Vec<_> = kinds.into_iter().map(kind).collect();
        resources.run(py, |runner| wedges::closings(edges, &self.0, &kinds, key, runner))
    }
}
