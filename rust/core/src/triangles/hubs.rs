//! The triangles with two or three hubs, counted for each node without visiting them.
//!
//! The edges among the hubs form a bit matrix. Adding the rows of a tail's hubs gives, in the
//! column of each of them, its triangles with that tail. Only blocks with such a column are added.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::oriented::Oriented;
use crate::count::adding::{Addends, BLOCK_BITS, Planes};
use crate::graph::{BitRows, Lists};
use crate::simd::{LANES, first_lanes, load_block};

/// Such a matrix takes 8 MiB. A larger one misses the cache, and loses as much as it gains.
const MOST_BLOCKS: usize = 16;
const MATRIX_BYTES_AN_EDGE: usize = 4;
/// Up to this many hubs of a tail, testing their pairs is quicker than adding their rows.
const FEW_HUBS: usize = 12;

pub(super) struct Hubs<'a> {
    heads: &'a Lists,
    len: u32,
    rows: BitRows,
}

impl<'a> Hubs<'a> {
    pub fn new(graph: &'a Oriented<0>) -> Self {
        let heads = &graph.heads;
        let entries_before =
            |block| heads.of_first(graph.len().min(block * BLOCK_BITS) as u32).len();
        let fits = |&blocks: &usize| {
            (blocks * BLOCK_BITS).pow(2) / 8 <= MATRIX_BYTES_AN_EDGE * heads.n_entries()
        };
        // A node makes a good hub if its list has more entries than its row would have blocks.
        let pays = |&blocks: &usize| {
            entries_before(blocks) - entries_before(blocks - 1) >= blocks * BLOCK_BITS
        };
        let columns = BLOCK_BITS * (1..=MOST_BLOCKS).filter(fits).rfind(pays).unwrap_or(0);
        let len = graph.len().min(columns) as u32;
        let mut rows = BitRows::zeros(len as usize, columns);
        let both_ways =
            |tail| heads.of(tail).iter().flat_map(move |&head| [(tail, head), (head, tail)]);
        rows.insert((0..len).flat_map(both_ways));
        Self { heads, len, rows }
    }

    pub fn len(&self) -> u32 {
        self.len
    }
}

pub(super) struct HubCounter<'a> {
    hubs: &'a Hubs<'a>,
    of_tail: Vec<u32>,
    sums: Vec<Planes>,
}

impl<'a> HubCounter<'a> {
    pub fn new(hubs: &'a Hubs) -> Self {
        let len = hubs.len as usize;
        Self {
            hubs,
            of_tail: vec![0; len + LANES],
            sums: vec![[[0; _]; _]; len.div_ceil(BLOCK_BITS)],
        }
    }

    /// Adds the triangles of some tails, with a hub as their pivot, to the counts of their nodes.
    #[inline(always)]
    pub fn count<S: Simd>(&mut self, simd: S, tails: Range<u32>, counts: &mut [u64]) {
        let Hubs { heads, len, rows } = self.hubs;
        for tail in tails {
            let (span, mut found) = (heads.span(tail), 0);
            for start in span.clone().step_by(LANES) {
                let block = load_block(simd, heads.all(), start);
                let is_hub = block.simd_lt(*len) & first_lanes(simd, span.end - start);
                block.compress(is_hub).store_slice(&mut self.of_tail[found..][..LANES]);
                found += is_hub.to_bitmask().count_ones() as usize;
            }
            let hubs = &self.of_tail[..found];
            if found > FEW_HUBS {
                counts[tail as usize] += by_adding(simd, rows, hubs, &mut self.sums, counts);
            } else if found > 1 {
                counts[tail as usize] += by_pairs(rows, hubs, counts);
            }
        }
    }
}

/// Adds to each hub's count its edges to the others, and returns the edges among them all.
#[inline(always)]
fn by_adding<S: Simd>(
    simd: S,
    rows: &BitRows,
    hubs: &[u32],
    sums: &mut [Planes],
    counts: &mut [u64],
) -> u64 {
    let addends = Addends::new(rows, hubs);
    let mut blocks =
        hubs.iter().fold(0u64, |blocks, &hub| blocks | 1 << (hub as usize / BLOCK_BITS));
    while blocks != 0 {
        let block = blocks.trailing_zeros() as usize;
        addends.add(simd, block, &mut sums[block]);
        blocks &= blocks - 1;
    }
    let mut ends = 0;
    for &hub in hubs {
        let (block, column) = (hub as usize / BLOCK_BITS, hub as usize % BLOCK_BITS);
        let digit = |plane: &[u64; 8]| plane[column / 64] >> (column % 64) & 1;
        let edges =
            sums[block][..addends.depth()].iter().rfold(0, |sum, plane| 2 * sum + digit(plane));
        counts[hub as usize] += edges;
        ends += edges;
    }
    ends / 2
}

/// The same, by testing every pair.
#[inline(always)]
fn by_pairs(rows: &BitRows, hubs: &[u32], counts: &mut [u64]) -> u64 {
    let mut all = 0;
    for (place, &hub) in hubs.iter().enumerate().skip(1) {
        let mut edges = 0;
        for &other in &hubs[..place] {
            let is_edge = rows.bit(hub, other);
            counts[other as usize] += is_edge;
            edges += is_edge;
        }
        counts[hub as usize] += edges;
        all += edges;
    }
    all
}
