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
use std::sync::{Arc, Mutex};

use super::Observed;
use super::inbox::Partners;
use super::tally::{Count, Tally, Totals};
use crate::Result;
use crate::chain::{Chain, Method, round_steps};
use crate::count::{BAND_NODES, Classes, Counter, Kernel, Layout, wedges_among};
use crate::graph::{Adjacency, Side};
use crate::random::{Random, Stream};
use crate::runner::{Runner, Signal, lock};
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

pub struct Sampler {
    observed: Arc<Observed>,
    schedule: Schedule,
    /// The left nodes in the order of a chain: first those of the panel.
    order: Vec<u32>,
    panel: Classes,
    /// A chain at the input, unless it is as quickly built as copied, and so not worth its memory.
    start: Option<Chain>,
    kernel: Kernel,
    steps_per_sample: u64,
}

/// What a chain's worker needs to count the panel of its samples.
struct Desk {
    worker: usize,
    layout: Layout,
    /// One for each thread that has taken part.
    counters: Vec<Counter>,
}

/// A sample that is laid out for counting.
struct Sample<'a> {
    worker: usize,
    sides: [Adjacency<'a>; 2],
    counters: &'a mut [Counter],
}

impl Sampler {
    pub fn new(observed: Arc<Observed>, schedule: Schedule, level: Level) -> Self {
        let (graph, hubs) = (&*observed.input.graph, schedule.method.hubs());
        let (mut order, rest) = choose_panel(&observed, hubs.unwrap_or(0));
        let panel = Classes::new(order.iter().map(|&node| graph.left().degree(node)));
        let counted = order.len() as u32;
        order.extend(rest);
        let (start, (kernel, counting_steps)) = match hubs {
            Some(hubs) => (None, (Kernel::Mixed(hubs), observed.input.counting_steps)),
            None => {
                let graph = graph.with_left_order(&order);
                (
                    Some(Chain::new(&graph, schedule.method, level)),
                    Kernel::cheapest(&graph, counted, 0),
                )
            }
        };
        let steps_per_sample =
            counting_steps + round_steps(graph) * schedule.thinning.max(1) as u64;
        Self { observed, schedule, order, panel, start, kernel, steps_per_sample }
    }

    /// No pool gets more draws from a sample.
    pub fn most_draws(&self) -> u64 {
        let sizes = (0..self.panel.len()).map(|class| self.panel.nodes(class).len() as u64);
        sizes.max().unwrap_or(0).pow(2)
    }

