//! Graphs and plain reference answers for the tests.

#![allow(dead_code, reason = "each test binary uses a part")]

use linkassess_core::chain::{Focus, Method, Storage};
use linkassess_core::graph::{Graph, Kind};
use linkassess_core::random::{Random, Stream};
use linkassess_core::runner::Runner;
use linkassess_core::simd::Level;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub const KINDS: [Kind; 3] = [Kind::Bipartite, Kind::Directed, Kind::Undirected];
pub const METHODS: [Method; 5] = [
    Method::Global(Storage::Bits, Focus::Left),
    Method::Global(Storage::Lists, Focus::Both),
    Method::HashedCurveball,
    Method::SortedCurveball,
    Method::Switching,
];

/// Those, and for a bipartite graph the chain that mixes bits and lists.
pub fn methods_for(graph: &Graph) -> impl Iterator<Item = Method> + use<> {
    let hubs = (graph.left().len() as u32).div_ceil(3);
    let mixed = Method::Global(Storage::Mixed(hubs), Focus::Left);
    METHODS.into_iter().chain((graph.kind() == Kind::Bipartite).then_some(mixed))
}

/// A one-mode graph gets the larger of the two sizes.
pub fn graph_of(kind: Kind, sizes: [u32; 2], edges: &[[u32; 2]]) -> Graph {
    let sizes = if kind.is_one_mode() { [sizes[0].max(sizes[1]); 2] } else { sizes };
    let [sources, targets] = [0, 1].map(|end| Vec::from_iter(edges.iter().map(|edge| edge[end])));
    let (sizes, mut runner) = (sizes.map(|size| size as usize), Runner::new(2, Level::new()));
    Graph::from_edges(kind, sizes, [&sources, &targets], &mut runner).unwrap()
}

/// A graph whose low-numbered nodes are hubs, on both sides.
pub fn skewed(kind: Kind, sizes: [u32; 2], draws: usize, seed: u64) -> Graph {
    let mut random = Random::new(seed, Stream::Batch(0));
    let mut node = |nodes| {
        let bound = random.below(nodes) + 1;
        random.below(bound)
    };
    graph_of(kind, sizes, &(0..draws).map(|_| sizes.map(&mut node)).collect::<Vec<_>>())
}

pub fn skewed_graph(n_left: u32, n_right: u32, draws: usize, seed: u64) -> Graph {
    skewed(Kind::Bipartite, [n_left, n_right], draws, seed)
}

/// Sides of every row width that has its own code: 1 to 4 words, one block, and several.
pub fn graphs_of(kinds: &'static [Kind]) -> impl Strategy<Value = Graph> {
    let side = || prop_oneof![1..6u32, 60..70u32, 120..260u32, 500..1100u32];
    let draws = prop_oneof![0..50usize, 0..20_000usize];
    (prop::sample::select(kinds), side(), side(), draws, any::<u64>()).prop_map(
        |(kind, n_left, n_right, draws, seed)| skewed(kind, [n_left, n_right], draws, seed),
    )
}

/// Graphs that can be assessed.
pub fn graphs() -> impl Strategy<Value = Graph> {
    graphs_of(&[Kind::Bipartite, Kind::Bipartite, Kind::Undirected])
}

/// The co-occurrence of every two left nodes.
pub fn cooccurrences(graph: &Graph) -> Vec<Vec<u32>> {
    let mut counts = vec![vec![0; graph.left().len()]; graph.left().len()];
    for list in graph.right().nodes().map(|node| graph.right().of(node)) {
        for &a in list {
            list.iter().for_each(|&b| counts[a as usize][b as usize] += 1);
        }
    }
    counts
}

/// Fails unless `outcomes` outcomes look equally likely, by a chi-square test with a false-alarm
/// rate of about one in a million (Wilson and Hilferty's approximation).
pub fn assert_uniform<K>(seen: &std::collections::HashMap<K, u32>, outcomes: usize, case: &str) {
    assert_eq!(seen.len(), outcomes, "{case}: outcomes seen");
    let expected = f64::from(seen.values().sum::<u32>()) / outcomes as f64;
    let statistic: f64 = seen.values().map(|&n| (f64::from(n) - expected).powi(2) / expected).sum();
    let freedom = (outcomes as f64 - 1.0).max(1.0);
    let spread = 2.0 / (9.0 * freedom);
    let critical = freedom * (1.0 - spread + 4.75 * spread.sqrt()).powi(3);
    assert!(statistic < critical, "{case}: chi-square {statistic:.1} exceeds {critical:.1}");
}
