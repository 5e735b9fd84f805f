//! The extension module `linkassess._core`: convert, release the GIL, call, convert back.
//!
//! Its interface is documented in `python/linkassess/_core.pyi`.

mod arrays;
mod assess;
mod generate;
mod graph;
mod mixing;
mod randomize;
mod ranking;
mod resources;
mod text;
mod triangles;

use pyo3::prelude::*;

#[pymodule(gil_used = false)]
mod _core {
    use linkassess_core::{assess, graph, simd};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::assess::{Observed, Sampler};
    #[pymodule_export]
    use crate::generate::{Generator, prune};
    #[pymodule_export]
    use crate::graph::{Graph, distances, sorted_edges};
    #[pymodule_export]
    use crate::mixing::Pilot;
    #[pymodule_export]
    use crate::randomize::Samples;
    #[pymodule_export]
    use crate::ranking::{Ordered, Ranking};
    #[pymodule_export]
    use crate::resources::Resources;
    #[pymodule_export]
    use crate::text::{integer_rows, parse_graphml};
    #[pymodule_export]
    use crate::triangles::{
        Arcs, WedgeLottery, Wedges, butterflies, triangles_at_nodes, triangles_touching,
    };

    #[pymodule_export]
    const MAX_NODES: usize = graph::MAX_NODES;
    #[pymodule_export]
    const MAX_ENTRIES: usize = graph::MAX_ENTRIES;
    #[pymodule_export]
    const LEFT_OUT: u32 = assess::LEFT_OUT;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn instruction_sets() -> Vec<&'static str> {
        simd::available().into_iter().map(|(name, _)| name).collect()
    }
}
