//! The trade on lists in any order.
//!
//! As many neighbours leave one node as leave the other, so a trade is a set of swaps. Choosing
//! them only reads the lists, which lets threads share a round. No branch depends on a neighbour.

use std::ops::Range;

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::deal::{Deal, deal_word};
use crate::graph::{Lists, NOBODY};
use crate::random::Random;
use crate::simd::{LANES, deposit, first_lanes, lane_numbers, load_block};

/// If a list is this short, comparing all with all is quicker than a table.
const SHORT: usize = 2 * LANES;

#[derive(Clone)]
pub(super) struct HashedTrader {
    /// All clear between trades.
    marks: Vec<bool>,
    /// For each block of the first list and then of the second, the lanes that are dealt.
    dealt: Vec<u16>,
    deal: Deal,
    swaps: Swaps,
}

#[derive(Clone, Default)]
struct Swaps {
    /// The slots that the first and the second node give up. They grow in step.
    slots: [Vec<u32>; 2],
    len: usize,
}

impl HashedTrader {
    /// A trader for lists of neighbours below `nodes`.
    pub fn new(nodes: usize) -> Self {
        let (marks, dealt) = (vec![false; nodes], vec![0; 2 * nodes.div_ceil(LANES)]);
        Self { marks, dealt, deal: Deal::new(nodes), swaps: Swaps::default() }
    }

    /// The slots to swap for all trades that were chosen since the last call.
    #[inline(always)]
    pub fn take_swaps(&mut self) -> impl Iterator<Item = [usize; 2]> + Clone {
        let (len, [firsts, seconds]) = (std::mem::take(&mut self.swaps.len), &self.swaps.slots);
        firsts[..len].iter().zip(&seconds[..len]).map(|(&a, &b)| [a as usize, b as usize])
    }

    /// Chooses the swaps of one trade. `kept` is a neighbour of each node that stays, or `NOBODY`.
    #[inline(always)]
    pub fn choose<S: Simd>(
        &mut self,
        simd: S,
        lists: &Lists,
        [a, b]: [u32; 2],
        kept: [u32; 2],
        random: &mut Random,
    ) {
        let (entries, a, b) = (lists.all(), lists.span(a), lists.span(b));
        self.swaps.reserve(a.len().min(b.len()));
        if a.len().max(b.len()) <= LANES {
            let blocks = [Block::load(simd, entries, &a, 0), Block::load(simd, entries, &b, 0)];
            let of_a = blocks[0].without(kept[0]) & blocks[0].missing_from(blocks[1]);
            let of_b = blocks[1].without(kept[1]) & blocks[1].missing_from(blocks[0]);
            let share = of_a.count_ones();
            let bits = deal_word(random, share + of_b.count_ones(), share);
            self.swaps.write(simd, 0, self.swaps.len, a.start, deposit(simd, !bits, of_a.into()));
            let leaving = deposit(simd, bits >> share, of_b.into());
            self.swaps.len = self.swaps.write(simd, 1, self.swaps.len, b.start, leaving);
        } else {
            self.choose_in_blocks(simd, entries, [a, b], kept, random);
        }
    }

