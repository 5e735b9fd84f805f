//! Transposition of lists, which also sorts them.
//!
//! Each thread fills one range of the target's nodes, and so writes to memory of its own. It sifts
//! all entries for those in its range, a vector at a time, and then places them in a flat loop:
//! with no branch on the length of a list, many cache misses overlap.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};

use super::Lists;
use crate::runner::side_by_side;
use crate::simd::{LANES, first_lanes, load_block};

/// Every thread reads all entries, so more than this many gain nothing.
const MOST_THREADS: usize = 8;
const BATCH: usize = 1024;

/// The lists of the nodes from `first_node` on.
pub(super) struct Part<'a> {
    pub first_node: u32,
    pub first_slot: u32,
    /// Each node's next slot, counted from the start of all lists.
    pub cursors: &'a mut [u32],
    pub slots: &'a mut [u32],
}

impl Lists {
    /// Overwrites these lists with the sorted transpose of `source`, which has the same degrees.
    pub(crate) fn transpose_from(&mut self, source: &Self, level: Level, threads: usize) {
        let fill = |part: &mut Part| dispatch!(level, simd => part.fill(simd, source));
        if threads == 1 {
            fill(&mut self.rewound());
        } else {
            side_by_side(&mut self.rewound().split(threads.min(MOST_THREADS)), fill);
        }
    }
}

impl Part<'_> {
    /// Cuts the whole into parts with about as many entries each.
    fn split(mut self, count: usize) -> Vec<Self> {
        let mut parts = Vec::with_capacity(count);
        for to_come in (2..=count).rev() {
            let goal = self.first_slot + (self.slots.len() / to_come) as u32;
            let nodes = self.cursors.partition_point(|&start| start < goal);
            let length = self
                .cursors
                .get(nodes)
                .map_or(self.slots.len(), |start| (start - self.first_slot) as usize);
            let cursors = self.cursors.split_off_mut(..nodes).expect("found among them");
            let slots = self.slots.split_off_mut(..length).expect("a start lies within them");
            parts.push(Self { cursors, slots, ..self });
            self.first_node += nodes as u32;
            self.first_slot += length as u32;
        }
        parts.push(self);
        parts
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, source: &Lists) {
        let (mut nodes, mut neighbors) = ([0; BATCH + LANES], [0; BATCH + LANES]);
        let mut sifted = 0;
        for neighbor in source.nodes() {
            let span = source.span(neighbor);
            for start in span.clone().step_by(LANES) {
                let block = load_block(simd, source.all(), start) - self.first_node;
                let ours =
                    block.simd_lt(self.cursors.len() as u32) & first_lanes(simd, span.end - start);
                block.compress(ours).store_slice(&mut nodes[sifted..][..LANES]);
                u32x16::splat(simd, neighbor).store_slice(&mut neighbors[sifted..][..LANES]);
                sifted += ours.to_bitmask().count_ones() as usize;
                if sifted > BATCH {
                    self.place(&nodes[..std::mem::take(&mut sifted)], &neighbors);
                }
            }
        }
        self.place(&nodes[..sifted], &neighbors);
    }

    #[inline(never)]
    fn place(&mut self, nodes: &[u32], neighbors: &[u32]) {
        let (cursors, slots, first_slot) = (&mut *self.cursors, &mut *self.slots, self.first_slot);
        for (&node, &neighbor) in nodes.iter().zip(neighbors) {
            let cursor = &mut cursors[node as usize];
            slots[(*cursor - first_slot) as usize] = neighbor;
            *cursor += 1;
        }
    }
}
