//! Where the draws of the null model fall, cell by cell.
//!
//! Only counts above zero are entered; the zeros are what is missing from the known number of
//! draws. All sums are integers, so the order in which workers add to them does not matter.

use std::hint::select_unpredictable;
use std::ops::AddAssign;
use std::sync::Mutex;

use fearless_simd::{Level, dispatch, prelude::*};

use super::cells::CellIndex;
use super::inbox::{Draws, Inbox, Partners, WINDOW};
use crate::Result;
use crate::count::{Classes, Counts};
use crate::runner::{Runner, lock};
use crate::simd::prefetch;

/// Each worker has its own collectors while all fit in this much memory. Beyond it workers share
/// them, and if not even one set fits, every draw goes to the ledger.
const COLLECTOR_BYTES: usize = 128 << 20;

/// A number of draws. The caller chooses a type that holds those of any pool.
pub trait Count: Copy + Send + AddAssign + Into<u64> {
    fn of(draws: u64) -> Self;
}

impl Count for u32 {
    fn of(draws: u64) -> Self {
        draws as Self
    }
}

impl Count for u64 {
    fn of(draws: u64) -> Self {
        draws
    }
}

/// The draws of some samples, summed up. All zero is that of no samples.
pub struct Totals<'a, C> {
    /// For each pool: how many draws there were, their sum, and the sum of their squares, which
    /// may wrap around.
    pub draws: &'a mut [C],
    pub sums: &'a mut [u64],
    pub squares: &'a mut [u64],
    /// For each cell: the draws of at least and of at most its count.
    pub at_least: &'a mut [C],
    pub at_most: &'a mut [C],
}

impl<C> Totals<'_, C> {
    fn split_off(&mut self, pools: usize, cells: usize) -> Self {
        let sized = "there is an entry for each pool and cell";
        Self {
            draws: self.draws.split_off_mut(..pools).expect(sized),
            sums: self.sums.split_off_mut(..pools).expect(sized),
            squares: self.squares.split_off_mut(..pools).expect(sized),
            at_least: self.at_least.split_off_mut(..cells).expect(sized),
            at_most: self.at_most.split_off_mut(..cells).expect(sized),
        }
    }
}

/// The pools that one class forms with itself and the classes before it. While it is open,
/// `at_least` holds the draws above each cell but below the next, and `at_most` those on it.
struct Ledger<'a, C> {
    index: &'a CellIndex,
    totals: Totals<'a, C>,
}

impl<C: Count> Ledger<'_, C> {
    #[inline(always)]
    fn enter(&mut self, partner_class: usize, draws: impl IntoIterator<Item = Draws>) {
        let Totals { sums, squares, at_least, at_most, .. } = &mut self.totals;
        let (mut sum, mut square) = (sums[partner_class], squares[partner_class]);
        let pool = self.index.pool(partner_class);
        for Draws { count, times } in draws {
            let part = u64::from(times) * u64::from(count);
            sum += part;
            square = square.wrapping_add(part.wrapping_mul(u64::from(count)));
            let (cell, is_on_it) = pool.locate(count);
            select_unpredictable(is_on_it, &mut **at_most, &mut **at_least)[cell] +=
                C::of(times.into());
        }
        (sums[partner_class], squares[partner_class]) = (sum, square);
    }

    /// Enters the counts of some partners, by their classes, without collecting them. Counts of 0
    /// change nothing. A first loop finds the cells and fetches them.
    #[inline(always)]
    fn enter_row(&mut self, draws: impl Iterator<Item = (u32, u32)> + Clone, slots: &mut [u32]) {
        let Totals { sums, squares, at_least, at_most, .. } = &mut self.totals;
        let (sums, squares) = (&mut sums[..], &mut squares[..]);
        let (tails, mut found) = ([&mut at_least[..], &mut at_most[..]], 0);
        for (slot, (class, count)) in slots.iter_mut().zip(draws.clone()) {
            let (cell, is_on_it) = self.index.pool(class as usize).locate(count);
            prefetch(tails[usize::from(is_on_it)].as_ptr().wrapping_add(cell));
            (*slot, found) = ((cell as u32) << 1 | u32::from(is_on_it), found + 1);
        }
        for (&slot, (class, count)) in slots[..found].iter().zip(draws) {
            let (class, count) = (class as usize, u64::from(count));
            tails[slot as usize & 1][slot as usize >> 1] += C::of(u64::from(count > 0));
            sums[class] += count;
            squares[class] = squares[class].wrapping_add(count * count);
        }
    }

    #[inline(always)]
    fn take_overflows(&mut self, inbox: &mut Inbox) {
        for (partner_class, draws) in inbox.take_overflows() {
            self.enter(partner_class as usize, [draws]);
        }
    }

    /// Turns the tails into draws by cell.
    fn open(&mut self) {
        for (pool, &draws) in self.totals.draws.iter().enumerate() {
            let (draws, mut above_it) = (draws.into(), 0);
            for cell in self.index.cells_of(pool).rev() {
                let (at_least, at_most) =
                    (&mut self.totals.at_least[cell], &mut self.totals.at_most[cell]);
                let (from_it, past_it) = ((*at_least).into(), draws - (*at_most).into());
                (*at_least, *at_most) = (C::of(past_it - above_it), C::of(from_it - past_it));
                above_it = from_it;
            }
        }
    }

    /// The reverse, for a pool that has had `more` draws since. Those not entered were of count 0.
    fn close(&mut self, pool: usize, more: u64) {
        let Totals { draws, at_least, at_most, .. } = &mut self.totals;
        let (cells, all) = (self.index.cells_of(pool), draws[pool].into() + more);
        draws[pool] = C::of(all);
        let mut from_it = 0;
        for cell in cells.clone().rev() {
            let past_it = from_it + at_least[cell].into();
            from_it = past_it + at_most[cell].into();
            (at_least[cell], at_most[cell]) = (C::of(from_it), C::of(all - past_it));
        }
        at_least[cells.start] = draws[pool];
    }
}

