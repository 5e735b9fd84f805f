//! A 32-bit counter for each node, with the lowest bytes kept apart, where they stay in the cache.

use crate::simd::prefetch;

const LOOKAHEAD: usize = 32;

pub(crate) struct Counters {
    low: Vec<u8>,
    /// Whole multiples of 256.
    high: Vec<u32>,
}

impl Counters {
    pub fn new(nodes: usize) -> Self {
        Self { low: vec![0; nodes], high: vec![0; nodes] }
    }

    /// Sets a counter so that it wraps round to 0 after so many steps.
    pub fn ring_after(&mut self, node: u32, steps: u32) {
        let count = steps.wrapping_neg();
        (self.low[node as usize], self.high[node as usize]) = (count as u8, count & !0xff);
    }

    /// Adds 1 for each of `nodes`. If a counter wraps round, `ring` gets its node and its place in
    /// `nodes`, and tells after how many steps to ring again.
    #[inline(always)]
    pub fn count(&mut self, nodes: &[u32], mut ring: impl FnMut(u32, usize) -> u32) {
        let mut start = 0;
        while let Some(at) = until_carry(&mut self.low, nodes, start) {
            let high = &mut self.high[nodes[at] as usize];
            *high = high.wrapping_add(256);
            if *high == 0 {
                self.ring_after(nodes[at], ring(nodes[at], at));
            }
            start = at + 1;
        }
    }

    /// Moves the lowest bytes to the rest, for `into_counts`.
    pub fn settle(&mut self) {
        let low = std::mem::take(&mut self.low);
        self.high.iter_mut().zip(low).for_each(|(high, low)| *high += u32::from(low));
    }

    pub fn into_counts(self) -> Vec<u32> {
        self.high
    }
}

#[inline(always)]
fn until_carry(counts: &mut [u8], nodes: &[u32], start: usize) -> Option<usize> {
    (start..nodes.len()).find(|&at| {
        let ahead = nodes[(at + LOOKAHEAD).min(nodes.len() - 1)];
        prefetch(counts.as_ptr().wrapping_add(ahead as usize));
        let count = &mut counts[nodes[at] as usize];
        *count = count.wrapping_add(1);
        *count == 0
    })
}
