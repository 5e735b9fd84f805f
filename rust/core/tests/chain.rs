mod common;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use common::{KINDS, METHODS, assert_uniform, graph_of, graphs_of, methods_for, seeded, skewed};
use linkassess_core::chain::{Chain, Focus, Method, Storage};
use linkassess_core::graph::{Graph, Kind, SIDES, Side};
use linkassess_core::random::{Random, Stream};
use linkassess_core::randomize::{Plan, Sample, Samples};
use linkassess_core::runner::{Runner, Signal};
use linkassess_core::simd::{self, Level};
use proptest::prelude::*;

const TRADES: [Method; 4] = [METHODS[0], METHODS[1], METHODS[2], METHODS[3]];

fn samples(
    graph: &Graph,
    method: Method,
    rounds: usize,
    count: usize,
    runner: &mut Runner,
) -> Vec<Sample> {
    let plan = Plan { method, seed: 7, burn_in: rounds, spacing: rounds, samples: count as u64 };
    let mut source = Samples::new(Arc::new(graph.clone()), plan, runner).unwrap();
    let draws = std::iter::repeat_with(|| source.draw(runner).unwrap());
    draws.take_while(|drawn| !drawn.is_empty()).flatten().collect()
}

fn counted<K: std::hash::Hash + Eq>(outcomes: impl IntoIterator<Item = K>) -> HashMap<K, u32> {
    let mut seen = HashMap::new();
    outcomes.into_iter().for_each(|outcome| *seen.entry(outcome).or_default() += 1);
    seen
}

/// All graphs of a kind on so many nodes, grouped by their degrees.
fn realisations(kind: Kind, sizes: [u32; 2]) -> Vec<Vec<Graph>> {
    let pairs = (0..sizes[0]).flat_map(|a| (0..sizes[1]).map(move |b| [a, b]));
    let pairs: Vec<_> = match kind {
        Kind::Bipartite => pairs.collect(),
        Kind::Directed => pairs.filter(|[a, b]| a != b).collect(),
        Kind::Undirected => pairs.filter(|[a, b]| a < b).collect(),
    };
    let mut groups = std::collections::BTreeMap::<Vec<u32>, Vec<Graph>>::new();
    for chosen in 0..1u32 << pairs.len() {
        let edges = (0..).zip(&pairs).filter(|(bit, _)| chosen >> bit & 1 == 1);
        let graph = graph_of(kind, sizes, &edges.map(|(_, &edge)| edge).collect::<Vec<_>>());
        let degrees: Vec<_> = graph.left().degrees().chain(graph.right().degrees()).collect();
        // One order of the nodes is enough.
        if degrees[..sizes[0] as usize].is_sorted() {
            groups.entry(degrees).or_default().push(graph);
        }
    }
    groups.into_values().collect()
}

/// About 3,000 chi-square tests: false alarms of 0.3% in all.
#[test]
fn every_realisation_of_every_small_graph_is_equally_likely() {
    let mut runner = Runner::new(2, Level::new());
    for (kind, sizes) in KINDS.into_iter().zip([[3, 4], [4, 4], [6, 6]]) {
        for (number, graphs) in realisations(kind, sizes).iter().enumerate() {
            for method in methods_for(&graphs[0]) {
                let (rounds, count) = (60 + number % 2, 40 * graphs.len());
                let seen = counted(samples(&graphs[0], method, rounds, count, &mut runner));
                assert_uniform(&seen, graphs.len(), &format!("{method:?} on {:?}", graphs[0]));
            }
        }
    }
}

#[test]
fn rigidity_and_trading_groups_agree_with_the_possible_switches() {
    for (kind, sizes) in KINDS.into_iter().zip([[4, 4], [5, 5], [6, 6]]) {
        for graph in realisations(kind, sizes).iter().flatten() {
            let left = graph.left();
            let entries = || left.nodes().flat_map(|a| left.of(a).iter().map(move |&x| [a, x]));
            let is_free = |a, x| !(left.of(a).contains(&x) || (a == x && kind.is_one_mode()));
            let switches = entries().flat_map(|first| entries().map(move |second| [first, second]));
            let switches: Vec<_> =
                switches.filter(|&[[a, x], [b, y]]| is_free(a, y) && is_free(b, x)).collect();
            assert_eq!(graph.is_rigid(), switches.is_empty(), "{graph:?}");
            for side in SIDES {
                let groups = graph.trading_groups(side);
                for traders in switches.iter().map(|edges| edges.map(|edge| edge[side as usize])) {
                    assert!(
                        groups.iter().any(|group| traders.iter().all(|node| group.contains(node)))
                    );
                }
                assert!(!switches.is_empty() || groups.iter().all(|group| group.len() == 3));
            }
        }
    }
}

/// Node 0's unshared neighbours after each of `runs` trades of two left nodes, which have `k` and
/// `n - k` neighbours of their own and `shared` more.
fn deals(method: Method, [n, k, shared]: [u32; 3], runs: usize) -> Vec<Vec<u32>> {
    let own = (0..n).map(|place| [u32::from(place >= k), 2 * place]);
    let both = (0..2 * shared).map(|entry| [entry % 2, entry | 1]);
    let graph =
        graph_of(Kind::Bipartite, [2, 2 * n.max(shared)], &own.chain(both).collect::<Vec<_>>());
    let (level, mut random) = (Level::new(), Random::new(7, Stream::Batch(0)));
    let start = Chain::new(&graph, method, level);
    let deal = |_| {
        let mut chain = start.clone();
        chain.advance(level, 1, &mut random, &Signal::default()).unwrap();
        let mut list = chain.side(Side::Left).neighbors(level, 0, &mut Vec::new()).to_vec();
        list.retain(|neighbor| neighbor % 2 == 0);
        list.sort_unstable();
        list
    };
    (0..runs).map(deal).collect()
}

