mod common;

use common::{METHODS, cooccurrences, graph_of, graphs, seeded};
use linkassess_core::chain::Chain;
use linkassess_core::count::{Counter, Kernel, Layout};
use linkassess_core::graph::{Adjacency, Graph, Kind, Side};
use linkassess_core::random::{Random, Stream};
use linkassess_core::runner::Signal;
use linkassess_core::simd::{self, Level};
use proptest::prelude::*;

fn assert_counts(graph: &Graph, right: Adjacency, level: Level) {
    let mut counter = Counter::new(level, graph.left().len());
    for (node, expected) in (0..).zip(cooccurrences(graph)) {
        let mut row: Vec<_> = counter.row(right, graph.left().of(node), node).iter().collect();
        row.sort_unstable();
        let expected: Vec<_> = (0..node).zip(expected).filter(|&(_, count)| count > 0).collect();
        assert_eq!(row, expected, "node {node}");
    }
}

fn assert_all_kernels(graph: &Graph) {
    let right = Adjacency::Lists(graph.right());
    for kernel in [Kernel::Adding, Kernel::Wedges] {
        let mut layout = Layout::new(kernel, graph.kind(), graph.left().len() as u32);
        layout.load(right);
        for (_, level) in simd::available() {
            assert_counts(graph, layout.of(right), level);
        }
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn kernels_match_the_definition(graph in graphs()) {
        assert_all_kernels(&graph);
    }

    #[test]
    fn a_chain_can_be_counted_in_place(graph in graphs(), rounds in 1..4usize) {
        for method in METHODS {
            let level = Level::new();
            let mut chain = Chain::new(&graph, method, level);
            let mut random = Random::new(1, Stream::Batch(0));
            chain.advance(level, rounds, &mut random, &Signal::default())?;
            let left = chain.side(Side::Left).picked(level, graph.left().nodes(), 0);
            let edges: Vec<_> = left.nodes().flat_map(|a| left.of(a).iter().map(move |&b| [a, b])).collect();
            let sample = graph_of(graph.kind(), [left.len() as u32, graph.right().len() as u32], &edges);
            let mut layout = Layout::new(Kernel::Wedges, graph.kind(), left.len() as u32);
            layout.load(chain.side(Side::Right));
            assert_counts(&sample, layout.of(chain.side(Side::Right)), level);
        }
    }
}

#[test]
fn counts_go_beyond_16_bits() {
    let edges: Vec<_> = (0..70_000).flat_map(|right| [[0, right], [1, right]]).collect();
    assert_all_kernels(&graph_of(Kind::Bipartite, [2, 70_000], &edges));
}
