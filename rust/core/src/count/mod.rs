//! Co-occurrence: how many neighbours a left node shares with each left node before it.
//!
//! Both kernels are fastest with the left nodes in order of falling degree, because the longest
//! lists then meet the fewest partners. They give the same counts, so the choice is free.

pub(crate) mod adding;
mod band;
mod classes;
mod giants;
mod ordered;
mod overlap;
mod wedges;

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*, u32x16};

use crate::Result;
use crate::graph::{Adjacency, BitRows, Graph, Kind, Lists};
use crate::simd::{LANES, lane_numbers};
use band::Band;
pub(crate) use classes::Classes;
pub use ordered::Ordered;
pub(crate) use ordered::{RowCounter, Strip};
pub(crate) use overlap::Overlap;
use wedges::WedgeCounter;

/// Rough costs in quarters of a nanosecond, from `cargo bench`.
const WEDGE_COST: u64 = 4;
const ADDED_BLOCK_COST: u64 = 3;
const UNPACKED_BLOCK_COST: u64 = 300;
/// Bit rows may take this much memory an edge, or `SMALL_MATRIX_BYTES` in all.
const MATRIX_BYTES_PER_EDGE: usize = 32;
const SMALL_MATRIX_BYTES: usize = 16 << 20;
/// Beyond this size, only the hubs get bits, if there are any.
const ROOMY_MATRIX_BYTES: usize = 128 << 20;
/// Threads share the rows of a sample in runs of this many nodes.
pub(crate) const BAND_NODES: usize = 2 * adding::BLOCK_BITS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Add up the bit rows of the node's neighbours.
    Adding,
    /// Walk every path of length two.
    Wedges,
    /// Add for this many first partners, and walk to the others.
    Mixed(u32),
}

impl Kernel {
    /// The cheaper kernel for all pairs among the first `counted` left nodes, and its cost.
    /// The first `skipped` right nodes are no part of it.
    pub fn cheapest(graph: &Graph, counted: u32, skipped: u32) -> (Self, u64) {
        let blocks = |node: u32| u64::from(node).div_ceil(adding::BLOCK_BITS as u64);
        let block_cost =
            |node| u64::from(graph.left().degree(node)) * ADDED_BLOCK_COST + UNPACKED_BLOCK_COST;
        let adding: u64 = (0..counted).map(|node| blocks(node) * block_cost(node)).sum();
        let wedges = wedges_among(graph.right(), counted, skipped).saturating_mul(WEDGE_COST);
        let bytes = BitRows::bytes(graph.right().len(), counted as usize);
        let fits = bytes <= SMALL_MATRIX_BYTES.max(MATRIX_BYTES_PER_EDGE * graph.n_entries());
        match graph.dense_head() {
            Some(hubs) if bytes > ROOMY_MATRIX_BYTES && hubs < counted => {
                (Self::Mixed(hubs), adding.min(wedges))
            }
            _ if fits && adding < wedges => (Self::Adding, adding),
            _ => (Self::Wedges, wedges),
        }
    }
}

/// The sum of those co-occurrences.
pub(crate) fn wedges_among(right: &Lists, counted: u32, skipped: u32) -> u64 {
    let degree = |node| match right.of(node) {
        list @ [.., last] if *last >= counted => {
            list.partition_point(|&left| left < counted) as u64
        }
        list => list.len() as u64,
    };
    let degrees = right.nodes().skip(skipped as usize).map(degree);
    degrees.map(|degree| degree * degree.saturating_sub(1) / 2).sum()
}

/// Lays a right side out for a kernel. Bit rows always stay as they are, and are added.
pub struct Layout {
    kernel: Kernel,
    kind: Kind,
    counted: u32,
    /// Present once lists have become bit rows.
    bits: Option<BitRows>,
    /// The sorted lists of an undirected graph, which come in any order, or those beside the bits.
    sorted: Option<Lists>,
}

impl Layout {
    pub fn new(kernel: Kernel, kind: Kind, counted: u32) -> Self {
        Self { kernel, kind, counted, bits: None, sorted: None }
    }

