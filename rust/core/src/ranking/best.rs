//! The best pairs that share a neighbour, overall and for each node. Ties go by the nodes' numbers.

use std::cmp::Ordering;
use std::sync::Mutex;

use super::{Ranking, Scores, Shortlist, admits};
use crate::Result;
use crate::graph::check_nodes;
use crate::runner::{Runner, lock};

const NODES_PER_UNIT: usize = 32;

/// Two nodes, by the caller's numbers. The better of two pairs is the lesser.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scored {
    pub nodes: [u32; 2],
    pub count: u32,
    pub score: f64,
}

impl Eq for Scored {}

impl Ord for Scored {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_score = other.score.partial_cmp(&self.score).expect("no score is NaN");
        by_score.then(self.nodes.cmp(&other.nodes))
    }
}

impl PartialOrd for Scored {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ranking {
    /// The best `limit` pairs, each with its lower node first.
    pub fn top(&self, limit: usize, runner: &mut Runner) -> Result<Vec<Scored>> {
        let (input, level) = (&*self.input, runner.level());
        let strips = input.strips(input.graph.left().nodes());
        let shortlist = Mutex::new(Shortlist::new(limit));
        runner.map(
            strips.len(),
            input.counting_steps,
            |_| (self.desk(level), Vec::new()),
            |(desk, candidates), unit, signal| {
                let mut cutoff = lock(&shortlist).cutoff;
                for node in strips[unit].nodes.clone() {
                    signal.check()?;
                    if !admits(cutoff, self.best_possible(node)) {
                        continue;
                    }
                    let (row, scores) = self.row(desk, node, node);
                    let least = cutoff.map_or(f64::NEG_INFINITY, |pair: Scored| pair.score);
                    for ((partner, count), &score) in row.iter().zip(scores) {
                        if score >= least {
                            let pair =
                                Scored { nodes: input.callers_of([node, partner]), count, score };
                            candidates.extend(admits(cutoff, pair).then_some(pair));
                        }
                    }
                    cutoff = lock(&shortlist).absorb(candidates);
                }
                Ok(())
            },
        )?;
        Ok(lock(&shortlist).take_sorted().collect())
    }

    /// No pair of `node` with a node of at least its degree is better than this.
    fn best_possible(&self, node: u32) -> Scored {
        let count = self.input.graph.left().degree(node);
        let score = match self.scores {
            // By any measure, the best partner is a copy of the node.
            Scores::Measure(_) => self.of_pair([node; 2], count),
            Scores::Cells(..) => f64::INFINITY,
        };
        Scored { nodes: [0, self.input.callers[node as usize]], count, score }
    }

    /// The best `limit` pairs of each of `nodes` in turn, with that node first.
    pub fn neighbors(
        &self,
        nodes: &[u32],
        limit: usize,
        runner: &mut Runner,
    ) -> Result<Vec<Scored>> {
        let (input, level) = (&*self.input, runner.level());
        let everyone = input.callers.len();
        check_nodes(nodes.iter().copied(), everyone)?;
        let units: Vec<_> = nodes.chunks(NODES_PER_UNIT).collect();
        let parts = runner.map(
            units.len(),
            input.counting_steps,
            |_| (self.desk(level), Shortlist::new(limit)),
            |(desk, shortlist), unit, signal| {
                let mut best = Vec::new();
                for &node in units[unit] {
                    signal.check()?;
                    let position = input.positions[node as usize];
                    let (row, scores) = self.row(desk, position, everyone as u32);
                    let mut least = f64::NEG_INFINITY;
                    // Partners of lower degree come last and tend to score higher.
                    for (at, &score) in scores.iter().enumerate().rev() {
                        if score >= least && row.partners[at] != position {
                            let nodes = [node, input.callers[row.partners[at] as usize]];
                            shortlist.offer(Scored { nodes, count: row.counts[at], score });
                            least = shortlist.cutoff.map_or(least, |pair| pair.score);
                        }
                    }
                    best.extend(shortlist.take_sorted());
                }
                signal.report(units[unit].len() as u64);
                Ok(best)
            },
        )?;
        Ok(parts.concat())
    }
}
