//! The pass over all observed pairs that finds the cells.

use std::sync::Arc;

use super::cells::{CellIndex, Cells, Finding};
use crate::Result;
use crate::count::{Counter, Ordered, Strip};
use crate::runner::{Runner, Signal};

pub struct Observed {
    pub(super) input: Arc<Ordered>,
    /// One for each class.
    pub(super) indexes: Vec<CellIndex>,
}

impl Observed {
    pub fn new(input: Arc<Ordered>, runner: &mut Runner) -> Result<(Self, Cells)> {
        let mut observed = Self { input, indexes: Vec::new() };
        let cells = observed.index_cells(runner)?;
        Ok((observed, cells))
    }

    pub fn input(&self) -> &Arc<Ordered> {
        &self.input
    }

    fn index_cells(&mut self, runner: &mut Runner) -> Result<Cells> {
        let strips = self.input.strips(self.input.graph.left().nodes());
        let level = runner.level();
        let findings = runner.map(
            strips.len(),
            self.input.counting_steps,
            |_| (self.input.counter(level), Vec::new()),
            |(counter, table), unit, signal| self.survey(&strips[unit], counter, table, signal),
        )?;
        let mut cells = Cells::default();
        let mut by_strip = strips.iter().zip(findings).peekable();
        for class in 0..self.input.classes.len() {
            let (_, mut findings) = by_strip.next().expect("every class has a strip");
            while let Some((_, more)) = by_strip.next_if(|(strip, _)| strip.class == class) {
                findings = merged(findings, more);
            }
            self.indexes.push(CellIndex::new(&self.input.classes, class, &findings, &mut cells));
        }
        Ok(cells)
    }

    /// The sorted findings of one strip. `table` is all zero before and after.
    fn survey(
        &self,
        strip: &Strip,
        counter: &mut Counter,
        table: &mut Vec<u64>,
        signal: &Signal,
    ) -> Result<Vec<Finding>> {
        // Partners have this degree or more, so the table is no larger than about the edge list.
        let width = self.input.classes.degrees()[strip.class] as usize + 1;
        table.resize(table.len().max(width * (strip.class + 1)), 0);
        let mut seen = Vec::new();
        for node in strip.nodes.clone() {
            signal.check()?;
            for (partner, count) in self.input.row(counter, node, node).iter() {
                let slot = self.input.classes.of(partner) * width + count as usize;
                if table[slot] == 0 {
                    seen.push(slot as u32);
                }
                table[slot] += 1;
            }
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
