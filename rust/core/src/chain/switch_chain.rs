//! Edge switching.
//!
//! Two edges are drawn with replacement, and a switch that fails still counts as a step: both are
//! needed for a uniform result. The draws do not depend on the graph, so a batch of switches is
//! prepared in loops whose cache misses overlap. They then run in turn, and the rare one whose edge
//! has changed in the meantime is prepared again.

use std::hint::{cold_path, select_unpredictable};

use fearless_simd::{Level, Simd, dispatch};

use super::edge_set::{EdgeSet, Matrix, Table};
use super::{Context, lists_of};
use crate::Result;
use crate::graph::{Graph, Kind, Lists, NOBODY, SIDES, Scatterer, entries_of};
use crate::random::Random;
use crate::simd::prefetch;

/// The matrix is the quicker set while it takes no more than this many bits an edge.
const MATRIX_BITS_PER_EDGE: u64 = 128;
const BATCH: usize = 128;
/// How many switches ahead the edge set is fetched.
const LOOKAHEAD: usize = 8;

/// The left end above the right one. If undirected, the left end is the lower node.
type Edge = u64;

#[derive(Clone)]
enum Set {
    Matrix(Matrix),
    Table(Table),
}

#[derive(Clone)]
pub(super) struct SwitchChain {
    /// The graph as of the last `update_sides`.
    pub sides: [Lists; 2],
    scatterer: Scatterer,
    switcher: Box<Switcher>,
    set: Set,
}

#[derive(Clone)]
struct Switcher {
    kind: Kind,
    n_right: u32,
    /// Two edges can be switched only if their ends lie in the same trading groups. Such edges
    /// stand together, and the second of a switch is drawn from the run of the first.
    edges: Vec<Edge>,
    run_bounds: Vec<u32>,
    /// For each switch of a batch: the numbers of its two edges, and whether to turn the second.
    draws: [([u32; 2], bool); BATCH],
    /// Its two old edges and two new ones, and their places in the set.
    proposals: [[Edge; 4]; BATCH],
    places: [[u64; 4]; BATCH + LOOKAHEAD],
}

impl SwitchChain {
    pub fn new(graph: &Graph, level: Level) -> Self {
        let (edges, run_bounds) = runs_of(graph);
        let switcher = Box::new(Switcher {
            kind: graph.kind(),
            n_right: graph.right().len() as u32,
            edges,
            run_bounds,
            draws: [([0; 2], false); _],
            proposals: [[0; 4]; _],
            places: [[0; 4]; _],
        });
        let (keys, n_edges) =
            (graph.left().len() as u64 * graph.right().len() as u64, switcher.edges.len());
        let set = if keys <= MATRIX_BITS_PER_EDGE * n_edges as u64 {
            Set::Matrix(dispatch!(level, simd => switcher.fill(simd, Matrix::new(keys))))
        } else {
            Set::Table(dispatch!(level, simd => switcher.fill(simd, Table::new(keys, n_edges))))
        };
        Self { sides: lists_of(graph), scatterer: Scatterer::default(), switcher, set }
    }

    pub fn round(&mut self, random: &mut Random, context: Context) -> Result<()> {
        let (switcher, level) = (&mut *self.switcher, context.level);
        let n_edges = switcher.edges.len();
        // In a small graph, a long batch would often meet an edge twice.
        let batch = (n_edges / 16).clamp(8, BATCH);
        for first in (0..n_edges).step_by(batch) {
            context.signal.check()?;
            let count = batch.min(n_edges - first);
            switcher.draw(count, random);
            match &mut self.set {
                Set::Matrix(set) => dispatch!(level, simd => switcher.run(simd, count, set)),
                Set::Table(set) => dispatch!(level, simd => switcher.run(simd, count, set)),
            }
        }
        Ok(())
    }

    pub fn update_sides(&mut self, context: Context) {
        let ([left, right], Switcher { kind, edges, .. }) = (&mut self.sides, &*self.switcher);
        left.refill(entries_of(*kind, edges.iter().copied().map(ends_of)));
        if *kind != Kind::Undirected {
            self.scatterer.transpose(context.threads, left, right);
        }
    }
}

impl Switcher {
    #[inline(always)]
    fn fill<S: Simd, E: EdgeSet>(&self, simd: S, mut set: E) -> E {
        for (index, &edge) in self.edges.iter().enumerate() {
            if let Some(&later) = self.edges.get(index + 4 * LOOKAHEAD) {
                set.prefetch(set.locate(key(later, self.n_right)));
            }
            set.insert(simd, set.locate(key(edge, self.n_right)));
        }
        set
    }

