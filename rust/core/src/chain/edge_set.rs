//! Which edges exist, in one cache line a question.
//!
//! An edge is a *key*, its place in the adjacency matrix. Dense graphs keep that matrix as bits.
//! Sparse ones keep a hash table of 32-bit tags, in which the bucket implies the rest of the key.

use std::collections::HashSet;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16};

use crate::simd::{LANES, prefetch};

pub(super) trait EdgeSet {
    fn prefetch(&self, key: u64);

    /// Puts `new` in place of `old` unless one of them exists. Says whether it did.
    fn exchange<S: Simd>(&mut self, simd: S, old: [u64; 2], new: [u64; 2]) -> bool;

    fn insert<S: Simd>(&mut self, simd: S, key: u64);
}

#[derive(Clone)]
pub(super) struct Matrix(Vec<u64>);

impl Matrix {
    pub fn new(keys: u64) -> Self {
        Self(vec![0; keys.div_ceil(64) as usize])
    }
}

impl EdgeSet for Matrix {
    #[inline(always)]
    fn prefetch(&self, key: u64) {
        prefetch(self.0.as_ptr().wrapping_add((key / 64) as usize));
    }

    #[inline(always)]
    fn exchange<S: Simd>(&mut self, _: S, old: [u64; 2], new: [u64; 2]) -> bool {
        // About half the switches of a dense graph fail, so a branch would be a poor guess.
        let words = &mut self.0[..];
        let bit = |key: u64| words[(key / 64) as usize] >> (key % 64);
        let is_free = !(bit(new[0]) | bit(new[1])) & 1;
        for key in [old[0], old[1], new[0], new[1]] {
            words[(key / 64) as usize] ^= is_free << (key % 64);
        }
        is_free == 1
    }

    #[inline(always)]
    fn insert<S: Simd>(&mut self, _: S, key: u64) {
        self.0[(key / 64) as usize] |= 1 << (key % 64);
    }
}

const TAG_BITS: u32 = 31;
const EMPTY: u32 = 0;
/// The last lane of a bucket counts its keys that found it full.
const SPILLED: usize = LANES - 1;
/// With this many keys on average, one bucket in 400 is too small.
const KEYS_PER_BUCKET: usize = 7;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Bucket([u32; LANES]);

impl Bucket {
    /// The first lane that holds `tag`; `SPILLED` or more if none does.
    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, tag: u32) -> usize {
        u32x16::load_array_ref(simd, &self.0).simd_eq(tag).to_bitmask().trailing_zeros() as usize
    }
}

#[derive(Clone)]
pub(super) struct Table {
    buckets: Vec<Bucket>,
    spilled: HashSet<u64>,
}

impl Table {
    /// A table for `edges` of the keys below `keys`.
    pub fn new(keys: u64, edges: usize) -> Self {
        let buckets = (edges / KEYS_PER_BUCKET).max((keys >> TAG_BITS) as usize) + 1;
        Self { buckets: vec![Bucket::zeroed(); buckets], spilled: HashSet::new() }
    }

    /// A key's bucket and its tag. Keys with one tag lie in successive buckets, so never in one.
    #[inline(always)]
    fn locate(&self, key: u64) -> (usize, u32) {
        let (tag, buckets) = (key as u32 | 1 << TAG_BITS, self.buckets.len() as u64);
        let hash = u64::from(tag).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bucket = ((u128::from(hash) * u128::from(buckets)) >> 64) as u64 + (key >> TAG_BITS);
        (bucket.min(bucket.wrapping_sub(buckets)) as usize, tag)
    }

    #[inline(always)]
    fn contains<S: Simd>(&self, simd: S, key: u64) -> bool {
        let (bucket, tag) = self.locate(key);
        let bucket = &self.buckets[bucket];
        (bucket.0[SPILLED] > 0 && self.spilled.contains(&key)) || bucket.find(simd, tag) < SPILLED
    }

    #[inline(always)]
    fn remove<S: Simd>(&mut self, simd: S, key: u64) {
        let (bucket, tag) = self.locate(key);
        let bucket = &mut self.buckets[bucket];
        match bucket.find(simd, tag) {
            lane @ ..SPILLED => bucket.0[lane] = EMPTY,
            _ => bucket.0[SPILLED] -= u32::from(self.spilled.remove(&key)),
        }
    }
}

impl EdgeSet for Table {
    #[inline(always)]
    fn prefetch(&self, key: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add(self.locate(key).0));
    }

    #[inline(always)]
    fn exchange<S: Simd>(&mut self, simd: S, old: [u64; 2], new: [u64; 2]) -> bool {
        let is_free = !(self.contains(simd, new[0]) | self.contains(simd, new[1]));
        if is_free {
            for edge in 0..2 {
                self.remove(simd, old[edge]);
                self.insert(simd, new[edge]);
            }
        }
        is_free
    }

    #[inline(always)]
    fn insert<S: Simd>(&mut self, simd: S, key: u64) {
        let (bucket, tag) = self.locate(key);
        let bucket = &mut self.buckets[bucket];
        match bucket.find(simd, EMPTY) {
            lane @ ..SPILLED => bucket.0[lane] = tag,
            _ => bucket.0[SPILLED] += u32::from(self.spilled.insert(key)),
        }
    }
}
