mod common;

use std::ops::ControlFlow;

use common::{cooccurrences, graph_of, graphs, seeded, skewed_graph};
use linkassess_core::Error;
use linkassess_core::assess::{Observed, Sampler, Schedule};
use linkassess_core::chain::{Focus, Method, Storage};
use linkassess_core::count::Ordered;
use linkassess_core::graph::{Graph, Kind};
use linkassess_core::runner::Runner;
use linkassess_core::simd::{self, Level};
use proptest::prelude::*;

const SCHEDULE: Schedule = Schedule {
    method: Method::Global(Storage::Lists, Focus::Left),
    seed: 5,
    burn_in: 4,
    thinning: 2,
    batch: 3,
};

fn runner() -> Runner<'static> {
    Runner::new(2, Level::new())
}

fn cheapest_sampler(observed: &Observed) -> Sampler<'_> {
    let method = Method::Global(Storage::cheapest(&observed.input().graph), Focus::Left);
    Sampler::new(observed, Schedule { method, ..SCHEDULE }, Level::new())
}

fn assert_tally_matches_histogram(graph: Graph, pair: [u32; 2]) {
    let (observed, cells) = Observed::new(Ordered::new(&graph).into(), &mut runner()).unwrap();
    let sampler = cheapest_sampler(&observed);
    let totals = sampler.tally(0..8, &mut runner()).unwrap();
    let histogram = sampler.histogram(pair, 8, &mut runner()).unwrap();

    let cell = observed.cells_of(&[pair], &mut runner()).unwrap()[0];
    let pool = cells.pool_starts.partition_point(|&start| start <= cell) - 1;
    let moment = |power| histogram.iter().map(|(&count, n)| u64::from(count).pow(power) * n).sum();
    let moments = [totals.draws[pool], totals.sums[pool], totals.squares[pool]];
    assert_eq!(moments, [0, 1, 2].map(moment));
    let end = cells.pool_starts.get(pool + 1).map_or(cells.counts.len(), |&end| end as usize);
    for cell in cells.pool_starts[pool] as usize..end {
        let count = cells.counts[cell];
        assert_eq!(totals.at_least[cell], histogram.range(count..).map(|bin| bin.1).sum());
        assert_eq!(totals.at_most[cell], histogram.range(..=count).map(|bin| bin.1).sum());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_pair_lies_in_a_cell_of_its_count(graph in graphs()) {
        let (observed, cells) = Observed::new(Ordered::new(&graph).into(), &mut runner())?;
        let counts = cooccurrences(&graph);
        let nodes = graph.left().nodes();
        let pairs: Vec<_> = nodes.flat_map(|b| (0..b).map(move |a| [a, b])).collect();
        let mut sizes = vec![0; cells.pairs.len()];
        for (&[a, b], cell) in pairs.iter().zip(observed.cells_of(&pairs, &mut runner())?) {
            prop_assert_eq!(cells.counts[cell as usize], counts[a as usize][b as usize]);
            sizes[cell as usize] += 1;
        }
        prop_assert_eq!(sizes, cells.pairs);
    }

    #[test]
    fn a_short_list_is_the_head_of_the_full_one(graph in graphs(), limit in 0..300usize) {
        let (observed, cells) = Observed::new(Ordered::new(&graph).into(), &mut runner())?;
        let ranks: Vec<u32> = cells.counts.iter().map(|count| count % 3).collect();
        let best = |limit| observed.best_pairs(&ranks, graph.left().nodes(), limit, &mut runner());
        let all = best(usize::MAX)?;
        prop_assert_eq!(all.len() as u64, cells.pairs.iter().sum::<u64>());
        prop_assert!(all.is_sorted_by_key(|pair| (ranks[pair.cell as usize], pair.nodes)));
        prop_assert_eq!(best(limit)?, &all[..limit.min(all.len())]);
    }

    #[test]
    fn tails_and_moments_match_a_plain_histogram(graph in graphs(), a: u32, b: u32) {
        let pair = [a, b].map(|node| node % graph.left().len() as u32);
        prop_assume!(pair[0] != pair[1]);
        assert_tally_matches_histogram(graph, pair);
    }
}

#[test]
fn tallies_hold_with_too_many_pools_for_collectors() {
    let list = |left: u32| (0..=left).map(move |step| [left, (left * 37 + step) % 3000]);
    let edges: Vec<_> = (0..2100).flat_map(list).collect();
    assert_tally_matches_histogram(graph_of(Kind::Bipartite, [2100, 3000], &edges), [900, 1700]);
}

#[test]
fn totals_depend_on_neither_workers_nor_instruction_set() {
    for graph in [skewed_graph(700, 300, 20_000, 1), skewed_graph(3000, 9000, 30_000, 2)] {
        let (observed, _) = Observed::new(Ordered::new(&graph).into(), &mut runner()).unwrap();
        let sampler = cheapest_sampler(&observed);
        let expected = sampler.tally(0..20, &mut Runner::new(1, Level::baseline())).unwrap();
        for (name, level) in simd::available() {
            let totals = sampler.tally(0..20, &mut Runner::new(5, level)).unwrap();
            assert!(totals == expected, "{name}");
        }
    }
}

#[test]
fn a_later_call_goes_on_where_an_earlier_one_stopped() {
    let (observed, _) =
        Observed::new(Ordered::new(&skewed_graph(40, 60, 400, 1)).into(), &mut runner()).unwrap();
    let sampler = Sampler::new(&observed, SCHEDULE, Level::new());
    let [head, tail, whole] =
        [0..6, 6..14, 0..14].map(|part| sampler.tally(part, &mut runner()).unwrap());
    let sum: Vec<u64> = head.at_least.iter().zip(&tail.at_least).map(|(a, b)| a + b).collect();
    assert_eq!(sum, whole.at_least);
}

#[test]
fn the_watcher_can_cancel() {
    let (observed, _) =
        Observed::new(Ordered::new(&skewed_graph(40, 60, 400, 1)).into(), &mut runner()).unwrap();
    let mut impatient = runner().watched_by(|_| ControlFlow::Break(()));
    let endless = Sampler::new(&observed, SCHEDULE, Level::new()).tally(0..1 << 30, &mut impatient);
    assert!(matches!(endless, Err(Error::Cancelled)));
}
