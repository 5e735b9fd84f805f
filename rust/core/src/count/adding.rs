//! Co-occurrence by adding bit rows, for dense graphs.
//!
//! The rows of a node's neighbours are summed in blocks of up to 512 columns. The sums are kept
//! bit-sliced: plane `p` holds bit `p` of every column's sum. Carry-save adders fold 16 rows into
//! the four lowest planes, which stay in registers, at about two instructions a row and block.

use fearless_simd::{mask8x64, prelude::*, u8x64, u32x16, u64x2, u64x4, u64x8};

use crate::graph::BitRows;
use crate::simd::widened;

pub(crate) const BLOCK_BITS: usize = 512;
const GROUP: usize = 16;

pub(crate) type Planes = [[u64; BLOCK_BITS / 64]; u32::BITS as usize];

/// The rows to be added, filled up with empty ones to whole groups.
pub(crate) struct Addends<'a> {
    rows: &'a BitRows,
    groups: &'a [[u32; GROUP]],
    last_group: Option<[u32; GROUP]>,
    depth: usize,
}

impl<'a> Addends<'a> {
    #[inline(always)]
    pub fn new(rows: &'a BitRows, chosen: &'a [u32]) -> Self {
        let (groups, rest) = chosen.as_chunks();
        let mut last_group = [rows.empty_row(); GROUP];
        last_group[..rest.len()].copy_from_slice(rest);
        let depth = bits_of(chosen.len());
        Self { rows, groups, last_group: (!rest.is_empty()).then_some(last_group), depth }
    }

    /// The planes that a sum can reach.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Writes the sums of one block, to at least four planes.
    #[inline(always)]
    pub fn add<S: Simd>(&self, simd: S, block: usize, planes: &mut Planes) {
        let groups = [self.groups, self.last_group.as_slice()];
        let sums = &mut planes[..self.depth.max(4)];
        match self.rows.stride() {
            2 => add_block::<S, u64x2<S>, 2>(simd, self.rows, block, groups, sums),
            4 => add_block::<S, u64x4<S>, 4>(simd, self.rows, block, groups, sums),
            _ => add_block::<S, u64x8<S>, 8>(simd, self.rows, block, groups, sums),
        }
    }
}

/// The planes that a sum of up to `most` needs.
#[inline(always)]
pub(super) fn bits_of(most: usize) -> usize {
    (usize::BITS - most.leading_zeros()) as usize
}

/// Writes the count of every left node below `before`. `counts` needs a block of slack.
#[inline(always)]
pub(super) fn count<S: Simd>(
    simd: S,
    rows: &BitRows,
    neighbors: &[u32],
    before: u32,
    counts: &mut [u32],
) {
    let (addends, blocks) = (Addends::new(rows, neighbors), (before as usize).div_ceil(BLOCK_BITS));
    let mut planes: Planes = [[0; _]; _];
    for block in 0..blocks {
        addends.add(simd, block, &mut planes);
        unpack_block(simd, &planes[..addends.depth], block, before, counts);
    }
}

/// Writes the counts of one block, as far as `before`.
#[inline(always)]
pub(super) fn unpack_block<S: Simd>(
    simd: S,
    planes: &[[u64; 8]],
    block: usize,
    before: u32,
    counts: &mut [u32],
) {
    let words = (before as usize - block * BLOCK_BITS).div_ceil(64);
    let counts = counts[block * BLOCK_BITS..][..BLOCK_BITS].as_chunks_mut().0;
    for (word, counts) in counts.iter_mut().enumerate().take(words) {
        unpack(simd, planes, word, counts);
    }
}

#[inline(always)]
fn add_block<S: Simd, V: SimdInt<S, Element = u64>, const WORDS: usize>(
    simd: S,
    rows: &BitRows,
    block: usize,
    groups: [&[[u32; GROUP]]; 2],
    planes: &mut [[u64; 8]],
) {
    let blocks = &rows.words().as_chunks::<WORDS>().0[block..];
    let blocks_per_row = rows.stride() / WORDS;
    let (low, high) = planes.split_at_mut(4);
    high.fill([0; 8]);
    let mut sums = [V::splat(simd, 0); 4];
    for part in groups {
        for group in part {
            let mut carries = [V::splat(simd, 0); GROUP];
            for (carry, &row) in carries.iter_mut().zip(group) {
                *carry = V::from_slice(simd, &blocks[row as usize * blocks_per_row]);
            }
            for (plane, sum) in sums.iter_mut().enumerate() {
                for pair in 0..GROUP >> (plane + 1) {
                    let (a, b) = (carries[2 * pair], carries[2 * pair + 1]);
                    carries[pair] = (a & b) | (*sum & (a ^ b));
                    *sum ^= a ^ b;
                }
            }
            let mut carry = carries[0];
            for plane in high.iter_mut() {
                let sum = V::from_slice(simd, &plane[..WORDS]);
                (sum ^ carry).store_slice(&mut plane[..WORDS]);
                carry &= sum;
            }
        }
    }
    for (sum, plane) in sums.iter().zip(low) {
        sum.store_slice(&mut plane[..WORDS]);
    }
}

/// Turns one word of the planes into 64 counts, eight planes at a time.
#[inline(always)]
fn unpack<S: Simd>(simd: S, planes: &[[u64; 8]], word: usize, counts: &mut [u32; 64]) {
    let mut totals = [u32x16::splat(simd, 0); 4];
    for planes in planes.chunks(8).rev() {
        let mut digits = u8x64::splat(simd, 0);
        for plane in planes.iter().rev() {
            digits += digits;
            digits = mask8x64::from_bitmask(simd, plane[word]).select(digits + 1, digits);
        }
        let digits = widened(digits);
        for quarter in 0..4 {
            totals[quarter] = totals[quarter] << 8 | digits[quarter];
        }
    }
    for quarter in 0..4 {
        totals[quarter].store_slice(&mut counts[16 * quarter..][..16]);
    }
}
