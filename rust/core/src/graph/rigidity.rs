//! What switches and trades cannot change.
//!
//! The degrees may force a node to have all neighbours of a smaller one, so that the two never have
//! anything to trade. A chain that drew such pairs would leave a small free part standing still.
//!
//! Steps reach every graph with the same degrees, with one exception. Three nodes of a directed
//! graph may form a cycle in all such graphs, and then no step turns it round. Those three
//! have the same two degrees, and no fourth node has them.

use super::{Graph, Kind, Lists, Side, falling_by_two, inverse};

/// Three nodes that may be such a cycle.
#[derive(Clone, Copy)]
pub(crate) struct Cycle([u32; 3]);

impl Cycle {
    /// The nodes along the cycle, if the three have one and no other edge among them.
    fn path_in(self, lists: &Lists) -> Option<[u32; 3]> {
        let [a, b, c] = self.0;
        let has = |from, to| lists.of(from).binary_search(&to).is_ok();
        let runs = |[a, b, c]: [u32; 3]| [has(a, b), has(b, c), has(c, a)];
        match (runs([a, b, c]), runs([a, c, b])) {
            ([true, true, true], [false, false, false]) => Some([a, b, c]),
            ([false, false, false], [true, true, true]) => Some([a, c, b]),
            _ => None,
        }
    }

    /// Reverses the cycle if the sorted `lists` have it. That undoes itself, so it biases nothing.
    pub fn reverse(self, lists: &mut Lists) {
        let Some([a, b, c]) = self.path_in(lists) else { return };
        for [node, old, new] in [[a, b, c], [b, c, a], [c, a, b]] {
            let list = lists.of_mut(node);
            list[list.partition_point(|&neighbor| neighbor < old)] = new;
            list.sort();
        }
    }
}

impl Graph {
    /// The groups of two or more nodes of a side that can trade with each other and with no others,
    /// each by falling degree. Most graphs have one, of all nodes with an edge.
    ///
    /// A group ends where Gale and Ryser's bound is tight: the nodes so far hold as many of each
    /// neighbour's edges as they can, so no trade can pass them another.
    pub fn trading_groups(&self, side: Side) -> Vec<Vec<u32>> {
        let (lists, opposite) = (self.side(side), self.side(side.other()));
        let as_neighbor = |node| if self.kind.is_one_mode() { opposite.degree(node) } else { 0 };
        let order = falling_by_two(lists.nodes(), |node| (lists.degree(node), as_neighbor(node)));
        // By degree: all neighbours, and those among the nodes so far, which cannot link to themselves.
        let [mut all, mut passed] = [(); 2].map(|()| vec![0u64; order.len() + 1]);
        opposite.degrees().for_each(|degree| all[degree as usize] += 1);
        let (mut unfilled, mut own) = (opposite.len() as u64, 0);

        let (mut groups, mut start, mut held, mut room) = (Vec::new(), 0, 0, 0);
        for (before, &node) in order.iter().enumerate() {
            unfilled -= all[before];
            own -= passed[before];
            if as_neighbor(node) as usize > before {
                passed[as_neighbor(node) as usize] += 1;
                own += 1;
            }
            (held, room) = (held + u64::from(lists.degree(node)), room + unfilled);
            if held + own == room {
                groups.extend((before > start).then(|| order[start..=before].to_vec()));
                start = before + 1;
            }
        }
        groups
    }

    /// The cycles that may need a move of their own.
    pub(crate) fn stuck_cycles(&self) -> Vec<Cycle> {
        if self.kind != Kind::Directed {
            return Vec::new();
        }
        let order = self.by_popularity();
        let classes = order.chunk_by(|&a, &b| self.popularity(a) == self.popularity(b));
        let triples = classes.filter_map(|class| class.try_into().ok().map(Cycle));
        triples.filter(|triple| triple.path_in(self.left()).is_some()).collect()
    }

    /// Whether no switch or trade can change the graph.
    ///
    /// That is so if each node has the most popular neighbours that it could have. Only a node in
    /// a stuck cycle passes one over: the cycle's third node.
    pub fn is_rigid(&self) -> bool {
        let ranks = inverse(&self.by_popularity());
        let mut mates = std::collections::HashSet::new();
        for Cycle([a, b, c]) in self.stuck_cycles() {
            mates.extend([(a, b), (a, c), (b, a), (b, c), (c, a), (c, b)]);
        }
        self.left.entries().all(|(node, neighbor)| {
            let rank = ranks[neighbor as usize];
            let place = rank - u32::from(self.kind.is_one_mode() && ranks[node as usize] < rank);
            let degree = self.left.degree(node);
            place < degree || (place == degree && mates.contains(&(node, neighbor)))
        })
    }

    fn by_popularity(&self) -> Vec<u32> {
        falling_by_two(self.right().nodes(), |node| self.popularity(node))
    }

    /// A right node's degree, then the degree that it has as a left node.
    fn popularity(&self, node: u32) -> (u32, u32) {
        let as_left = if self.kind.is_one_mode() { self.left.degree(node) } else { 0 };
        (self.right().degree(node), as_left)
    }
}
