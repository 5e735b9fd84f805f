//! Wedges of a directed graph, by the reach of their two edges.

use fearless_simd::dispatch;

use super::STEPS_A_DRAW;
use super::lottery::{Lottery, Spread, pair_of};
use crate::Result;
use crate::graph::{Edges, Finder, Lists};
use crate::random::{Random, Stream};
use crate::runner::Runner;
use crate::triangles::{Arcs, Reach, summed};

/// Draws some wedges of each kind, and counts them by the reach of the edge from their first end to
/// their second, or under 0 if there is none.
pub fn closings(
    edges: Edges,
    arcs: &Arcs,
    kinds: &[([Reach; 2], u64)],
    seed: u64,
    runner: &mut Runner,
) -> Result<Vec<[u64; 4]>> {
    let draws: u64 = kinds.iter().map(|(_, draws)| draws).sum();
    runner.run(STEPS_A_DRAW * draws + edges.len() as u64, |level, signal| {
        let mut neighbors = Vec::new();
        for reach in Reach::ALL {
            let entries = |span| {
                let chosen = arcs.within(edges, span).filter(move |arc| arc.1 == (reach == Reach::Mutual));
                chosen.map(move |((a, b), _)| if reach == Reach::In { (b, a) } else { (a, b) })
            };
            neighbors.push(Lists::grouped_in_parts(edges.nodes, edges.len(), entries, signal)?);
        }
        let mut random = Random::new(seed, Stream::Wedges);
        let mut counts = Vec::new();
        for &(reaches, draws) in kinds {
            let [first, second] = reaches.map(|reach| &neighbors[reach as usize - 1]);
            let is_one_list = reaches[0] == reaches[1];
            let at_nodes = first.degrees().zip(second.degrees()).map(|(a, b)| {
                let (a, b) = (u64::from(a), u64::from(b));
                if is_one_list { a * a.saturating_sub(1) / 2 } else { a * b }
            });
            let lottery = Lottery::new(at_nodes, draws, Spread::Even, random.word());

            let new_share = || (Vec::new(), [(); 2].map(|()| Finder::default()), vec![0; 4]);
            let shares = signal.share(signal.threads(), 0..lottery.units(), new_share, |(ends, [out, into], tally), unit| {
                ends.clear();
                lottery.draw(unit, |centre, pair, _| {
                    let [first, second] = [first, second].map(|lists| lists.of(centre as u32));
                    let width = first.len() as u64;
                    let [a, b] = if is_one_list {
                        pair_of(pair, width as u32)
                    } else {
                        [(pair % width) as u32, (pair / width) as u32]
                    };
                    ends.push((first[a as usize], second[b as usize]));
                });
                dispatch!(level, simd => {
                    let out = out.find(simd, edges, &arcs.outline, ends.iter().copied());
                    let into = into.find(simd, edges, &arcs.outline, ends.iter().map(|&(a, b)| (b, a)));
                    for (&out, &into) in out.iter().zip(into) {
                        tally[usize::from(out) + 2 * usize::from(into)] += 1;
                    }
                });
                signal.report(ends.len() as u64);
            })?;
            counts.extend(summed(shares.into_iter().map(|(_, _, tally)| tally)));
        }
        Ok(counts.as_chunks().0.to_vec())
    })
}
