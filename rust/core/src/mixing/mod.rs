//! Pilot chains, which start at the input and show how fast a method forgets it.
//!
//! After each round they record *sentinels*, statistics that are slow to change. Python turns the
//! traces into a burn-in and a thinning.

mod sentinels;

use std::sync::{Arc, Mutex};

pub use sentinels::Sentinels;

use crate::Result;
use crate::chain::{Chain, Method, round_steps, trading_sides};
use crate::count::Overlap;
use crate::graph::{Graph, Side};
use crate::random::{Random, Stream};
use crate::runner::{Runner, lock};
use crate::simd::Level;

pub struct Pilot {
    input: Arc<Graph>,
    method: Method,
    start: Chain,
    origin: Vec<u64>,
    sentinels: Sentinels,
    /// Each chain is copied from the start when it first runs.
    chains: Vec<Mutex<(Option<Chain>, Random)>>,
}

impl Pilot {
    /// `input` is numbered by falling degree.
    pub fn new(
        input: Arc<Graph>,
        method: Method,
        sentinels: Sentinels,
        seed: u64,
        chains: u64,
        level: Level,
    ) -> Self {
        let chains =
            (0..chains).map(|chain| Mutex::new((None, Random::new(seed, Stream::Pilot(chain)))));
        let start = Chain::new(&input, method, level);
        let mut pilot =
            Self { input, method, start, origin: Vec::new(), sentinels, chains: chains.collect() };
        let mut origin = Vec::new();
        pilot.measure(&pilot.start, level, &mut pilot.overlap(), &mut origin);
        pilot.origin = origin;
        pilot.start.rest();
        pilot
    }

    pub fn sentinels(&self) -> &Sentinels {
        &self.sentinels
    }

    /// The sentinels of the input.
    pub fn origin(&self) -> &[u64] {
        &self.origin
    }

    /// Runs each chain for an even number of further rounds, and lists its sentinels after each.
    pub fn extend(&self, rounds: usize, runner: &mut Runner) -> Result<Vec<Vec<u64>>> {
        let level = runner.level();
        runner.map_in_lanes(
            self.method.lanes(&self.input, runner.workers()),
            self.chains.len(),
            (self.chains.len() * rounds) as u64 * round_steps(&self.input),
            |_| self.overlap(),
            |overlap, unit, signal| {
                let (chain, random) = &mut *lock(&self.chains[unit]);
                let chain = chain.get_or_insert_with(|| self.start.clone());
                let mut trace = Vec::new();
                for side in trading_sides(rounds) {
                    chain.run(level, [side].into_iter(), random, signal)?;
                    self.measure(chain, level, overlap, &mut trace);
                    signal.report(1);
                }
                chain.rest();
                Ok(trace)
            },
        )
    }

    fn overlap(&self) -> Overlap {
        Overlap::new(self.input.left().len().max(self.input.right().len()))
    }

    fn measure(&self, chain: &Chain, level: Level, overlap: &mut Overlap, values: &mut Vec<u64>) {
        let start = self.start.side(Side::Right);
        self.sentinels.measure(&self.input, start, chain, level, overlap, values);
    }
}
