//! Where the draws of the null model fall, cell by cell.
//!
//! Only counts above zero are entered; the zeros are what is missing from the known number of
//! draws. All sums are integers, so the order in which workers add to them does not matter.

use std::hint::select_unpredictable;
use std::sync::Mutex;

use fearless_simd::{Level, dispatch, prelude::*};

use super::cells::CellIndex;
use super::inbox::{Draws, Inbox, Partners, WINDOW};
use crate::Result;
use crate::count::Classes;
use crate::count::Counts;
use crate::runner::{Runner, lock};

/// Each worker has its own collectors while all fit in this much memory. Beyond it workers share
/// them, and if not even one set fits, every draw goes to the ledger.
const COLLECTOR_BYTES: usize = 128 << 20;

/// The draws of some samples, summed up.
#[derive(Debug, PartialEq, Eq)]
pub struct Totals {
    /// For each pool: how many draws there were, their sum, and the sum of their squares, which
    /// may wrap around.
    pub draws: Vec<u64>,
    pub sums: Vec<u64>,
    pub squares: Vec<u64>,
    /// For each cell: the draws of at least and of at most its count.
    pub at_least: Vec<u64>,
    pub at_most: Vec<u64>,
}

/// The pools that one class forms with itself and the classes before it, as slices of the totals.
/// Until it is closed, `at_least` holds the draws above each cell but below the next, and
/// `at_most` those on it.
struct Ledger<'a> {
    index: &'a CellIndex,
    sums: &'a mut [u64],
    squares: &'a mut [u64],
    at_least: &'a mut [u64],
    at_most: &'a mut [u64],
}

impl Ledger<'_> {
    #[inline(always)]
    fn enter(&mut self, partner_class: usize, draws: impl IntoIterator<Item = Draws>) {
        let (mut sum, mut squares) = (self.sums[partner_class], self.squares[partner_class]);
        let pool = self.index.pool(partner_class);
        for Draws { count, times } in draws {
            let part = u64::from(times) * u64::from(count);
            sum += part;
            squares = squares.wrapping_add(part.wrapping_mul(u64::from(count)));
            let (cell, is_on_it) = pool.locate(count);
            select_unpredictable(is_on_it, &mut *self.at_most, &mut *self.at_least)[cell] +=
                u64::from(times);
        }
        (self.sums[partner_class], self.squares[partner_class]) = (sum, squares);
    }

    #[inline(always)]
    fn take_overflows(&mut self, inbox: &mut Inbox) {
        for (partner_class, draws) in inbox.take_overflows() {
            self.enter(partner_class as usize, [draws]);
        }
    }

    /// Turns the draws by cell into tails, for a pool with `draws` draws in all.
    fn close(&mut self, partner_class: usize, draws: u64) {
        let cells = self.index.cells_of(partner_class);
        let (above, on) = (&mut self.at_least[cells.clone()], &mut self.at_most[cells]);
        on[0] = draws - above.iter().chain(&*on).sum::<u64>();
        let mut below = 0;
        for (above, on) in above.iter_mut().zip(on) {
            (*above, *on, below) = (draws - below, below + *on, below + *on + *above);
        }
    }
}

/// A tally in progress. Workers lock one class at a time, so they rarely wait for each other.
pub(super) struct Tally<'a> {
    ledgers: Vec<Mutex<Ledger<'a>>>,
    /// Sets of one for each class.
    inboxes: Vec<Vec<Mutex<Inbox>>>,
}

impl<'a> Tally<'a> {
    /// Lets `fill` enter all pairs of `counted` in `samples` samples, on up to `workers` workers.
    pub fn totals(
        indexes: &[CellIndex],
        counted: &Classes,
        samples: u64,
        workers: usize,
        runner: &mut Runner,
        fill: impl FnOnce(&Tally, &mut Runner) -> Result<()>,
    ) -> Result<Totals> {
        let pools = (0..indexes.len()).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let draws: Vec<_> = pools.map(|(a, b)| samples * counted.pairs(a, b)).collect();
        let (n_pools, n_cells) = (draws.len(), indexes.iter().map(|index| index.n_cells).sum());
        let [sums, squares, at_least, at_most] =
            [n_pools, n_pools, n_cells, n_cells].map(|n| vec![0; n]);
        let mut totals = Totals { draws, sums, squares, at_least, at_most };

        let tally = Tally::new(indexes, &mut totals, workers);
        fill(&tally, runner)?;
        let (level, steps) = (runner.level(), (n_pools * WINDOW as usize + n_cells) as u64);
        runner.map(
            indexes.len(),
            steps,
            |_| (),
            |(), class, _| {
                dispatch!(level, simd => tally.close(simd, class, counted, samples));
                Ok(())
            },
        )?;
        drop(tally);
        Ok(totals)
    }

    fn new(indexes: &'a [CellIndex], totals: &'a mut Totals, workers: usize) -> Self {
        let set_bytes = totals.draws.len().max(1) * WINDOW as usize;
        let affordable = COLLECTOR_BYTES / set_bytes;
        let sets = if affordable == 0 { workers } else { workers.min(affordable) };
        let inbox = |class| Mutex::new(Inbox::new(if affordable == 0 { 0 } else { class + 1 }));

        let mut by_pool = [&mut totals.sums[..], &mut totals.squares[..]];
        let mut by_cell = [&mut totals.at_least[..], &mut totals.at_most[..]];
        let ledger = |(class, index): (usize, &'a CellIndex)| {
            let take =
                |rest: &mut &'a mut [u64], n| rest.split_off_mut(..n).expect("sized for all");
            let [sums, squares] = by_pool.each_mut().map(|rest| take(rest, class + 1));
            let [at_least, at_most] = by_cell.each_mut().map(|rest| take(rest, index.n_cells));
            Mutex::new(Ledger { index, sums, squares, at_least, at_most })
        };
        Self {
            ledgers: indexes.iter().enumerate().map(ledger).collect(),
            inboxes: (0..sets).map(|_| (0..indexes.len()).map(inbox).collect()).collect(),
        }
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
