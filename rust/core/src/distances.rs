//! Distances from some nodes, by breadth-first searches that run 64 at a time, each in one bit.

use crate::Result;
use crate::graph::Lists;
use crate::runner::{Runner, Signal};
use crate::simd::prefetch;

/// How many nodes ahead the neighbours' states are fetched; before that the list, and its bounds.
const LOOKAHEAD: usize = 4;

/// How many pairs of a source and another node lie at each distance, from 1 on.
pub fn distances(lists: &Lists, sources: &[u32], runner: &mut Runner) -> Result<Vec<u64>> {
    let groups: Vec<_> = sources.chunks(u64::BITS as usize).collect();
    let steps = (groups.len() * lists.n_entries()) as u64;
    let found = runner.map(
        groups.len(),
        steps,
        |_| (),
        |(), group, signal| search(lists, groups[group], signal),
    )?;
    let furthest = found.iter().map(Vec::len).max().unwrap_or(0);
    Ok((0..furthest).map(|step| found.iter().filter_map(|pairs| pairs.get(step)).sum()).collect())
}

fn search(lists: &Lists, sources: &[u32], signal: &Signal) -> Result<Vec<u64>> {
    // For each node: the searches that have reached it, and those among them that just did.
    let mut states = vec![[0u64; 2]; lists.len()];
    let mut frontier: Vec<_> =
        sources.iter().zip(0..).map(|(&node, bit)| (node, 1 << bit)).collect();
    frontier.iter().for_each(|&(node, bit)| states[node as usize][0] |= bit);
    let (mut pairs, mut reached) = (Vec::new(), vec![0; lists.len() + 1]);
    loop {
        let mut n_reached = 0;
        for (place, &(node, searches)) in frontier.iter().enumerate() {
            signal.check()?;
            if let Some(&[(next, _), .., (later, _)]) =
                frontier[place..].get(LOOKAHEAD..=3 * LOOKAHEAD)
            {
                lists.prefetch_span(later);
                prefetch(lists.of(frontier[place + 2 * LOOKAHEAD].0).as_ptr());
                lists.of(next).iter().for_each(|&far| prefetch(&states[far as usize]));
            }
            for &neighbor in lists.of(node) {
                let [seen, fresh] = &mut states[neighbor as usize];
                let arriving = searches & !*seen;
                reached[n_reached] = neighbor;
                n_reached += usize::from((arriving != 0) & (*fresh == 0));
                (*seen, *fresh) = (*seen | arriving, *fresh | arriving);
            }
        }
        if n_reached == 0 {
            signal.report(sources.len() as u64);
            return Ok(pairs);
        }
        let with_searches = |&node| (node, std::mem::take(&mut states[node as usize][1]));
        frontier.clear();
        frontier.extend(reached[..n_reached].iter().map(with_searches));
        pairs.push(frontier.iter().map(|(_, searches)| u64::from(searches.count_ones())).sum());
    }
}
