//! Distances from some nodes, by breadth-first searches that run 64 at a time, each in one bit.

use crate::Result;
use crate::graph::Lists;
use crate::runner::{Runner, Signal};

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
    let (mut pairs, mut reached) = (Vec::new(), Vec::new());
    loop {
        for (node, searches) in frontier.drain(..) {
            signal.check()?;
            for &neighbor in lists.of(node) {
                let [seen, fresh] = &mut states[neighbor as usize];
                let arriving = searches & !*seen;
                if arriving != 0 && *fresh == 0 {
                    reached.push(neighbor);
                }
                (*seen, *fresh) = (*seen | arriving, *fresh | arriving);
            }
        }
        if reached.is_empty() {
            signal.report(sources.len() as u64);
            return Ok(pairs);
        }
        let with_searches = |node| (node, std::mem::take(&mut states[node as usize][1]));
        frontier.extend(reached.drain(..).map(with_searches));
        pairs.push(frontier.iter().map(|(_, searches)| u64::from(searches.count_ones())).sum());
    }
}