    fn draw(&mut self, count: usize, random: &mut Random) {
        let (edges, turns) = (&self.edges[..], u32::from(self.kind == Kind::Undirected));
        // A local copy stays in registers.
        let mut local = random.clone();
        for draw in &mut self.draws[..count] {
            let first = local.below(edges.len() as u32);
            let (start, end) = match self.run_bounds[..] {
                [_, end] => (0, end),
                ref ends => {
                    let run = ends.partition_point(|&end| end <= first);
                    (ends[run - 1], ends[run])
                }
            };
            let second = local.below((end - start) << turns);
            *draw = ([first, start + (second >> turns)], second & turns == 1);
            draw.0
                .iter()
                .for_each(|&number| prefetch(edges.as_ptr().wrapping_add(number as usize)));
        }
        *random = local;
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, count: usize, set: &mut impl EdgeSet) {
        let (edges, kind, n_right) = (&mut self.edges[..], self.kind, self.n_right);
        let (draws, proposals) = (&self.draws[..count], &mut self.proposals[..count]);
        for (proposal, &([first, second], turn)) in proposals.iter_mut().zip(draws) {
            *proposal = propose(kind, edges[first as usize], edges[second as usize], turn);
        }
        for (place, &edge) in
            self.places.as_flattened_mut().iter_mut().zip(proposals.as_flattened())
        {
            *place = set.locate(key(edge, n_right));
        }
        self.places[..LOOKAHEAD].as_flattened().iter().for_each(|&place| set.prefetch(place));

        for (index, &([first, second], turn)) in draws.iter().enumerate() {
            self.places[index + LOOKAHEAD].iter().for_each(|&place| set.prefetch(place));
            let (proposal, places) = (&mut proposals[index], &mut self.places[index]);
            let old = [edges[first as usize], edges[second as usize]];
            if (old[0] ^ proposal[0]) | (old[1] ^ proposal[1]) != 0 {
                cold_path();
                *proposal = propose(kind, old[0], old[1], turn);
                *places = proposal.map(|edge| set.locate(key(edge, n_right)));
            }
            let is_done = set.exchange(simd, *places);
            edges[first as usize] = select_unpredictable(is_done, proposal[2], old[0]);
            edges[second as usize] = select_unpredictable(is_done, proposal[3], old[1]);
        }
    }
}

/// The edges by the trading groups of their ends, and the bounds of those runs, from 0. Edges that
/// can never move form the last run.
fn runs_of(graph: &Graph) -> (Vec<Edge>, Vec<u32>) {
    let group_of = SIDES.map(|side| {
        let mut group_of = vec![NOBODY; graph.side(side).len()];
        for (group, nodes) in (0..).zip(graph.trading_groups(side)) {
            nodes.iter().for_each(|&node| group_of[node as usize] = group);
        }
        group_of
    });
    let mut edges: Vec<Edge> = graph.edges().map(joined).collect();
    let is_one_group = |side| {
        let lists = graph.side(side);
        lists
            .nodes()
            .all(|node| lists.degree(node) == 0 || group_of[side as usize][node as usize] == 0)
    };
    if SIDES.into_iter().all(is_one_group) {
        let bounds = vec![0, edges.len() as u32];
        return (edges, bounds);
    }
    let run = |&edge: &Edge| {
        let [left, right] = ends_of(edge);
        let groups = [group_of[0][left as usize], group_of[1][right as usize]];
        if groups.contains(&NOBODY) { u64::MAX } else { oriented(graph.kind(), groups) }
    };
    edges.sort_by_key(run);
    let mut bounds = vec![0];
    for edges in edges.chunk_by(|a, b| run(a) == run(b)) {
        bounds.push(bounds[bounds.len() - 1] + edges.len() as u32);
    }
    (edges, bounds)
}

#[inline(always)]
fn oriented(kind: Kind, ends: [u32; 2]) -> Edge {
    let edge = joined(ends);
    if kind == Kind::Undirected { edge.min(edge.rotate_left(32)) } else { edge }
}

/// Two edges, and the two that would replace them. In place of a loop stands an old edge, which
/// exists and so makes the switch fail.
#[inline(always)]
fn propose(kind: Kind, first: Edge, second: Edge, turn: bool) -> [Edge; 4] {
    let [a, x] = ends_of(first);
    let [b, y] = ends_of(second.rotate_left(32 * u32::from(turn)));
    let edge = |left: u32, right: u32| {
        if kind.is_one_mode() && left == right { first } else { oriented(kind, [left, right]) }
    };
    [first, second, edge(a, y), edge(b, x)]
}

#[inline(always)]
fn joined([left, right]: [u32; 2]) -> Edge {
    u64::from(left) << 32 | u64::from(right)
}

#[inline(always)]
fn ends_of(edge: Edge) -> [u32; 2] {
    [(edge >> 32) as u32, edge as u32]
}

#[inline(always)]
fn key(edge: Edge, n_right: u32) -> u64 {
    let [left, right] = ends_of(edge);
    u64::from(left) * u64::from(n_right) + u64::from(right)
}
