//! The input graph, ordered for counting.

use std::ops::Range;
use std::sync::Arc;

use super::Classes;
use super::cells::{CellIndex, Cells};
use crate::Result;
use crate::count::{Counter, Kernel, Layout, Row};
use crate::graph::{Adjacency, Graph, Kind, check_nodes, inverse};
use crate::runner::Runner;
use crate::simd::Level;

/// Large classes are cut into strips of this many nodes, so that workers share them.
const STRIP_NODES: usize = 256;

pub struct Observed {
    /// Both sides renumbered by falling degree.
    pub(super) graph: Arc<Graph>,
    pub(super) classes: Classes,
    /// One for each class.
    pub(super) indexes: Vec<CellIndex>,
    /// The caller's number of each left node, and the reverse.
    pub(super) callers: Vec<u32>,
    pub(super) positions: Vec<u32>,
    layout: Layout,
    pub(super) counting_steps: u64,
}

/// Some nodes of one class.
pub(super) struct Strip {
    pub class: usize,
    pub nodes: Range<u32>,
}

impl Observed {
    pub fn new(input: &Graph, runner: &mut Runner) -> Result<(Self, Cells)> {
        assert!(input.kind() != Kind::Directed, "a directed graph has no pools by one degree");
        let orders = input.degree_orders();
        let graph = Arc::new(input.renumbered(&orders));
        let [callers, _] = orders;
        let positions = inverse(&callers);

        let n_left = graph.left().len() as u32;
        let (kernel, counting_steps) = Kernel::cheapest(&graph, n_left);
        let mut layout = Layout::new(kernel, graph.kind(), n_left);
        layout.load(Adjacency::Lists(graph.right()));
        let classes = Classes::new(graph.left().degrees());
        let indexes = Vec::new();
        let mut observed =
            Self { graph, classes, indexes, callers, positions, layout, counting_steps };
        let cells = observed.index_cells(runner)?;
        Ok((observed, cells))
    }

    /// The input, renumbered by falling degree.
    pub fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    pub(super) fn position(&self, node: u32) -> Result<u32> {
        check_nodes([node].into_iter(), self.positions.len())?;
        Ok(self.positions[node as usize])
    }

    pub(super) fn strips(&self, positions: Range<u32>) -> Vec<Strip> {
        let strips_of = |class| {
            let nodes = self.classes.nodes(class);
            let end = nodes.end.min(positions.end);
            (nodes.start.max(positions.start)..end).step_by(STRIP_NODES).map(move |start| Strip {
                class,
                nodes: start..end.min(start + STRIP_NODES as u32),
            })
        };
        (0..self.classes.len()).flat_map(strips_of).collect()
    }

    pub(super) fn counter(&self, level: Level) -> Counter {
        Counter::new(level, self.callers.len())
    }

    pub(super) fn right_side(&self) -> Adjacency<'_> {
        self.layout.of(Adjacency::Lists(self.graph.right()))
    }

    /// The co-occurrences of a node with the nodes before it.
    pub(super) fn row<'a>(&self, counter: &'a mut Counter, node: u32) -> Row<'a> {
        counter.row(self.right_side(), self.graph.left().of(node), node)
    }
}
