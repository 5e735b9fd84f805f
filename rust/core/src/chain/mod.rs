//! Markov chains whose stationary distribution is uniform over the graphs with given degrees.
//!
//! A *switch* exchanges the ends of two edges. A *trade* takes two nodes of one side, lets them
//! keep their shared neighbours, and deals out the rest uniformly, in the same amounts. Rounds of
//! trades alternate between the sides: trades among right nodes are what moves the overlap of two
//! left hubs that have no other peers. The transposition that hands the graph to the other side
//! also sorts it.

mod bit_chain;
mod deal;
mod edge_set;
mod hashed_trade;
mod links;
mod list_chain;
mod mixed_chain;
mod pairing;
mod sorted_trade;
mod switch_chain;

use crate::Result;
use crate::graph::{Adjacency, BitRows, Graph, Kind, Lists, Side};
use crate::random::Random;
use crate::runner::Signal;
use crate::simd::Level;
use bit_chain::BitChain;
use list_chain::ListChain;
use mixed_chain::MixedChain;
use switch_chain::SwitchChain;

/// Trading bit rows costs as much as trading lists when they take this much memory an entry.
const BREAK_EVEN_BYTES_PER_ENTRY: usize = 48;
/// Every worker holds a chain, so beyond this size bit rows must be no larger than lists.
const ROOMY_BYTES: usize = 128 << 20;
const LIST_BYTES_PER_ENTRY: usize = 8;
/// A thread needs this many entries of a round to be worth waking.
const ENTRIES_PER_THREAD: usize = 100_000;
const THREADS_A_LARGE_CHAIN: usize = 4;

/// The independent trades of a round come in units of this many, each with a random stream of its
/// own, so that any thread may run any unit.
const UNIT_PAIRS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A round attempts as many switches as there are edges.
    Switching,
    /// A round draws half as many pairs as there are nodes, and trades them by merging.
    SortedCurveball,
    /// The same draws, traded by table look-up.
    HashedCurveball,
    /// A round pairs off all nodes of a side.
    Global(Storage, Focus),
}

/// Whose neighbours a global curveball should shuffle fastest. The distribution is the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    Left,
    Both,
}

/// How a chain stores its graph. The choice affects the samples, so it follows from sizes alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Bits,
    Lists,
    /// Bit rows for this many first left nodes of a bipartite graph, and lists for the rest.
    Mixed(u32),
}

impl Method {
    /// The left nodes that have bit rows, if the others have lists.
    pub(crate) fn hubs(self) -> Option<u32> {
        if let Self::Global(Storage::Mixed(hubs), _) = self { Some(hubs) } else { None }
    }

    /// Large mixed chains share their rounds well, so a few threads work on each to save memory.
    pub fn is_shared(self, graph: &Graph) -> bool {
        self.hubs()
            .is_some_and(|hubs| BitRows::bytes(graph.right().len(), hubs as usize) > ROOMY_BYTES)
    }

    /// How many chains some `workers` should run at once.
    pub(crate) fn lanes(self, graph: &Graph, workers: usize) -> usize {
        if self.is_shared(graph) { workers.div_ceil(THREADS_A_LARGE_CHAIN) } else { workers }
    }
}

impl Storage {
    /// With a `focus` on the left, the graph is numbered by falling degree.
    pub fn cheapest(graph: &Graph, focus: Focus) -> Self {
        let (n_left, n_right) = (graph.left().len(), graph.right().len());
        let bytes = BitRows::bytes(n_left, n_right) + BitRows::bytes(n_right, n_left);
        let affordable = ROOMY_BYTES.max(LIST_BYTES_PER_ENTRY * graph.n_entries());
        if bytes <= affordable.min(BREAK_EVEN_BYTES_PER_ENTRY * graph.n_entries()) {
            Self::Bits
        } else if focus == Focus::Left {
            graph.dense_head().map_or(Self::Lists, Self::Mixed)
        } else {
            Self::Lists
        }
    }
}

/// What a round may use. None of it affects the result.
#[derive(Clone, Copy)]
struct Context<'a> {
    level: Level,
    threads: usize,
    signal: &'a Signal,
}

#[derive(Clone)]
enum State {
    Bits(BitChain),
    Lists(ListChain),
    Mixed(MixedChain),
    Switches(SwitchChain),
}

#[derive(Clone)]
pub struct Chain {
    kind: Kind,
    state: State,
    most_threads: usize,
}