#[test]
fn one_trade_gives_every_deal_equally_often() {
    // From the table, within a word, and across words; with ones rare, common and balanced.
    let cases = [
        ([9, 4, 0], 126),
        ([9, 4, 40], 126),
        ([16, 2, 1], 120),
        ([17, 5, 3], 6188),
        ([17, 14, 20], 680),
        ([32, 3, 0], 4960),
        ([32, 30, 0], 496),
        ([64, 2, 0], 2016),
        ([70, 68, 35], 2415),
        ([300, 1, 0], 300),
    ];
    for (case, outcomes) in cases {
        for method in TRADES {
            let seen = counted(deals(method, case, 25 * outcomes));
            assert_uniform(&seen, outcomes, &format!("{case:?}, {method:?}"));
        }
    }
}

#[test]
fn a_long_deal_favours_no_place() {
    // A uniform choice among the dealt places of a uniform deal is a uniform place.
    for case @ [n, k, _] in [[29, 13, 2], [65, 30, 0], [200, 45, 50], [700, 500, 9]] {
        for method in TRADES {
            let mut random = Random::new(3, Stream::Pilot(0));
            let place = |deal: Vec<u32>| deal[random.below(k) as usize];
            let seen = counted(deals(method, case, 30_000).into_iter().map(place));
            assert_uniform(&seen, n as usize, &format!("{case:?}, {method:?}"));
        }
    }
}

#[test]
fn a_right_trade_deals_bits_and_lists_alike() {
    // Two right nodes share 0 and 9, and deal out the other eight, of which four have bit rows.
    let edges =
        Vec::from_iter((1..9).map(|left| [left, left / 6]).chain([[0, 0], [0, 1], [9, 0], [9, 1]]));
    let graph = graph_of(Kind::Bipartite, [10, 2], &edges);
    let (level, mut random) = (Level::new(), Random::new(7, Stream::Batch(0)));
    let mut start = Chain::new(&graph, Method::Global(Storage::Mixed(5), Focus::Left), level);
    start.rest();
    let deal = |_| {
        let mut chain = start.clone();
        chain.run(level, [Side::Right].into_iter(), &mut random, &Signal::default()).unwrap();
        edges_on(Side::Right, &chain, &graph, level)
    };
    assert_uniform(&counted((0..5000).map(deal)), 56, "5 of 8");
}

#[test]
fn threads_within_a_round_change_nothing() {
    for kind in KINDS {
        for (sizes, methods) in [
            ([1500, 1300], &METHODS[..]),
            ([150, 9000], &METHODS[..1]),
            ([90_000, 120_000], &METHODS[1..]),
        ] {
            let graph = skewed(kind, sizes, 450_000, 1);
            for &method in methods {
                let run = |workers| {
                    samples(&graph, method, 2, 1, &mut Runner::new(workers, Level::new()))
                };
                assert!(run(1) == run(3), "{kind:?}, {sizes:?}, {method:?}");
            }
        }
    }
}

/// The edges according to one side of a chain.
fn edges_on(side: Side, chain: &Chain, graph: &Graph, level: Level) -> Vec<[u32; 2]> {
    let lists = chain.side(side).picked(level, graph.side(side).nodes(), 0);
    assert!(lists.degrees().eq(graph.side(side).degrees()));
    let is_sorted = side == Side::Right && graph.kind() != Kind::Undirected;
    assert!(!is_sorted || lists.nodes().all(|node| lists.of(node).is_sorted()));
    let ends =
        |node, neighbor| if side == Side::Left { [node, neighbor] } else { [neighbor, node] };
    let mut edges: Vec<_> =
        lists.nodes().flat_map(|node| lists.of(node).iter().map(move |&n| ends(node, n))).collect();
    edges.sort_unstable();
    edges
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn graphs_stay_simple_on_every_instruction_set(graph in graphs_of(&KINDS), rounds in 0..6usize, seed: u64) {
        for method in methods_for(&graph) {
            let run = |(_, level)| {
                let start = Chain::new(&graph, method, level);
                let (mut chain, mut random) = (start.clone(), Random::new(seed, Stream::Batch(0)));
                chain.advance(level, rounds, &mut random, &Signal::default()).unwrap();
                let edges = edges_on(Side::Left, &chain, &graph, level);
                assert_eq!(edges, edges_on(Side::Right, &chain, &graph, level));

                let (right, n_left) = (chain.side(Side::Right), graph.left().len());
                let is_old = |&&[a, b]: &&[u32; 2]| graph.left().of(a).binary_search(&b).is_ok();
                let kept = right.shared_entries(level, start.side(Side::Right), n_left);
                assert_eq!(kept, edges.iter().filter(is_old).count() as u64);
                let half = [n_left as u32 / 2, graph.right().len() as u32 / 2];
                let among = edges.iter().filter(|&&[a, b]| a < half[0] && b < half[1]).count();
                assert_eq!(right.entries_among(level, half[1], half[0]), among as u64);
                edges
            };
            let results: HashSet<_> = simd::available().into_iter().map(run).collect();
            prop_assert_eq!(results.len(), 1);

            // Building again drops a loop or a double edge, and adds a missing reverse.
            let (edges, sides) = (results.iter().next().unwrap(), [graph.left(), graph.right()]);
            let sample = graph_of(graph.kind(), sides.map(|side| side.len() as u32), edges);
            prop_assert!(sample.left().degrees().eq(graph.left().degrees()));
            prop_assert!(rounds > 0 || sample == graph);
        }
    }
}
