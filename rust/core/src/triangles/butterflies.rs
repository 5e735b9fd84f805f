//! The 4-cycles of a bipartite graph, and each node's metamorphosis.
//!
//! Both sides are ranked together by falling degree, and a butterfly is found from its largest node,
//! along wedges through smaller ones. So an edge costs no more than the degree of its smaller end.
//! A wedge lies in one butterfly for each other wedge between its ends.

use super::summed;
use crate::Result;
use crate::graph::{Graph, Lists, degree_classes, n_centres, ranks};
use crate::runner::{Runner, Signal};

/// Fractions are whole multiples of this, so their sum does not depend on its order.
const ONE: u64 = 1 << 63;
const STEPS_AN_EDGE: u64 = 20;
const ENTRIES_A_UNIT: usize = 1024;

pub struct Butterflies {
    pub count: u64,
    /// Paths of three edges.
    pub caterpillars: u128,
    /// For each left node and then each right one, the mean over its edges of the share of
    /// caterpillars around that edge which close. An edge in no caterpillar counts 0.
    pub metamorphosis: Vec<f64>,
}

struct Share {
    count: u64,
    /// By the far end of a wedge from the current node: the wedges that end there.
    wedges: Vec<u32>,
    /// By node: over its edges, their butterflies times the reciprocal of the far end.
    sums: Vec<u128>,
    /// For each middle of the current wedges, where its smaller neighbours begin.
    firsts: Vec<usize>,
}

pub fn butterflies(graph: &Graph, runner: &mut Runner) -> Result<Butterflies> {
    runner.run(STEPS_AN_EDGE * graph.n_entries() as u64, |_, signal| {
        let (left, right) = (graph.left(), graph.right());
        let degrees: Vec<u32> = left.degrees().chain(right.degrees()).collect();
        let classes = degree_classes(degrees.iter().copied());
        let ranks: Vec<u32> = ranks(&classes, degrees.iter().copied()).collect();
        let lists = ranked_lists(graph, &ranks, n_centres(&classes), signal)?;
        let mut reciprocals = Vec::with_capacity(lists.len());
        for class in classes.iter().filter(|class| class.degree >= 2) {
            let nodes = reciprocals.len() + class.nodes as usize;
            reciprocals.resize(nodes, ONE / u64::from(class.degree - 1));
        }

        let new_share = || Share {
            count: 0,
            wedges: vec![0; lists.len()],
            sums: vec![0; lists.len()],
            firsts: Vec::new(),
        };
        let threads = signal.threads_for(4 * lists.n_entries(), lists.len());
        let units = (0..lists.n_entries()).step_by(ENTRIES_A_UNIT);
        let shares = signal.share(threads, units, new_share, |share, start| {
            let nodes = lists.nodes_within(start..lists.n_entries().min(start + ENTRIES_A_UNIT));
            signal.report(nodes.map(|node| share.add(&lists, &reciprocals, node)).sum());
        })?;

        let count = shares.iter().map(|share| share.count).sum();
        let sums = summed(shares.into_iter().map(|share| share.sums));
        let metamorphosis = ranks.iter().zip(&degrees).map(|(&rank, &degree)| {
            let pairs = f64::from(degree) * (f64::from(degree) - 1.0);
            sums.get(rank as usize).map_or(0.0, |&sum| sum as f64 / ONE as f64 / pairs)
        });
        let around = |(a, b)| u128::from(left.degree(a) - 1) * u128::from(right.degree(b) - 1);
        let caterpillars = left.entries().map(around).sum();
        Ok(Butterflies { count, caterpillars, metamorphosis: metamorphosis.collect() })
    })
}

/// The sorted lists of the first `centres` ranks, among themselves.
fn ranked_lists(graph: &Graph, ranks: &[u32], centres: u32, signal: &Signal) -> Result<Lists> {
    let (left, (left_ranks, right_ranks)) = (graph.left(), ranks.split_at(graph.left().len()));
    let entries = |span| {
        let edges = left.reversed_entries(left.nodes_within(span));
        let ranked = edges.map(|(b, a)| (left_ranks[a as usize], right_ranks[b as usize]));
        ranked.filter(|&(a, b)| a.max(b) < centres).flat_map(|(a, b)| [(a, b), (b, a)])
    };
    let lists = Lists::grouped_in_parts(centres as usize, left.n_entries(), entries, signal)?;
    let reversed = |span| lists.reversed_entries(lists.nodes_within(span));
    Lists::grouped_in_parts(lists.len(), lists.n_entries(), reversed, signal)
}

impl Share {
    /// Adds the butterflies whose largest node is `top`, and returns its edges to smaller nodes.
    fn add(&mut self, lists: &Lists, reciprocals: &[u64], top: u32) -> u64 {
        let first_smaller = |node| lists.of(node).partition_point(|&other| other <= top);
        let middles = &lists.of(top)[first_smaller(top)..];
        self.firsts.clear();
        self.firsts.extend(middles.iter().map(|&middle| first_smaller(middle)));
        let fans = || {
            let firsts = middles.iter().zip(&self.firsts);
            firsts.map(|(&middle, &first)| (middle as usize, &lists.of(middle)[first..]))
        };
        let (wedges, sums) = (&mut self.wedges[..], &mut self.sums[..]);
        for (_, ends) in fans() {
            ends.iter().for_each(|&end| wedges[end as usize] += 1);
        }
        let times = |count: u64, node: usize| u128::from(count) * u128::from(reciprocals[node]);
        let mut twice = 0;
        for (middle, ends) in fans() {
            let (mut at_edge, mut beyond) = (0, 0);
            for &end in ends {
                let butterflies = u64::from(wedges[end as usize] - 1);
                at_edge += butterflies;
                beyond += times(butterflies, end as usize);
                sums[end as usize] += times(butterflies, middle);
            }
            sums[middle] += beyond + times(at_edge, top as usize);
            sums[top as usize] += times(at_edge, middle);
            twice += at_edge;
        }
        self.count += twice / 2;
        if fans().map(|(_, ends)| ends.len()).sum::<usize>() > wedges.len() / 8 {
            wedges.fill(0);
        } else {
            fans().flat_map(|(_, ends)| ends).for_each(|&end| wedges[end as usize] = 0);
        }
        middles.len() as u64
    }
}
