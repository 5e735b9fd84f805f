//! Transposition of bit matrices, in whole cache lines on both ends.
//!
//! A *band* is 64 rows of the matrix with the wider rows, one line across: eight squares of
//! 64 x 64 bits, one in each lane, which are transposed together. A line of the other matrix holds
//! one lane's words from eight bands, or from fewer bands and several rows if its rows are short.
//! Either way, exchanging lanes among eight vectors turns one form into the other.

use std::sync::Mutex;

use fearless_simd::{Level, dispatch, prelude::*, u64x8};

use super::BitRows;
use crate::runner::{lock, side_by_side};

type Line = [u64; 8];
type Band = [Line; 64];

/// Room for the bands of one tile of 512 x 512 bits.
#[derive(Clone)]
#[repr(align(64))]
struct Tile([Band; 8]);

/// A tile for each thread that has taken part.
#[derive(Clone, Default)]
pub(crate) struct Transposer(Vec<Tile>);

impl Transposer {
    /// Overwrites `target`, a matrix of the opposite shape, with the transpose of `source`.
    pub fn transpose(
        &mut self,
        level: Level,
        threads: usize,
        source: &BitRows,
        target: &mut BitRows,
    ) {
        if self.0.len() < threads {
            self.0.resize(threads, Tile([[[0; 8]; 64]; 8]));
        }
        let tile = &mut self.0[0];
        match (source.stride(), target.stride(), target.width()) {
            (2, 8.., _) => {
                dispatch!(level, simd => tile.short_rows_to_bands::<_, 2>(simd, source, target))
            }
            (4, 8.., _) => {
                dispatch!(level, simd => tile.short_rows_to_bands::<_, 4>(simd, source, target))
            }
            (_, stride, width) => {
                let strips = target.words_mut().chunks_mut(512 * stride);
                let strips = Mutex::new((0..source.width()).step_by(8).zip(strips));
                side_by_side(&mut self.0[..threads], |tile| {
                    for (word, rows) in std::iter::from_fn(|| lock(&strips).next()) {
                        let strip = Strip { word, rows, stride, width };
                        match stride {
                            2 => {
                                dispatch!(level, simd => tile.bands_to_rows::<_, 2>(simd, source, strip))
                            }
                            4 => {
                                dispatch!(level, simd => tile.bands_to_rows::<_, 4>(simd, source, strip))
                            }
                            _ => {
                                dispatch!(level, simd => tile.bands_to_rows::<_, 8>(simd, source, strip))
                            }
                        }
                    }
                });
            }
        }
    }
}

/// The up to 512 rows of the target that come from one line across the source, from `word` on.
struct Strip<'a> {
    word: usize,
    rows: &'a mut [u64],
    stride: usize,
    width: usize,
}

impl Tile {
    /// `BANDS` words of a target row fit in a line.
    #[inline(always)]
    fn bands_to_rows<S: Simd, const BANDS: usize>(
        &mut self,
        simd: S,
        source: &BitRows,
        target: Strip,
    ) {
        let (lanes, source_stride) = (source.width() - target.word, source.stride());
        for first_band in (0..target.width).step_by(BANDS) {
            for (number, band) in (first_band..).zip(&mut self.0[..BANDS]) {
                if number < target.width {
                    let rows = &source.words()[number * 64 * source_stride + target.word..];
                    read_band(simd, rows, source_stride, band);
                } else {
                    band.fill([0; 8]);
                }
            }
            for row in (0..64).step_by(8 / BANDS) {
                let mut lines = [u64x8::splat(simd, 0); 8];
                for (slot, line) in lines.iter_mut().enumerate() {
                    *line = u64x8::load_array_ref(simd, &self.0[slot % BANDS][row + slot / BANDS]);
                }
                for (lane, line) in exchange_lanes(lines).iter().enumerate() {
                    if lane < lanes {
                        let start = (lane * 64 + row) * target.stride + first_band;
                        line.store_slice(&mut target.rows[start..start + 8]);
                    }
                }
            }
        }
    }

