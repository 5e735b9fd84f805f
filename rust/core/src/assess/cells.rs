//! The cells of the observed graph, and an index from any count to its place among them.
//!
//! Whole histograms of every pool would not fit for large graphs, and a p-value needs only to know
//! where a draw falls among the observed counts. A pool's index has one bit for each count from
//! its least to its greatest, so a look-up is a shift and a population count.

use std::ops::Range;

use crate::count::Classes;
use crate::simd::set_bits;

/// How many pairs of one class with a class of higher or equal degree have one count above zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Finding {
    pub partner_class: u32,
    pub count: u32,
    pub pairs: u64,
}

/// Some cells, and what is known of each.
#[derive(Default)]
pub struct Cells {
    pub numbers: Vec<u64>,
    pub pools: Vec<u64>,
    pub counts: Vec<u32>,
    pub pairs: Vec<u64>,
}

impl Cells {
    pub fn with_room(cells: usize) -> Self {
        let wide = || Vec::with_capacity(cells);
        Self { numbers: wide(), pools: wide(), counts: Vec::with_capacity(cells), pairs: wide() }
    }
}

/// The counts that a pool's bits stand for. Lower and higher ones share the first and last bit.
#[derive(Clone, Copy)]
struct Window {
    lowest: u32,
    last_bit: u32,
    first_word: u32,
}

#[derive(Clone, Copy)]
struct Word {
    observed: u32,
    /// The cell that precedes this word's first.
    previous_cell: u32,
}

/// The index of the pools that one class forms with itself and all classes before it.
pub(super) struct CellIndex {
    windows: Vec<Window>,
    words: Vec<Word>,
    /// The pairs in each cell, but `u8::MAX` for the few that are in `crowded` with theirs.
    pairs: Vec<u8>,
    crowded: Vec<(usize, u64)>,
    /// The number of its first cell among all cells.
    pub first_cell: usize,
    pub n_cells: usize,
}

impl CellIndex {
    /// Indexes the sorted findings of `class`.
    pub fn new(classes: &Classes, class: usize, findings: &[Finding], first_cell: usize) -> Self {
        let n_cells = class + 1 + findings.len();
        let (mut windows, mut words) = (Vec::with_capacity(class + 1), Vec::new());
        let (mut pairs, mut crowded) = (Vec::with_capacity(n_cells), Vec::new());
        let mut rest = findings;
        for partner_class in 0..=class {
            let in_pool = rest.iter().take_while(|f| f.partner_class as usize == partner_class);
            let pool = rest.split_off(..in_pool.count()).expect("counted within it");

            let lowest = pool.first().map_or(0, |least| least.count - 1);
            let last_bit = pool.last().map_or(0, |greatest| greatest.count + 1 - lowest);
            let first_word = words.len();
            windows.push(Window { lowest, last_bit, first_word: first_word as u32 });
            let blank = Word { observed: 0, previous_cell: 0 };
            words.resize(first_word + last_bit as usize / 32 + 1, blank);
            for bit in pool.iter().map(|finding| finding.count - lowest) {
                words[first_word + bit as usize / 32].observed |= 1 << (bit % 32);
            }
            let mut previous_cell = pairs.len() as u32;
            for word in &mut words[first_word..] {
                word.previous_cell = previous_cell;
                previous_cell += word.observed.count_ones();
            }

            let sizes = pool.iter().map(|finding| finding.pairs);
            let apart = classes.pairs(class, partner_class) - sizes.clone().sum::<u64>();
            for size in std::iter::once(apart).chain(sizes) {
                crowded.extend((size >= u8::MAX.into()).then_some((pairs.len(), size)));
                pairs.push(size.min(u8::MAX.into()) as u8);
            }
        }
        words.shrink_to_fit();
        Self { windows, words, pairs, crowded, first_cell, n_cells }
    }

    pub fn n_pools(&self) -> usize {
        self.windows.len()
    }

    /// Appends each of its cells that has a pair.
    pub fn list(&self, cells: &mut Cells) {
        for (partner_class, window) in self.windows.iter().enumerate() {
            let words = &self.words[window.first_word as usize..][..=window.last_bit as usize / 32];
            let mut cell = words[0].previous_cell as usize;
            if self.pairs[cell] > 0 {
                self.describe(partner_class, cell, 0, cells);
            }
            for (word, lowest) in words.iter().zip((window.lowest..).step_by(32)) {
                for bit in set_bits(word.observed.into()) {
                    cell += 1;
                    self.describe(partner_class, cell, lowest + bit as u32, cells);
                }
            }
        }
    }

    /// Appends the cell with an observed count.
    pub fn list_one(&self, partner_class: usize, count: u32, cells: &mut Cells) {
        self.describe(partner_class, self.pool(partner_class).locate(count).0, count, cells);
    }

    #[inline(always)]
    fn describe(&self, partner_class: usize, cell: usize, count: u32, cells: &mut Cells) {
        let class = self.n_pools() - 1;
        cells.numbers.push((self.first_cell + cell) as u64);
        cells.pools.push((class * (class + 1) / 2 + partner_class) as u64);
        cells.counts.push(count);
        cells.pairs.push(match self.pairs[cell] {
            u8::MAX => self.crowded[self.crowded.partition_point(|&(other, _)| other < cell)].1,
            few => few.into(),
        });
    }

    #[inline(always)]
    pub fn pool(&self, partner_class: usize) -> PoolIndex<'_> {
        PoolIndex { window: self.windows[partner_class], words: &self.words }
    }

    /// The cells of a pool, numbered within this index.
    pub fn cells_of(&self, partner_class: usize) -> Range<usize> {
        let first = |window: &Window| self.words[window.first_word as usize].previous_cell as usize;
        first(&self.windows[partner_class])
            ..self.windows.get(partner_class + 1).map_or(self.n_cells, first)
    }

    /// The number, among all cells, of the one with an observed count.
    #[inline(always)]
    pub fn cell(&self, partner_class: usize, count: u32) -> usize {
        self.first_cell + self.pool(partner_class).locate(count).0
    }
}

#[derive(Clone, Copy)]
pub(super) struct PoolIndex<'a> {
    window: Window,
    words: &'a [Word],
}

impl PoolIndex<'_> {
    /// The pool's last cell whose count is at most `count`, numbered within the class, and whether
    /// it has that very count. Count 0 is never reported as on its cell.
    #[inline(always)]
    pub fn locate(self, count: u32) -> (usize, bool) {
        let bit = count.saturating_sub(self.window.lowest).min(self.window.last_bit);
        let word = self.words[(self.window.first_word + bit / 32) as usize];
        let reached = word.observed << (31 - bit % 32);
        ((word.previous_cell + reached.count_ones()) as usize, reached >> 31 == 1)
    }
}
