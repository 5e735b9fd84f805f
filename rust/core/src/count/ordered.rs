//! An input graph, ordered for counting. A node's number in that order is its *position*.

use std::ops::Range;
use std::sync::Arc;

use super::giants::{Giants, Roll, Ties};
use super::{Classes, Counter, Kernel, Layout, Overlap, Row};
use crate::Result;
use crate::graph::{Adjacency, Graph, Kind, check_nodes, inverse};
use crate::runner::Runner;
use crate::simd::{Level, prefetch};

/// Large classes are cut into strips of this many nodes, so that workers share them.
const STRIP_NODES: usize = 256;
const PAIRS_PER_UNIT: usize = 4096;
/// Roughly what even an empty row takes.
const STEPS_A_ROW: u64 = 50;
/// A short row fetches the lists of the rows that lie so many entries ahead.
const LOOKAHEAD: usize = 16;

pub struct Ordered {
    /// Both sides renumbered by falling degree.
    pub graph: Arc<Graph>,
    pub(crate) classes: Classes,
    /// The caller's number of each left node, and the reverse.
    pub(crate) callers: Vec<u32>,
    pub(crate) positions: Vec<u32>,
    pub(crate) giants: Giants,
    layout: Layout,
    pub(crate) counting_steps: u64,
}

/// Some nodes of one class.
pub(crate) struct Strip {
    pub class: usize,
    pub nodes: Range<u32>,
}

/// The memory that counting rows needs.
pub(crate) struct RowCounter {
    counter: Counter,
    roll: Roll,
}

impl Ordered {
    pub fn new(input: &Graph, runner: &mut Runner) -> Result<Self> {
        assert!(input.kind() != Kind::Directed, "a directed graph has no order by one degree");
        let (graph, [callers, _]) = input.by_degree(runner)?;
        let (n_left, classes) = (graph.left().len() as u32, Classes::new(graph.left().degrees()));
        let giants = Giants::new(&graph, &classes);
        let (kernel, steps) = Kernel::cheapest(&graph, n_left, giants.len());
        // These lists are sorted already, as a bipartite graph's always are.
        let mut layout = Layout::new(kernel, Kind::Bipartite, n_left);
        layout.load(Adjacency::Lists(graph.right()));
        let counting_steps = steps + giants.steps() + STEPS_A_ROW * u64::from(n_left);
        let (graph, positions) = (Arc::new(graph), inverse(&callers));
        Ok(Self { graph, classes, positions, callers, giants, layout, counting_steps })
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

    pub(crate) fn counter(&self, level: Level) -> RowCounter {
        RowCounter { counter: Counter::new(level, self.callers.len()), roll: Roll::default() }
    }

    /// The co-occurrences of a node with the nodes below `before`, and the ties that it leaves out:
    /// of those through giants alone, all but the first few that are `wanted`.
    #[inline(always)]
    pub(crate) fn row<'a>(
        &self,
        RowCounter { counter, roll }: &'a mut RowCounter,
        [node, before]: [u32; 2],
        wanted: impl Fn(u32, u32) -> usize,
    ) -> (Row<'a>, &'a [Ties]) {
        let (left, right) = (self.graph.left(), self.graph.right());
        let (span, giants) = (left.span(node), self.giants.of(node));
        if span.len() <= LOOKAHEAD {
            let ahead = |by| left.all().get(span.start + by..span.end + by).unwrap_or_default();
            ahead(2 * LOOKAHEAD).iter().for_each(|&later| right.prefetch_span(later));
            ahead(LOOKAHEAD).iter().for_each(|&soon| prefetch(right.of(soon).as_ptr()));
        }
        let neighbors = &left.of(node)[giants..];
        let walked = counter.row(self.layout.of(Adjacency::Lists(right)), neighbors, before);
        match giants {
            0 => (walked, &[]),
            _ => self.giants.complete(&self.classes, [node, before], walked, wanted, roll),
        }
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
