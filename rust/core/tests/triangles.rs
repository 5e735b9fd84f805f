//! Exact counts against plain ones, and samples that are the same by any route.

mod common;

use common::{graphs_of, seeded, skewed};
use linkassess_core::graph::{Edges, Graph, Kind};
use linkassess_core::runner::Runner;
use linkassess_core::wedges::{Bin, Wedges, Weighting};
use linkassess_core::{simd, triangles};
use proptest::prelude::*;

fn ends(graph: &Graph) -> (Vec<u32>, Vec<u32>) {
    graph.edges().map(<(u32, u32)>::from).unzip()
}

fn runners() -> impl Iterator<Item = Runner<'static>> {
    simd::available()
        .into_iter()
        .zip([3, 1, 2])
        .map(|((_, level), workers)| Runner::new(workers, level))
}

fn plain_triangles(graph: &Graph) -> Vec<u64> {
    let lists = graph.left();
    let shared = |a, b| lists.of(a).iter().filter(|c| lists.of(b).binary_search(c).is_ok()).count();
    let at = |a| lists.of(a).iter().map(|&b| shared(a, b) as u64).sum::<u64>() / 2;
    lists.nodes().map(at).collect()
}

fn assert_exact(graph: &Graph) {
    let ((sources, targets), expected) = (ends(graph), plain_triangles(graph));
    let edges = Edges { nodes: expected.len(), sources: &sources, targets: &targets };
    let closed: u64 = expected.iter().sum();
    let degrees = graph.left().degrees().map(u64::from);
    let draws = degrees.map(|degree| degree * degree.saturating_sub(1) / 2).sum();
    for runner in &mut runners().collect::<Vec<_>>() {
        assert_eq!(triangles::at_nodes(edges, runner).unwrap().triangles, expected);
        assert_eq!(triangles::touching(edges, &[0], runner).unwrap(), [closed / 3]);
        // One draw for each wedge visits them all.
        let all = [Bin { degrees: 0..=u32::MAX, draws }];
        let sampled =
            Wedges::new(edges, runner).unwrap().closed(edges, &all, Weighting::Wedges, 1, runner);
        assert_eq!(sampled.unwrap(), [[0, 0, closed]]);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn counts_are_exact(graph in graphs_of(&[Kind::Undirected])) {
        assert_exact(&graph);
    }
}

#[test]
fn counts_are_exact_with_several_blocks_of_hubs_and_many_other_nodes() {
    assert_exact(&skewed(Kind::Undirected, [3000; 2], 150_000, 1));
}

#[test]
fn a_pass_over_the_edges_finds_the_wedges_that_the_index_does() {
    let graph = skewed(Kind::Undirected, [1500; 2], 600_000, 1);
    let (sources, targets) = ends(&graph);
    let edges = Edges { nodes: 1500, sources: &sources, targets: &targets };
    let bins = [0..=300, 301..=600, 601..=1500].map(|degrees| Bin { degrees, draws: 1000 });
    let mut results = Vec::new();
    for runner in &mut runners().collect::<Vec<_>>() {
        let wedges = Wedges::new(edges, runner).unwrap();
        // The first call does without the index, and the last has it.
        results.extend(
            (0..6).map(|_| wedges.closed(edges, &bins, Weighting::Wedges, 7, runner).unwrap()),
        );
    }
    assert!(results[0].iter().all(|closed| closed.iter().sum::<u64>() > 100));
    assert!(results.iter().all(|result| *result == results[0]));
}
