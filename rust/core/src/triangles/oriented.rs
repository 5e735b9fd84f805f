//! A graph with its nodes ranked by falling degree, and each edge pointing to the larger node.

use std::ops::Range;

use crate::Result;
use crate::graph::{DegreeClass, Edges, Lists, degree_classes, n_centres, ranks};
use crate::runner::Signal;

/// Threads take this many tails at a time.
const TAILS_A_UNIT: usize = 256;

/// An entry of a list is a head, followed by `TAG` bits that say more about the edge.
pub(super) struct Oriented<const TAG: u32> {
    pub classes: Vec<DegreeClass>,
    pub ranks: Vec<u32>,
    /// By rank. A last list takes the edges that lie in no triangle.
    pub heads: Lists,
}

impl Oriented<0> {
    pub fn undirected(
        edges: Edges,
        degrees: impl Iterator<Item = u32> + Clone,
        signal: &Signal,
    ) -> Result<Self> {
        Self::new(
            degrees,
            edges.len(),
            |span| edges.within(span).map(|ends| (ends, [0; 2])),
            signal,
        )
    }
}

impl<const TAG: u32> Oriented<TAG> {
    /// `edges` gives those of some `items`, each with its tag as seen from either end.
    pub fn new<I: Iterator<Item = ((u32, u32), [u32; 2])>>(
        degrees: impl Iterator<Item = u32> + Clone,
        items: usize,
        edges: impl Fn(Range<usize>) -> I + Sync,
        signal: &Signal,
    ) -> Result<Self> {
        let classes = degree_classes(degrees.clone());
        let ranks: Vec<u32> = ranks(&classes, degrees).collect();
        let (centres, rank_of) = (n_centres(&classes), &ranks[..]);
        let entries = |span| {
            edges(span).map(move |((a, b), [from_a, from_b])| {
                let (a, b) = (rank_of[a as usize], rank_of[b as usize]);
                let tag = std::hint::select_unpredictable(a > b, from_a, from_b);
                (a.max(b).min(centres), a.min(b) << TAG | tag)
            })
        };
        let heads = Lists::grouped_in_parts(centres as usize + 1, items, entries, signal)?;
        Ok(Self { classes, ranks, heads })
    }

    /// The nodes that may lie in a triangle.
    pub fn len(&self) -> usize {
        self.heads.len() - 1
    }

    /// Runs `task` on ranges of tails that are the same for any threads. Each thread has a share.
    pub fn share<W: Send>(
        &self,
        signal: &Signal,
        new_share: impl Fn() -> W + Sync,
        task: impl Fn(&mut W, Range<u32>) + Sync,
    ) -> Result<Vec<W>> {
        // A share takes a few words a node, which must stay in proportion to the edges.
        let threads = signal.threads_for(8 * self.heads.n_entries(), self.len());
        signal.share(threads, 0..self.len().div_ceil(TAILS_A_UNIT), new_share, |share, unit| {
            let tails = unit * TAILS_A_UNIT..self.len().min((unit + 1) * TAILS_A_UNIT);
            let tails = tails.start as u32..tails.end as u32;
            let edges = self.heads.of_first(tails.end).len() - self.heads.span(tails.start).start;
            task(share, tails);
            signal.report(edges as u64);
        })
    }
}
