//! Each kernel on graphs from dense to sparse, for every instruction set. Rates are in edges.

#[path = "../tests/common/mod.rs"]
mod common;

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use linkassess_core::assess::{Observed, Sampler, Schedule, Totals};
use linkassess_core::chain::{Chain, Focus, Method, Storage};
use linkassess_core::count::{Counter, Kernel, Layout, Ordered};
use linkassess_core::generate::{Generator, Kronecker, Model, Naming};
use linkassess_core::graph::{Adjacency, Edges, Graph, Kind};
use linkassess_core::random::{Random, Stream};
use linkassess_core::runner::{Runner, Signal};
use linkassess_core::wedges::{Bin, Wedges, Weighting};
use linkassess_core::{simd, triangles};

/// The middle one lies near the point where the cost models change their minds.
fn graphs() -> [(&'static str, Graph); 4] {
    [
        ("narrow", common::skewed_graph(150, 10_000, 50_000, 1)),
        ("dense", common::skewed_graph(3700, 6000, 1_100_000, 1)),
        ("middle", common::skewed_graph(5000, 12_000, 310_000, 1)),
        ("sparse", common::skewed_graph(16_000, 60_000, 900_000, 1)),
    ]
}

fn rounds(criterion: &mut Criterion) {
    for (shape, graph) in graphs() {
        let mut group = criterion.benchmark_group(format!("round/{shape}"));
        group.throughput(Throughput::Elements(2 * graph.n_entries() as u64));
        for method in common::methods_for(&graph) {
            let (mut random, signal) = (Random::new(1, Stream::Batch(0)), Signal::default());
            for (set, level) in simd::available() {
                let mut chain = Chain::new(&graph, method, level);
                group.bench_function(format!("{method:?}/{set}"), |bencher| {
                    bencher.iter(|| chain.advance(level, 2, &mut random, &signal));
                });
            }
        }
    }
}

fn counting(criterion: &mut Criterion) {
    for (shape, graph) in graphs() {
        let mut group = criterion.benchmark_group(format!("count/{shape}"));
        group.throughput(Throughput::Elements(graph.n_entries() as u64));
        let (left, right) = (graph.left(), Adjacency::Lists(graph.right()));
        for kernel in [Kernel::Adding, Kernel::Wedges] {
            let mut layout = Layout::new(kernel, graph.kind(), left.len() as u32);
            layout.load(right);
            for (set, level) in simd::available() {
                let mut counter = Counter::new(level, left.len());
                group.bench_function(format!("{kernel:?}/{set}"), |bencher| {
                    bencher.iter(|| {
                        for node in left.nodes() {
                            black_box(counter.row(layout.of(right), left.of(node), node));
                        }
                    });
                });
            }
        }
    }
}

fn samples(criterion: &mut Criterion) {
    for (shape, graph) in graphs() {
        let method = Method::Global(Storage::cheapest(&graph, Focus::Left), Focus::Left);
        let schedule = Schedule { method, seed: 1, burn_in: 4, thinning: 4, batch: 25 };
        let mut group = criterion.benchmark_group(format!("sample/{shape}"));
        group.throughput(Throughput::Elements((schedule.batch * graph.n_entries()) as u64));
        for (set, level) in simd::available() {
            let mut runner = Runner::new(1, level);
            let observed =
                Observed::new(Ordered::new(&graph, &mut runner).unwrap().into(), &mut runner)
                    .unwrap();
            let (pools, cells) = observed.sizes();
            let mut fields = [pools, pools, pools, cells, cells].map(|size| vec![0u64; size]);
            let sampler = Sampler::new(observed.into(), schedule, level);
            group.bench_function(set, |bencher| {
                bencher.iter(|| {
                    let [draws, sums, squares, at_least, at_most] = &mut fields;
                    sampler.tally(
                        0..schedule.batch,
                        Totals { draws, sums, squares, at_least, at_most },
                        &mut runner,
                    )
                });
            });
        }
    }
}

fn clustering(criterion: &mut Criterion) {
    let levels = vec![[0.57, 0.19, 0.19, 0.05]; 16];
    let (kind, draws, seed) = (Kind::Undirected, 1 << 20, 1);
    let model = Model::Kronecker(Kronecker::new(&levels, draws, false, seed));
    let generator =
        Generator { kind, sizes: [1 << 16; 2], model, naming: Naming::Shuffled, seed, draws };
    let mut group = criterion.benchmark_group("kronecker");
    group.throughput(Throughput::Elements(draws));
    for (set, level) in simd::available() {
        let runner = &mut Runner::new(1, level);
        let [sources, targets] = &generator.edges(0..generator.units(), runner).unwrap();
        let edges = Edges { nodes: 1 << 16, sources, targets };
        let (wedges, all) =
            (Wedges::new(edges, runner).unwrap(), [Bin { degrees: 0..=u32::MAX, draws }]);
        group.bench_function(format!("generate/{set}"), |bencher| {
            bencher.iter(|| generator.edges(0..generator.units(), runner));
        });
        group.bench_function(format!("triangles/{set}"), |bencher| {
            bencher.iter(|| triangles::at_nodes(edges, runner));
        });
        group.bench_function(format!("wedges/{set}"), |bencher| {
            bencher.iter(|| wedges.closed(edges, &all, Weighting::Wedges, seed, runner));
        });
    }
}

criterion_group! {
    name = kernels;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(600));
    targets = rounds, counting, samples, clustering
}
criterion_main!(kernels);
