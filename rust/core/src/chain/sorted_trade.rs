//! The trade on sorted lists, which leaves them sorted.
//!
//! The two lists are merged by a bitonic network, 16 neighbours a step. A shared neighbour then
//! stands twice in a row, and each node takes one. The deal splits the others.

use fearless_simd::{mask32x16, prelude::*, u32x16};

use super::deal::Deal;
use crate::graph::{Lists, NOBODY};
use crate::random::Random;
use crate::simd::{LANES, deposit, first_lanes, load_block};

#[derive(Clone)]
pub(super) struct SortedTrader {
    merged: Vec<[u32; LANES]>,
    /// For each merged block, the lanes that are dealt and those that stay with the first node.
    lanes: Vec<[u16; 2]>,
    deal: Deal,
    traded: [Vec<u32>; 2],
}

impl SortedTrader {
    /// A trader for lists of at most `longest` neighbours.
    pub fn new(longest: usize) -> Self {
        let blocks = 2 * longest.div_ceil(LANES) + 1;
        Self {
            merged: vec![[0; LANES]; blocks],
            lanes: vec![[0; 2]; blocks],
            deal: Deal::new(2 * longest),
            traded: [(); 2].map(|()| vec![0; longest + 2 * LANES]),
        }
    }

    /// Trades two lists that are not empty. `kept` is a neighbour of each that stays, or `NOBODY`.
    #[inline(always)]
    pub fn trade<S: Simd>(
        &mut self,
        simd: S,
        lists: &mut Lists,
        pair: [u32; 2],
        kept: [u32; 2],
        random: &mut Random,
    ) {
        self.merge(simd, lists, pair);
        let blocks = (lists.of(pair[0]).len() + lists.of(pair[1]).len()).div_ceil(LANES);
        let merged = &self.merged[..blocks + 1];

        let (mut dealt, mut share, mut repeats) = (0, lists.degree(pair[0]), 0);
        for (number, lanes) in self.lanes[..blocks].iter_mut().enumerate() {
            let block = u32x16::load_array_ref(simd, &merged[number]);
            let next = block.slide::<1>(u32x16::load_array_ref(simd, &merged[number + 1]));
            let filled = block.simd_ne(NOBODY).to_bitmask();
            let first_copies = block.simd_eq(next).to_bitmask();
            repeats = first_copies << 1 | repeats >> LANES;
            let to_a = filled & (first_copies | block.simd_eq(kept[0]).to_bitmask());
            let free = filled & !(to_a | repeats | block.simd_eq(kept[1]).to_bitmask());
            *lanes = [free as u16, to_a as u16];
            dealt += free.count_ones();
            share -= to_a.count_ones();
        }

        let mut hand = self.deal.draw(simd, random, dealt, share);
        let mut lengths = [0; 2];
        for (block, &[free, stays]) in merged.iter().zip(&self.lanes[..blocks]) {
            let block = u32x16::load_array_ref(simd, block);
            let to_a = u64::from(stays) | deposit(simd, hand.peek(), free.into());
            hand.skip(free.count_ones());
            for (node, lanes) in [to_a, to_a ^ 0xFFFF].into_iter().enumerate() {
                let taken = block.compress(mask32x16::from_bitmask(simd, lanes));
                taken.store_slice(&mut self.traded[node][lengths[node]..][..LANES]);
                lengths[node] += lanes.count_ones() as usize;
            }
        }
        for (&node, traded) in pair.iter().zip(&self.traded) {
            let list = lists.of_mut(node);
            list.copy_from_slice(&traded[..list.len()]);
        }
    }

    /// Fills `merged` with both lists in order, then `NOBODY` to the end of one more block.
    #[inline(always)]
    fn merge<S: Simd>(&mut self, simd: S, lists: &Lists, [a, b]: [u32; 2]) {
        let (entries, mut a, mut b) = (lists.all(), lists.span(a), lists.span(b));
        let steps = a.len().div_ceil(LANES) + b.len().div_ceil(LANES) - 1;
        let nobody = u32x16::splat(simd, NOBODY);
        let mut waiting =
            first_lanes(simd, a.len()).select(load_block(simd, entries, a.start), nobody);
        a.start += LANES;
        for (step, lowest) in self.merged[..steps].iter_mut().enumerate() {
            let head = |span: &std::ops::Range<usize>| {
                if span.is_empty() { NOBODY } else { entries[span.start] }
            };
            let from_a = step > 0 && head(&a) < head(&b);
            let next = std::hint::select_unpredictable(from_a, a.clone(), b.clone());
            a.start += LANES * usize::from(from_a);
            b.start += LANES * usize::from(!from_a);
            let block =
                first_lanes(simd, next.len()).select(load_block(simd, entries, next.start), nobody);

            let (mut low, mut high) = (waiting, block.reverse());
            for _ in 0..=LANES.ilog2() {
                (low, high) = low.min(high).interleave(low.max(high));
            }
            low.store_array(lowest);
            waiting = high;
        }
        waiting.store_array(&mut self.merged[steps]);
        nobody.store_array(&mut self.merged[steps + 1]);
    }
}
