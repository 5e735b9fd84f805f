//! Keeps the two entries of an undirected edge in step.
//!
//! Each entry knows the slot of its *twin* in the neighbour's list. So a neighbour learns of a
//! trade in constant time, however long its list.

use crate::graph::Lists;

#[derive(Clone)]
pub(super) struct Links {
    twins: Vec<u32>,
    /// While two lists are rewritten: by neighbour, its twin if it ends up in the first or second.
    held: Vec<[u32; 2]>,
}

impl Links {
    /// The links of symmetric, sorted lists.
    pub fn new(lists: &Lists) -> Self {
        let mut cursors: Vec<u32> =
            lists.nodes().map(|node| lists.span(node).start as u32).collect();
        let twin = |&neighbor: &u32| {
            cursors[neighbor as usize] += 1;
            cursors[neighbor as usize] - 1
        };
        Self { twins: lists.all().iter().map(twin).collect(), held: Vec::new() }
    }

    #[inline(always)]
    pub fn twins(&self) -> &[u32] {
        &self.twins
    }

    /// Swaps entries of the first node of `pair` with entries of the second.
    #[inline(always)]
    pub fn swap(
        &mut self,
        lists: &mut Lists,
        pair: [u32; 2],
        swaps: impl Iterator<Item = [usize; 2]>,
    ) {
        let (entries, twins) = (lists.all_mut(), &mut self.twins[..]);
        for [first, second] in swaps {
            entries.swap(first, second);
            let (to_second, to_first) = (twins[first], twins[second]);
            link(entries, twins, pair[0], first, to_first);
            link(entries, twins, pair[1], second, to_second);
        }
    }

    /// Call before the lists of `pair` are rewritten, and `restore` afterwards.
    pub fn hold(&mut self, lists: &Lists, [a, b]: [u32; 2]) {
        self.held.resize(lists.len(), [0; 2]);
        // Later passes win, so a shared neighbour keeps one twin for each node.
        for (node, owners) in [(a, 1..2), (b, 0..2), (a, 0..1)] {
            for (&neighbor, &twin) in lists.of(node).iter().zip(&self.twins[lists.span(node)]) {
                self.held[neighbor as usize][owners.clone()].fill(twin);
            }
        }
    }

    pub fn restore(&mut self, lists: &mut Lists, pair: [u32; 2]) {
        let mut between = [None; 2];
        for (owner, node) in pair.into_iter().enumerate() {
            for slot in lists.span(node) {
                let neighbor = lists.all()[slot];
                if neighbor == pair[1 - owner] {
                    between[owner] = Some(slot);
                } else {
                    let twin = self.held[neighbor as usize][owner];
                    link(lists.all_mut(), &mut self.twins, node, slot, twin);
                }
            }
        }
        if let [Some(slot), Some(twin)] = between {
            link(lists.all_mut(), &mut self.twins, pair[0], slot, twin as u32);
        }
    }
}

/// Makes `twin` the other end of the entry that `node` has in `slot`.
#[inline(always)]
fn link(entries: &mut [u32], twins: &mut [u32], node: u32, slot: usize, twin: u32) {
    twins[slot] = twin;
    twins[twin as usize] = slot as u32;
    entries[twin as usize] = node;
}
