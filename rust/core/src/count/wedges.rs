//! Co-occurrence by walking every path of length two, for sparse graphs.
//!
//! The cost follows the wedges, and pairs that share nothing are never touched. The far ends of a
//! node's wedges are first copied together, a whole vector at a time: with no branch on the length
//! of a short list, many lists are fetched from memory at once.

use fearless_simd::prelude::*;

use crate::graph::Lists;
use crate::simd::{CACHE_BYTES, LANES, load_block, prefetch};

/// Far ends are counted whenever this many have been copied, while they are still in the cache.
const BATCH: usize = 2048;
/// How many neighbours ahead a list is fetched, and twice as far ahead its bounds.
const LOOKAHEAD: usize = 12;

pub(super) struct WedgeCounter {
    /// The count of each left node; all zero between rows.
    running: Vec<u32>,
    ends: Box<[u32; BATCH + LANES]>,
}

impl WedgeCounter {
    pub fn new(n_left: usize) -> Self {
        Self { running: vec![0; n_left], ends: Box::new([0; _]) }
    }

    /// Fills `partners` and `counts` and returns their length. The lists of `right` must be sorted.
    #[inline(always)]
    pub fn count<S: Simd>(
        &mut self,
        simd: S,
        right: &Lists,
        neighbors: &[u32],
        before: u32,
        partners: &mut [u32],
        counts: &mut [u32],
    ) -> usize {
        let (running, ends) = (&mut self.running[..], &mut *self.ends);
        let (mut copied, mut found) = (0, 0);
        let is_far = right.outgrows_cache();
        for (index, &neighbor) in neighbors.iter().enumerate() {
            if is_far
                && let Some(&[soon, .., later]) =
                    neighbors.get(index + LOOKAHEAD..=index + 2 * LOOKAHEAD)
            {
                right.prefetch_span(later);
                right.prefetch_list(soon);
            }
            let mut rest = right.span(neighbor);
            loop {
                let step = load_block(simd, right.all(), rest.start);
                step.store_slice(&mut ends[copied..][..LANES]);
                let wanted =
                    (step.simd_lt(before).to_bitmask().trailing_ones() as usize).min(rest.len());
                copied += wanted;
                if copied > BATCH {
                    found = enter(&ends[..std::mem::take(&mut copied)], running, partners, found);
                }
                if wanted < LANES {
                    break;
                }
                rest.start += LANES;
            }
        }
        found = enter(&ends[..copied], running, partners, found);
        for (count, &partner) in counts.iter_mut().zip(&partners[..found]) {
            *count = std::mem::take(&mut running[partner as usize]);
        }
        found
    }
}

/// Counts `ends`, and lists the new ones after the `found` partners so far. Inlined, it would
/// run short of registers.
#[inline(never)]
fn enter(ends: &[u32], running: &mut [u32], partners: &mut [u32], mut found: usize) -> usize {
    if size_of_val(running) > CACHE_BYTES / 8 {
        ends.iter().for_each(|&partner| prefetch(running.as_ptr().wrapping_add(partner as usize)));
    }
    for &partner in ends {
        let count = &mut running[partner as usize];
        partners[found] = partner;
        found += usize::from(*count == 0);
        *count += 1;
    }
    found
}
