//! Neighbour sets as rows of bits.
//!
//! Rows are 2 or 4 words apart, or a whole number of cache lines, so no block of a row crosses a
//! line. From three lines on, that number is odd, which spreads a column of blocks over all the
//! sets of a cache. Empty rows follow the last node, up to a multiple of 64 and four more.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, prelude::*};

use crate::simd::{CACHE_BYTES, compresses_bytes, prefetch_words, set_places, widened};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u64; 8]);

#[derive(Clone)]
pub struct BitRows {
    lines: Vec<CacheLine>,
    rows: usize,
    columns: usize,
    width: usize,
    stride: usize,
}

impl BitRows {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let lines = vec![CacheLine::zeroed(); Self::bytes(rows, columns) / size_of::<CacheLine>()];
        Self {
            lines,
            rows,
            columns,
            width: columns.div_ceil(64),
            stride: Self::stride_for(columns),
        }
    }

    /// The memory that such a matrix takes.
    pub fn bytes(rows: usize, columns: usize) -> usize {
        (rows.next_multiple_of(64) + 4) * Self::stride_for(columns) * size_of::<u64>()
    }

    fn stride_for(columns: usize) -> usize {
        match columns.div_ceil(64) {
            0..=2 => 2,
            3..=4 => 4,
            5..=16 => columns.div_ceil(512) * 8,
            words => 8 * (words.div_ceil(8) | 1),
        }
    }

    /// Overwrites the matrix with these (row, column) bits.
    pub fn refill(&mut self, entries: impl Iterator<Item = (u32, u32)>) {
        self.words_mut().fill(0);
        self.insert(entries);
    }

    /// Sets these (row, column) bits.
    pub(crate) fn insert(&mut self, entries: impl Iterator<Item = (u32, u32)>) {
        let stride = self.stride;
        let words = self.words_mut();
        entries.for_each(|(row, column)| {
            words[row as usize * stride + column as usize / 64] |= 1 << (column % 64);
        });
    }

    #[inline(always)]
    pub(crate) fn bit(&self, row: u32, column: u32) -> u64 {
        self.words()[row as usize * self.stride + column as usize / 64] >> (column % 64) & 1
    }

    /// The number of rows.
    pub(crate) fn len(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub(crate) fn n_columns(&self) -> u32 {
        self.columns as u32
    }

    /// Whether most rows have left the cache before they are needed again.
    pub(crate) fn outgrows_cache(&self) -> bool {
        size_of_val(self.words()) > CACHE_BYTES
    }

    /// Asks for some words of a row.
    #[inline(always)]
    pub(crate) fn prefetch(&self, row: u32, words: Range<usize>) {
        let start = row as usize * self.stride + words.start;
        prefetch_words(self.words().as_ptr().wrapping_add(start), words.len());
    }

    /// The number of a row that is always empty.
    pub(crate) fn empty_row(&self) -> u32 {
        self.rows as u32
    }

    /// The words in use in each row.
    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The words from one row to the next.
    pub(crate) fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.lines)
    }

    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }

    /// How many bits are set in both of two matrices of one shape.
    pub(crate) fn shared_bits(&self, level: Level, other: &Self) -> u64 {
        dispatch!(level, _ => {
            let mut shared = 0;
            for (ours, theirs) in self.words().iter().zip(other.words()) {
                shared += u64::from((ours & theirs).count_ones());
            }
            shared
        })
    }

    #[inline(always)]
    pub(crate) fn ones_before(&self, row: u32, column: u32) -> u64 {
        let words = &self.words()[row as usize * self.stride..];
        let column = column.min(self.n_columns());
        let (whole, part) = (column as usize / 64, column % 64);
        let mut ones = u64::from((words[whole] & ((1 << part) - 1)).count_ones());
        for word in &words[..whole] {
            ones += u64::from(word.count_ones());
        }
        ones
    }

    /// Lists the set columns of a row, in order, in `buffer`.
    pub(crate) fn columns_of<'a>(
        &self,
        level: Level,
        row: u32,
        buffer: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        dispatch!(level, simd => self.columns_in(simd, row, 0..self.width, buffer))
    }

    /// The same for some of its `words`.
    #[inline(always)]
    pub(crate) fn columns_in<'a, S: Simd>(
        &self,
        simd: S,
        row: u32,
        words: Range<usize>,
        buffer: &'a mut Vec<u32>,
    ) -> &'a [u32] {
        if buffer.len() < words.len() * 64 {
            buffer.resize(words.len() * 64, 0);
        }
        let all_slots = &mut buffer[..];
        let mut found = 0;
        let bases = (words.start as u32 * 64..).step_by(64);
        for (&word, base) in self.words()[row as usize * self.stride..][words].iter().zip(bases) {
            // Both ways write whole steps; the next word overwrites the surplus.
            let slots = &mut all_slots[found..found + 64];
            let ones = word.count_ones() as usize;
            if compresses_bytes(simd) {
                let places = set_places(simd, word);
                (widened(places)[0] + base).store_slice(&mut slots[..16]);
                if ones > 16 {
                    for quarter in 1..4 {
                        (widened(places)[quarter] + base)
                            .store_slice(&mut slots[16 * quarter..][..16]);
                    }
                }
            } else {
                let mut rest = word;
                for step in slots.as_chunks_mut::<4>().0 {
                    for slot in step {
                        *slot = base + rest.trailing_zeros();
                        rest &= rest.wrapping_sub(1);
                    }
                    if rest == 0 {
                        break;
                    }
                }
            }
            found += ones;
        }
        &buffer[..found]
    }
}
