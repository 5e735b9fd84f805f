//! Edge switching.
//!
//! Two edges are drawn with replacement, and a switch that fails still counts as a step: both are
//! needed for a uniform result. The draws do not depend on the graph, so they are made ahead, and
//! first the edges and then their places in the edge set are fetched before a switch needs them.

use std::hint::select_unpredictable;

use fearless_simd::{Level, Simd, dispatch};

use super::edge_set::{EdgeSet, Matrix, Table};
use super::{Context, lists_of};
use crate::Result;
use crate::graph::{Graph, Kind, Lists, Scatterer, entries_of};
use crate::random::Random;
use crate::simd::prefetch;

/// The matrix is the quicker set while it takes no more than this many bits an edge.
const MATRIX_BITS_PER_EDGE: u64 = 128;
const BATCH: usize = 2048;
/// How many switches ahead the edge set is fetched. The edges are fetched twice as early.
const LOOKAHEAD: usize = 12;

#[derive(Clone)]
enum Set {
    Matrix(Matrix),
    Table(Table),
}

#[derive(Clone)]
pub(super) struct SwitchChain {
    /// The graph as of the last `update_sides`.
    pub sides: [Lists; 2],
    edges: Edges,
    set: Set,
    scatterer: Scatterer,
    /// Two edges for each switch. If undirected, the second is doubled, plus one to turn it round.
    draws: Vec<[u32; 2]>,
}

#[derive(Clone)]
struct Edges {
    kind: Kind,
    n_right: u64,
    ends: Vec<[u32; 2]>,
}

impl SwitchChain {
    pub fn new(graph: &Graph, level: Level) -> Self {
        let n_right = graph.right().len() as u64;
        let edges = Edges { kind: graph.kind(), n_right, ends: graph.edges().collect() };
        let (keys, n_edges) = (graph.left().len() as u64 * n_right, edges.ends.len());
        let set = if keys <= MATRIX_BITS_PER_EDGE * n_edges as u64 {
            Set::Matrix(dispatch!(level, simd => edges.fill(simd, Matrix::new(keys))))
        } else {
            Set::Table(dispatch!(level, simd => edges.fill(simd, Table::new(keys, n_edges))))
        };
        let sides = lists_of(graph);
        Self {
            sides,
            edges,
            set,
            scatterer: Scatterer::default(),
            draws: vec![[0; 2]; BATCH.min(n_edges) + 2 * LOOKAHEAD],
        }
    }

    pub fn round(&mut self, random: &mut Random, context: Context) -> Result<()> {
        let (edges, level) = (&mut self.edges, context.level);
        let (n_edges, is_undirected) = (edges.ends.len(), edges.kind == Kind::Undirected);
        for first in (0..n_edges).step_by(BATCH) {
            context.signal.check()?;
            let count = BATCH.min(n_edges - first);
            let bounds = [n_edges as u32, (n_edges as u32) << u32::from(is_undirected)];
            // A local copy stays in registers.
            let mut local = random.clone();
            self.draws[..count].fill_with(|| [local.below(bounds[0]), local.below(bounds[1])]);
            *random = local;
            // The surplus is only fetched.
            let draws = &self.draws[..count + 2 * LOOKAHEAD];
            match (&mut self.set, is_undirected) {
                (Set::Matrix(set), false) => {
                    dispatch!(level, simd => edges.switch::<_, false>(simd, set, draws))
                }
                (Set::Matrix(set), true) => {
                    dispatch!(level, simd => edges.switch::<_, true>(simd, set, draws))
                }
                (Set::Table(set), false) => {
                    dispatch!(level, simd => edges.switch::<_, false>(simd, set, draws))
                }
                (Set::Table(set), true) => {
                    dispatch!(level, simd => edges.switch::<_, true>(simd, set, draws))
                }
            }
        }
        Ok(())
    }

    pub fn update_sides(&mut self, context: Context) {
        let [left, right] = &mut self.sides;
        left.refill(entries_of(self.edges.kind, self.edges.ends.iter().copied()));
        if self.edges.kind != Kind::Undirected {
            self.scatterer.transpose(context.threads, left, right);
        }
    }
}

impl Edges {
    #[inline(always)]
    fn fill<S: Simd, E: EdgeSet>(&self, simd: S, mut set: E) -> E {
        for (index, &edge) in self.ends.iter().enumerate() {
            if let Some(&later) = self.ends.get(index + 2 * LOOKAHEAD) {
                set.prefetch(key(later, self.n_right));
            }
            set.insert(simd, key(edge, self.n_right));
        }
        set
    }

    #[inline(always)]
    fn switch<S: Simd, const UNDIRECTED: bool>(
        &mut self,
        simd: S,
        set: &mut impl EdgeSet,
        draws: &[[u32; 2]],
    ) {
        let (ends, n_right, is_one_mode) =
            (&mut self.ends[..], self.n_right, self.kind.is_one_mode());
        let places = |[first, second]: [u32; 2]| {
            [first as usize, (second >> u32::from(UNDIRECTED)) as usize]
        };
        for ahead in draws.windows(2 * LOOKAHEAD + 1) {
            for place in places(ahead[2 * LOOKAHEAD]) {
                prefetch(ends.as_ptr().wrapping_add(place));
            }
            let [old, new] = proposal::<UNDIRECTED>(ends, ahead[LOOKAHEAD]);
            for edge in [old[0], old[1], new[0], new[1]] {
                set.prefetch(key(edge, n_right));
            }

            let [old, new] = proposal::<UNDIRECTED>(ends, ahead[0]);
            if is_one_mode && (new[0][0] == new[0][1] || new[1][0] == new[1][1]) {
                continue;
            }
            let keys = |[first, second]: [[u32; 2]; 2]| [key(first, n_right), key(second, n_right)];
            let is_done = set.exchange(simd, keys(old), keys(new));
            let [first, second] = places(ahead[0]);
            ends[first] = select_unpredictable(is_done, new[0], old[0]);
            ends[second] = select_unpredictable(is_done, new[1], old[1]);
        }
    }
}

#[inline(always)]
fn key([left, right]: [u32; 2], n_right: u64) -> u64 {
    u64::from(left) * n_right + u64::from(right)
}

/// The two edges of a draw, and the two that would replace them.
#[inline(always)]
fn proposal<const UNDIRECTED: bool>(
    ends: &[[u32; 2]],
    [first, second]: [u32; 2],
) -> [[[u32; 2]; 2]; 2] {
    let old @ [[a, x], [b, y]] =
        [ends[first as usize], ends[(second >> u32::from(UNDIRECTED)) as usize]];
    if UNDIRECTED {
        let (b, y) = select_unpredictable(second & 1 == 1, (y, b), (b, y));
        [old, [[a.min(y), a.max(y)], [b.min(x), b.max(x)]]]
    } else {
        [old, [[a, y], [b, x]]]
    }
}