    pub fn load(&mut self, right: Adjacency) {
        let Adjacency::Lists(lists) = right else { return };
        let mut load_bits = |columns: u32| {
            let zeros = || BitRows::zeros(lists.len(), columns as usize);
            let entries = lists.entries().filter(|&(_, left)| left < columns);
            self.bits.get_or_insert_with(zeros).refill(entries);
        };
        match self.kernel {
            Kernel::Adding => load_bits(self.counted),
            Kernel::Mixed(hubs) => {
                load_bits(hubs);
                let mut rest = Lists::with_room(lists.len(), 0);
                for list in lists.nodes().map(|node| lists.of(node)) {
                    rest.push(&list[list.partition_point(|&left| left < hubs)..]);
                }
                self.sorted = Some(rest);
            }
            Kernel::Wedges if self.kind == Kind::Undirected => {
                self.sorted = Some(lists.transposed_head(self.counted, lists.len()));
            }
            Kernel::Wedges => {}
        }
    }

    /// What to count on, given the side that was loaded.
    pub fn of<'a>(&'a self, right: Adjacency<'a>) -> Adjacency<'a> {
        match (&self.bits, &self.sorted) {
            (Some(rows), Some(lists)) => Adjacency::Mixed(rows, lists),
            (Some(rows), None) => Adjacency::Bits(rows),
            (None, sorted) => sorted.as_ref().map_or(right, Adjacency::Lists),
        }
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
    pub fn iter(self) -> impl Iterator<Item = (u32, u32)> + Clone + 'a {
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
    band: Band,
    neighbors: Vec<u32>,
}

impl Counter {
    pub fn new(level: Level, n_left: usize) -> Self {
        let padded = n_left + adding::BLOCK_BITS;
        let wedges = WedgeCounter::new(n_left);
        Self {
            level,
            partners: vec![0; padded],
            counts: vec![0; padded],
            wedges,
            band: Band::default(),
            neighbors: Vec::new(),
        }
    }

    /// Counts how often each left node below `before` is adjacent to one of `neighbors`.
    pub fn counts(&mut self, right: Adjacency, neighbors: &[u32], before: u32) -> Counts<'_> {
        let (rows, lists) = right.parts();
        let mut found = 0;
        if let Some(rows) = rows {
            let (added, counts) = (before.min(rows.n_columns()), &mut self.counts[..]);
            if rows.outgrows_cache() {
                dispatch!(self.level, simd => {
                    self.band.add_one(simd, rows, neighbors, added);
                    self.band.unpack(simd, 0, added, counts);
                });
            } else {
                dispatch!(self.level, simd => adding::count(simd, rows, neighbors, added, counts));
            }
            if added == before {
                return self.dense(before);
            }
            counts[added as usize..][..LANES].fill(0);
            found = dispatch!(self.level, simd => self.drop_zeros(simd, added));
        }
        if let Some(lists) = lists {
            let (partners, counts) = (&mut self.partners[found..], &mut self.counts[found..]);
            found += dispatch!(self.level, simd => {
                self.wedges.count(simd, lists, neighbors, before, partners, counts)
            });
        }
        Counts::Sparse(Row { partners: &self.partners[..found], counts: &self.counts[..found] })
    }

    /// Gives `visit` each of `nodes` in turn, and its counts with the nodes before it.
    pub fn visit_rows(
        &mut self,
        [left, right]: [Adjacency; 2],
        mut nodes: Range<u32>,
        mut visit: impl FnMut(u32, Counts) -> Result<()>,
    ) -> Result<()> {
        let level = self.level;
        if let (Some(left), Some(right)) = (left.parts().0, right.parts().0)
            && right.outgrows_cache()
            && nodes.start < right.n_columns()
        {
            let band = nodes.start..nodes.end.min(right.n_columns());
            nodes.start = band.end;
            dispatch!(level, simd => self.band.add(simd, [left, right], band.clone()));
            for (place, node) in band.enumerate() {
                dispatch!(level, simd => self.band.unpack(simd, place, node, &mut self.counts));
                visit(node, self.dense(node))?;
            }
        }
        let mut buffer = std::mem::take(&mut self.neighbors);
        for node in nodes {
            visit(node, self.counts(right, left.neighbors(level, node, &mut buffer), node))?;
        }
        self.neighbors = buffer;
        Ok(())
    }

    fn dense(&mut self, before: u32) -> Counts<'_> {
        self.counts[before as usize..][..LANES].fill(0);
        Counts::Dense(&self.counts.as_chunks().0[..(before as usize).div_ceil(LANES)])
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
