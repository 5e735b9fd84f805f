//! The trade on lists in any order.
//!
//! As many neighbours leave one node as leave the other, so a trade is a set of swaps. Choosing
//! them only reads the lists, which lets threads share a round. No branch depends on a neighbour.

use std::ops::Range;

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::deal::{Deal, deal_16, deal_32, deal_word};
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
        match a.len().max(b.len()) {
            ..=4 => self.choose_short::<S, 4>(simd, entries, [a, b], kept, random),
            5..=8 => self.choose_short::<S, 8>(simd, entries, [a, b], kept, random),
            9..=LANES => self.choose_short::<S, LANES>(simd, entries, [a, b], kept, random),
            17..=SHORT => self.choose_short::<S, SHORT>(simd, entries, [a, b], kept, random),
            _ => self.choose_in_blocks(simd, entries, [a, b], kept, random),
        }
    }

    /// For lists of at most `LONGEST` neighbours, with loops that unroll.
    #[inline(always)]
    fn choose_short<S: Simd, const LONGEST: usize>(
        &mut self,
        simd: S,
        entries: &[u32],
        [a, b]: [Range<usize>; 2],
        kept: [u32; 2],
        random: &mut Random,
    ) {
        let (spans, blocks) = ([&a, &b], LONGEST.div_ceil(LANES));
        let mut dealt = [[0; SHORT / LANES]; 2];
        for node in 0..2 {
            for (number, lanes) in dealt[node][..blocks].iter_mut().enumerate() {
                *lanes = Block::load(simd, entries, spans[node], number).without(kept[node]);
            }
        }
        for i in 0..blocks {
            for j in 0..blocks {
                let (ours, theirs) =
                    (Block::load(simd, entries, &a, i), Block::load(simd, entries, &b, j));
                let [of_ours, of_theirs] = ours.unshared::<LONGEST>(theirs);
                dealt[0][i] &= of_ours;
                dealt[1][j] &= of_theirs;
            }
        }
        let [of_a, of_b] = dealt.map(|[low, high]| u64::from(low) | u64::from(high) << LANES);
        let (share, count) = (of_a.count_ones(), of_a.count_ones() + of_b.count_ones());
        let bits = match LONGEST {
            ..=8 => deal_16(random, count, share),
            9..=16 => deal_32(simd, random, count, share),
            _ => deal_word(simd, random, count, share),
        };
        let leaving = [deposit(simd, !bits, of_a), deposit(simd, bits >> share, of_b)];
        let first = self.swaps.len;
        for node in 0..2 {
            self.swaps.len = first;
            for lane in (0..LONGEST).step_by(LANES) {
                let (start, lanes) = (spans[node].start + lane, leaving[node] >> lane & 0xFFFF);
                self.swaps.len = self.swaps.write(simd, node, self.swaps.len, start, lanes);
            }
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
                    let [of_ours, of_theirs] = ours.unshared::<LANES>(theirs);
                    dealt[short][i] &= of_ours;
                    dealt[long][j] &= of_theirs;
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
        let mut hand = self.deal.draw(simd, random, share + count(dealt[1]), share);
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
        let start = span.end.min(span.start + number * LANES);
        let nobody = u32x16::splat(simd, NOBODY);
        Self(first_lanes(simd, span.end - start).select(load_block(simd, entries, start), nobody))
    }

    /// The lanes that hold a neighbour other than `kept`.
    #[inline(always)]
    fn without(self, kept: u32) -> u16 {
        (self.0.simd_ne(NOBODY) & self.0.simd_ne(kept)).to_bitmask() as u16
    }

    /// The lanes of each block whose number the other lacks. Each has at most `LONGEST`.
    ///
    /// One block turns within its quarters and the other by whole quarters, so that every two
    /// lanes meet once.
    #[inline(always)]
    fn unshared<const LONGEST: usize>(self, other: Self) -> [u16; 2] {
        let (a, b) = (self.0, other.0);
        let ours = [a, turn::<S, 1>(a), turn::<S, 2>(a), turn::<S, 3>(a)];
        let theirs = [b, b.slide::<4>(b), b.slide::<8>(b), b.slide::<12>(b)];
        let (mut least_a, mut least_b) = ([a | u32::MAX; 4], [a | u32::MAX; 4]);
        for quarters in 0..4usize {
            if 4 * quarters.min(4 - quarters) < LONGEST {
                for lanes in 0..4 {
                    let difference = ours[lanes] ^ theirs[quarters];
                    least_a[lanes] = least_a[lanes].min(difference);
                    least_b[quarters] = least_b[quarters].min(difference);
                }
            }
        }
        let ([a0, a1, a2, a3], [b0, b1, b2, b3]) = (least_a, least_b);
        let a = a0.min(turn::<S, 3>(a1)).min(turn::<S, 2>(a2).min(turn::<S, 1>(a3)));
        let b = b0.min(b1.slide::<12>(b1)).min(b2.slide::<8>(b2).min(b3.slide::<4>(b3)));
        [a.simd_ne(0).to_bitmask() as u16, b.simd_ne(0).to_bitmask() as u16]
    }
}

/// Rotates each quarter of a vector by `BY` lanes.
#[inline(always)]
fn turn<S: Simd, const BY: usize>(lanes: u32x16<S>) -> u32x16<S> {
    lanes.slide_within_blocks::<BY>(lanes)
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
