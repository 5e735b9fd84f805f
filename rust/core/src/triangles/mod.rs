//! Exact counts of triangles, and of their bipartite kin, butterflies.
//!
//! Nodes are ranked by falling degree, and each edge is kept only by its end of lower degree, so no
//! list is longer than the root of twice the edges. `walk` finds each triangle once in those lists.
//! Where only the count at each node matters, `hubs` takes over the dense part of the graph.

mod butterflies;
mod directed;
mod hubs;
mod oriented;
mod walk;

pub use butterflies::{Butterflies, butterflies};
pub use directed::{Arcs, Reach};

use fearless_simd::{Level, dispatch};

use crate::Result;
use crate::graph::{DegreeClass, Edges, Outline};
use crate::random::Random;
use crate::runner::{Runner, Signal};
use hubs::{HubCounter, Hubs};
use oriented::Oriented;
use walk::Walker;

/// Roughly the steps that an edge takes, if it lies in few triangles.
const STEPS_AN_EDGE: u64 = 5;

pub struct AtNodes {
    /// By falling degree, each with the closed wedges at its nodes.
    pub classes: Vec<(DegreeClass, u64)>,
    pub triangles: Vec<u64>,
}

pub fn at_nodes(edges: Edges, runner: &mut Runner) -> Result<AtNodes> {
    runner.run(STEPS_AN_EDGE * edges.len() as u64, |level, signal| {
        let graph = Oriented::undirected(edges, Outline::new(edges, signal)?.degrees(), signal)?;
        let hubs = Hubs::new(&graph);
        let new_share = || (Walker::new(&graph), HubCounter::new(&hubs), vec![0; graph.len() + 1]);
        let shares = graph.share(signal, new_share, |(walker, counter, counts), tails| {
            let counts = &mut counts[..];
            dispatch!(level, simd => counter.count(simd, tails.clone(), counts));
            dispatch!(level, simd => walker.walk(simd, tails, hubs.len(), |triangle| {
                triangle.nodes.iter().for_each(|&node| counts[node as usize] += 1);
            }));
        })?;
        let by_rank = summed(shares.into_iter().map(|(_, _, counts)| counts));
        let place = |rank: u32| graph.len().min(rank as usize);
        let with_closed = |&class: &DegreeClass| {
            let ranks = place(class.first_rank)..place(class.first_rank + class.nodes);
            (class, by_rank[ranks].iter().sum())
        };
        Ok(AtNodes {
            classes: graph.classes.iter().map(with_closed).collect(),
            triangles: graph.ranks.iter().map(|&rank| by_rank[place(rank)]).collect(),
        })
    })
}

/// For the bins of degrees that begin at the rising `bounds`, the triangles with a node in each.
/// The first bound is at most 2.
pub fn touching(edges: Edges, bounds: &[u32], runner: &mut Runner) -> Result<Vec<u64>> {
    runner.run(STEPS_AN_EDGE * edges.len() as u64, |level, signal| {
        let graph = Oriented::undirected(edges, Outline::new(edges, signal)?.degrees(), signal)?;
        let mut bins = Vec::with_capacity(graph.len());
        for class in graph.classes.iter().filter(|class| class.degree >= 2) {
            let bin = bounds.partition_point(|&bound| bound <= class.degree) - 1;
            bins.resize(bins.len() + class.nodes as usize, bin as u32);
        }
        let new_share = || (Walker::new(&graph), vec![0; bounds.len()]);
        let shares = graph.share(signal, new_share, |(walker, counts), tails| {
            dispatch!(level, simd => walker.walk(simd, tails, 0, |triangle| {
                // The nodes come by degree, so equal bins are neighbours.
                let [low, middle, high] = triangle.nodes.map(|node| bins[node as usize] as usize);
                counts[low] += 1;
                counts[middle] += u64::from(middle != low);
                counts[high] += u64::from(high != middle);
            }));
        })?;
        Ok(summed(shares.into_iter().map(|(_, counts)| counts)))
    })
}

/// Independent uniform draws from all triangles, by walking them twice; none if there are none.
pub(crate) fn drawn(
    edges: Edges,
    outline: &Outline,
    draws: usize,
    random: &mut Random,
    level: Level,
    signal: &Signal,
) -> Result<Vec<[u32; 3]>> {
    let graph = Oriented::undirected(edges, outline.degrees(), signal)?;
    let new_share = || (Walker::new(&graph), Vec::new());
    let shares = graph.share(signal, new_share, |(walker, sizes), tails| {
        let mut size = 0u64;
        dispatch!(level, simd => walker.walk(simd, tails.clone(), 0, |_| size += 1));
        sizes.push((tails.start, size));
    })?;
    let mut firsts: Vec<_> = shares.into_iter().flat_map(|(_, sizes)| sizes).collect();
    firsts.sort_unstable();
    let mut total = 0;
    for (_, size) in &mut firsts {
        total += std::mem::replace(size, total);
    }
    if total == 0 {
        return Ok(Vec::new());
    }
    let mut wanted: Vec<_> = (0..draws).map(|draw| (random.below_wide(total), draw)).collect();
    wanted.sort_unstable();

    let new_share = || (Walker::new(&graph), Vec::new());
    let shares = graph.share(signal, new_share, |(walker, found), tails| {
        let mut number = firsts[firsts.partition_point(|&(tail, _)| tail < tails.start)].1;
        let mut wanted = wanted[wanted.partition_point(|&(at, _)| at < number)..].iter().peekable();
        dispatch!(level, simd => walker.walk(simd, tails, 0, |triangle| {
            while let Some(&(_, draw)) = wanted.next_if(|&&(at, _)| at == number) {
                found.push((draw, triangle.nodes));
            }
            number += 1;
        }));
    })?;
    let (order, mut triangles) = (crate::graph::inverse(&graph.ranks), vec![[0; 3]; draws]);
    for (draw, ranks) in shares.into_iter().flat_map(|(_, found)| found) {
        triangles[draw] = ranks.map(|rank| order[rank as usize]);
    }
    Ok(triangles)
}

/// The sum of the threads' tallies, place by place.
pub(crate) fn summed<T: Copy + std::ops::AddAssign>(
    tallies: impl Iterator<Item = Vec<T>>,
) -> Vec<T> {
    let add = |mut sums: Vec<T>, tally: Vec<T>| {
        sums.iter_mut().zip(tally).for_each(|(sum, count)| *sum += count);
        sums
    };
    tallies.reduce(add).unwrap_or_default()
}
