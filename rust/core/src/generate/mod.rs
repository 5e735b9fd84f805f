//! Random graphs from a model's parameters.
//!
//! A model is cut into *units*. Each draws from a random stream of its own, and all draws of one
//! pair of nodes fall in the same unit. So any range of units can be generated alone, on any
//! machine, and one sort removes its repeats, with no table of all edges.
//!
//! `kronecker` cuts the matrix into squares. Every other model is a sum of layers over `rows`.

mod axis;
mod blocks;
mod kronecker;
mod permutation;
mod prune;
mod rows;
mod stubs;
mod weights;

pub use blocks::{Patches, Rings};
pub use kronecker::Kronecker;
pub use prune::prune;
pub use rows::{Layer, Rows};
pub use stubs::{Matching, Stubs};
pub use weights::{Law, Weights};

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::Result;
use crate::graph::Kind;
use crate::graph::sort::{self, Draws, STEPS_AN_EDGE};
use crate::random::{Random, Stream};
use crate::runner::Runner;
use permutation::Permutation;

pub enum Model {
    Rows(Rows),
    Kronecker(Kronecker),
}

/// The numbers that a model's nodes get in the graph.
pub enum Naming {
    Kept,
    Shuffled,
    /// The number of each node of a one-mode graph.
    Listed(Vec<u32>),
}

pub struct Generator {
    pub kind: Kind,
    pub sizes: [u32; 2],
    pub model: Model,
    pub naming: Naming,
    pub seed: u64,
    /// About how many edges all units draw.
    pub draws: u64,
}

impl Generator {
    pub fn units(&self) -> usize {
        match &self.model {
            Model::Rows(rows) => rows.units(),
            Model::Kronecker(kronecker) => kronecker.units(),
        }
    }

    /// The sources and targets of the edges of some units: sorted, and without repeats or loops.
    pub fn edges(&self, units: Range<usize>, runner: &mut Runner) -> Result<[Vec<u32>; 2]> {
        let draws = (self.draws / self.units().max(1) as u64 + 1) * units.len() as u64;
        runner.run(STEPS_AN_EDGE * draws, |level, signal| {
            sort::collected(
                self.kind,
                self.sizes,
                draws,
                units.clone(),
                level,
                signal,
                |unit, draws| {
                    let mut random = Random::new(self.seed, Stream::Edges(unit as u64));
                    match &self.model {
                        Model::Rows(rows) => rows.draw(level, self.seed, unit, &mut random, draws),
                        Model::Kronecker(kronecker) => kronecker.draw(unit, &mut random, draws),
                    }
                    if self.kind.is_one_mode() {
                        self.rename(level, 0, draws.as_flattened_mut().as_chunks_mut::<1>().0);
                    } else {
                        (0..2).for_each(|side| self.rename(level, side, draws));
                    }
                },
            )
        })
    }

    /// The number in a one-mode graph of each of some of the model's nodes.
    pub fn names(&self, level: Level, nodes: Range<u32>) -> Vec<u32> {
        let mut names: Vec<_> = nodes.collect();
        self.rename(level, 0, names.as_chunks_mut::<1>().0);
        names
    }

    fn rename<const N: usize>(&self, level: Level, side: usize, rows: &mut [[u32; N]]) {
        match &self.naming {
            Naming::Kept => {}
            Naming::Listed(names) => {
                rows.iter_mut().for_each(|row| row[side] = names[row[side] as usize]);
            }
            Naming::Shuffled => {
                let mut random = Random::new(self.seed, Stream::Names(side as u64));
                let shuffle = Permutation::new(self.sizes[side].into(), &mut random);
                let mut nodes = Vec::new();
                for rows in rows.chunks_mut(permutation::BATCH) {
                    dispatch!(level, _ => {
                        nodes.clear();
                        nodes.extend(rows.iter().map(|row| u64::from(row[side])));
                        shuffle.apply(&mut nodes);
                        rows.iter_mut().zip(&nodes).for_each(|(row, &node)| row[side] = node as u32);
                    });
                }
            }
        }
    }
}
