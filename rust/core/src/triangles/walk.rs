//! Every triangle, once: a tail, one of its heads as the pivot, and a head of both.
//!
//! Most lists are short, and a loop over each would mispredict its end. So several tails mark their
//! heads at once, each in bits of its own, the pivots' lists are copied end to end with whole
//! vectors, and one long loop tests them against the marks.

use std::ops::Range;

use fearless_simd::{prelude::*, u32x16};

use super::oriented::Oriented;
use crate::simd::{LANES, first_lanes, load_block};

/// Each has two bits of a mark.
const TAILS_A_BATCH: usize = 16;
/// Room for this many fits the first cache.
const CANDIDATES: usize = 2048;
/// An origin's low bits are the shift to its tail's bits of a mark, and the rest number its pivot.
const SHIFT_BITS: u32 = 5;

pub(super) struct Triangle {
    /// The tail, the pivot and their common head: by rising degree.
    pub nodes: [u32; 3],
    /// From the tail to the pivot, from the tail to the head, and from the pivot to the head.
    pub tags: [u32; 3],
}

/// Entries of lists, each with the shift to its tail's bits of a mark.
#[derive(Default)]
struct Entries {
    entries: Vec<u32>,
    shifts: Vec<u32>,
    len: usize,
}

impl Entries {
    fn clear_for(&mut self, most: usize) {
        self.len = 0;
        if self.entries.len() < most + LANES {
            self.entries.resize(most + LANES, 0);
            self.shifts.resize(most + LANES, 0);
        }
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, entries: u32x16<S>, shifts: u32x16<S>, count: usize) {
        entries.store_slice(&mut self.entries[self.len..][..LANES]);
        shifts.store_slice(&mut self.shifts[self.len..][..LANES]);
        self.len += count;
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        self.entries[..self.len].iter().copied().zip(self.shifts.iter().copied())
    }
}

struct Candidates {
    entries: [u32; CANDIDATES],
    origins: [u32; CANDIDATES],
    hits: [u16; CANDIDATES],
}

pub(super) struct Walker<'a, const TAG: u32> {
    graph: &'a Oriented<TAG>,
    marks: Vec<u32>,
    marked: Entries,
    pivots: Entries,
    candidates: Box<Candidates>,
}

impl<'a, const TAG: u32> Walker<'a, TAG> {
    const TAG_MASK: u32 = (1 << TAG) - 1;

    pub fn new(graph: &'a Oriented<TAG>) -> Self {
        Self {
            graph,
            marks: vec![0; graph.len().next_power_of_two()],
            marked: Entries::default(),
            pivots: Entries::default(),
            candidates: Box::new(Candidates { entries: [0; _], origins: [0; _], hits: [0; _] }),
        }
    }

    /// Visits the triangles of some tails, but for those whose pivot is among the first `hubs`.
    /// Tags, if there are any, are not 0.
    #[inline(always)]
    pub fn walk<S: Simd>(
        &mut self,
        simd: S,
        tails: Range<u32>,
        hubs: u32,
        mut visit: impl FnMut(Triangle),
    ) {
        for first in (tails.start.max(hubs)..tails.end).step_by(TAILS_A_BATCH) {
            self.collect(simd, first..tails.end.min(first + TAILS_A_BATCH as u32), hubs);
            for (entry, shift) in self.marked.iter() {
                self.marks[(entry >> TAG) as usize] |= (entry & Self::TAG_MASK).max(1) << shift;
            }
            let (heads, mut held) = (&self.graph.heads, 0);
            for number in 0..self.pivots.len {
                let span = heads.span(self.pivots.entries[number] >> TAG);
                let origin = (number as u32) << SHIFT_BITS | self.pivots.shifts[number];
                let mut start = span.start;
                loop {
                    if held > CANDIDATES - LANES {
                        self.test(first, std::mem::take(&mut held), &mut visit);
                    }
                    let Candidates { entries, origins, .. } = &mut *self.candidates;
                    load_block(simd, heads.all(), start).store_slice(&mut entries[held..][..LANES]);
                    u32x16::splat(simd, origin).store_slice(&mut origins[held..][..LANES]);
                    held += LANES.min(span.end - start);
                    start += LANES;
                    if start >= span.end {
                        break;
                    }
                }
            }
            self.test(first, held, &mut visit);
            self.marked.iter().for_each(|(entry, _)| self.marks[(entry >> TAG) as usize] = 0);
        }
    }

    #[inline(always)]
    fn collect<S: Simd>(&mut self, simd: S, tails: Range<u32>, hubs: u32) {
        let heads = &self.graph.heads;
        let most = heads.span(tails.end - 1).end - heads.span(tails.start).start;
        self.marked.clear_for(most);
        self.pivots.clear_for(most);
        for (tail, shift) in tails.zip((0..).step_by(2)) {
            let (span, shifts) = (heads.span(tail), u32x16::splat(simd, shift));
            let (mut start, marked, pivots) = (span.start, self.marked.len, self.pivots.len);
            loop {
                let (block, count) = (load_block(simd, heads.all(), start), span.end - start);
                let is_pivot = block.simd_ge(hubs << TAG) & first_lanes(simd, count);
                self.marked.push(block, shifts, count.min(LANES));
                let n_pivots = is_pivot.to_bitmask().count_ones() as usize;
                self.pivots.push(block.compress(is_pivot), shifts, n_pivots);
                start += LANES;
                if start >= span.end {
                    break;
                }
            }
            let is_idle = (span.len() < 2) | (self.pivots.len == pivots);
            self.marked.len = std::hint::select_unpredictable(is_idle, marked, self.marked.len);
            self.pivots.len = std::hint::select_unpredictable(is_idle, pivots, self.pivots.len);
        }
    }

    #[inline(always)]
    fn test(&mut self, first_tail: u32, held: usize, visit: &mut impl FnMut(Triangle)) {
        let Candidates { entries, origins, hits } = &mut *self.candidates;
        // Masking with a power of two, less one, stands in for a bounds check.
        let mask = self.marks.len() - 1;
        let marks = &self.marks[..=mask];
        let mark = |place: usize| {
            marks[(entries[place] >> TAG) as usize & mask].wrapping_shr(origins[place]) & 3
        };
        let mut found = 0;
        for place in 0..held.min(CANDIDATES) {
            hits[found % CANDIDATES] = place as u16;
            found += if TAG == 0 { mark(place) as usize } else { usize::from(mark(place) != 0) };
        }
        for &place in &hits[..found] {
            let place = usize::from(place) % CANDIDATES;
            let (head, origin) = (entries[place], origins[place]);
            let pivot = self.pivots.entries[(origin >> SHIFT_BITS) as usize];
            visit(Triangle {
                nodes: [first_tail + origin % u32::BITS / 2, pivot >> TAG, head >> TAG],
                tags: [pivot & Self::TAG_MASK, mark(place), head & Self::TAG_MASK],
            });
        }
    }
}
