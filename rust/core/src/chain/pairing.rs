//! Who trades with whom in a round.
//!
//! A hub that meets a small node keeps nearly all its edges, so nodes of like degree forget their
//! neighbours fastest. But only unlike nodes carry edges between high and low degrees. If only
//! the left side will be looked at, it takes the first job and the right side the second. A pairing
//! sees degrees only, and they never change, so the chain's distribution stays uniform.

use super::Focus;
use crate::graph::{Graph, Kind, SIDES, Side};
use crate::random::Random;

/// A node chooses among at least this many of the nodes ranked next below it.
const NEAREST: usize = 3;

/// How a side is paired, in rounds out of 16.
#[derive(Clone, Copy)]
struct Mix {
    /// With one of the nearest: in a nearly nested graph, few others have anything to trade.
    nearest: u32,
    /// With any node, which keeps every pair possible.
    uniform: u32,
    /// In the other rounds, a partner has at least this many eighths of the degree, rounded down.
    eighths: u64,
}

impl Mix {
    const CLOSE: Self = Self { nearest: 3, uniform: 1, eighths: 6 };
    const WIDE: Self = Self { nearest: 0, uniform: 6, eighths: 1 };
    const EVEN: Self = Self { nearest: 2, uniform: 2, eighths: 2 };
}

#[derive(Clone)]
pub(super) enum Pairing {
    Matching(Matching),
    /// In each trading group, half as many pairs as nodes, each drawn uniformly.
    Singles {
        groups: Vec<Vec<u32>>,
        pairs: Vec<[u32; 2]>,
    },
}

impl Pairing {
    pub fn matchings(graph: &Graph, focus: Focus) -> [Self; 2] {
        SIDES.map(|side| {
            Self::Matching(Matching::new(graph, side, focus, graph.trading_groups(side)))
        })
    }

    /// The same with each left node at its place in `positions`. The first `hubs` meet no others.
    pub fn in_two_parts(graph: &Graph, focus: Focus, positions: &[u32], hubs: u32) -> [Self; 2] {
        let parts = graph.trading_groups(Side::Left).into_iter().flat_map(|group| {
            <[Vec<u32>; 2]>::from(
                group.into_iter().partition(|&node| positions[node as usize] < hubs),
            )
        });
        let mut left = Matching::new(graph, Side::Left, focus, parts.collect());
        for node in &mut left.ranked {
            *node = positions.get(*node as usize).copied().unwrap_or(left.nobody);
        }
        let right = Matching::new(graph, Side::Right, focus, graph.trading_groups(Side::Right));
        [left, right].map(Self::Matching)
    }

    pub fn singles(graph: &Graph) -> [Self; 2] {
        SIDES.map(|side| Self::Singles { groups: graph.trading_groups(side), pairs: Vec::new() })
    }

    /// Draws the pairs of a round.
    pub fn draw(&mut self, random: &mut Random) -> &[[u32; 2]] {
        let (groups, pairs) = match self {
            Self::Matching(matching) => return matching.draw(random),
            Self::Singles { groups, pairs } => (groups, pairs),
        };
        pairs.clear();
        // A local copy stays in registers.
        let mut local = random.clone();
        for nodes in groups {
            let count = nodes.len() as u32;
            pairs.extend((0..count.div_ceil(2)).map(|_| {
                let (first, other) = (local.below(count), local.below(count - 1));
                [first, other + u32::from(other >= first)].map(|place| nodes[place as usize])
            }));
        }
        *random = local;
        pairs
    }
}

#[derive(Clone)]
pub(super) struct Matching {
    mix: Mix,
    /// The nodes of each trading group by falling degree, then a stand-in if their number is odd.
    ranked: Vec<u32>,
    group_ends: Vec<usize>,
    /// For each rank, the end of the ranks it may meet in an ordinary round.
    reach: Vec<u32>,
    /// The stand-in's number, which no node has. Its partner sits the round out.
    nobody: u32,
    unpaired: Vec<u32>,
    partner_of: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

impl Matching {
    fn new(graph: &Graph, side: Side, focus: Focus, groups: Vec<Vec<u32>>) -> Self {
        let mix = match (focus, graph.kind()) {
            (Focus::Left, Kind::Bipartite) => [Mix::CLOSE, Mix::WIDE][side as usize],
            _ => Mix::EVEN,
        };
        let lists = graph.side(side);
        let nobody = lists.len() as u32;
        let (mut ranked, mut reach, mut group_ends) = (Vec::new(), Vec::new(), Vec::new());
        for group in groups {
            let mut similar = 0;
            reach.extend(group.iter().map(|&node| {
                let least = (u64::from(lists.degree(node)) * mix.eighths / 8) as u32;
                similar +=
                    group[similar..].iter().take_while(|&&n| lists.degree(n) >= least).count();
                (ranked.len() + similar) as u32
            }));
            ranked.extend(group);
            ranked.resize(ranked.len().next_multiple_of(2), nobody);
            reach.resize(ranked.len(), 0);
            group_ends.push(ranked.len());
        }
        Self {
            mix,
            group_ends,
            reach,
            nobody,
            unpaired: ranked.clone(),
            partner_of: vec![0; lists.len() + 1],
            pairs: vec![[0; 2]; ranked.len() / 2 + 1],
            ranked,
        }
    }

    /// The pairs come in lexicographic order, so that memory is walked forwards.
    fn draw(&mut self, random: &mut Random) -> &[[u32; 2]] {
        let (least_reach, most_reach) = match random.below(16) {
            kind if kind < self.mix.uniform => (usize::MAX, usize::MAX),
            kind if kind < self.mix.uniform + self.mix.nearest => (0, 0),
            _ => (0, usize::MAX),
        };
        let (unpaired, partner_of) = (&mut self.unpaired[..], &mut self.partner_of[..]);
        unpaired.copy_from_slice(&self.ranked);
        partner_of.fill(self.nobody);
        let mut start = 0;
        for &end in &self.group_ends {
            for rank in (start..end).step_by(2) {
                let next = rank + 1;
                let reach = (self.reach[rank] as usize).min(most_reach).max(least_reach);
                let choices = reach.max(next + NEAREST).min(end) - next;
                let chosen = next + random.below(choices as u32) as usize;
                let (a, b) = (unpaired[rank], unpaired[chosen]);
                unpaired[chosen] = unpaired[next];
                partner_of[a.min(b) as usize] = a.max(b);
            }
            start = end;
        }

        let pairs = &mut self.pairs[..];
        let mut drawn = 0;
        for (node, &partner) in partner_of.iter().enumerate() {
            pairs[drawn] = [node as u32, partner];
            drawn += usize::from(partner != self.nobody);
        }
        &pairs[..drawn]
    }
}
