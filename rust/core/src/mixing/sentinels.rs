//! Statistics that are slow to forget the input.
//!
//! They watch the hubs, which mix last; nodes from across the range of degrees, each with the
//! partner that it resembles most in the input; and the whole graph, where a drift too small to
//! see in any node adds up.

use crate::chain::Chain;
use crate::count::{Counter, Overlap};
use crate::graph::{Adjacency, Graph, Lists, Side};
use crate::simd::Level;

const HUBS: usize = 8;
const OTHERS: usize = 16;
/// A corner joins the largest nodes of both sides, enough to hold one in this many edges.
const CORNER_SHARES: [usize; 2] = [2, 8];

pub struct Sentinels {
    watches: Vec<Watch>,
    /// Pairs of how many left and how many right nodes, from the highest degree down.
    corners: [[u32; 2]; CORNER_SHARES.len()],
    /// Groups of left nodes with equal degree.
    alike: Vec<Vec<u32>>,
}

/// The watched nodes of one side.
struct Watch {
    side: Side,
    /// The hubs, the other watched nodes, then the closest partner of each of those.
    nodes: Vec<u32>,
    hubs: u32,
    others: u32,
}

impl Sentinels {
    /// Watches `sides` of a graph that is numbered by falling degree, and all pairs within each
    /// group of `alike`.
    pub fn new(input: &Graph, sides: &[Side], alike: Vec<Vec<u32>>, level: Level) -> Self {
        let corners = CORNER_SHARES.map(|share| {
            [input.left(), input.right()].map(|side| side.nodes_holding(side.n_entries() / share))
        });
        let watches = sides.iter().map(|&side| Watch::new(input, side, level)).collect();
        Self { watches, corners, alike }
    }

    /// The side and the kind of each statistic, in the order of `measure`.
    pub fn names(&self) -> Vec<(Option<Side>, &'static str)> {
        let mut names = Vec::new();
        for &Watch { side, hubs, .. } in &self.watches {
            let pairs = (hubs * hubs.saturating_sub(1) / 2) as usize;
            names.extend(std::iter::repeat_n((Some(side), "hub pair"), pairs));
            names.push((Some(side), "close pairs"));
            for _ in 0..=hubs {
                names.extend([(Some(side), "kept edges"), (Some(side), "neighbour degrees")]);
            }
        }
        names.push((None, "all kept edges"));
        names.extend([(None, "core edges"); CORNER_SHARES.len()]);
        let pairs = self.alike.iter().map(|group| group.len() * group.len().saturating_sub(1) / 2);
        names.extend(std::iter::repeat_n((Some(Side::Left), "alike pair"), pairs.sum()));
        names
    }

    /// Appends the statistics of `chain`. `start` is the input's right side in the same storage.
    pub(super) fn measure(
        &self,
        input: &Graph,
        start: Adjacency,
        chain: &Chain,
        level: Level,
        overlap: &mut Overlap,
        values: &mut Vec<u64>,
    ) {
        for watch in &self.watches {
            let now = chain.side(watch.side).picked(level, watch.nodes.iter().copied(), 0);
            watch.measure(input, &now, overlap, values);
        }
        let right = chain.side(Side::Right);
        values.push(right.shared_entries(level, start, input.left().len()));
        values.extend(self.corners.map(|[left, nodes]| right.entries_among(level, nodes, left)));
        for group in &self.alike {
            let now = chain.side(Side::Left).picked(level, group.iter().copied(), 0);
            all_cooccurrences(&now, now.len() as u32, overlap, values);
        }
    }
}

impl Watch {
    fn new(input: &Graph, side: Side, level: Level) -> Self {
        let (lists, opposite) = (input.side(side), Adjacency::Lists(input.side(side.other())));
        let mut ranked = lists.by_falling_degree();
        ranked.retain(|&node| lists.degree(node) > 0);
        let (hubs, others) = (HUBS.min(ranked.len()), OTHERS.min(ranked.len()));
        // Dense at the top of the ranks, where the degrees differ most.
        let spread = (0..others)
            .map(|step| ranked[step + (ranked.len() - others) * step.pow(2) / others.pow(2)]);
        let mut counter = Counter::new(level, lists.len());
        let closest_partner = |node: u32| {
            let row = counter.row(opposite, lists.of(node), lists.len() as u32);
            let cosine_squared = |partner, count| {
                (u128::from(count).pow(2) << 32) / u128::from(lists.degree(partner))
            };
            let partners = row.iter().filter(|&(partner, _)| partner != node);
            let closest =
                partners.max_by_key(|&(partner, count)| (cosine_squared(partner, count), partner));
            closest.map_or(node, |(partner, _)| partner)
        };
        let mut nodes = ranked[..hubs].to_vec();
        nodes.extend(spread.clone().chain(spread.map(closest_partner)));
        Self { side, nodes, hubs: hubs as u32, others: others as u32 }
    }

    /// The co-occurrence of each pair of hubs, and of the others with their partners in all. Then,
    /// for each hub and for the others in all, the edges kept and the degrees of their far ends.
    fn measure(&self, input: &Graph, now: &Lists, overlap: &mut Overlap, values: &mut Vec<u64>) {
        let (lists, opposite) = (input.side(self.side), input.side(self.side.other()));
        all_cooccurrences(now, self.hubs, overlap, values);
        let mut with_partners = 0;
        let mut by_group = [[0; 2]; HUBS + 1];
        for (slot, &node) in (0..self.hubs + self.others).zip(&self.nodes) {
            let [kept, far_degrees] = &mut by_group[slot.min(self.hubs) as usize];
            *far_degrees +=
                now.of(slot).iter().map(|&far| u64::from(opposite.degree(far))).sum::<u64>();
            overlap.with(now.of(slot), |shared| {
                *kept += u64::from(shared(lists.of(node)));
                if slot >= self.hubs {
                    with_partners += u64::from(shared(now.of(slot + self.others)));
                }
            });
        }
        values.push(with_partners);
        values.extend(by_group[..=self.hubs as usize].as_flattened());
    }
}

/// Appends the co-occurrence of every two of the first `nodes` lists.
fn all_cooccurrences(lists: &Lists, nodes: u32, overlap: &mut Overlap, values: &mut Vec<u64>) {
    for node in 0..nodes {
        overlap.with(lists.of(node), |shared| {
            values.extend((node + 1..nodes).map(|other| u64::from(shared(lists.of(other)))));
        });
    }
}
