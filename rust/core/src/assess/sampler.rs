//! Draws samples in batches and tallies them.
//!
//! A batch is a chain of its own, from the input, with a random stream of its own. So the totals
//! depend on the seed and the schedule, and not on which worker ran which batch.
//!
//! A sample randomises the whole graph but counts only a *panel*: the first few nodes of each
//! class. Nodes of one degree are interchangeable in the null model, so their draws are as good as
//! any, and counting stops being quadratic in the nodes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Observed;
use super::inbox::Partners;
use super::tally::{Tally, Totals};
use crate::Result;
use crate::chain::{Chain, Method, round_steps};
use crate::count::{Classes, Counter, Kernel, Layout, wedges_among};
use crate::graph::{Adjacency, Side};
use crate::random::{Random, Stream};
use crate::runner::{Runner, Signal};
use crate::simd::Level;

/// Each class puts enough edges on the panel for two classes to share about this many neighbours
/// in a sample, if it has them. That number sets the precision of a pool's mean.
const SHARED_PER_POOL: u128 = 64;
/// Fetching a pool's tally from memory costs as much as entering dozens of draws, so a class puts
/// at least this many nodes on the panel, if it has them.
const LEAST_PER_CLASS: u32 = 16;

/// Everything but the graph that decides the samples.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub method: Method,
    pub seed: u64,
    /// Rounds before a batch's first sample.
    pub burn_in: usize,
    /// Rounds between samples.
    pub thinning: usize,
    /// Samples in a batch.
    pub batch: usize,
}

pub struct Sampler<'a> {
    observed: &'a Observed,
    schedule: Schedule,
    /// At the input, with the panel's nodes renumbered to come first.
    start: Chain,
    panel: Classes,
    kernel: Kernel,
    steps_per_sample: u64,
}

/// What a worker needs to count the panel of a sample.
struct Desk {
    layout: Layout,
    counter: Counter,
    neighbors: Vec<u32>,
    level: Level,
}

impl Desk {
    /// The counter, and its arguments for a node's row.
    fn prepare<'a>(
        &'a mut self,
        chain: &'a Chain,
        node: u32,
    ) -> (&'a mut Counter, Adjacency<'a>, &'a [u32]) {
        let neighbors = chain.side(Side::Left).neighbors(self.level, node, &mut self.neighbors);
        (&mut self.counter, self.layout.of(chain.side(Side::Right)), neighbors)
    }
}

impl<'a> Sampler<'a> {
    pub fn new(observed: &'a Observed, schedule: Schedule, level: Level) -> Self {
        let (mut order, rest) = choose_panel(observed);
        let panel =
            Classes::new(order.iter().map(|&node| observed.input.graph.left().degree(node)));
        let counted = order.len() as u32;
        order.extend(rest);
        let graph = observed.input.graph.with_left_order(order);
        let start = Chain::new(&graph, schedule.method, level);
        let (kernel, counting_steps) = Kernel::cheapest(&graph, counted);
        let steps_per_sample =
            counting_steps + round_steps(&graph) * schedule.thinning.max(1) as u64;
        Self { observed, schedule, start, panel, kernel, steps_per_sample }
    }

    /// Tallies the samples with these numbers, which must begin at the start of a batch.
    pub fn tally(&self, samples: Range<usize>, runner: &mut Runner) -> Result<Totals> {
        let (panel, level) = (&self.panel, runner.level());
        let workers = runner.workers().min(samples.len().div_ceil(self.schedule.batch));
        let (indexes, n_samples) = (&self.observed.indexes, samples.len() as u64);
        Tally::totals(indexes, panel, n_samples, workers, runner, |tally, runner| {
            self.visit(samples, runner, |worker, desk, chain, (), signal| {
                let mut partners = Partners::new(panel.of_nodes());
                for (node, &class) in (0..).zip(panel.of_nodes()) {
                    signal.check()?;
                    let (counter, right, neighbors) = desk.prepare(chain, node);
                    let counts = counter.counts(right, neighbors, node);
                    tally.enter(level, worker, class as usize, counts, &mut partners);
                }
                Ok(())
            })
            .map(drop)
        })
    }

