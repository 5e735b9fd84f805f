//! An input graph, ordered for counting. A node's number in that order is its *position*.

use std::ops::Range;
use std::sync::Arc;

use super::{Classes, Counter, Kernel, Layout, Overlap, Row};
use crate::Result;
use crate::graph::{Adjacency, Graph, Kind, check_nodes, inverse};
use crate::runner::Runner;
use crate::simd::Level;

/// Large classes are cut into strips of this many nodes, so that workers share them.
const STRIP_NODES: usize = 256;
const PAIRS_PER_UNIT: usize = 4096;

pub struct Ordered {
    /// Both sides renumbered by falling degree.
    pub graph: Arc<Graph>,
    pub(crate) classes: Classes,
    /// The caller's number of each left node, and the reverse.
    pub(crate) callers: Vec<u32>,
    pub(crate) positions: Vec<u32>,
    layout: Layout,
    pub(crate) counting_steps: u64,
}

/// Some nodes of one class.
pub(crate) struct Strip {
    pub class: usize,
    pub nodes: Range<u32>,
}

impl Ordered {
    pub fn new(input: &Graph) -> Self {
        assert!(input.kind() != Kind::Directed, "a directed graph has no order by one degree");
        let orders = input.degree_orders();
        let graph = Arc::new(input.renumbered(&orders));
        let [callers, _] = orders;

        let n_left = graph.left().len() as u32;
        let (kernel, counting_steps) = Kernel::cheapest(&graph, n_left);
        // These lists are sorted already, as a bipartite graph's always are.
        let mut layout = Layout::new(kernel, Kind::Bipartite, n_left);
        layout.load(Adjacency::Lists(graph.right()));
        let classes = Classes::new(graph.left().degrees());
        Self { graph, classes, positions: inverse(&callers), callers, layout, counting_steps }
    }

    /// The different degrees on the left.
    pub fn n_degrees(&self) -> usize {
        self.classes.len()
    }

    /// A bound on the partners that all left nodes have, if none counts more than `each`.
    pub fn most_partners(&self, each: u64) -> u64 {
        let (left, right) = (self.graph.left(), self.graph.right());
        let wedges = |node| left.of(node).iter().map(|&far| u64::from(right.degree(far) - 1));
        left.nodes().map(|node| wedges(node).sum::<u64>().min(each)).sum()
    }

    pub(crate) fn position(&self, node: u32) -> Result<u32> {
        check_nodes([node].into_iter(), self.positions.len())?;
        Ok(self.positions[node as usize])
    }

    /// The caller's numbers of a pair, the lower first.
    #[inline(always)]
    pub(crate) fn callers_of(&self, positions: [u32; 2]) -> [u32; 2] {
        let [a, b] = positions.map(|position| self.callers[position as usize]);
        [a.min(b), a.max(b)]
    }

    pub(crate) fn strips(&self, positions: Range<u32>) -> Vec<Strip> {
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

    pub(crate) fn counter(&self, level: Level) -> Counter {
        Counter::new(level, self.callers.len())
    }

    /// The co-occurrences of a node with the nodes below `before`.
    pub(crate) fn row<'a>(&self, counter: &'a mut Counter, node: u32, before: u32) -> Row<'a> {
        let right = self.layout.of(Adjacency::Lists(self.graph.right()));
        counter.row(right, self.graph.left().of(node), before)
    }

    /// Applies `answer` to the positions and the co-occurrence of each of the caller's pairs.
    pub(crate) fn map_pairs<T: Copy + Default + Send>(
        &self,
        pairs: &[[u32; 2]],
        runner: &mut Runner,
        answer: impl Fn([u32; 2], u32) -> T + Sync,
    ) -> Result<Vec<T>> {
        check_nodes(pairs.as_flattened().iter().copied(), self.callers.len())?;
        // Sorted by their node of higher degree, pairs cost the lower degree each.
        let ordered = |(&nodes, place): (&[u32; 2], usize)| {
            let [a, b] = nodes.map(|node| self.positions[node as usize]);
            (a.min(b), a.max(b), place)
        };
        let mut queries: Vec<_> = pairs.iter().zip(0..).map(ordered).collect();
        queries.sort_unstable();
        let units: Vec<_> = queries.chunks(PAIRS_PER_UNIT).collect();
        let left = self.graph.left();
        let parts = runner.map(
            units.len(),
            queries.iter().map(|query| u64::from(left.degree(query.1))).sum(),
            |_| Overlap::new(self.graph.right().len()),
            |overlap, unit, _| {
                let mut part = Vec::with_capacity(units[unit].len());
                for run in units[unit].chunk_by(|x, y| x.0 == y.0) {
                    overlap.with(left.of(run[0].0), |shared| {
                        part.extend(
                            run.iter().map(|&(a, b, _)| answer([a, b], shared(left.of(b)))),
                        );
                    });
                }
                Ok(part)
            },
        )?;
        let mut answers = vec![T::default(); pairs.len()];
        for (query, answer) in queries.iter().zip(parts.into_iter().flatten()) {
            answers[query.2] = answer;
        }
        Ok(answers)
    }
}
