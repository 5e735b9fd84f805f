//! The configuration model: each node has stubs, and a random matching joins them in pairs.
//!
//! The matching is never stored. The stubs of the large nodes and those of the small ones each have
//! a permutation, and places 2k and 2k + 1 are partners: across the two sides for the first few
//! places, and within each side for the rest.

use std::ops::Range;

use super::Draws;
use super::axis::Axis;
use super::permutation::{BATCH, Permutation};
use crate::random::{Random, Stream};

/// Nodes with `each` stubs. They are the `members` of a pattern that takes `width` nodes in a row
/// out of every `period`, from `first` on.
pub struct Stubs {
    pub first: u32,
    pub period: u32,
    pub width: u32,
    pub members: Range<u32>,
    pub each: u64,
}

impl Stubs {
    #[inline(always)]
    fn node(&self, member: u32) -> u32 {
        self.first + member / self.width * self.period + member % self.width
    }

    /// The first of the members that is this node or a later one.
    fn member_from(&self, node: u32) -> u32 {
        let offset = node.saturating_sub(self.first);
        let member = offset / self.period * self.width + self.width.min(offset % self.period);
        member.clamp(self.members.start, self.members.end)
    }
}

pub struct Matching {
    runs: Vec<Stubs>,
    /// Stubs are numbered along it, and are few enough to be exact.
    axis: Axis,
    /// The stubs of each side.
    sides: [Range<u64>; 2],
    crossing: u64,
}

impl Matching {
    /// The nodes before `first_small` are the large ones. About `crossing` of their stubs get a
    /// partner among the others.
    pub fn new(mut runs: Vec<Stubs>, first_small: u32, crossing: u64) -> Self {
        runs.sort_by_key(|run| run.first);
        let axis = Axis::new(runs.iter().map(|run| (run.members.len() as u64 * run.each) as f64));
        let middle = runs.partition_point(|run| run.first < first_small);
        let [middle, end] = [middle, runs.len()].map(|run| axis.start(run) as u64);
        // The sides need even sizes, so the first small stub may count as large, and the last as none.
        let end = end & !1;
        let middle = end.min(middle.next_multiple_of(2));
        let crossing = crossing.min(middle).min(end - middle) & !1;
        Self { runs, axis, sides: [0..middle, middle..end], crossing }
    }

    #[inline(always)]
    pub(super) fn draw(&self, rows: &Range<u32>, seed: u64, draws: &mut Draws) {
        let mut random = Random::new(seed, Stream::Stubs);
        let orders =
            self.sides.clone().map(|side| Permutation::new(side.end - side.start, &mut random));
        let runs = &self.runs[..self.runs.partition_point(|run| run.first < rows.end)];
        // A partner from here on lies in a later row, which draws that edge itself.
        let earlier = self.axis.start(runs.len()) as u64;
        let mut places = Vec::with_capacity(BATCH);
        let (mut stubs, mut partners) = ([0; BATCH], [0; BATCH]);

        for (number, run) in runs.iter().enumerate() {
            let stub_from = |row| {
                let members = u64::from(run.member_from(row) - run.members.start);
                self.axis.start(number) as u64 + members * run.each
            };
            for (side, own) in self.sides.iter().enumerate() {
                let end = own.end.min(stub_from(rows.end));
                for start in (own.start.max(stub_from(rows.start))..end).step_by(BATCH) {
                    places.clear();
                    places.extend(start - own.start..end.min(start + BATCH as u64) - own.start);
                    orders[side].apply(&mut places);
                    for (other, theirs) in
                        self.sides.iter().enumerate().filter(|(_, s)| s.start < earlier)
                    {
                        let mut kept = 0;
                        for (stub, &place) in (start..).zip(&places) {
                            (stubs[kept % BATCH], partners[kept % BATCH]) = (stub, place ^ 1);
                            kept += usize::from((place < self.crossing) == (other != side));
                        }
                        orders[other].invert(&mut partners[..kept]);
                        let mut early = 0;
                        for at in 0..kept {
                            let partner = theirs.start + partners[at];
                            (stubs[early % BATCH], partners[early % BATCH]) = (stubs[at], partner);
                            early += usize::from(partner < earlier);
                        }
                        self.join(number, &stubs[..early], &partners[..early], draws);
                    }
                }
            }
        }
    }

    /// Appends the edges from some stubs of a run to those of their partners in earlier rows.
    #[inline(always)]
    fn join(&self, run: usize, stubs: &[u64], partners: &[u64], draws: &mut Draws) {
        let mut kept = draws.len();
        draws.resize(kept + stubs.len(), [0; 2]);
        for (&stub, &partner) in stubs.iter().zip(partners) {
            let theirs = self.axis.run_at(partner as i64 as f64);
            let ends = [self.owner(run, stub), self.owner(theirs, partner)];
            draws[kept] = ends;
            kept += usize::from(ends[1] < ends[0]);
        }
        draws.truncate(kept);
    }

    #[inline(always)]
    fn owner(&self, run: usize, stub: u64) -> u32 {
        let (start, run) = (self.axis.start(run) as u64, &self.runs[run]);
        run.node(run.members.start + ((stub - start) / run.each) as u32)
    }
}
