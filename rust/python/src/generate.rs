//! Bindings of `linkassess_core::generate`. The layers are the tuples of `linkassess._models.plan`.

use linkassess_core::generate::{
    self, Kronecker, Law, Layer, Matching, Model, Naming, Patches, Rings, Rows, Stubs, Weights,
};
use linkassess_core::graph::Kind;
use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArray1};
use pyo3::prelude::*;

use crate::arrays::{Array, as_rows};
use crate::graph::{KINDS, named};
use crate::resources::Resources;

type Table<'py> = PyReadonlyArray2<'py, i64>;
type Reals<'py> = PyReadonlyArray1<'py, f64>;

#[derive(FromPyObject)]
struct Runs<'py>(PyReadonlyArray1<'py, i64>, Reals<'py>);

#[derive(FromPyObject)]
enum LayerInput<'py> {
    Patches { patches: Table<'py>, chances: Reals<'py> },
    Rings { rings: Table<'py> },
    Matching { stubs: Table<'py>, first_small: u32, crossing: u64 },
    Weights { role: String, sides: Vec<[Runs<'py>; 2]> },
}

#[derive(FromPyObject)]
enum ModelInput<'py> {
    Rows { bounds: Vec<u32>, layers: Vec<LayerInput<'py>> },
    Kronecker { levels: Vec<[f64; 4]> },
}

#[derive(FromPyObject)]
enum NamingInput<'py> {
    Shuffle(bool),
    Listed(PyReadonlyArray1<'py, u32>),
}

#[derive(FromPyObject)]
struct Plan<'py> {
    kind: String,
    sizes: [u32; 2],
    draws: u64,
    model: ModelInput<'py>,
    naming: NamingInput<'py>,
    key: u64,
}

impl LayerInput<'_> {
    fn convert(&self, kind: Kind) -> PyResult<Layer> {
        let (is_triangular, narrow) = (kind.is_one_mode(), |number: i64| number as u32);
        Ok(match self {
            Self::Patches { patches, chances } => {
                let run = |(row, &chance): (&[i64; 5], _)| {
                    let [top, left, height, width, blocks] = row.map(narrow);
                    Patches {
                        corner: [top, left],
                        shape: [height, width],
                        blocks,
                        chance,
                        is_triangular,
                    }
                };
                Layer::Patches(as_rows(patches)?.iter().zip(chances.as_slice()?).map(run).collect())
            }
            Self::Rings { rings } => {
                let run = |row: &[i64; 5]| {
                    let [first, size, blocks, anchors, spokes] = row.map(narrow);
                    Rings { first, size, blocks, anchors, spokes }
                };
                Layer::Rings(as_rows(rings)?.iter().map(run).collect())
            }
            Self::Matching { stubs, first_small, crossing } => {
                let run = |row: &[i64; 6]| {
                    let [first, period, width, start, end, _] = row.map(narrow);
                    Stubs { first, period, width, members: start..end, each: row[5] as u64 }
                };
                let runs = as_rows(stubs)?.iter().map(run).collect();
                Layer::Matching(Matching::new(runs, *first_small, *crossing))
            }
            Self::Weights { role, sides } => {
                let law = if role == "repeated" { Law::Repeated } else { Law::Capped };
                let runs = |Runs(nodes, weights): &Runs| {
                    nodes
                        .as_array()
                        .iter()
                        .copied()
                        .map(narrow)
                        .zip(weights.as_array().iter().copied())
                        .collect()
                };
                let weights =
                    |way: usize| Weights::new(law, is_triangular, sides[way].each_ref().map(runs));
                match role.as_str() {
                    "mutual" => Layer::Mutual(weights(0)),
                    "one-way" => Layer::OneWay([0, 1].map(weights)),
                    _ => Layer::Weights(weights(0)),
                }
            }
        })
    }
}

#[pyclass(frozen, module = "linkassess._core")]
pub struct Generator(generate::Generator);

#[pymethods]
impl Generator {
    #[new]
    fn new(plan: Plan) -> PyResult<Self> {
        let Plan { sizes, draws, key: seed, .. } = plan;
        let kind = named(&plan.kind, KINDS)?;
        let model = match plan.model {
            ModelInput::Rows { bounds, layers } => {
                let layers =
                    layers.iter().map(|layer| layer.convert(kind)).collect::<PyResult<_>>()?;
                Model::Rows(Rows { bounds, layers })
            }
            ModelInput::Kronecker { levels } => {
                Model::Kronecker(Kronecker::new(&levels, draws, kind == Kind::Directed, seed))
            }
        };
        let naming = match plan.naming {
            NamingInput::Shuffle(true) => Naming::Shuffled,
            NamingInput::Shuffle(false) => Naming::Kept,
            NamingInput::Listed(names) => Naming::Listed(names.as_slice()?.to_vec()),
        };
        Ok(Self(generate::Generator { kind, sizes, model, naming, seed, draws }))
    }

    fn units(&self) -> usize {
        self.0.units()
    }

    fn edges<'py>(
        &self,
        py: Python<'py>,
        start: usize,
        stop: usize,
        resources: &Resources,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let [sources, targets] = resources.run(py, |runner| self.0.edges(start..stop, runner))?;
        Ok((sources.into_pyarray(py), targets.into_pyarray(py)))
    }

    fn names<'py>(
        &self,
        py: Python<'py>,
        start: u32,
        stop: u32,
        resources: &Resources,
    ) -> PyResult<Array<'py, u32>> {
        Ok(resources
            .run(py, |runner| Ok(self.0.names(runner.level(), start..stop)))?
            .into_pyarray(py))
    }
}

#[pyfunction]
pub fn prune<'py>(
    py: Python<'py>,
    nodes: u32,
    spare: PyReadonlyArray1<u32>,
    mut ends: [PyReadwriteArray1<u32>; 2],
    resources: &Resources,
) -> PyResult<Array<'py, u32>> {
    let [sources, targets] = &mut ends;
    let (spare, ends) = (spare.as_slice()?, [sources.as_slice_mut()?, targets.as_slice_mut()?]);
    Ok(resources.run(py, |runner| generate::prune(nodes, spare, ends, runner))?.into_pyarray(py))
}
