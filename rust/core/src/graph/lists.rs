//! Neighbour lists laid end to end (compressed sparse rows).

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use zerocopy::{FromBytes, IntoBytes};

use super::falling;
use super::scatter::Part;
use crate::Result;
use crate::runner::Signal;
use crate::simd::{CACHE_BYTES, LANES, prefetch};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists {
    starts: Vec<u32>,
    entries: Vec<u32>,
}

impl Lists {
    /// Groups (node, neighbour) entries by node, and keeps their order within a node. `owners` has
    /// the same nodes as `entries`, in any order.
    pub(crate) fn grouped(
        nodes: usize,
        owners: impl Iterator<Item = u32>,
        entries: impl Iterator<Item = (u32, u32)>,
    ) -> Self {
        let mut starts = vec![0; nodes + 1];
        count_starts(&mut starts, owners);
        let mut lists = Self { entries: vec![0; starts[nodes] as usize], starts };
        lists.refill(entries);
        lists
    }

    /// Overwrites the lists with the transpose of `other`, which has as many entries.
    pub(crate) fn regroup(&mut self, other: &Self) {
        self.starts.fill(0);
        count_starts(&mut self.starts, other.entries.iter().copied());
        self.refill(other.reversed_entries(other.nodes()));
    }

    /// The same on several threads, for the entries that each span of some `items` gives.
    pub(crate) fn grouped_in_parts<I: Iterator<Item = (u32, u32)>>(
        nodes: usize,
        items: usize,
        entries: impl Fn(Range<usize>) -> I + Sync,
        signal: &Signal,
    ) -> Result<Self> {
        let parts = signal.threads_for(items, nodes);
        let mut cursors: Vec<_> = (0..parts).map(|_| vec![0; nodes]).collect();
        signal.split(items, &mut cursors, |counts, span| {
            let counts = &mut counts[..];
            entries(span).for_each(|(node, _)| counts[node as usize] += 1);
        })?;
        let mut filled = 0;
        let start_of = |node: usize| {
            let start = filled;
            for cursor in cursors.iter_mut().filter_map(|cursors| cursors.get_mut(node)) {
                filled += std::mem::replace(cursor, filled);
            }
            start
        };
        let starts = (0..=nodes).map(start_of).collect();

        let mut lists = Self { starts, entries: vec![0; filled as usize] };
        // No two parts write the same slot, and a relaxed store is a plain one.
        let slots = <[AtomicU32]>::mut_from_bytes(lists.entries.as_mut_bytes());
        let slots = &*slots.expect("both types have the same layout");
        signal.split(items, &mut cursors, |cursors, span| {
            let cursors = &mut cursors[..];
            entries(span).for_each(|(node, neighbor)| {
                let cursor = &mut cursors[node as usize];
                slots[std::mem::replace(cursor, *cursor + 1) as usize].store(neighbor, Relaxed);
            });
        })?;
        Ok(lists)
    }

    /// Overwrites the lists with (node, neighbour) entries that give every node its old degree.
    pub(crate) fn refill(&mut self, entries: impl Iterator<Item = (u32, u32)>) {
        self.rewound().fill(entries);
    }

