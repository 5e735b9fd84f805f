//! The cells of the observed graph, and an index from any count to its place among them.
//!
//! Whole histograms of every pool would not fit for large graphs, and a p-value needs only to know
//! where a draw falls among the observed counts. A pool's index has one bit for each count from
//! its least to its greatest, so a look-up is a shift and a population count.

use std::ops::Range;

use crate::count::Classes;

/// How many pairs of one class with a class of higher or equal degree have one count above zero.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Finding {
    pub partner_class: u32,
    pub count: u32,
    pub pairs: u64,
}

/// What is known of each cell, in the order of their numbers.
#[derive(Default)]
pub struct Cells {
    /// The first cell of each pool.
    pub pool_starts: Vec<u64>,
    pub counts: Vec<u32>,
    pub pairs: Vec<u64>,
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
    /// The number of its first cell among all cells.
    pub first_cell: usize,
    pub n_cells: usize,
}

impl CellIndex {
    /// Indexes the sorted findings of `class`, and appends its cells to `cells`.
    pub fn new(classes: &Classes, class: usize, findings: &[Finding], cells: &mut Cells) -> Self {
        let first_cell = cells.counts.len();
        let (mut windows, mut words) = (Vec::with_capacity(class + 1), Vec::new());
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
            let mut previous_cell = (cells.counts.len() - first_cell) as u32;
            for word in &mut words[first_word..] {
                word.previous_cell = previous_cell;
                previous_cell += word.observed.count_ones();
            }

            let cooccurring: u64 = pool.iter().map(|finding| finding.pairs).sum();
            cells.pool_starts.push(cells.counts.len() as u64);
            cells.counts.push(0);
            cells.pairs.push(classes.pairs(class, partner_class) - cooccurring);
            cells.counts.extend(pool.iter().map(|finding| finding.count));
            cells.pairs.extend(pool.iter().map(|finding| finding.pairs));
        }
        Self { windows, words, first_cell, n_cells: cells.counts.len() - first_cell }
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
