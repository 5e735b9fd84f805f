//! The choice of instruction set, and the little that differs between the sets.
//!
//! Kernels are generic over [`Simd`] and marked `#[inline(always)]`, so each is compiled once for
//! every instruction set, inside the `dispatch!` that calls it. All sets give the same results.

pub use fearless_simd::Level;
use fearless_simd::{mask8x64, mask32x16, prelude::*, u8x64, u32x16};

/// The 32-bit numbers in the vectors that kernels are written for.
pub const LANES: usize = 16;
/// About what a core can count on finding in some cache.
pub(crate) const CACHE_BYTES: usize = 16 << 20;

/// The instruction sets that this processor runs, by name, fastest first.
///
/// "Portable" uses 128-bit vectors and nothing particular to a processor: SSE on x86, Neon on Arm.
pub fn available() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("avx512", best.as_avx512().map(Simd::level)),
        ("avx2", best.as_avx2().map(Simd::level)),
        ("portable", Some(best.as_sse4_2().map_or(Level::baseline(), Simd::level))),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("portable", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

#[inline(always)]
pub(crate) fn lane_numbers<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::from_fn(simd, |lane| lane as u32)
}

/// The first `count` lanes, or all of them.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x16<S> {
    lane_numbers(simd).simd_lt(count as u32)
}

/// The numbers from `start` on, and zeros past the end.
#[inline(always)]
pub(crate) fn load_block<S: Simd>(simd: S, numbers: &[u32], start: usize) -> u32x16<S> {
    match numbers.get(start..start + LANES) {
        Some(block) => u32x16::from_slice(simd, block),
        None => u32x16::load_array(simd, last_block(&numbers[start..])),
    }
}

#[cold]
fn last_block(rest: &[u32]) -> [u32; LANES] {
    let mut block = [0; LANES];
    block[..rest.len()].copy_from_slice(rest);
    block
}

/// Spreads the low bits of `bits` over the set positions of `mask`, lowest first.
#[inline(always)]
pub(crate) fn deposit<S: Simd>(simd: S, bits: u64, mask: u64) -> u64 {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        level @ (Level::Avx2(_) | Level::Avx512(_)) => {
            pdep(level.as_avx2().expect("both sets include AVX2"), bits, mask)
        }
        _ => deposit_bit_by_bit(bits, mask),
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn pdep(_avx2: Avx2, bits: u64, mask: u64) -> u64 {
        std::arch::x86_64::_pdep_u64(bits, mask)
    }
);

#[inline(always)]
fn deposit_bit_by_bit(mut bits: u64, mut mask: u64) -> u64 {
    let mut spread = 0;
    // Four positions a test: a mispredicted exit costs more than a few idle steps.
    while mask != 0 {
        for _ in 0..4 {
            let rest = mask & mask.wrapping_sub(1);
            spread |= (mask ^ rest) & (bits & 1).wrapping_neg();
            bits >>= 1;
            mask = rest;
        }
    }
    spread
}

/// Whether one instruction packs the chosen bytes of a 64-byte vector.
#[inline(always)]
pub(crate) fn compresses_bytes<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => true,
        _ => false,
    }
}

/// The 64 bytes as four vectors of 32-bit numbers.
#[inline(always)]
pub(crate) fn widened<S: Simd>(bytes: u8x64<S>) -> [u32x16<S>; 4] {
    let (low, high) = bytes.widen();
    let ((first, second), (third, fourth)) = (low.widen(), high.widen());
    [first, second, third, fourth]
}

/// The places of a word's set bits, in order, then zeros.
#[inline(always)]
pub(crate) fn set_places<S: Simd>(simd: S, word: u64) -> u8x64<S> {
    u8x64::from_fn(simd, |place| place as u8).compress(mask8x64::from_bitmask(simd, word))
}

/// Asks for the cache line at `address`, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        hint(Level::baseline().as_sse2().expect("x86-64 includes SSE2"), address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// The same for all lines of some `words`.
#[inline(always)]
pub(crate) fn prefetch_words(start: *const u64, words: usize) {
    (0..words).step_by(8).for_each(|word| prefetch(start.wrapping_add(word)));
}

/// The places of a word's set bits, in order.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        place
    })
}
