mod common;

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use common::{cooccurrences, graph_of, graphs, seeded, skewed_graph};
use linkassess_core::Error;
use linkassess_core::assess::{Cells, Observed, Sampler, Schedule, Totals};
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

fn observed(graph: &Graph) -> Arc<Observed> {
    Observed::new(Ordered::new(graph, &mut runner()).unwrap().into(), &mut runner()).unwrap().into()
}

fn all_cells(observed: &Observed) -> Cells {
    observed.cells(0..observed.input().n_degrees())
}

fn sampler(observed: &Arc<Observed>, storage: Option<Storage>) -> Sampler {
    let storage = storage.unwrap_or(Storage::cheapest(&observed.input().graph, Focus::Left));
    let method = Method::Global(storage, Focus::Left);
    Sampler::new(observed.clone(), Schedule { method, ..SCHEDULE }, Level::new())
}

/// The fields of `Totals`, after each of some `parts` has been added.
fn tally(
    observed: &Observed,
    sampler: &Sampler,
    parts: impl IntoIterator<Item = Range<usize>>,
    runner: &mut Runner,
) -> Result<[Vec<u64>; 5], Error> {
    let (pools, cells) = observed.sizes();
    let mut fields = [pools, pools, pools, cells, cells].map(|size| vec![0; size]);
    for part in parts {
        let [draws, sums, squares, at_least, at_most] = &mut fields;
        sampler.tally(part, Totals { draws, sums, squares, at_least, at_most }, runner)?;
    }
    Ok(fields)
}

fn assert_tally_matches_histogram(graph: Graph, storage: Option<Storage>, pairs: &[[u32; 2]]) {
    let observed = observed(&graph);
    let (sampler, cells) = (sampler(&observed, storage), all_cells(&observed));
    let [draws, sums, squares, at_least, at_most] =
        tally(&observed, &sampler, [0..6, 6..8], &mut runner()).unwrap();
    let counted = observed.counted(pairs, &mut runner()).unwrap();
    for (&pair, pool) in pairs.iter().zip(observed.cells_of(counted.into_iter()).pools) {
        let histogram = sampler.histogram(pair, 8, &mut runner()).unwrap();
        let moment =
            |power| histogram.iter().map(|(&count, n)| u64::from(count).pow(power) * n).sum();
        assert_eq!(
            [&draws, &sums, &squares].map(|sums| sums[pool as usize]),
            [0, 1, 2].map(moment)
        );
        for at in (0..cells.pools.len()).filter(|&at| cells.pools[at] == pool) {
            let (cell, count) = (cells.numbers[at] as usize, cells.counts[at]);
            assert_eq!(at_least[cell], histogram.range(count..).map(|bin| bin.1).sum());
            assert_eq!(at_most[cell], histogram.range(..=count).map(|bin| bin.1).sum());
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn every_pair_lies_in_a_cell_of_its_count(graph in graphs()) {
        let (observed, counts) = (observed(&graph), cooccurrences(&graph));
        let pairs: Vec<_> = graph.left().nodes().flat_map(|b| (0..b).map(move |a| [a, b])).collect();
        let found = observed.cells_of(observed.counted(&pairs, &mut runner())?.into_iter());
        let mut sizes = BTreeMap::new();
        for (at, &[a, b]) in pairs.iter().enumerate() {
            prop_assert_eq!(found.counts[at], counts[a as usize][b as usize]);
            *sizes.entry((found.numbers[at], found.pools[at], found.counts[at])).or_insert(0) += 1;
        }
        let Cells { numbers, pools, counts, pairs } = all_cells(&observed);
        let listed = (0..numbers.len()).map(|at| ((numbers[at], pools[at], counts[at]), pairs[at]));
        prop_assert!(sizes.into_iter().eq(listed));
    }

    #[test]
    fn a_short_list_is_the_head_of_the_full_one(graph in graphs(), limit in 0..300usize) {
        let observed = observed(&graph);
        let (cells, mut ranks) = (all_cells(&observed), vec![0; observed.sizes().1]);
        cells.numbers.iter().zip(&cells.counts).for_each(|(&cell, count)| ranks[cell as usize] = count % 3);
        let best = |limit| observed.best_pairs(&ranks, graph.left().nodes(), limit, &mut runner());
        let all = best(usize::MAX)?;
        prop_assert_eq!(all.len() as u64, cells.pairs.iter().sum::<u64>());
        prop_assert!(all.is_sorted_by_key(|pair| (pair.count % 3, pair.nodes)));
        prop_assert_eq!(best(limit)?, &all[..limit.min(all.len())]);
    }

    #[test]
    fn tails_and_moments_match_a_plain_histogram(graph in graphs(), a: u32, b: u32, hubs: u32) {
        let [a, b, hubs] = [a, b, hubs].map(|node| node % graph.left().len() as u32);
        prop_assume!(a != b);
        if graph.kind() == Kind::Bipartite {
            assert_tally_matches_histogram(graph.clone(), Some(Storage::Mixed(hubs + 1)), &[[a, b]]);
        }
        assert_tally_matches_histogram(graph, None, &[[a, b]]);
    }
}

#[test]
fn tallies_hold_with_too_many_pools_for_collectors() {
    let list = |left: u32| (0..=left).map(move |step| [left, (left * 37 + step) % 3000]);
    let graph = graph_of(Kind::Bipartite, [2100, 3000], &Vec::from_iter((0..2100).flat_map(list)));
    for storage in [Storage::Bits, Storage::Mixed(640)] {
        assert_tally_matches_histogram(graph.clone(), Some(storage), &[[900, 1700], [3, 700]]);
    }
}

#[test]
fn totals_depend_on_neither_workers_nor_instruction_set() {
    for (graph, storage) in [
        (skewed_graph(700, 300, 20_000, 1), None),
        (skewed_graph(3000, 9000, 30_000, 2), None),
        (skewed_graph(3000, 9000, 350_000, 2), Some(Storage::Mixed(600))),
    ] {
        let observed = observed(&graph);
        let sampler = sampler(&observed, storage);
        let totals = |workers, level| {
            tally(&observed, &sampler, [0..15, 15..20], &mut Runner::new(workers, level)).unwrap()
        };
        let expected = totals(1, Level::baseline());
        for (name, level) in simd::available() {
            assert!(totals(5, level) == expected, "{name}");
        }
    }
}

#[test]
fn a_later_call_goes_on_where_an_earlier_one_stopped() {
    let observed = observed(&skewed_graph(40, 60, 400, 1));
    let sampler = sampler(&observed, Some(Storage::Lists));
    let [parts, whole] = [[0..6, 6..14], [0..14, 15..15]]
        .map(|parts| tally(&observed, &sampler, parts, &mut runner()).unwrap());
    assert_eq!(parts, whole);
}

#[test]
fn the_watcher_can_cancel() {
    let observed = observed(&skewed_graph(40, 60, 400, 1));
    let mut impatient = runner().watched_by(|_| ControlFlow::Break(()));
    let endless = tally(&observed, &sampler(&observed, None), Some(0..1 << 30), &mut impatient);
    assert!(matches!(endless, Err(Error::Cancelled)));
}
