//! Transposition of lists, which also sorts them.
//!
//! While the target fits in the cache, each entry goes straight to its place. Otherwise entries are
//! first dealt into bins, each for one range of the target's nodes, and then placed bin by bin.
//! That takes twice the steps, but misses no cache, and threads share both passes.

use std::sync::Mutex;

use super::Lists;
use crate::runner::{lock, side_by_side};
use crate::simd::prefetch;

/// Beyond both of these, placing entries directly misses the cache more often than not.
const CACHED_NODES: usize = 200_000;
const CACHED_ENTRIES: usize = 4_000_000;
/// With fewer threads, two passes take longer than one.
const THREADS_FOR_BINS: usize = 3;
const BINS: usize = 256;

/// For each thread that has taken part, its bins of (node, neighbour).
#[derive(Clone, Default)]
pub(crate) struct Scatterer(Vec<Vec<Vec<(u32, u32)>>>);

impl Scatterer {
    /// Overwrites `target` with the transpose of `source`, which has the same degrees.
    pub fn transpose(&mut self, threads: usize, source: &Lists, target: &mut Lists) {
        let is_cached = target.len() <= CACHED_NODES || target.n_entries() <= CACHED_ENTRIES;
        if is_cached && threads < THREADS_FOR_BINS {
            return target.refill(source.reversed_entries(source.nodes()));
        }
        let shift = target.len().div_ceil(BINS).next_power_of_two().ilog2();
        self.0.resize_with(threads.max(self.0.len()), || vec![Vec::new(); BINS]);

        let mut shares: Vec<_> = self.0[..threads].iter_mut().enumerate().collect();
        side_by_side(&mut shares, |(thread, bins)| {
            let bound = |thread| source.n_entries() * thread / threads;
            bins.iter_mut().for_each(Vec::clear);
            source
                .reversed_entries(source.nodes_within(bound(*thread)..bound(*thread + 1)))
                .for_each(|entry| {
                    let bin = &mut bins[entry.0 as usize >> shift];
                    prefetch(bin.as_ptr().wrapping_add(bin.len() + 16));
                    bin.push(entry);
                });
        });

        let mut rest = target.rewound();
        let parts = Mutex::new((0..BINS).map(|bin| (bin, rest.split_off(1 << shift))));
        side_by_side(&mut vec![(); threads], |()| {
            for (bin, mut part) in std::iter::from_fn(|| lock(&parts).next()) {
                self.0[..threads].iter().for_each(|bins| part.fill(bins[bin].iter().copied()));
            }
        });
    }
}

/// The lists of the nodes from `first_node` on, ready to be filled.
pub(super) struct Part<'a> {
    pub first_node: u32,
    pub first_slot: u32,
    /// Each node's next slot, counted from the start of all lists.
    pub cursors: &'a mut [u32],
    pub slots: &'a mut [u32],
}

impl Part<'_> {
    /// Appends each (node, neighbour) to its list.
    #[inline(always)]
    pub fn fill(&mut self, entries: impl Iterator<Item = (u32, u32)>) {
        let (cursors, slots) = (&mut *self.cursors, &mut *self.slots);
        let (first_node, first_slot) = (self.first_node, self.first_slot);
        entries.for_each(move |(node, neighbor)| {
            let cursor = &mut cursors[(node - first_node) as usize];
            let slot = std::mem::replace(cursor, *cursor + 1);
            slots[(slot - first_slot) as usize] = neighbor;
        });
    }

    /// Takes away the first `nodes` nodes, or all that are left.
    fn split_off(&mut self, nodes: usize) -> Self {
        let next_start = self.cursors.get(nodes).map(|start| (start - self.first_slot) as usize);
        let (nodes, length) =
            (nodes.min(self.cursors.len()), next_start.unwrap_or(self.slots.len()));
        let cursors = self.cursors.split_off_mut(..nodes).expect("there are as many");
        let slots = self.slots.split_off_mut(..length).expect("a start lies within the slots");
        let head = Self { cursors, slots, ..*self };
        self.first_node += nodes as u32;
        self.first_slot += length as u32;
        head
    }
}