    /// The lists for filling. Until every slot is written, nothing else may use them.
    pub(super) fn rewound(&mut self) -> Part<'_> {
        // Shifted up by one, the starts serve as cursors and end where they began.
        let nodes = self.len();
        self.starts.copy_within(..nodes, 1);
        Part {
            first_node: 0,
            first_slot: 0,
            cursors: &mut self.starts[1..],
            slots: &mut self.entries,
        }
    }

    /// These lists, sorted, with node `order[i]` of this side and of its `opposite` as `i`. Only
    /// their lengths are read.
    pub(crate) fn renumbered(&self, opposite: &Self, [ours, theirs]: [&[u32]; 2]) -> Self {
        // By a node's old number, so that an entry needs no other look-up.
        let mut cursors = vec![0; self.len()];
        let (mut starts, mut filled) = (Vec::with_capacity(self.len() + 1), 0);
        for &old in ours {
            starts.push(filled);
            cursors[old as usize] = filled;
            filled += self.degree(old);
        }
        starts.push(filled);
        let mut entries = vec![0; filled as usize];
        let mut part =
            Part { first_node: 0, first_slot: 0, cursors: &mut cursors, slots: &mut entries };
        part.fill(
            (0..)
                .zip(theirs)
                .flat_map(|(new, &old)| opposite.of(old).iter().map(move |&node| (node, new))),
        );
        Self { starts, entries }
    }

    /// The sorted lists of the other side, which has `nodes` nodes.
    pub(crate) fn transposed(&self, nodes: usize) -> Self {
        self.transposed_head(self.len() as u32, nodes)
    }

    /// The same, from the first `head` lists only.
    pub(crate) fn transposed_head(&self, head: u32, nodes: usize) -> Self {
        Self::grouped(nodes, self.of_first(head).iter().copied(), self.reversed_entries(0..head))
    }

    /// The lists of `nodes`, in that order.
    pub(crate) fn picked(&self, nodes: &[u32]) -> Self {
        let mut picked = Self::with_room(nodes.len(), self.n_entries());
        for &node in nodes {
            picked.push(self.of(node));
        }
        picked
    }

    pub(crate) fn with_room(nodes: usize, entries: usize) -> Self {
        let mut starts = Vec::with_capacity(nodes + 1);
        starts.push(0);
        Self { starts, entries: Vec::with_capacity(entries) }
    }

    pub(crate) fn push(&mut self, list: &[u32]) {
        self.entries.extend_from_slice(list);
        self.starts.push(self.entries.len() as u32);
    }

    pub(super) fn is_strictly_sorted(&self) -> bool {
        // Without a loop over each list, whose end would be mispredicted.
        let falls =
            |at: usize| self.entries.get(at).is_some_and(|&next| self.entries[at - 1] >= next);
        let firsts =
            self.starts.windows(2).map(|span| (span[0] < span[1]) & falls(span[1].max(1) as usize));
        let steps = self.entries.iter().zip(self.entries.iter().skip(1));
        steps.filter(|(a, b)| a >= b).count() == firsts.filter(|&falls| falls).count()
    }

    /// The number of nodes.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn nodes(&self) -> Range<u32> {
        0..self.len() as u32
    }

    pub fn n_entries(&self) -> usize {
        self.entries.len()
    }

    /// Where a node's list lies in `all`.
    #[inline(always)]
    pub(crate) fn span(&self, node: u32) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    #[inline(always)]
    pub fn of(&self, node: u32) -> &[u32] {
        &self.entries[self.span(node)]
    }

    #[inline(always)]
    pub(crate) fn of_mut(&mut self, node: u32) -> &mut [u32] {
        let span = self.span(node);
        &mut self.entries[span]
    }

    /// The lists of the first `nodes` nodes, end to end.
    #[inline(always)]
    pub(crate) fn of_first(&self, nodes: u32) -> &[u32] {
        &self.entries[..self.starts[nodes as usize] as usize]
    }

    /// All lists, end to end.
    #[inline(always)]
    pub(crate) fn all(&self) -> &[u32] {
        &self.entries
    }

    #[inline(always)]
    pub(crate) fn all_mut(&mut self) -> &mut [u32] {
        &mut self.entries
    }

    pub(crate) fn into_entries(self) -> Vec<u32> {
        self.entries
    }

    #[inline(always)]
    pub(crate) fn prefetch_span(&self, node: u32) {
        prefetch(self.starts.as_ptr().wrapping_add(node as usize));
    }

    /// Asks for the first few cache lines.
    #[inline(always)]
    pub(crate) fn prefetch_list(&self, node: u32) {
        let span = self.span(node);
        for line in 0..4 {
            prefetch(self.entries.as_ptr().wrapping_add((span.start + line * LANES).min(span.end)));
        }
    }

    /// Whether most lists have left the cache before they are needed again.
    pub(crate) fn outgrows_cache(&self) -> bool {
        size_of_val(&self.entries[..]) > CACHE_BYTES
    }

    #[inline(always)]
    pub fn degree(&self, node: u32) -> u32 {
        self.span(node).len() as u32
    }

    pub fn degrees(&self) -> impl Iterator<Item = u32> {
        self.starts.windows(2).map(|span| span[1] - span[0])
    }

    /// How many nodes, from the first on, it takes to hold `entries` entries.
    pub(crate) fn nodes_holding(&self, entries: usize) -> u32 {
        self.starts.partition_point(|&start| (start as usize) < entries) as u32
    }

    /// The nodes whose lists begin within a span of `all`.
    pub(crate) fn nodes_within(&self, span: Range<usize>) -> Range<u32> {
        self.nodes_holding(span.start)..self.nodes_holding(span.end)
    }

    /// All nodes by falling degree, and by number within a degree.
    pub(crate) fn by_falling_degree(&self) -> Vec<u32> {
        falling(self.nodes(), |node| self.degree(node))
    }

    /// How many entries `other` has too. All neighbours are below `neighbors`.
    pub(crate) fn shared_entries(&self, other: &Self, neighbors: usize) -> u64 {
        let mut last_holder = vec![u32::MAX; neighbors];
        let shared = |node| {
            self.of(node).iter().for_each(|&neighbor| last_holder[neighbor as usize] = node);
            other
                .of(node)
                .iter()
                .filter(|&&neighbor| last_holder[neighbor as usize] == node)
                .count() as u64
        };
        self.nodes().map(shared).sum()
    }

    /// Every (node, neighbour).
    #[inline(always)]
    pub(crate) fn entries(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.nodes().flat_map(|node| self.of(node).iter().map(move |&neighbor| (node, neighbor)))
    }

    /// Every (neighbour, node) of some nodes.
    #[inline(always)]
    pub(crate) fn reversed_entries(&self, nodes: Range<u32>) -> impl Iterator<Item = (u32, u32)> {
        nodes.flat_map(|node| self.of(node).iter().map(move |&neighbor| (neighbor, node)))
    }
}

/// Turns zeros into the start of each list, given the node that each entry belongs to.
fn count_starts(starts: &mut [u32], owners: impl Iterator<Item = u32>) {
    owners.for_each(|node| starts[node as usize + 1] += 1);
    (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
}