    /// The reverse of `bands_to_rows`, for source rows that are `BANDS` words apart.
    #[inline(always)]
    fn short_rows_to_bands<S: Simd, const BANDS: usize>(
        &mut self,
        simd: S,
        source: &BitRows,
        target: &mut BitRows,
    ) {
        let (down, across, target_stride) = (source.width(), target.width(), target.stride());
        let (source, target) = (source.words(), target.words_mut());
        for word in (0..across).step_by(8) {
            for row in (0..64).step_by(8 / BANDS) {
                let mut lines = [u64x8::splat(simd, 0); 8];
                for (lane, line) in lines.iter_mut().enumerate() {
                    if word + lane < across {
                        let start = ((word + lane) * 64 + row) * BANDS;
                        *line = u64x8::from_slice(simd, &source[start..start + 8]);
                    }
                }
                for (slot, line) in exchange_lanes(lines).iter().enumerate() {
                    line.store_array(&mut self.0[slot % BANDS][row + slot / BANDS]);
                }
            }
            for (number, band) in self.0[..down].iter_mut().enumerate() {
                let rows = &mut target[number * 64 * target_stride + word..];
                write_band(simd, band, rows, target_stride);
            }
        }
    }
}

/// Fills `band` with the transposed squares of 64 rows.
#[inline(always)]
fn read_band<S: Simd>(simd: S, rows: &[u64], stride: usize, band: &mut Band) {
    for first in (0..64).step_by(8) {
        let lines = exchange_corners::<S, 1>(load::<S, 1>(simd, &rows[first * stride..], stride));
        store::<S, 1>(lines, band[first..].as_flattened_mut(), 8);
    }
    for first in 0..8 {
        let words = band[first..].as_flattened_mut();
        store::<S, 8>(exchange_corners::<S, 8>(load::<S, 8>(simd, words, 8)), words, 8);
    }
}

/// Fills 64 rows with the transposed squares of `band`.
#[inline(always)]
fn write_band<S: Simd>(simd: S, band: &mut Band, rows: &mut [u64], stride: usize) {
    for first in 0..8 {
        let words = band[first..].as_flattened_mut();
        store::<S, 8>(exchange_corners::<S, 8>(load::<S, 8>(simd, words, 8)), words, 8);
    }
    for first in (0..64).step_by(8) {
        let lines = exchange_corners::<S, 1>(load::<S, 1>(simd, band[first..].as_flattened(), 8));
        store::<S, 1>(lines, &mut rows[first * stride..], stride);
    }
}

/// Every `GAP`-th row, for eight rows.
#[inline(always)]
fn load<S: Simd, const GAP: usize>(simd: S, rows: &[u64], stride: usize) -> [u64x8<S>; 8] {
    let mut lines = [u64x8::splat(simd, 0); 8];
    for (index, line) in lines.iter_mut().enumerate() {
        *line = u64x8::from_slice(simd, &rows[index * GAP * stride..][..8]);
    }
    lines
}

#[inline(always)]
fn store<S: Simd, const GAP: usize>(lines: [u64x8<S>; 8], rows: &mut [u64], stride: usize) {
    for (index, line) in lines.iter().enumerate() {
        line.store_slice(&mut rows[index * GAP * stride..][..8]);
    }
}

/// Three of the six steps that transpose a square, on eight of its rows that are `GAP` apart.
#[inline(always)]
fn exchange_corners<S: Simd, const GAP: usize>(mut rows: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    exchange_step::<S, GAP, 4>(&mut rows);
    exchange_step::<S, GAP, 2>(&mut rows);
    exchange_step::<S, GAP, 1>(&mut rows);
    rows
}

/// Swaps the two off-diagonal quarters of every square whose side is `2 * HALF * GAP` bits.
#[inline(always)]
fn exchange_step<S: Simd, const GAP: usize, const HALF: usize>(rows: &mut [u64x8<S>; 8]) {
    let shift = (HALF * GAP) as u32;
    let low_halves = u64::MAX / ((1 << shift) + 1);
    for pair in 0..4 {
        let upper = pair / HALF * 2 * HALF + pair % HALF;
        let (above, below) = (rows[upper], rows[upper + HALF]);
        rows[upper] = (above & low_halves) | ((below << shift) & !low_halves);
        rows[upper + HALF] = ((above >> shift) & low_halves) | (below & !low_halves);
    }
}

/// Transposes 8 x 8 words, by three perfect shuffles.
#[inline(always)]
fn exchange_lanes<S: Simd>(mut lines: [u64x8<S>; 8]) -> [u64x8<S>; 8] {
    for _ in 0..3 {
        let old = lines;
        for index in 0..4 {
            (lines[2 * index], lines[2 * index + 1]) = old[index].interleave(old[index + 4]);
        }
    }
    lines
}
