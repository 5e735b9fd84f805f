//! Which edges exist, in one cache line a question.
//!
//! An edge is a *key*, its place in the adjacency matrix. Dense graphs keep that matrix as bits.
//! Sparse ones keep a hash table of 32-bit tags, in which the bucket implies the rest of the key.

use std::collections::HashSet;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u32x16};

use crate::simd::{LANES, prefetch};

pub(super) trait EdgeSet {
    /// The *place* of a key, which no other has. A loop of these calls uses vectors.
    fn locate(&self, key: u64) -> u64;

    fn prefetch(&self, place: u64);

    fn insert<S: Simd>(&mut self, simd: S, place: u64);

    /// Puts the last two edges in place of the first two, unless one exists. Says whether it did.
    fn exchange<S: Simd>(&mut self, simd: S, places: [u64; 4]) -> bool;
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
    fn locate(&self, key: u64) -> u64 {
        key
    }

    #[inline(always)]
    fn prefetch(&self, place: u64) {
        prefetch(self.0.as_ptr().wrapping_add((place / 64) as usize));
    }

    #[inline(always)]
    fn insert<S: Simd>(&mut self, _: S, place: u64) {
        self.0[(place / 64) as usize] |= 1 << (place % 64);
    }

    #[inline(always)]
    fn exchange<S: Simd>(&mut self, _: S, places: [u64; 4]) -> bool {
        // About half the switches of a dense graph fail, so a branch would be a poor guess.
        let words = &mut self.0[..];
        let bit = |place: u64| words[(place / 64) as usize] >> (place % 64);
        let is_free = !(bit(places[2]) | bit(places[3])) & 1;
        for place in places {
            words[(place / 64) as usize] ^= is_free << (place % 64);
        }
        is_free == 1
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

/// A place is a bucket's number above a tag.
#[derive(Clone)]
pub(super) struct Table {
    buckets: Vec<Bucket>,
    spilled: Spilled,
}

/// Seldom used, and kept out of the loop that it would crowd.
#[derive(Clone, Default)]
struct Spilled(HashSet<u64>);

impl Spilled {
    #[cold]
    fn contains(&self, place: u64) -> bool {
        self.0.contains(&place)
    }

    #[cold]
    fn insert(&mut self, bucket: &mut Bucket, place: u64) {
        bucket.0[SPILLED] += u32::from(self.0.insert(place));
    }

    #[cold]
    fn remove(&mut self, bucket: &mut Bucket, place: u64) {
        bucket.0[SPILLED] -= u32::from(self.0.remove(&place));
    }
}

impl Table {
    /// A table for `edges` of the keys below `keys`.
    pub fn new(keys: u64, edges: usize) -> Self {
        let buckets = (edges / KEYS_PER_BUCKET).max((keys >> TAG_BITS) as usize) + 1;
        Self { buckets: vec![Bucket::zeroed(); buckets], spilled: Spilled::default() }
    }

    #[inline(always)]
    fn contains<S: Simd>(&self, simd: S, place: u64) -> bool {
        let bucket = &self.buckets[(place >> 32) as usize];
        (bucket.0[SPILLED] > 0 && self.spilled.contains(place))
            | (bucket.find(simd, place as u32) < SPILLED)
    }

    #[inline(always)]
    fn remove<S: Simd>(&mut self, simd: S, place: u64) {
        let bucket = &mut self.buckets[(place >> 32) as usize];
        match bucket.find(simd, place as u32) {
            lane @ ..SPILLED => bucket.0[lane] = EMPTY,
            _ => self.spilled.remove(bucket, place),
        }
    }
}

impl EdgeSet for Table {
    /// Keys with one tag lie in successive buckets, so never in one.
    #[inline(always)]
    fn locate(&self, key: u64) -> u64 {
        let (tag, buckets) = (key as u32 | 1 << TAG_BITS, u64::from(self.buckets.len() as u32));
        let hash = (tag ^ tag >> 15).wrapping_mul(0x9E37_79B1);
        let bucket = ((u64::from(hash) * buckets) >> 32) + (key >> TAG_BITS);
        bucket.min(bucket.wrapping_sub(buckets)) << 32 | u64::from(tag)
    }

    #[inline(always)]
    fn prefetch(&self, place: u64) {
        prefetch(self.buckets.as_ptr().wrapping_add((place >> 32) as usize));
    }

    #[inline(always)]
    fn insert<S: Simd>(&mut self, simd: S, place: u64) {
        let bucket = &mut self.buckets[(place >> 32) as usize];
        match bucket.find(simd, EMPTY) {
            lane @ ..SPILLED => bucket.0[lane] = place as u32,
            _ => self.spilled.insert(bucket, place),
        }
    }

    #[inline(always)]
    fn exchange<S: Simd>(&mut self, simd: S, places: [u64; 4]) -> bool {
        let is_free = !(self.contains(simd, places[2]) | self.contains(simd, places[3]));
        if is_free {
            self.insert(simd, places[2]);
            self.insert(simd, places[3]);
            self.remove(simd, places[0]);
            self.remove(simd, places[1]);
        }
        is_free
    }
}