    /// Adds the samples with these numbers, which must begin at the start of a batch, to `totals`.
    /// If it fails, they are of no more use.
    pub fn tally<C: Count>(
        &self,
        samples: Range<usize>,
        totals: Totals<C>,
        runner: &mut Runner,
    ) -> Result<()> {
        let (panel, level) = (&self.panel, runner.level());
        let chains = self.lanes(runner).min(samples.len().div_ceil(self.schedule.batch));
        let (indexes, n_samples) = (&self.observed.indexes, samples.len() as u64);
        let counted = panel.of_nodes().len() as u32;
        Tally::add(indexes, panel, n_samples, chains, totals, runner, |tally, runner| {
            let count =
                |Sample { worker, sides, counters }: Sample, (): &mut (), signal: &Signal| {
                    let bands = Mutex::new((0..counted).step_by(BAND_NODES));
                    signal.side_by_side(counters, |counter| {
                        let mut partners = Partners::new(panel.of_nodes());
                        for first in std::iter::from_fn(|| lock(&bands).next()) {
                            let nodes = first..counted.min(first + BAND_NODES as u32);
                            // The signal keeps the only error that there can be.
                            _ = counter.visit_rows(sides, nodes, |node, counts| {
                                tally.enter(level, worker, panel.of(node), counts, &mut partners);
                                signal.check()
                            });
                        }
                    })
                };
            self.visit(samples, runner, count).map(drop)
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
        let level = runner.level();
        let count = |sample: Sample, part: &mut BTreeMap<_, u64>, signal: &Signal| {
            let ([left, right], mut buffer) = (sample.sides, Vec::new());
            for node in nodes.clone() {
                signal.check()?;
                let neighbors = left.neighbors(level, node, &mut buffer);
                let row = sample.counters[0].row(right, neighbors, node.min(partners.end));
                for (_, count) in row.iter().filter(|&(partner, _)| partner >= partners.start) {
                    *part.entry(count).or_default() += 1;
                }
            }
            Ok(())
        };
        let parts = self.visit(0..samples, runner, count)?;
        let mut histogram = BTreeMap::new();
        let mut zeros = samples as u64 * self.panel.pairs(a, b);
        for (count, draws) in parts.into_iter().flatten() {
            *histogram.entry(count).or_default() += draws;
            zeros -= draws;
        }
        histogram.extend((zeros > 0).then_some((0, zeros)));
        Ok(histogram)
    }

    /// How many batches run at once.
    pub fn lanes(&self, runner: &Runner) -> usize {
        self.schedule.method.lanes(&self.observed.input.graph, runner.workers())
    }

    /// Calls `count` on each sample, with a value for the whole batch.
    fn visit<T: Default + Send>(
        &self,
        samples: Range<usize>,
        runner: &mut Runner,
        count: impl Fn(Sample, &mut T, &Signal) -> Result<()> + Sync,
    ) -> Result<Vec<T>> {
        let Schedule { method, seed, burn_in, thinning, batch } = self.schedule;
        assert!(samples.start.is_multiple_of(batch), "samples begin in the middle of a batch");
        let (graph, level) = (&self.observed.input.graph, runner.level());
        let counted = self.panel.of_nodes().len();
        runner.map_in_lanes(
            self.lanes(runner),
            samples.len().div_ceil(batch),
            self.steps_per_sample.saturating_mul((samples.len() + burn_in) as u64),
            |worker| {
                let layout = Layout::new(self.kernel, graph.kind(), counted as u32);
                Desk { worker, layout, counters: Vec::new() }
            },
            |Desk { worker, layout, counters }, unit, signal| {
                let first = samples.start + unit * batch;
                let mut random = Random::new(seed, Stream::Batch((first / batch) as u64));
                let built = || Chain::with_left_order(graph, &self.order, method, level);
                let (mut chain, mut value) =
                    (self.start.clone().unwrap_or_else(built), T::default());
                let threads = signal.threads().min(counted.div_ceil(BAND_NODES)).max(1);
                counters.resize_with(threads, || Counter::new(level, counted));
                for sample in first..samples.end.min(first + batch) {
                    let rounds = if sample == first { burn_in } else { thinning };
                    chain.advance(level, rounds, &mut random, signal)?;
                    layout.load(chain.side(Side::Right));
                    let sides = [chain.side(Side::Left), layout.of(chain.side(Side::Right))];
                    count(Sample { worker: *worker, sides, counters }, &mut value, signal)?;
                    signal.report(1);
                }
                Ok(value)
            },
        )
    }
}

/// Splits the left nodes into the panel and the rest, by degrees alone. It has the first `hubs`.
fn choose_panel(observed: &Observed, hubs: u32) -> (Vec<u32>, Vec<u32>) {
    let (graph, classes) = (&observed.input.graph, &observed.input.classes);
    // Two random edges meet at a right node with a chance of about 2 wedges / edges^2.
    let wedges = u128::from(wedges_among(graph.right(), u32::MAX, 0)).max(1);
    let edges_per_class =
        (SHARED_PER_POOL * (graph.n_entries() as u128).pow(2) / (2 * wedges)).isqrt();
    graph.left().nodes().partition(|&node| {
        let place = node - classes.nodes(classes.of(node)).start;
        let degree = graph.left().degree(node);
        node < hubs
            || place < LEAST_PER_CLASS
            || (degree > 0 && u128::from(place) * u128::from(degree) < edges_per_class)
    })
}
