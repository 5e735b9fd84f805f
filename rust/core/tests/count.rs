mod common;

use common::{cooccurrences, graph_of, graphs, methods_for, seeded, skewed_graph};
use linkassess_core::chain::{Chain, Focus, Method, Storage};
use linkassess_core::count::{Counter, Counts, Kernel, Layout};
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
    let mixed = Kernel::Mixed((graph.left().len() as u32).div_ceil(2));
    for kernel in [Kernel::Adding, Kernel::Wedges, mixed] {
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
        for method in methods_for(&graph) {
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

#[test]
fn rows_that_outgrow_the_cache_give_the_same_counts() {
    let graph = skewed_graph(1300, 140_000, 900_000, 1);
    let expected = cooccurrences(&graph);
    for (storage, (_, level)) in [Storage::Bits, Storage::Mixed(1100)]
        .into_iter()
        .flat_map(|storage| simd::available().into_iter().map(move |set| (storage, set)))
    {
        let chain = Chain::new(&graph, Method::Global(storage, Focus::Left), level);
        let sides = [Side::Left, Side::Right].map(|side| chain.side(side));
        let mut counter = Counter::new(level, 1300);
        assert_counts(&graph, sides[1], level);
        for nodes in [0..1, 1..700, 700..1300] {
            let check = |node: u32, counts: Counts| {
                let mut found = vec![0; node as usize];
                match counts {
                    Counts::Dense(counts) => {
                        found.copy_from_slice(&counts.as_flattened()[..node as usize])
                    }
                    Counts::Sparse(row) => {
                        row.iter().for_each(|(other, count)| found[other as usize] = count)
                    }
                }
                assert_eq!(found, expected[node as usize][..node as usize]);
                Ok(())
            };
            counter.visit_rows(sides, nodes, check).unwrap();
        }
    }
}
