//! A stream of random graphs with the degrees of the input.
//!
//! A few chains take turns: with `c` of them, sample `i` comes from chain `i % c`. Their number
//! follows from the size of the graph alone, so workers change nothing, and memory stays constant.

use std::sync::{Arc, Mutex};

use crate::Result;
use crate::chain::{Chain, Method, Storage, round_steps, trading_sides};
use crate::graph::{Adjacency, Cycle, Graph, Kind, Lists, Side, edges_of, inverse};
use crate::random::{Random, Stream};
use crate::runner::{Runner, Signal, lock};
use crate::simd::Level;

/// More chains can use more cores, but each needs a burn-in and a copy of the graph.
const CHAINS: std::ops::RangeInclusive<u64> = 2..=16;
const STEPS_OF_ALL_CHAINS: u64 = 32 << 20;
/// A worker's samples wait in memory until a draw ends, so these bound its share of one.
const STEPS_A_DRAW: u64 = 1 << 20;
const MOST_SAMPLES_A_DRAW: u64 = 1024;

/// Everything but the graph that decides the samples.
#[derive(Clone, Copy)]
pub struct Plan {
    pub method: Method,
    pub seed: u64,
    /// Rounds before a chain's first sample.
    pub burn_in: usize,
    /// Rounds between its samples.
    pub spacing: usize,
    pub samples: u64,
}

/// The ends of a graph's edges, sorted by (source, target).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sample {
    /// Only if undirected. Otherwise they are those of the input, since each keeps its degree.
    pub sources: Option<Vec<u32>>,
    pub targets: Vec<u32>,
}

pub struct Samples {
    plan: Plan,
    /// Lists trade fastest in the order of falling degree, so for them the nodes are renumbered.
    graph: Arc<Graph>,
    /// The number in `graph` of each of the caller's nodes.
    positions: [Vec<u32>; 2],
    is_rigid: bool,
    cycles: Vec<Cycle>,
    /// A chain exists from its first sample to its last.
    chains: Vec<Mutex<Option<(Chain, Random)>>>,
    drawn: u64,
}

impl Samples {
    pub fn new(input: Arc<Graph>, plan: Plan, runner: &mut Runner) -> Result<Self> {
        let (is_rigid, cycles) = (input.is_rigid(), input.stuck_cycles());
        let chains =
            (STEPS_OF_ALL_CHAINS / round_steps(&input)).clamp(*CHAINS.start(), *CHAINS.end());
        let (graph, positions) = if matches!(plan.method, Method::Global(Storage::Bits, _)) {
            (input, Default::default())
        } else {
            let (graph, orders) = input.by_degree(runner)?;
            (Arc::new(graph), orders.map(|order| inverse(&order)))
        };
        let chains = (0..chains).map(|_| Mutex::new(None)).collect();
        Ok(Self { plan, graph, positions, is_rigid, cycles, chains, drawn: 0 })
    }

    /// The next few samples; none once all are drawn. Progress is in samples, or in rounds if the
    /// plan has only one.
    pub fn draw(&mut self, runner: &mut Runner) -> Result<Vec<Sample>> {
        let (first, chains, level) = (self.drawn, self.chains.len(), runner.level());
        let for_each_worker =
            (STEPS_A_DRAW / round_steps(&self.graph)).clamp(1, MOST_SAMPLES_A_DRAW);
        let wanted = for_each_worker * runner.workers().min(chains) as u64;
        // The first samples come as soon as they can.
        let count =
            wanted.min(self.plan.samples - first).min(first.max(runner.workers() as u64)) as usize;
        let rounds = if first < chains as u64 { self.plan.burn_in } else { self.plan.spacing };
        let by_chain = runner.map(
            chains.min(count),
            round_steps(&self.graph).saturating_mul(count as u64).saturating_mul(rounds as u64 + 1),
            |_| (),
            |(), unit, signal| {
                let numbers = (first + unit as u64..first + count as u64).step_by(chains);
                numbers.map(|number| self.sample(number, level, signal)).collect::<Result<Vec<_>>>()
            },
        )?;
        self.drawn += count as u64;
        let mut by_chain: Vec<_> = by_chain.into_iter().map(Vec::into_iter).collect();
        Ok((0..count).filter_map(|place| by_chain[place % chains].next()).collect())
    }

    fn sample(&self, number: u64, level: Level, signal: &Signal) -> Result<Sample> {
        let Plan { method, seed, burn_in, spacing, samples } = self.plan;
        let chains = self.chains.len() as u64;
        let mut slot = lock(&self.chains[(number % chains) as usize]);
        let (chain, random) = slot.get_or_insert_with(|| {
            (Chain::new(&self.graph, method, level), Random::new(seed, Stream::Batch(number)))
        });
        let rounds = if number < chains { burn_in } else { spacing };
        signal.check()?;
        if !self.is_rigid {
            let sides = trading_sides(rounds).inspect(|_| {
                if samples == 1 {
                    signal.report(1)
                }
            });
            chain.run(level, sides, random, signal)?;
        }

        let positions = self.positions.each_ref().map(Vec::as_slice);
        let as_called = |right: &Lists| self.graph.left().renumbered(right, positions);
        let mut left = match chain.side(Side::Right) {
            Adjacency::Lists(right) => as_called(right),
            right @ Adjacency::Mixed(..) => {
                as_called(&right.picked(level, self.graph.right().nodes(), 0))
            }
            Adjacency::Bits(_) => chain.side(Side::Left).picked(
                level,
                self.graph.left().nodes(),
                self.graph.n_entries(),
            ),
        };
        for cycle in &self.cycles {
            if rounds > 0 && random.below(2) == 1 {
                cycle.reverse(&mut left);
            }
        }
        if samples - number <= chains {
            *slot = None;
        }
        signal.report(u64::from(samples > 1));
        Ok(Sample::of(self.graph.kind(), left))
    }
}

impl Sample {
    fn of(kind: Kind, left: Lists) -> Self {
        if kind != Kind::Undirected {
            return Self { sources: None, targets: left.into_entries() };
        }
        let [mut sources, mut targets] = [(); 2].map(|()| Vec::with_capacity(left.n_entries() / 2));
        edges_of(kind, &left).for_each(|[source, target]| {
            sources.push(source);
            targets.push(target);
        });
        Self { sources: Some(sources), targets }
    }
}
