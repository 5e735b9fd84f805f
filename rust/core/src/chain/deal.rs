//! The random part of a trade: a uniform choice of `k` among `n` places, as bits.
//!
//! Short deals are looked up. Long ones start from independent bits of about the right density,
//! and random places are then flipped until the count is right. No step favours any place, so
//! every choice is equally likely however rough the start.

use fearless_simd::{prelude::*, u32x16};

use crate::random::Random;

const TABLE_BITS: usize = 16;

/// All 16-bit words, grouped by their number of ones and rising within a group. So the words of
/// `n` bits with `k` ones are the first `C(n, k)` of group `k`.
struct Table {
    words: [u16; 1 << TABLE_BITS],
    group_starts: [u32; TABLE_BITS + 1],
    binomials: [[u32; TABLE_BITS + 1]; TABLE_BITS + 1],
}

static TABLE: Table = {
    let mut binomials = [[0; TABLE_BITS + 1]; TABLE_BITS + 1];
    let mut group_starts = [0; TABLE_BITS + 1];
    let mut k = 0;
    while k <= TABLE_BITS {
        let mut n = k;
        while n <= TABLE_BITS {
            binomials[n][k] =
                if k == 0 { 1 } else { binomials[n - 1][k - 1] + binomials[n - 1][k] };
            n += 1;
        }
        if k > 0 {
            group_starts[k] = group_starts[k - 1] + binomials[TABLE_BITS][k - 1];
        }
        k += 1;
    }
    let mut words = [0; 1 << TABLE_BITS];
    let mut cursors = group_starts;
    let mut word = 0usize;
    while word < words.len() {
        let group = word.count_ones() as usize;
        words[cursors[group] as usize] = word as u16;
        cursors[group] += 1;
        word += 1;
    }
    Table { words, group_starts, binomials }
};

impl Table {
    #[inline(always)]
    fn word(&self, ones: u32, number: u32) -> u64 {
        u64::from(self.words[usize::from((self.group_starts[ones as usize] + number) as u16)])
    }
}

/// For `k` of `n` places, how many deals have fewer than 0, 1, 2, ... ones among the first 16.
static SPLITS: [[[u32; TABLE_BITS + 2]; 2 * TABLE_BITS + 1]; 2 * TABLE_BITS + 1] = {
    let mut splits = [[[0; _]; _]; _];
    let mut n = 0;
    while n < splits.len() {
        let low_bits = if n < TABLE_BITS { n } else { TABLE_BITS };
        let mut k = 0;
        while k <= n {
            let (mut low, mut deals) = (0, 0);
            while low <= TABLE_BITS {
                if low <= k && k - low <= TABLE_BITS {
                    deals +=
                        TABLE.binomials[low_bits][low] * TABLE.binomials[n - low_bits][k - low];
                }
                splits[n][k][low + 1] = deals;
                low += 1;
            }
            k += 1;
        }
        n += 1;
    }
    splits
};

/// Room for a deal of any length.
#[derive(Clone)]
pub(super) struct Deal(Vec<u64>);

/// The bits of a deal that are still to be handed out.
pub(super) struct Hand<'a> {
    words: &'a [u64],
    used: usize,
}

impl Deal {
    pub fn new(most_places: usize) -> Self {
        Self(vec![0; most_places / 64 + 2])
    }

    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, random: &mut Random, n: u32, k: u32) -> Hand<'_> {
        if n <= 64 {
            self.0[0] = deal_word(simd, random, n, k);
        } else {
            deal_words(random, n, k, &mut self.0[..n.div_ceil(64) as usize]);
        }
        Hand { words: &self.0, used: 0 }
    }
}

impl Hand<'_> {
    /// The next 64 bits. Those past the end of the deal mean nothing.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let (window, offset) = (&self.words[self.used / 64..self.used / 64 + 2], self.used % 64);
        window[0] >> offset | (window[1] << 1) << (63 - offset)
    }

    #[inline(always)]
    pub fn skip(&mut self, bits: u32) {
        self.used += bits as usize;
    }
}

/// A deal of at most 16 places.
#[inline(always)]
pub(super) fn deal_16(random: &mut Random, n: u32, k: u32) -> u64 {
    TABLE.word(k, random.below(TABLE.binomials[n as usize][k as usize]))
}

/// A deal of at most 32 places. Its number says how many ones each half has, and which.
#[inline(always)]
pub(super) fn deal_32<S: Simd>(simd: S, random: &mut Random, n: u32, k: u32) -> u64 {
    let splits = &SPLITS[n as usize][k as usize];
    let number = random.below(splits[TABLE_BITS + 1]);
    let passed = u32x16::from_slice(simd, &splits[1..=TABLE_BITS]).simd_le(number);
    let low_ones = passed.to_bitmask().count_ones();
    let lows = TABLE.binomials[TABLE_BITS.min(n as usize)][low_ones as usize];
    let rest = number - splits[low_ones as usize];
    TABLE.word(low_ones, rest % lows) | TABLE.word(k - low_ones, rest / lows) << TABLE_BITS
}

/// A deal of at most 64 places.
#[inline(always)]
pub(super) fn deal_word<S: Simd>(simd: S, random: &mut Random, n: u32, k: u32) -> u64 {
    match n {
        ..=16 => deal_16(random, n, k),
        17..=32 => deal_32(simd, random, n, k),
        _ => {
            let mut word = [0];
            deal_words(random, n, k, &mut word);
            word[0]
        }
    }
}

/// A deal of `n > 0` places into exactly as many words as they need. Later bits are zero.
#[inline(always)]
fn deal_words(random: &mut Random, n: u32, k: u32, words: &mut [u64]) {
    let last = words.len() - 1;
    let density = rough_density(n, k);
    density.fill(random, words);
    words[last] &= u64::MAX >> (n.wrapping_neg() % 64);
    let mut ones = 0;
    for word in words.iter() {
        ones += word.count_ones();
    }

    let surplus = u64::from(ones > k).wrapping_neg();
    let mut flips = u64::from(ones.abs_diff(k));
    while flips > 0 {
        let place = random.below(n);
        let word = &mut words[if last == 0 { 0 } else { place as usize / 64 }];
        let flip = (!(*word ^ surplus) >> (place % 64)) & 1;
        *word ^= flip << (place % 64);
        flips -= flip;
    }
}

/// The chance `numerator / 2^digits` of a one, or of a zero if `inverted` is all ones.
struct Density {
    numerator: u64,
    digits: u32,
    inverted: u64,
}

#[inline(always)]
fn rough_density(n: u32, k: u32) -> Density {
    // Chance alone leaves about sqrt(n) flips to make, so more digits would not pay.
    let digits = n.ilog2() / 2 + 1;
    let (n, rarer) = (u64::from(n), u64::from(k.min(n - k)));
    // Rare bits are quick to add and slow to find again, so a low density is rounded down.
    let rounding = if 4 * rarer >= n { n / 2 } else { 0 };
    let inverted = u64::from(rarer < u64::from(k)).wrapping_neg();
    Density { numerator: ((rarer << digits) + rounding) / n, digits, inverted }
}

impl Density {
    /// Each binary digit, lowest first, halves the chance of a zero (OR) or of a one (AND).
    #[inline(always)]
    fn fill(&self, random: &mut Random, words: &mut [u64]) {
        for word in words {
            let mut bits = 0;
            for digit in 0..self.digits {
                let or = ((self.numerator >> digit) & 1).wrapping_neg();
                let coins = random.word();
                bits = (bits & coins) | (or & (bits | coins));
            }
            *word = bits ^ self.inverted;
        }
    }
}
