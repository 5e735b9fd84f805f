//! Which pairs lie in which cells.
//!
//! No pair is stored. Each query counts the rows that it needs again, which takes milliseconds
//! where storing all pairs would take gigabytes.

use std::ops::Range;
use std::sync::Mutex;

use super::Observed;
use super::cells::{CellIndex, Cells};
use crate::Result;
use crate::runner::{Runner, lock};
use crate::shortlist::{Shortlist, admits};

/// The rank of a cell that is not wanted.
pub const LEFT_OUT: u32 = u32::MAX;

/// Two left nodes, by the caller's numbers, and their co-occurrence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    pub nodes: [u32; 2],
    pub count: u32,
}

impl Observed {
    /// The first `limit` pairs by the rank of their cell, then by their nodes.
    ///
    /// `ranks` has an entry for each cell; `LEFT_OUT` leaves it out. Only the pairs whose
    /// node of lower degree is at one of `positions` in the order of falling degree take part.
    pub fn best_pairs(
        &self,
        ranks: &[u32],
        positions: Range<u32>,
        limit: usize,
        runner: &mut Runner,
    ) -> Result<Vec<Pair>> {
        let best_rank = |index: &CellIndex| {
            ranks[index.first_cell..][..index.n_cells]
                .iter()
                .fold(LEFT_OUT, |best, &rank| best.min(rank))
        };
        let best_ranks: Vec<u32> = self.indexes.iter().map(best_rank).collect();
        let (input, level) = (&*self.input, runner.level());
        // With the best strips first, the cutoff soon rules out the rest.
        let mut strips = input.strips(positions);
        strips.retain(|strip| best_ranks[strip.class] != LEFT_OUT);
        strips.sort_by_key(|strip| best_ranks[strip.class]);

        let shortlist = Mutex::new(Shortlist::new(limit));
        runner.map(
            strips.len(),
            input.counting_steps,
            |_| (input.counter(level), Vec::new(), vec![false; input.callers.len()]),
            |(counter, candidates, cooccurs), unit, signal| {
                let (class, index) = (strips[unit].class, &self.indexes[strips[unit].class]);
                let zero_cells = (0..=class).map(|other| (other, index.cell(other, 0)));
                let zero_cells: Vec<_> =
                    zero_cells.filter(|&(_, cell)| ranks[cell] != LEFT_OUT).collect();
                let mut cutoff = lock(&shortlist).cutoff;
                for node in strips[unit].nodes.clone() {
                    signal.check()?;
                    let first_possible =
                        Pair { nodes: [0, input.callers[node as usize]], count: 0 };
                    if !admits(cutoff, (best_ranks[class], first_possible)) {
                        continue;
                    }
                    let last_rank = cutoff.map_or(LEFT_OUT - 1, |(rank, _)| rank);
                    let mut offer = |partner, count, cell: usize| {
                        if ranks[cell] <= last_rank {
                            let pair = Pair { nodes: input.callers_of([node, partner]), count };
                            candidates.extend(
                                Some((ranks[cell], pair)).filter(|&item| admits(cutoff, item)),
                            );
                        }
                    };
                    let cell_of = |partner, count| index.cell(input.classes.of(partner), count);
                    let (row, _) = input.row(counter, [node, node], |partner, count| {
                        if ranks[cell_of(partner, count)] <= last_rank { limit } else { 0 }
                    });
                    for (partner, count) in row.iter() {
                        offer(partner, count, cell_of(partner, count));
                    }
                    if !zero_cells.is_empty() {
                        row.partners.iter().for_each(|&partner| cooccurs[partner as usize] = true);
                        for &(other, cell) in &zero_cells {
                            let partners =
                                input.classes.nodes(other).take_while(|&partner| partner < node);
                            partners
                                .filter(|&partner| !cooccurs[partner as usize])
                                .filter(|&partner| {
                                    input.giants.shared([node, partner]).count() == 0
                                })
                                .for_each(|partner| offer(partner, 0, cell));
                        }
                        row.partners.iter().for_each(|&partner| cooccurs[partner as usize] = false);
                    }
                    if !candidates.is_empty() {
                        cutoff = lock(&shortlist).absorb(candidates);
                    }
                }
                Ok(())
            },
        )?;
        Ok(lock(&shortlist).take_sorted().map(|(_, pair)| pair).collect())
    }

    /// Counts each pair of different nodes.
    pub fn counted(&self, pairs: &[[u32; 2]], runner: &mut Runner) -> Result<Vec<Pair>> {
        let counts = self.input.map_pairs(pairs, runner, |_, count| count)?;
        Ok(pairs.iter().zip(counts).map(|(&nodes, count)| Pair { nodes, count }).collect())
    }

    /// The cell of each pair.
    pub fn cells_of(&self, pairs: impl ExactSizeIterator<Item = Pair>) -> Cells {
        let mut cells = Cells::with_room(pairs.len());
        for Pair { nodes, count } in pairs {
            let [a, b] =
                nodes.map(|node| self.input.classes.of(self.input.positions[node as usize]));
            self.indexes[a.max(b)].list_one(a.min(b), count, &mut cells);
        }
        cells
    }

    pub(crate) fn cell(&self, positions: [u32; 2], count: u32) -> u64 {
        let [a, b] = positions.map(|position| self.input.classes.of(position));
        self.indexes[a.max(b)].cell(a.min(b), count) as u64
    }
}
