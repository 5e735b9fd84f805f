//! A simple graph of any kind, and the two ways to store one of its sides.
//!
//! Every kind is held as a bipartite graph. A directed graph has each node on both sides, with its
//! out-neighbours on the left and its in-neighbours on the right. An undirected graph is a directed
//! one with every edge in both directions, so its two sides are the same.

mod adjacency;
mod bits;
mod counters;
mod degrees;
mod edges;
mod lists;
mod rigidity;
mod scatter;
pub(crate) mod sort;
mod transpose;

pub use adjacency::Adjacency;
pub use bits::BitRows;
pub(crate) use counters::Counters;
pub use degrees::DegreeClass;
pub(crate) use degrees::{degree_classes, n_centres, ranks};
pub use edges::Edges;
pub(crate) use edges::{Finder, Outline};
pub use lists::Lists;
pub(crate) use rigidity::Cycle;
pub(crate) use scatter::Scatterer;
pub use sort::sorted_edges;
pub(crate) use transpose::Transposer;

use std::ops::Range;

use crate::runner::{Runner, both};
use crate::{Error, Result};

/// Nodes and list entries are numbered in 32 bits, with room left for padding.
pub const MAX_NODES: usize = 2_000_000_000;
pub const MAX_ENTRIES: usize = 4_000_000_000;
/// A number that no node has.
pub(crate) const NOBODY: u32 = u32::MAX;

/// A hub's row has at most this many bits for each of its edges, and all rows together this many
/// for each edge of the graph, as its list would have.
const BITS_A_HUB_EDGE: usize = 256;
const HUB_BITS_AN_EDGE: usize = 32;
const STEPS_TO_RENUMBER: u64 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bipartite,
    Directed,
    Undirected,
}

impl Kind {
    /// Whether both sides are the same nodes, so that an edge could be a loop.
    pub fn is_one_mode(self) -> bool {
        self != Self::Bipartite
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

pub const SIDES: [Side; 2] = [Side::Left, Side::Right];

impl Side {
    pub fn other(self) -> Self {
        if self == Self::Left { Self::Right } else { Self::Left }
    }
}

/// The sorted neighbour lists of both sides, without repeats or loops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    kind: Kind,
    left: Lists,
    /// None if undirected.
    right: Option<Lists>,
}

impl Graph {
    /// Builds a graph from the left and right ends of edges in any order; those sorted by either
    /// take less time. Repeats count once, and loops are dropped. In a one-mode graph, both sizes
    /// must be equal.
    pub fn from_edges(
        kind: Kind,
        sizes: [usize; 2],
        ends: [&[u32]; 2],
        runner: &mut Runner,
    ) -> Result<Self> {
        assert!(
            sizes[0] == sizes[1] || !kind.is_one_mode(),
            "the sides of a one-mode graph differ"
        );
        let most_edges = MAX_ENTRIES / if kind == Kind::Undirected { 2 } else { 1 };
        for (what, count, limit) in
            [("nodes", sizes[0].max(sizes[1]), MAX_NODES), ("edges", ends[0].len(), most_edges)]
        {
            if count > limit {
                return Err(Error::TooLarge { what, count, limit });
            }
        }
        if let Some(graph) = Self::grouped(kind, sizes, ends, runner)? {
            return Ok(graph);
        }
        let [sources, targets] = sorted_edges(kind, sizes.map(|size| size as u32), ends, runner)?;
        Ok(Self::grouped(kind, sizes, [&sources, &targets], runner)?.expect("they are sorted"))
    }

    /// If the edges have no loop, and give every node its neighbours once and in order.
    fn grouped(
        kind: Kind,
        sizes: [usize; 2],
        ends: [&[u32]; 2],
        runner: &mut Runner,
    ) -> Result<Option<Self>> {
        let side = |side: usize| -> Result<Option<Lists>> {
            let (own, far) = (ends[side].iter().copied(), ends[1 - side].iter().copied());
            check_nodes(own.clone(), sizes[side])?;
            let lists = if kind == Kind::Undirected {
                check_nodes(far.clone(), sizes[side])?;
                let entries = entries_of(kind, own.clone().zip(far.clone()).map(<[u32; 2]>::from));
                Lists::grouped(sizes[side], own.chain(far), entries)
            } else {
                Lists::grouped(sizes[side], own.clone(), own.zip(far))
            };
            Ok(lists.is_strictly_sorted().then_some(lists))
        };
        if kind.is_one_mode()
            && ends[0].iter().zip(ends[1]).fold(false, |any, (a, b)| any | (a == b))
        {
            return Ok(None);
        }
        runner.run(ends[0].len() as u64, |_, signal| {
            if kind == Kind::Undirected {
                return Ok(side(0)?.map(|left| Self { kind, left, right: None }));
            }
            let (left, right) = both(signal.threads(), || side(0), || side(1));
            Ok(left?.zip(right?).map(|(left, right)| Self { kind, left, right: Some(right) }))
        })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn left(&self) -> &Lists {
        &self.left
    }

    pub fn right(&self) -> &Lists {
        self.right.as_ref().unwrap_or(&self.left)
    }

    pub fn side(&self, side: Side) -> &Lists {
        if side == Side::Left { self.left() } else { self.right() }
    }

    /// The entries of one side: the edges, or twice as many if they are undirected.
    pub fn n_entries(&self) -> usize {
        self.left.n_entries()
    }

    /// The edges, sorted by (left, right). An undirected one has its lower node first.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        edges_of(self.kind, &self.left)
    }

