//! Co-occurrence: how many neighbours a left node shares with each left node before it.
//!
//! Both kernels are fastest with the left nodes in order of falling degree, because the longest
//! lists then meet the fewest partners. They give the same counts, so the choice is free.

pub(crate) mod adding;
mod classes;
mod ordered;
mod overlap;
mod wedges;

use fearless_simd::{Level, dispatch, prelude::*, u32x16};

use crate::graph::{Adjacency, BitRows, Graph, Kind, Lists};
use crate::simd::{LANES, lane_numbers};
pub(crate) use classes::Classes;
pub use ordered::Ordered;
pub(crate) use ordered::Strip;
pub(crate) use overlap::Overlap;
use wedges::WedgeCounter;

/// Rough costs in quarters of a nanosecond, from `cargo bench`.
const WEDGE_COST: u64 = 4;
const ADDED_BLOCK_COST: u64 = 3;
const UNPACKED_BLOCK_COST: u64 = 300;
/// Bit rows may take this much memory an edge, or `SMALL_MATRIX_BYTES` in all.
const MATRIX_BYTES_PER_EDGE: usize = 32;
const SMALL_MATRIX_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Add up the bit rows of the node's neighbours.
    Adding,
    /// Walk every path of length two.
    Wedges,
}

impl Kernel {
    /// The cheaper kernel for all pairs among the first `counted` left nodes, and its cost.
    pub fn cheapest(graph: &Graph, counted: u32) -> (Self, u64) {
        let blocks = |node: u32| u64::from(node).div_ceil(adding::BLOCK_BITS as u64);
        let block_cost =
            |node| u64::from(graph.left().degree(node)) * ADDED_BLOCK_COST + UNPACKED_BLOCK_COST;
        let adding: u64 = (0..counted).map(|node| blocks(node) * block_cost(node)).sum();
        let wedges = wedges_among(graph.right(), counted).saturating_mul(WEDGE_COST);
        let fits = BitRows::bytes(graph.right().len(), counted as usize)
            <= SMALL_MATRIX_BYTES.max(MATRIX_BYTES_PER_EDGE * graph.n_entries());
        if fits && adding < wedges { (Self::Adding, adding) } else { (Self::Wedges, wedges) }
    }
}

/// The sum of the co-occurrences of all pairs among the first `counted` left nodes.
pub(crate) fn wedges_among(right: &Lists, counted: u32) -> u64 {
    let degree = |node| right.of(node).partition_point(|&left| left < counted) as u64;
    right.nodes().map(degree).map(|degree| degree * degree.saturating_sub(1) / 2).sum()
}

/// Lays a right side out for a kernel. Bit rows always stay as they are, and are added.
pub struct Layout {
    kernel: Kernel,
    kind: Kind,
    counted: u32,
    /// Present once lists have become bit rows.
    bits: Option<BitRows>,
    /// Present once the lists of an undirected graph, which come in any order, have been sorted.
    sorted: Option<Lists>,
}

impl Layout {
    pub fn new(kernel: Kernel, kind: Kind, counted: u32) -> Self {
        Self { kernel, kind, counted, bits: None, sorted: None }
    }

    pub fn load(&mut self, right: Adjacency) {
        let Adjacency::Lists(lists) = right else { return };
        if self.kernel == Kernel::Adding {
            let zeros = || BitRows::zeros(lists.len(), self.counted as usize);
            let counted = lists.entries().filter(|&(_, left)| left < self.counted);
            self.bits.get_or_insert_with(zeros).refill(counted);
        } else if self.kind == Kind::Undirected {
            self.sorted = Some(lists.transposed_head(self.counted, lists.len()));
        }
    }

    /// What to count on, given the side that was loaded.
    pub fn of<'a>(&'a self, right: Adjacency<'a>) -> Adjacency<'a> {
        let sorted = self.sorted.as_ref().map_or(right, Adjacency::Lists);
        self.bits.as_ref().map_or(sorted, Adjacency::Bits)
    }
}

/// The partners that share a neighbour with one node, in any order, and how many each shares.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub partners: &'a [u32],
    pub counts: &'a [u32],
}

impl<'a> Row<'a> {
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = (u32, u32)> + 'a {
        self.partners.iter().copied().zip(self.counts.iter().copied())
    }
}

/// A row in the form that its kernel finds it.
pub enum Counts<'a> {
    /// The count of each partner, zeros too, filled up with zeros to whole vectors.
    Dense(&'a [[u32; LANES]]),
    Sparse(Row<'a>),
}

/// The memory that counting needs, reused from row to row.
pub struct Counter {
    level: Level,
    partners: Vec<u32>,
    counts: Vec<u32>,
    wedges: WedgeCounter,
}

impl Counter {
    pub fn new(level: Level, n_left: usize) -> Self {
        let padded = n_left + adding::BLOCK_BITS;
        let wedges = WedgeCounter::new(n_left);
        Self { level, partners: vec![0; padded], counts: vec![0; padded], wedges }
    }

    /// Counts how often each left node below `before` is adjacent to one of `neighbors`.
    pub fn counts(&mut self, right: Adjacency, neighbors: &[u32], before: u32) -> Counts<'_> {
        let (partners, counts) = (&mut self.partners[..], &mut self.counts[..]);
        match right {
            Adjacency::Bits(rows) => {
                dispatch!(self.level, simd => adding::count(simd, rows, neighbors, before, counts));
                counts[before as usize..][..LANES].fill(0);
                Counts::Dense(&counts.as_chunks().0[..(before as usize).div_ceil(LANES)])
            }
            Adjacency::Lists(lists) => {
                let found = dispatch!(self.level, simd => {
                    self.wedges.count(simd, lists, neighbors, before, partners, counts)
                });
                Counts::Sparse(Row { partners: &partners[..found], counts: &counts[..found] })
            }
        }
    }

    /// The same counts, always without the zeros.
    pub fn row(&mut self, right: Adjacency, neighbors: &[u32], before: u32) -> Row<'_> {
        let found = match self.counts(right, neighbors, before) {
            Counts::Sparse(row) => row.counts.len(),
            Counts::Dense(_) => dispatch!(self.level, simd => self.drop_zeros(simd, before)),
        };
        Row { partners: &self.partners[..found], counts: &self.counts[..found] }
    }

    #[inline(always)]
    fn drop_zeros<S: Simd>(&mut self, simd: S, before: u32) -> usize {
        let (partners, counts) = (&mut self.partners[..], &mut self.counts[..]);
        let lanes = lane_numbers(simd);
        let mut found = 0;
        for first in (0..before).step_by(LANES) {
            let some = u32x16::from_slice(simd, &counts[first as usize..][..LANES]);
            let kept = some.simd_gt(0);
            some.compress(kept).store_slice(&mut counts[found..][..LANES]);
            (lanes + first).compress(kept).store_slice(&mut partners[found..][..LANES]);
            found += kept.to_bitmask().count_ones() as usize;
        }
        found
    }
}