    /// Replays the first `samples` samples and gives, for each count, the draws of a pair's pool.
    pub fn histogram(
        &self,
        [a, b]: [u32; 2],
        samples: usize,
        runner: &mut Runner,
    ) -> Result<BTreeMap<u32, u64>> {
        let class =
            |node| self.observed.input.position(node).map(|at| self.observed.input.classes.of(at));
        let (a, b) = (class(a)?, class(b)?);
        let (nodes, partners) = (self.panel.nodes(a.max(b)), self.panel.nodes(a.min(b)));
        let parts = self.visit(
            0..samples,
            runner,
            |_, desk, chain, part: &mut BTreeMap<_, u64>, signal| {
                for node in nodes.clone() {
                    signal.check()?;
                    let (counter, right, neighbors) = desk.prepare(chain, node);
                    let row = counter.row(right, neighbors, node.min(partners.end));
                    for (_, count) in row.iter().filter(|&(partner, _)| partner >= partners.start) {
                        *part.entry(count).or_default() += 1;
                    }
                }
                Ok(())
            },
        )?;
        let mut histogram = BTreeMap::new();
        let mut zeros = samples as u64 * self.panel.pairs(a, b);
        for (count, draws) in parts.into_iter().flatten() {
            *histogram.entry(count).or_default() += draws;
            zeros -= draws;
        }
        histogram.extend((zeros > 0).then_some((0, zeros)));
        Ok(histogram)
    }

    /// Calls `count` on each sample, with the worker's number and a value for the whole batch.
    fn visit<T: Default + Send>(
        &self,
        samples: Range<usize>,
        runner: &mut Runner,
        count: impl Fn(usize, &mut Desk, &Chain, &mut T, &Signal) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let Schedule { seed, burn_in, thinning, batch, .. } = self.schedule;
        assert!(samples.start.is_multiple_of(batch), "samples begin in the middle of a batch");
        let level = runner.level();
        let counted = self.panel.of_nodes().len();
        let desk = || Desk {
            layout: Layout::new(self.kernel, self.observed.input.graph.kind(), counted as u32),
            counter: Counter::new(level, counted),
            neighbors: Vec::new(),
            level,
        };
        runner.map(
            samples.len().div_ceil(batch),
            self.steps_per_sample.saturating_mul((samples.len() + burn_in) as u64),
            |worker| (worker, desk()),
            |(worker, desk), unit, signal| {
                let first = samples.start + unit * batch;
                let mut random = Random::new(seed, Stream::Batch((first / batch) as u64));
                let (mut chain, mut value) = (self.start.clone(), T::default());
                for sample in first..samples.end.min(first + batch) {
                    let rounds = if sample == first { burn_in } else { thinning };
                    chain.advance(level, rounds, &mut random, signal)?;
                    desk.layout.load(chain.side(Side::Right));
                    count(*worker, desk, &chain, &mut value, signal)?;
                    signal.report(1);
                }
                Ok(value)
            },
        )
    }
}

/// Splits the left nodes into the panel and the rest, by degrees alone.
fn choose_panel(observed: &Observed) -> (Vec<u32>, Vec<u32>) {
    let (graph, classes) = (&observed.input.graph, &observed.input.classes);
    // Two random edges meet at a right node with a chance of about 2 wedges / edges^2.
    let wedges = u128::from(wedges_among(graph.right(), u32::MAX)).max(1);
    let edges_per_class =
        (SHARED_PER_POOL * (graph.n_entries() as u128).pow(2) / (2 * wedges)).isqrt();
    graph.left().nodes().partition(|&node| {
        let place = node - classes.nodes(classes.of(node)).start;
        let degree = graph.left().degree(node);
        place < LEAST_PER_CLASS
            || (degree > 0 && u128::from(place) * u128::from(degree) < edges_per_class)
    })
}
