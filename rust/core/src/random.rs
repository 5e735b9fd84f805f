//! Random streams that depend on a seed and a unit of work, and on nothing else.

use rand_distr::{Binomial, Distribution, Exp1};
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// The unit of work that owns a stream.
#[derive(Clone, Copy)]
pub enum Stream {
    /// A chain that is watched to measure mixing.
    Pilot(u64),
    /// A chain that yields samples.
    Batch(u64),
    /// The keys of a call's draws of wedges.
    Wedges,
    /// A unit of a generated graph.
    Edges(u64),
    /// What all such units share: the shuffle of a side's nodes, and each kind of layer's layout.
    Names(u64),
    Seats,
    Stubs,
    Squares,
}

#[derive(Clone)]
pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64, stream: Stream) -> Self {
        let (purpose, index) = match stream {
            Stream::Pilot(index) => (0, index),
            Stream::Batch(index) => (1, index),
            Stream::Wedges => (2, 0),
            Stream::Edges(index) => (3, index),
            Stream::Names(side) => (4, side),
            Stream::Seats => (5, 0),
            Stream::Stubs => (6, 0),
            Stream::Squares => (7, 0),
        };
        let hash = |word| SplitMix64::seed_from_u64(word).next_u64();
        let key = hash(hash(hash(seed) ^ purpose) ^ index);
        Self(Xoshiro256PlusPlus::seed_from_u64(key))
    }

    /// One of many streams under a `key` that was drawn from another.
    #[inline(always)]
    pub fn branch(key: u64, number: usize) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(key.wrapping_add(number as u64)))
    }

    #[inline(always)]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// From 0 up to, and without, 1.
    #[inline(always)]
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        Exp1.sample(&mut self.0)
    }

    pub fn binomial(&mut self, trials: u64, chance: f64) -> u64 {
        Binomial::new(trials, chance).expect("a chance lies from 0 to 1").sample(&mut self.0)
    }

    #[inline(always)]
    pub fn below(&mut self, bound: u32) -> u32 {
        self.below_wide(bound.into()) as u32
    }

    /// An exactly uniform draw from `0..bound`, by Lemire's multiply-and-reject method.
    #[inline(always)]
    pub fn below_wide(&mut self, bound: u64) -> u64 {
        loop {
            let product = u128::from(self.word()) * u128::from(bound);
            let fraction = product as u64;
            if fraction < bound {
                std::hint::cold_path();
                if fraction < bound.wrapping_neg() % bound {
                    continue;
                }
            }
            return (product >> 64) as u64;
        }
    }
}
