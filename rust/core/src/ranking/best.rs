//! The best pairs that share a neighbour, overall and for each node. Ties go by the nodes' numbers.

use std::cmp::Ordering;
use std::sync::Mutex;

use fearless_simd::dispatch;

use super::{Ranking, Scores};
use crate::Result;
use crate::graph::check_nodes;
use crate::runner::{Runner, lock};
use crate::shortlist::{Shortlist, admits};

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
                    let least = cutoff.map_or(f64::NEG_INFINITY, |pair: Scored| pair.score);
                    let (row, scores) = self.row(desk, [node, node], |partner, count| {
                        if self.of_ties([node, partner], count) >= least { limit } else { 0 }
                    });
                    for ((partner, count), &score) in row.iter().zip(scores) {
                        if score >= least {
                            let pair =
                                Scored { nodes: input.callers_of([node, partner]), count, score };
                            candidates.extend(admits(cutoff, pair).then_some(pair));
                        }
                    }
                    if !candidates.is_empty() {
                        cutoff = lock(&shortlist).absorb(candidates);
                    }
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
            |_| (self.desk(level), Shortlist::new(limit), Vec::new()),
            |(desk, shortlist, maxima), unit, signal| {
                let mut best = Vec::new();
                for &node in units[unit] {
                    signal.check()?;
                    let position = input.positions[node as usize];
                    // The node itself may be among the best.
                    let wanted = limit.saturating_add(1);
                    let (row, scores) = self.row(desk, [position, everyone as u32], |_, _| wanted);
                    dispatch!(level, _ => {
                        let least = floor_of_best(scores, wanted, maxima);
                        for (block, scores) in scores.chunks(64).enumerate() {
                            let mut reaching = 0u64;
                            for (lane, &score) in scores.iter().enumerate() {
                                reaching |= u64::from(score >= least) << lane;
                            }
                            while reaching != 0 {
                                let lane = reaching.trailing_zeros() as usize;
                                let (partner, count) = (row.partners[64 * block + lane], row.counts[64 * block + lane]);
                                if partner != position {
                                    let nodes = [node, input.callers[partner as usize]];
                                    shortlist.offer(Scored { nodes, count, score: scores[lane] });
                                }
                                reaching &= reaching - 1;
                            }
                        }
                    });
                    best.extend(shortlist.take_sorted());
                }
                signal.report(units[unit].len() as u64);
                Ok(best)
            },
        )?;
        Ok(parts.concat())
    }
}

/// A score that at least `count` of `scores` reach, and usually few more: the scores are dealt into
/// piles, without a branch, and that many piles have one so high.
#[inline(always)]
fn floor_of_best(scores: &[f64], count: usize, maxima: &mut Vec<f64>) -> f64 {
    if scores.len() / 4 < count {
        return f64::NEG_INFINITY;
    }
    let piles = (2 * count).next_multiple_of(32);
    maxima.clear();
    maxima.resize(piles, f64::NEG_INFINITY);
    for layer in scores.chunks(piles) {
        for (most, &score) in maxima.iter_mut().zip(layer) {
            *most = if score > *most { score } else { *most };
        }
    }
    *maxima.select_nth_unstable_by(piles - count, f64::total_cmp).1
}
