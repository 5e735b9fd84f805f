//! Any score of pairs, and the three questions that are asked of it: the best pairs, each node's
//! best partners, and where given pairs stand among the rest.
//!
//! No pair is stored. Each question counts the rows that it needs, and scores them as they come.

mod best;
mod measures;
mod standings;

use std::sync::Arc;

pub use best::Scored;
pub use measures::Measure;
use measures::Scale;
pub use standings::{Standing, Standings};

use crate::Result;
use crate::assess::Observed;
use crate::count::{Ordered, Row, RowCounter};
use crate::runner::Runner;
use crate::simd::Level;

enum Scores {
    Measure(Scale),
    /// One for each cell.
    Cells(Arc<Observed>, Vec<f64>),
}

/// A higher score is better, and none is NaN.
pub struct Ranking {
    input: Arc<Ordered>,
    scores: Scores,
}

/// What a worker needs to score rows.
struct Desk {
    level: Level,
    counter: RowCounter,
    scores: Vec<f64>,
    /// For weighted measures, a sum for each node; all zero between rows.
    sums: Vec<f64>,
}

impl Ranking {
    pub fn by_measure(input: Arc<Ordered>, measure: Measure) -> Self {
        Self { scores: Scores::Measure(Scale::new(measure, &input.graph)), input }
    }

    pub fn by_cells(observed: Arc<Observed>, scores: Vec<f64>) -> Self {
        Self { input: observed.input().clone(), scores: Scores::Cells(observed, scores) }
    }

    /// The co-occurrence and the score of each pair of different nodes.
    pub fn score(&self, pairs: &[[u32; 2]], runner: &mut Runner) -> Result<Vec<Scored>> {
        let found = self
            .input
            .map_pairs(pairs, runner, |pair, count| (count, self.of_pair(pair, count)))?;
        Ok(pairs
            .iter()
            .zip(found)
            .map(|(&nodes, (count, score))| Scored { nodes, count, score })
            .collect())
    }

    fn of_pair(&self, positions: [u32; 2], count: u32) -> f64 {
        match &self.scores {
            Scores::Measure(scale) => scale.of_pair(&self.input.graph, positions, count),
            Scores::Cells(observed, scores) => scores[observed.cell(positions, count) as usize],
        }
    }

    fn desk(&self, level: Level) -> Desk {
        Desk { level, counter: self.input.counter(level), scores: Vec::new(), sums: Vec::new() }
    }

    /// The score of a node with any of the ties in the cohort of `partner`.
    fn of_ties(&self, [node, partner]: [u32; 2], count: u32) -> f64 {
        match &self.scores {
            Scores::Measure(scale) => scale.of_giants(&self.input, [node, partner], count),
            Scores::Cells(..) => self.of_pair([node, partner], count),
        }
    }

    /// `Ordered::row`, which may hold the node itself, with the scores of those that it lists.
    #[inline(always)]
    fn row<'a>(
        &self,
        desk: &'a mut Desk,
        [node, before]: [u32; 2],
        wanted: impl Fn(u32, u32) -> usize,
    ) -> (Row<'a>, &'a [f64]) {
        let Desk { level, counter, scores, sums } = desk;
        let (row, _) = self.input.row(counter, [node, before], wanted);
        scores.clear();
        match &self.scores {
            _ if row.partners.is_empty() => {}
            Scores::Measure(scale) => scale.of_row(*level, &self.input, node, row, sums, scores),
            // A node makes no pair with itself, so that count may have no cell.
            Scores::Cells(..) => scores.extend(row.iter().map(|(partner, count)| {
                self.of_pair([node, partner], if partner == node { 0 } else { count })
            })),
        }
        (row, scores)
    }
}
