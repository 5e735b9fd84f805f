//! Adding bit rows for many nodes at once, where the rows do not fit in the cache.
//!
//! The right nodes are cut into tiles. While one tile's rows are in the cache, each node of the
//! *band* adds those of its neighbours to its running sums, which stay bit-sliced.

use std::ops::Range;

use fearless_simd::{prelude::*, u64x8};

use super::adding::{Addends, BLOCK_BITS, Planes, bits_of, unpack_block};
use crate::graph::BitRows;

const ROWS_A_FETCH: usize = 64;
const TILE_WORDS: usize = 48;

#[derive(Default)]
pub(super) struct Band {
    /// By node, block and plane.
    sums: Vec<[u64; 8]>,
    blocks: usize,
    depth: usize,
    neighbors: Vec<u32>,
}

impl Band {
    /// Sums up, for each of `nodes`, its co-occurrences with the nodes before it.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, [left, right]: [&BitRows; 2], nodes: Range<u32>) {
        self.clear(nodes.len(), nodes.end - 1, right.len());
        let mut planes: Planes = [[0; _]; _];
        let rows_a_node = (64 * TILE_WORDS).div_ceil(nodes.len());
        let mut so_far = vec![0usize; nodes.len()];
        for first in (0..left.width()).step_by(TILE_WORDS) {
            let words = first..left.width().min(first + TILE_WORDS);
            for (place, node) in nodes.clone().enumerate() {
                left.prefetch(node + 1, words.clone());
                // Each node fetches its share of the next tile.
                let next = (64 * words.end + place * rows_a_node) as u32;
                (next..).take(rows_a_node).for_each(|row| right.prefetch(row, 0..8 * self.blocks));
                let neighbors = left.columns_in(simd, node, words.clone(), &mut self.neighbors);
                let addends = Addends::new(right, neighbors);
                so_far[place] += neighbors.len();
                let reach = bits_of(so_far[place]);
                for block in 0..(node as usize).div_ceil(BLOCK_BITS) {
                    addends.add(simd, block, &mut planes);
                    let sums = &mut self.sums[(place * self.blocks + block) * self.depth..];
                    accumulate(simd, &planes[..addends.depth()], &mut sums[..reach]);
                }
            }
        }
    }

    /// The same for one node, below `before`. Its neighbours' rows are fetched a few at a time.
    #[inline(always)]
    pub fn add_one<S: Simd>(&mut self, simd: S, right: &BitRows, neighbors: &[u32], before: u32) {
        self.clear(1, before, neighbors.len());
        let mut planes: Planes = [[0; _]; _];
        for (number, rows) in neighbors.chunks(ROWS_A_FETCH).enumerate() {
            let (addends, done) = (Addends::new(right, rows), (number + 1) * ROWS_A_FETCH);
            let mut coming = neighbors.iter().skip(done).take(ROWS_A_FETCH);
            let reach = bits_of(done).min(self.depth);
            for (block, sums) in self.sums.chunks_mut(self.depth).enumerate() {
                let share = coming.by_ref().take(ROWS_A_FETCH.div_ceil(self.blocks));
                share.for_each(|&row| right.prefetch(row, 0..8 * self.blocks));
                addends.add(simd, block, &mut planes);
                accumulate(simd, &planes[..addends.depth()], &mut sums[..reach]);
            }
        }
    }

    fn clear(&mut self, nodes: usize, before: u32, most: usize) {
        (self.blocks, self.depth) = ((before as usize).div_ceil(BLOCK_BITS), bits_of(most));
        self.sums.clear();
        self.sums.resize(nodes * self.blocks * self.depth, [0; 8]);
    }

    /// Writes the counts of one of the nodes, below `before`. `counts` needs a block of slack.
    #[inline(always)]
    pub fn unpack<S: Simd>(&self, simd: S, place: usize, before: u32, counts: &mut [u32]) {
        for block in 0..(before as usize).div_ceil(BLOCK_BITS) {
            let planes = &self.sums[(place * self.blocks + block) * self.depth..][..self.depth];
            unpack_block(simd, planes, block, before, counts);
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd>(simd: S, planes: &[[u64; 8]], sums: &mut [[u64; 8]]) {
    let mut carry = u64x8::splat(simd, 0);
    for (plane, sum) in sums.iter_mut().enumerate() {
        let more = planes.get(plane).unwrap_or(&[0; 8]);
        let (a, b) = (u64x8::load_array_ref(simd, sum), u64x8::load_array_ref(simd, more));
        (a ^ b ^ carry).store_array(sum);
        carry = (a & b) | (carry & (a ^ b));
    }
}
