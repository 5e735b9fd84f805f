//! The pass over all observed pairs that finds the cells.

use std::ops::Range;
use std::sync::Arc;

use super::cells::{CellIndex, Cells, Finding};
use crate::Result;
use crate::count::{Ordered, RowCounter, Strip};
use crate::runner::{Runner, Signal};

/// The findings of about this many pools are held at a time.
const POOLS_A_WAVE: usize = 1 << 20;

pub struct Observed {
    pub(super) input: Arc<Ordered>,
    /// One for each class.
    pub(super) indexes: Vec<CellIndex>,
    n_cooccurring: u64,
}

impl Observed {
    pub fn new(input: Arc<Ordered>, runner: &mut Runner) -> Result<Self> {
        let strips = input.strips(input.graph.left().nodes());
        let wave = |strip: &Strip| strip.class.pow(2) / (2 * POOLS_A_WAVE);
        let mut observed = Self { input, indexes: Vec::new(), n_cooccurring: 0 };
        for strips in strips.chunk_by(|one, next| wave(one) == wave(next)) {
            observed.index_cells(strips, runner)?;
        }
        Ok(observed)
    }

    pub fn input(&self) -> &Arc<Ordered> {
        &self.input
    }

    /// How many pairs share a neighbour.
    pub fn n_cooccurring(&self) -> u64 {
        self.n_cooccurring
    }

    /// The numbers of pools and of cells.
    pub fn sizes(&self) -> (usize, usize) {
        (self.indexes.iter().map(CellIndex::n_pools).sum(), self.cells_by_class().sum())
    }

    /// For each class, the cells in its pools with itself and the classes before it.
    pub fn cells_by_class(&self) -> impl Iterator<Item = usize> {
        self.indexes.iter().map(|index| index.n_cells)
    }

    /// Those of some classes that have a pair.
    pub fn cells(&self, classes: Range<usize>) -> Cells {
        let indexes = &self.indexes[classes];
        let mut cells = Cells::with_room(indexes.iter().map(|index| index.n_cells).sum());
        indexes.iter().for_each(|index| index.list(&mut cells));
        cells
    }

    /// Indexes the next classes, from all their strips.
    fn index_cells(&mut self, strips: &[Strip], runner: &mut Runner) -> Result<()> {
        let level = runner.level();
        let findings = runner.map(
            strips.len(),
            self.input.counting_steps,
            |_| (self.input.counter(level), Vec::new()),
            |(counter, table), unit, signal| self.survey(&strips[unit], counter, table, signal),
        )?;
        let mut by_strip = strips.iter().zip(findings).peekable();
        while let Some((&Strip { class, .. }, mut findings)) = by_strip.next() {
            while let Some((_, more)) = by_strip.next_if(|(strip, _)| strip.class == class) {
                findings = merged(findings, more);
            }
            self.n_cooccurring += findings.iter().map(|finding| finding.pairs).sum::<u64>();
            let first_cell = self.indexes.last().map_or(0, |last| last.first_cell + last.n_cells);
            self.indexes.push(CellIndex::new(&self.input.classes, class, &findings, first_cell));
        }
        Ok(())
    }

    /// The sorted findings of one strip. `table` is all zero before and after.
    fn survey(
        &self,
        strip: &Strip,
        counter: &mut RowCounter,
        table: &mut Vec<u64>,
        signal: &Signal,
    ) -> Result<Vec<Finding>> {
        // Partners have this degree or more, so the table is no larger than about the edge list.
        let width = self.input.classes.degrees()[strip.class] as usize + 1;
        if table.len() < width * (strip.class + 1) {
            // Hubs touch little of it, and the system provides the rest for free.
            *table = vec![0; 2 * width * (strip.class + 1)];
        }
        let (mut seen, mut slots) = (Vec::new(), Vec::new());
        let slot_of = |partner, count| self.input.classes.of(partner) * width + count as usize;
        let table = &mut table[..];
        let mut enter = |slot: usize, pairs: u64| {
            if table[slot] == 0 {
                seen.push(slot as u32);
            }
            table[slot] += pairs;
        };
        for node in strip.nodes.clone() {
            signal.check()?;
            let (row, ties) = self.input.row(counter, [node, node], |_, _| 0);
            // In a loop of their own, the look-ups of classes overlap their cache misses.
            slots.clear();
            slots.extend(row.iter().map(|(partner, count)| slot_of(partner, count)));
            slots.iter().for_each(|&slot| enter(slot, 1));
            ties.iter().for_each(|ties| enter(slot_of(ties.partner, ties.count), ties.pairs));
        }
        seen.sort_unstable();
        let finding = |slot: u32| Finding {
            partner_class: slot / width as u32,
            count: slot % width as u32,
            pairs: std::mem::take(&mut table[slot as usize]),
        };
        Ok(seen.into_iter().map(finding).collect())
    }
}

fn merged(mut findings: Vec<Finding>, more: Vec<Finding>) -> Vec<Finding> {
    findings.extend(more);
    findings.sort();
    findings.dedup_by(|next, kept| {
        let same = (next.partner_class, next.count) == (kept.partner_class, kept.count);
        kept.pairs += if same { next.pairs } else { 0 };
        same
    });
    findings
}