    #[inline(always)]
    fn choose_in_blocks<S: Simd>(
        &mut self,
        simd: S,
        entries: &[u32],
        spans: [Range<usize>; 2],
        kept: [u32; 2],
        random: &mut Random,
    ) {
        let (of_a, rest) = self.dealt.split_at_mut(spans[0].len().div_ceil(LANES));
        let dealt = [of_a, &mut rest[..spans[1].len().div_ceil(LANES)]];
        for node in 0..2 {
            for (number, lanes) in dealt[node].iter_mut().enumerate() {
                *lanes = Block::load(simd, entries, &spans[node], number).without(kept[node]);
            }
        }
        let (short, long) = if spans[0].len() <= spans[1].len() { (0, 1) } else { (1, 0) };
        if spans[short].len() <= SHORT {
            for i in 0..dealt[short].len() {
                let ours = Block::load(simd, entries, &spans[short], i);
                for j in 0..dealt[long].len() {
                    let theirs = Block::load(simd, entries, &spans[long], j);
                    dealt[short][i] &= ours.missing_from(theirs);
                    dealt[long][j] &= theirs.missing_from(ours);
                }
            }
        } else {
            let (marks, shorter) = (&mut self.marks[..], &entries[spans[short].clone()]);
            shorter.iter().for_each(|&neighbor| marks[neighbor as usize] = true);
            // Reading a mark clears it, so in the shorter list the shared neighbours are unmarked.
            drop_shared(&entries[spans[long].clone()], marks, 0, dealt[long]);
            drop_shared(shorter, marks, u16::MAX, dealt[short]);
        }

        let count = |blocks: &[u16]| blocks.iter().map(|lanes| lanes.count_ones()).sum::<u32>();
        let share = count(dealt[0]);
        let mut hand = self.deal.draw(random, share + count(dealt[1]), share);
        let first = self.swaps.len;
        for (node, stays) in [(0, u64::MAX), (1, 0)] {
            let mut next = first;
            for (&lanes, start) in dealt[node].iter().zip((spans[node].start..).step_by(LANES)) {
                let leaving = deposit(simd, hand.peek() ^ stays, lanes.into());
                next = self.swaps.write(simd, node, next, start, leaving);
                hand.skip(lanes.count_ones());
            }
            self.swaps.len = next;
        }
    }
}

impl Swaps {
    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        let needed = self.len + more + LANES;
        if needed > self.slots[0].len() {
            self.slots.iter_mut().for_each(|slots| slots.resize(2 * needed, 0));
        }
    }

    /// Writes the slots of the block at `start` that are `leaving`, and returns the next place.
    #[inline(always)]
    fn write<S: Simd>(
        &mut self,
        simd: S,
        node: usize,
        at: usize,
        start: usize,
        leaving: u64,
    ) -> usize {
        let slots =
            (lane_numbers(simd) + start as u32).compress(mask32x16::from_bitmask(simd, leaving));
        slots.store_slice(&mut self.slots[node][at..][..LANES]);
        at + leaving.count_ones() as usize
    }
}

/// Up to 16 neighbours of one list, then `NOBODY`.
#[derive(Clone, Copy)]
struct Block<S: Simd>(u32x16<S>);

impl<S: Simd> Block<S> {
    #[inline(always)]
    fn load(simd: S, entries: &[u32], span: &Range<usize>, number: usize) -> Self {
        let start = span.start + number * LANES;
        let nobody = u32x16::splat(simd, NOBODY);
        Self(first_lanes(simd, span.end - start).select(load_block(simd, entries, start), nobody))
    }

    /// The lanes that hold a neighbour other than `kept`.
    #[inline(always)]
    fn without(self, kept: u32) -> u16 {
        (self.0.simd_ne(NOBODY) & self.0.simd_ne(kept)).to_bitmask() as u16
    }

    /// The lanes whose number `other` lacks.
    #[inline(always)]
    fn missing_from(self, other: Self) -> u16 {
        let mut least = [self.0 | u32::MAX; 4];
        for (lane, &neighbor) in other.0.as_array().iter().enumerate() {
            least[lane % 4] = least[lane % 4].min(self.0 ^ neighbor);
        }
        least[0].min(least[1]).min(least[2].min(least[3])).simd_ne(0).to_bitmask() as u16
    }
}

/// Clears the marks of `list`, and the lanes of `dealt` whose mark differed from `unshared`.
#[inline(never)]
fn drop_shared(list: &[u32], marks: &mut [bool], unshared: u16, dealt: &mut [u16]) {
    let mut read = |block: &[u32]| {
        let mut take = |neighbor: u32| u32::from(std::mem::take(&mut marks[neighbor as usize]));
        block.iter().rev().fold(0, |lanes, &neighbor| 2 * lanes + take(neighbor)) as u16
    };
    let (blocks, rest) = list.as_chunks::<LANES>();
    for (block, lanes) in blocks.iter().zip(dealt.iter_mut()) {
        *lanes &= !(read(block) ^ unshared);
    }
    if let Some(lanes) = dealt.get_mut(blocks.len()) {
        *lanes &= !(read(rest) ^ unshared);
    }
}
