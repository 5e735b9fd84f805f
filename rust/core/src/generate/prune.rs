//! Takes the nodes that a model drew in vain out of its graph.

use crate::Result;
use crate::runner::Runner;

const ENDS_A_UNIT: usize = 1 << 16;

/// Drops those of the `spare` nodes that stand at no edge's end, and renumbers `ends` to close the
/// gaps. Returns the old number of each node that is left.
pub fn prune(
    nodes: u32,
    spare: &[u32],
    ends: [&mut [u32]; 2],
    runner: &mut Runner,
) -> Result<Vec<u32>> {
    let mut is_kept = vec![u64::MAX; nodes.div_ceil(64) as usize];
    spare.iter().for_each(|&node| is_kept[node as usize / 64] &= !(1 << (node % 64)));
    let (steps, ends) = (ends[0].len() as u64, std::sync::Mutex::new(ends));
    runner.run(steps, |level, signal| {
        let mut ends = crate::runner::lock(&ends);
        let mut marks = [is_kept.clone(), is_kept.clone()];
        let mut sides: Vec<_> = marks.iter_mut().zip(ends.iter()).collect();
        signal.side_by_side(&mut sides, |(marks, end)| {
            end.iter().for_each(|&node| marks[node as usize / 64] |= 1 << (node % 64));
        })?;

        // Each word of marks, and the marks before it.
        let (mut words, mut before) = (Vec::with_capacity(is_kept.len()), 0);
        for (sources, targets) in marks[0].iter().zip(&marks[1]) {
            words.push((sources | targets, before));
            before += (sources | targets).count_ones();
        }
        let units = ends.iter_mut().flat_map(|end| end.chunks_mut(ENDS_A_UNIT));
        signal.share(
            signal.threads(),
            units,
            || (),
            |(), unit| {
                fearless_simd::dispatch!(level, _ => for node in unit {
                    let (word, before) = words[*node as usize / 64];
                    *node = before + (word & ((1 << (*node % 64)) - 1)).count_ones();
                });
            },
        )?;
        Ok((0..nodes).filter(|node| words[*node as usize / 64].0 >> (node % 64) & 1 == 1).collect())
    })
}
