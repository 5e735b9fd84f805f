//! A random order of the numbers below a size, with no table: a Feistel network.
//!
//! A number is a high and a low part, and each round adds a hash of one to the other. The parts
//! span a little more than the size, and a number that lands beyond it goes through again.

use crate::random::Random;

/// So many numbers fit the first cache.
pub(super) const BATCH: usize = 1024;
/// With smaller parts, few orders could come up.
const LEAST_SPAN: u64 = 256;

pub(super) struct Permutation {
    size: u64,
    low_bits: u32,
    highs: u32,
    keys: [[u32; 2]; 3],
}

impl Permutation {
    pub fn new(size: u64, random: &mut Random) -> Self {
        let span = size.max(LEAST_SPAN);
        let low_bits = span.ilog2() / 2;
        let keys = [[(); 2]; 3].map(|round| round.map(|()| random.word() as u32));
        Self { size, low_bits, highs: span.div_ceil(1 << low_bits) as u32, keys }
    }

    #[inline(always)]
    pub fn apply(&self, numbers: &mut [u64]) {
        self.walk::<false>(numbers);
    }

    #[inline(always)]
    pub fn invert(&self, numbers: &mut [u64]) {
        self.walk::<true>(numbers);
    }

    #[inline(always)]
    fn walk<const BACK: bool>(&self, numbers: &mut [u64]) {
        // With no branch in it, this loop is vectorised.
        let mut greatest = 0;
        for number in &mut *numbers {
            *number = self.step::<BACK>(*number);
            greatest = greatest.max(*number);
        }
        if greatest >= self.size {
            for number in numbers {
                while *number >= self.size {
                    *number = self.step::<BACK>(*number);
                }
            }
        }
    }

    #[inline(always)]
    fn step<const BACK: bool>(&self, number: u64) -> u64 {
        let mask = (1 << self.low_bits) - 1;
        let (mut high, mut low) = ((number >> self.low_bits) as u32, number as u32 & mask);
        let shift = |low, key| ((u64::from(hash(low, key)) * u64::from(self.highs)) >> 32) as u32;
        let wrapped = |sum: u32| sum.min(sum.wrapping_sub(self.highs));
        for round in 0..self.keys.len() {
            if BACK {
                let [for_low, for_high] = self.keys[self.keys.len() - 1 - round];
                high = wrapped(high + self.highs - shift(low, for_high));
                low = low.wrapping_sub(hash(high, for_low) >> (32 - self.low_bits)) & mask;
            } else {
                let [for_low, for_high] = self.keys[round];
                low = (low + (hash(high, for_low) >> (32 - self.low_bits))) & mask;
                high = wrapped(high + shift(low, for_high));
            }
        }
        u64::from(high) << self.low_bits | u64::from(low)
    }
}

/// Its high bits depend on all bits of both.
#[inline(always)]
fn hash(number: u32, key: u32) -> u32 {
    let mixed = (number ^ key).wrapping_mul(0x9e37_79b1);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}
