//! One side of a graph, in whichever storage it has.

use fearless_simd::{Level, dispatch};

use super::{BitRows, Lists};

#[derive(Clone, Copy)]
pub enum Adjacency<'a> {
    Bits(&'a BitRows),
    Lists(&'a Lists),
    /// The edges of the first left nodes as bits, and all others as lists.
    Mixed(&'a BitRows, &'a Lists),
}

impl<'a> Adjacency<'a> {
    /// The neighbours of a node, which may be put in `buffer`. Bit rows give them in order.
    pub fn neighbors(self, level: Level, node: u32, buffer: &'a mut Vec<u32>) -> &'a [u32] {
        match self {
            Self::Bits(rows) => rows.columns_of(level, node, buffer),
            Self::Lists(lists) => lists.of(node),
            Self::Mixed(rows, lists) if node as usize >= rows.len() => lists.of(node),
            Self::Mixed(rows, lists) => {
                let found = rows.columns_of(level, node, buffer).len();
                let end = found + lists.of(node).len();
                buffer.resize(buffer.len().max(end), 0);
                buffer[found..end].copy_from_slice(lists.of(node));
                &buffer[..end]
            }
        }
    }

    /// The lists of `nodes`, in that order.
    pub fn picked(self, level: Level, nodes: impl Iterator<Item = u32>, entries: usize) -> Lists {
        let (mut lists, mut buffer) = (Lists::with_room(nodes.size_hint().0, entries), Vec::new());
        nodes.for_each(|node| lists.push(self.neighbors(level, node, &mut buffer)));
        lists
    }

    /// How many entries `other`, of the same shape and storage, has too.
    pub fn shared_entries(self, level: Level, other: Self, n_neighbors: usize) -> u64 {
        match (self, other) {
            (Self::Bits(ours), Self::Bits(theirs)) => ours.shared_bits(level, theirs),
            (Self::Lists(ours), Self::Lists(theirs)) => ours.shared_entries(theirs, n_neighbors),
            (Self::Mixed(rows, lists), Self::Mixed(their_rows, their_lists)) => {
                rows.shared_bits(level, their_rows) + lists.shared_entries(their_lists, n_neighbors)
            }
            _ => panic!("the sides differ in their storage"),
        }
    }

    /// How many of the first `neighbors` neighbours the first `nodes` nodes have in all.
    pub fn entries_among(self, level: Level, nodes: u32, neighbors: u32) -> u64 {
        let (rows, lists) = self.parts();
        dispatch!(level, _ => {
            let mut among = 0;
            if let Some(rows) = rows {
                for node in 0..nodes.min(rows.len() as u32) {
                    among += rows.ones_before(node, neighbors);
                }
            }
            for &neighbor in lists.map_or(&[][..], |lists| lists.of_first(nodes)) {
                among += u64::from(neighbor < neighbors);
            }
            among
        })
    }

    pub(crate) fn parts(self) -> (Option<&'a BitRows>, Option<&'a Lists>) {
        match self {
            Self::Bits(rows) => (Some(rows), None),
            Self::Lists(lists) => (None, Some(lists)),
            Self::Mixed(rows, lists) => (Some(rows), Some(lists)),
        }
    }
}