/// A tally in progress. Workers lock one class at a time, so they rarely wait for each other.
pub(super) struct Tally<'a, C> {
    ledgers: Vec<Mutex<Ledger<'a, C>>>,
    /// Sets of one for each class.
    inboxes: Vec<Vec<Mutex<Inbox>>>,
}

impl<'a, C: Count> Tally<'a, C> {
    /// Lets `fill` enter all pairs of `counted` in `samples` samples, on up to `workers` workers.
    pub fn add(
        indexes: &'a [CellIndex],
        counted: &Classes,
        samples: u64,
        workers: usize,
        mut totals: Totals<'a, C>,
        runner: &mut Runner,
        fill: impl FnOnce(&Self, &mut Runner) -> Result<()>,
    ) -> Result<()> {
        let (n_pools, n_cells) = (totals.draws.len(), totals.at_least.len());
        let is_fresh = totals.draws.iter().all(|&draws| draws.into() == 0);
        let sets = workers.min(COLLECTOR_BYTES / (n_pools.max(1) * WINDOW as usize));
        let inbox = |index: &CellIndex| Mutex::new(Inbox::new(index.n_pools()));
        let ledger = |index: &'a CellIndex| {
            Mutex::new(Ledger { index, totals: totals.split_off(index.n_pools(), index.n_cells) })
        };
        let tally = Self {
            ledgers: indexes.iter().map(ledger).collect(),
            inboxes: (0..sets).map(|_| indexes.iter().map(inbox).collect()).collect(),
        };

        let (level, classes) = (runner.level(), indexes.len());
        let steps = (n_pools * WINDOW as usize + n_cells) as u64;
        if !is_fresh {
            runner.for_each(classes, steps, |class| lock(&tally.ledgers[class]).open())?;
        }
        fill(&tally, runner)?;
        runner.for_each(classes, steps, |class| {
            dispatch!(level, simd => tally.close(simd, class, counted, samples));
        })
    }

    /// Enters the row of a node of `class`.
    pub fn enter(
        &self,
        level: Level,
        worker: usize,
        class: usize,
        counts: Counts,
        partners: &mut Partners,
    ) {
        if self.inboxes.is_empty() {
            let mut ledger = lock(&self.ledgers[class]);
            let (classes, slots) = partners.classes_and_slots();
            return dispatch!(level, _ => match counts {
                Counts::Dense(counts) => {
                    // The zeros that fill up the last vector may be of later classes.
                    let classes = classes.iter().map(|&other| other.min(class as u32));
                    ledger.enter_row(classes.zip(counts.as_flattened().iter().copied()), slots)
                }
                Counts::Sparse(row) => {
                    ledger.enter_row(row.iter().map(|(partner, count)| (classes[partner as usize], count)), slots)
                }
            });
        }
        let mut inbox = lock(&self.inboxes[worker % self.inboxes.len()][class]);
        match counts {
            Counts::Dense(counts) => {
                dispatch!(level, simd => inbox.collect_dense(simd, class, counts, partners))
            }
            Counts::Sparse(row) => inbox.collect(row, partners),
        }
        if inbox.is_overflowing() {
            dispatch!(level, _ => lock(&self.ledgers[class]).take_overflows(&mut inbox));
        }
    }

    #[inline(always)]
    fn close<S: Simd>(&self, simd: S, class: usize, counted: &Classes, samples: u64) {
        let mut ledger = lock(&self.ledgers[class]);
        for set in &self.inboxes {
            let mut inbox = std::mem::replace(&mut *lock(&set[class]), Inbox::new(0));
            ledger.take_overflows(&mut inbox);
            for partner_class in 0..inbox.n_pools() {
                ledger.enter(partner_class, inbox.collected(simd, partner_class));
            }
        }
        for partner_class in 0..=class {
            ledger.close(partner_class, samples * counted.pairs(class, partner_class));
        }
    }
}