impl Chain {
    /// A chain that starts at `graph`.
    pub fn new(graph: &Graph, method: Method, level: Level) -> Self {
        let state = match method {
            Method::Switching => State::Switches(SwitchChain::new(graph, level)),
            Method::Global(Storage::Bits, focus) => State::Bits(BitChain::new(graph, focus, level)),
            Method::Global(Storage::Mixed(_), _) => {
                return Self::with_left_order(
                    graph,
                    &Vec::from_iter(graph.left().nodes()),
                    method,
                    level,
                );
            }
            _ => State::Lists(ListChain::new(graph, method)),
        };
        Self::in_state(graph, state)
    }

    /// The same with left node `order[i]` as `i`.
    pub fn with_left_order(graph: &Graph, order: &[u32], method: Method, level: Level) -> Self {
        match method {
            Method::Global(Storage::Mixed(hubs), focus) => Self::in_state(
                graph,
                State::Mixed(MixedChain::new(graph, order, hubs, focus, level)),
            ),
            _ => Self::new(&graph.with_left_order(order), method, level),
        }
    }

    fn in_state(graph: &Graph, state: State) -> Self {
        Self {
            kind: graph.kind(),
            state,
            most_threads: (graph.n_entries() / ENTRIES_PER_THREAD).max(1),
        }
    }

    /// Runs `rounds` rounds, of which the left side trades the last. That leaves the right side
    /// sorted, unless the graph is undirected and so has only one.
    pub fn advance(
        &mut self,
        level: Level,
        rounds: usize,
        random: &mut Random,
        signal: &Signal,
    ) -> Result<()> {
        self.run(level, trading_sides(rounds), random, signal)
    }

    /// Runs one round for each of `sides`.
    pub fn run(
        &mut self,
        level: Level,
        sides: impl Iterator<Item = Side>,
        random: &mut Random,
        signal: &Signal,
    ) -> Result<()> {
        let context = Context { level, threads: signal.threads().min(self.most_threads), signal };
        if let State::Mixed(chain) = &mut self.state {
            chain.wake(context);
        }
        for side in sides {
            signal.check()?;
            match &mut self.state {
                State::Bits(chain) => chain.round(side, random, context),
                State::Lists(chain) => chain.round(side, random, context)?,
                State::Mixed(chain) => chain.round(side, random, context)?,
                State::Switches(chain) => chain.round(random, context)?,
            }
        }
        match &mut self.state {
            State::Mixed(chain) => chain.update_sides(),
            State::Switches(chain) => chain.update_sides(context),
            _ => {}
        }
        Ok(())
    }

    /// Frees what the next `run` can restore. Until then, only the right side may be read.
    pub fn rest(&mut self) {
        match &mut self.state {
            State::Lists(chain) => chain.rest(),
            State::Mixed(chain) => chain.rest(),
            _ => {}
        }
    }

    /// One side of the current graph.
    pub fn side(&self, side: Side) -> Adjacency<'_> {
        let side = if self.kind == Kind::Undirected { Side::Left } else { side };
        match &self.state {
            State::Bits(chain) => Adjacency::Bits(&chain.sides[side as usize]),
            State::Lists(chain) => Adjacency::Lists(&chain.sides[side as usize]),
            State::Mixed(chain) => {
                Adjacency::Mixed(&chain.bits[side as usize], &chain.lists[side as usize])
            }
            State::Switches(chain) => Adjacency::Lists(&chain.sides[side as usize]),
        }
    }
}

/// The trading side of each of `rounds` rounds. They alternate, and the left trades last.
pub fn trading_sides(rounds: usize) -> impl Iterator<Item = Side> {
    (0..rounds).rev().map(|to_come| if to_come % 2 == 0 { Side::Left } else { Side::Right })
}

/// Both sides, or the only one and no lists.
fn lists_of(graph: &Graph) -> [Lists; 2] {
    let has_two = graph.kind() != Kind::Undirected;
    [graph.left().clone(), if has_two { graph.right().clone() } else { Lists::with_room(0, 0) }]
}

fn trading_first<T>([left, right]: &mut [T; 2], side: Side) -> (&mut T, &mut T) {
    if side == Side::Left { (left, right) } else { (right, left) }
}

/// About how many simple steps a round takes.
pub(crate) fn round_steps(graph: &Graph) -> u64 {
    (graph.n_entries() + graph.left().len() + graph.right().len()) as u64 + 16
}
