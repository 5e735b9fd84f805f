//! Uniform draws of tickets that come in runs, and pairs by their number.

use crate::random::Random;

/// Each unit has a random stream of its own.
const DRAWS_A_UNIT: u64 = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// Each draw is from all tickets.
    Free,
    /// The tickets are cut into as many equal parts as there are draws, with one draw from each.
    /// Draws stay independent and their mean unbiased, and with one for each ticket, it is exact.
    Even,
}

pub(super) struct Lottery {
    /// The first ticket of each run, and then the number of all.
    bounds: Vec<u64>,
    draws: u64,
    spread: Spread,
    key: u64,
}

impl Lottery {
    /// Without tickets, it has no draws.
    pub fn new(runs: impl Iterator<Item = u64>, draws: u64, spread: Spread, key: u64) -> Self {
        let (mut bounds, mut tickets) = (vec![0], 0);
        for run in runs {
            tickets += run;
            bounds.push(tickets);
        }
        Self { bounds, draws: if tickets == 0 { 0 } else { draws }, spread, key }
    }

    pub fn draws(&self) -> u64 {
        self.draws
    }

    pub fn units(&self) -> usize {
        self.draws.div_ceil(DRAWS_A_UNIT) as usize
    }

    /// Gives `visit` the run of each ticket that a unit draws, and its number within that run.
    #[inline(always)]
    pub fn draw(&self, unit: usize, mut visit: impl FnMut(usize, u64, &mut Random)) {
        let mut random = Random::branch(self.key, unit);
        let (tickets, first) = (self.bounds[self.bounds.len() - 1], unit as u64 * DRAWS_A_UNIT);
        // Cut each ticket into `parts` slivers. A part is then `tickets` slivers, and begins
        // `sliver` slivers into the ticket `whole`.
        let parts = if self.spread == Spread::Even { self.draws } else { 1 };
        let (stride, rest) = (tickets / parts * u64::from(parts > 1), tickets % parts);
        let begin = u128::from(first % parts) * u128::from(tickets);
        let (mut whole, mut sliver) =
            ((begin / u128::from(parts)) as u64, (begin % u128::from(parts)) as u64);

        let (mut run, mut held) = (0, 0..0);
        for _ in first..self.draws.min(first + DRAWS_A_UNIT) {
            let ticket = whole + (sliver + random.below_wide(tickets)) / parts;
            if !held.contains(&ticket) {
                run = self.bounds.partition_point(|&bound| bound <= ticket) - 1;
                held = self.bounds[run]..self.bounds[run + 1];
            }
            visit(run, ticket - held.start, &mut random);
            let carry = u64::from(sliver + rest >= parts);
            (whole, sliver) = (whole + stride + carry, sliver + rest - carry * parts);
        }
    }
}

/// The pair with this number, of those among `places` places on a ring: by distance, then by start.
#[inline(always)]
pub(super) fn pair_of(number: u64, places: u32) -> [u32; 2] {
    let (distance, start) =
        ((number / u64::from(places)) as u32, (number % u64::from(places)) as u32);
    let end = start + distance + 1;
    [start, end.min(end.wrapping_sub(places))]
}
