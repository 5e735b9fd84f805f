//! Who trades with whom in a round.
//!
//! A hub that meets a small node keeps nearly all its edges, so nodes of like degree forget their
//! neighbours fastest. But only unlike nodes carry edges between high and low degrees. If only
//! the left side will be looked at, it takes the first job and the right side the second. A pairing
//! sees degrees only, and they never change, so the chain's distribution stays uniform.

use super::Focus;
use crate::graph::{Graph, Kind, Lists};
use crate::random::Random;

/// A node chooses among at least this many of the nodes ranked next below it.
const NEAREST: usize = 3;

/// How a side is paired, in rounds out of 16.
#[derive(Clone, Copy)]
struct Mix {
    /// With one of the nearest: in a nested graph, no others have anything to trade.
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
    /// Half as many pairs as nodes, each drawn uniformly from the nodes with an edge.
    Singles {
        nodes: Vec<u32>,
        pairs: Vec<[u32; 2]>,
    },
}

impl Pairing {
    pub fn matchings(graph: &Graph, focus: Focus) -> [Self; 2] {
        let [left, right] = match (focus, graph.kind()) {
            (Focus::Left, Kind::Bipartite) => [Mix::CLOSE, Mix::WIDE],
            _ => [Mix::EVEN; 2],
        };
        let sides = [(graph.left(), left), (graph.right(), right)];
        sides.map(|(side, mix)| Self::Matching(Matching::new(side, mix)))
    }

    pub fn singles(graph: &Graph) -> [Self; 2] {
        [graph.left(), graph.right()].map(|side| {
            let nodes: Vec<u32> = side.nodes().filter(|&node| side.degree(node) > 0).collect();
            let pairs = if nodes.len() < 2 { 0 } else { nodes.len().div_ceil(2) };
            Self::Singles { nodes, pairs: vec![[0; 2]; pairs] }
        })
    }

    /// Draws the pairs of a round.
    pub fn draw(&mut self, random: &mut Random) -> &[[u32; 2]] {
        match self {
            Self::Matching(matching) => matching.draw(random),
            Self::Singles { nodes, pairs } => {
                let (count, mut local) = (nodes.len() as u32, random.clone());
                // Numbered by degree, the nodes with an edge come first, and need no look-up.
                let is_prefix = nodes.last().is_some_and(|&last| last + 1 == count);
                pairs.fill_with(|| {
                    let (first, other) = (local.below(count), local.below(count - 1));
                    let places = [first, other + u32::from(other >= first)];
                    if is_prefix { places } else { places.map(|place| nodes[place as usize]) }
                });
                *random = local;
                pairs
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Matching {
    mix: Mix,
    /// The nodes with an edge, by falling degree, then a stand-in if their number is odd.
    ranked: Vec<u32>,
    /// For each rank, the end of the ranks it may meet in an ordinary round.
    reach: Vec<u32>,
    /// The stand-in's number, which no node has. Its partner sits the round out.
    nobody: u32,
    unpaired: Vec<u32>,
    partner_of: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

impl Matching {
    fn new(side: &Lists, mix: Mix) -> Self {
        let mut ranked = side.by_falling_degree();
        ranked.retain(|&node| side.degree(node) > 0);
        let degrees: Vec<u32> = ranked.iter().map(|&node| side.degree(node)).collect();
        let nobody = side.len() as u32;
        let seats = ranked.len().next_multiple_of(2);
        ranked.resize(seats, nobody);

        let mut similar_end = 0;
        let reach = degrees.iter().map(|degree| {
            let least = (u64::from(*degree) * mix.eighths / 8) as u32;
            similar_end += degrees[similar_end..].iter().take_while(|&&d| d >= least).count();
            similar_end as u32
        });
        Self {
            mix,
            reach: reach.collect(),
            unpaired: ranked.clone(),
            ranked,
            nobody,
            partner_of: vec![0; side.len() + 1],
            pairs: vec![[0; 2]; seats / 2 + 1],
        }
    }

    /// The pairs come in lexicographic order, so that memory is walked forwards.
    fn draw(&mut self, random: &mut Random) -> &[[u32; 2]] {
        let seats = self.ranked.len();
        let (least_reach, most_reach) = match random.below(16) {
            kind if kind < self.mix.uniform => (seats, seats),
            kind if kind < self.mix.uniform + self.mix.nearest => (0, 0),
            _ => (0, seats),
        };
        let (unpaired, partner_of) = (&mut self.unpaired[..], &mut self.partner_of[..]);
        unpaired.copy_from_slice(&self.ranked);
        partner_of.fill(self.nobody);
        for rank in (0..seats).step_by(2) {
            let next = rank + 1;
            let reach = (self.reach[rank] as usize).min(most_reach).max(least_reach);
            let choices = reach.max(next + NEAREST).min(seats) - next;
            let chosen = next + random.below(choices as u32) as usize;
            let (a, b) = (unpaired[rank], unpaired[chosen]);
            unpaired[chosen] = unpaired[next];
            partner_of[a.min(b) as usize] = a.max(b);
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
