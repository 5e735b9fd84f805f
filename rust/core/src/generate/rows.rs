//! Models that add layers of edges, row by row.
//!
//! In a one-mode graph, a pair belongs to the row of its later node. In a bipartite one, the rows
//! are the left nodes. A unit is a range of rows, in all layers.

use fearless_simd::{Level, dispatch};

use super::{Draws, Matching, Patches, Rings, Weights};
use crate::random::Random;

pub enum Layer {
    Patches(Vec<Patches>),
    Rings(Vec<Rings>),
    Matching(Matching),
    Weights(Weights),
    /// Arcs both ways.
    Mutual(Weights),
    /// Arcs that leave a row and arcs that enter it. If a pair draws both, a coin keeps one.
    OneWay([Weights; 2]),
}

pub struct Rows {
    /// The first row of each unit, and then the number of rows.
    pub bounds: Vec<u32>,
    pub layers: Vec<Layer>,
}

impl Rows {
    pub(super) fn units(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn draw(
        &self,
        level: Level,
        seed: u64,
        unit: usize,
        random: &mut Random,
        draws: &mut Draws,
    ) {
        let rows = &(self.bounds[unit]..self.bounds[unit + 1]);
        for layer in &self.layers {
            let first = draws.len();
            match layer {
                Layer::Patches(runs) => runs.iter().for_each(|run| run.draw(rows, random, draws)),
                Layer::Rings(runs) => runs.iter().for_each(|run| run.draw(rows, seed, draws)),
                Layer::Matching(matching) => {
                    dispatch!(level, _ => matching.draw(rows, seed, draws))
                }
                Layer::Weights(weights) => weights.draw(rows, random, draws),
                Layer::Mutual(weights) => {
                    weights.draw(rows, random, draws);
                    let reverses = draws.len();
                    draws.extend_from_within(first..);
                    draws[reverses..].iter_mut().for_each(|ends| ends.reverse());
                }
                Layer::OneWay(ways) => {
                    let mut arcs = Vec::new();
                    for (way, is_reversed) in ways.iter().zip([false, true]) {
                        way.draw(rows, random, draws);
                        arcs.extend(draws.drain(first..).map(|pair| (pair, is_reversed)));
                    }
                    arcs.sort();
                    for drawn in arcs.chunk_by(|one, other| one.0 == other.0) {
                        let ([a, b], is_reversed) =
                            drawn[random.below(drawn.len() as u32) as usize];
                        draws.push(if is_reversed { [b, a] } else { [a, b] });
                    }
                }
            }
        }
    }
}