    /// The same graph with the nodes of each side numbered by falling degree, and the old number of
    /// each. A directed graph goes by the sum of both degrees.
    pub fn by_degree(&self, runner: &mut Runner) -> Result<(Self, [Vec<u32>; 2])> {
        runner.run(STEPS_TO_RENUMBER * self.n_entries() as u64, |_, signal| {
            let (left, right) = (self.left(), self.right());
            let orders = if self.kind.is_one_mode() {
                let order = falling(left.nodes(), |node| left.degree(node) + right.degree(node));
                [order.clone(), order]
            } else {
                both(signal.threads(), || left.by_falling_degree(), || right.by_falling_degree())
                    .into()
            };
            Ok((self.renumbered([&orders[0], &orders[1]], signal.threads()), orders))
        })
    }

    /// How many of the first left nodes to keep as bit rows, if only they are dense enough, and
    /// they hold most edges. That is so for many graphs of ratings, numbered by falling degree.
    pub fn dense_head(&self) -> Option<u32> {
        let n_right = self.right().len();
        let is_dense = |&degree: &u32| degree as usize * BITS_A_HUB_EDGE >= n_right;
        let affordable = self.n_entries() * HUB_BITS_AN_EDGE / n_right.max(1);
        let hubs =
            self.left.degrees().take(affordable).take_while(is_dense).count() as u32 / 64 * 64;
        let is_worth_it = 2 * self.left.of_first(hubs).len() > self.n_entries();
        (self.kind == Kind::Bipartite && is_worth_it).then_some(hubs)
    }

    /// The same graph with node `order[i]` of each side renumbered to `i`.
    fn renumbered(&self, [left, right]: [&[u32]; 2], threads: usize) -> Self {
        let new_left = || self.left.renumbered(self.right(), [left, right]);
        let (left, right) = match &self.right {
            Some(lists) => {
                both(threads, new_left, || Some(lists.renumbered(&self.left, [right, left])))
            }
            None => (new_left(), None),
        };
        Self { kind: self.kind, left, right }
    }

    /// The same, for the left nodes. In a bipartite graph, the right ones keep their numbers.
    pub(crate) fn with_left_order(&self, order: &[u32]) -> Self {
        if self.kind.is_one_mode() {
            self.renumbered([order; 2], 1)
        } else {
            let left = self.left.picked(order);
            Self { kind: self.kind, right: Some(left.transposed(self.right().len())), left }
        }
    }
}

/// The left side's (node, neighbour) entries. Sorted edges give each node its neighbours in order.
pub(crate) fn entries_of(
    kind: Kind,
    edges: impl Iterator<Item = [u32; 2]> + Clone,
) -> impl Iterator<Item = (u32, u32)> + Clone {
    let reversed = (kind == Kind::Undirected).then(|| edges.clone().map(|[a, b]| (b, a)));
    reversed.into_iter().flatten().chain(edges.map(|[a, b]| (a, b)))
}

/// The reverse of `entries_of`.
pub(crate) fn edges_of(kind: Kind, left: &Lists) -> impl Iterator<Item = [u32; 2]> {
    left.entries().filter(move |(a, b)| kind != Kind::Undirected || a < b).map(<[u32; 2]>::from)
}

/// `nodes` by falling degree, and in their own order where degrees are equal.
fn falling(nodes: impl Iterator<Item = u32> + Clone, degree: impl Fn(u32) -> u32) -> Vec<u32> {
    let degrees = nodes.clone().map(&degree);
    let mut order = vec![0; nodes.clone().count()];
    let ranks = ranks(&degree_classes(degrees.clone()), degrees);
    ranks.zip(nodes).for_each(|(rank, node)| order[rank as usize] = node);
    order
}

/// The same by a first degree, then by a second.
fn falling_by_two(nodes: Range<u32>, degrees: impl Fn(u32) -> (u32, u32)) -> Vec<u32> {
    falling(falling(nodes, |node| degrees(node).1).iter().copied(), |node| degrees(node).0)
}

/// The place of each node in `order`.
pub(crate) fn inverse(order: &[u32]) -> Vec<u32> {
    let mut places = vec![0; order.len()];
    (0..).zip(order).for_each(|(place, &node)| places[node as usize] = place);
    places
}

pub(crate) fn check_nodes(ids: impl Iterator<Item = u32>, nodes: usize) -> Result<()> {
    match ids.max() {
        Some(node) if node as usize >= nodes => Err(Error::NoSuchNode { node, nodes }),
        _ => Ok(()),
    }
}
