//! The triangles of a directed graph, in which a mutual pair of arcs is one edge.

use std::ops::Range;

use fearless_simd::dispatch;

use super::oriented::Oriented;
use super::walk::Walker;
use super::{STEPS_AN_EDGE, summed};
use crate::graph::{Edges, Finder, Outline};
use crate::runner::Runner;
use crate::{Error, Result};

/// An entry of a list needs two bits for its reach.
const MAX_NODES: usize = 1_000_000_000;
const ARCS_A_UNIT: usize = 1024;

/// Where an edge leads, as seen from one end. The bits stand for the arc out and the arc in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Out = 1,
    In = 2,
    Mutual = 3,
}

impl Reach {
    pub const ALL: [Self; 3] = [Self::Out, Self::In, Self::Mutual];
}

/// Which arcs of a graph have a reverse. Its methods take the edges that it was made from.
pub struct Arcs {
    pub(crate) outline: Outline,
    is_mutual: Vec<bool>,
    degrees: [Vec<u32>; 3],
}

impl Arcs {
    pub fn new(edges: Edges, runner: &mut Runner) -> Result<Self> {
        if edges.nodes > MAX_NODES {
            return Err(Error::TooLarge { what: "nodes", count: edges.nodes, limit: MAX_NODES });
        }
        runner.run(STEPS_AN_EDGE * edges.len() as u64, |level, signal| {
            let outline = Outline::new(edges, signal)?;
            let mut is_mutual = vec![false; edges.len()];
            let units = is_mutual.chunks_mut(ARCS_A_UNIT).zip((0..).step_by(ARCS_A_UNIT));
            signal.share(signal.threads(), units, Finder::default, |finder, (flags, start)| {
                let reverses = edges.within(start..start + flags.len()).map(|(a, b)| (b, a));
                dispatch!(level, simd => flags.copy_from_slice(finder.find(simd, edges, &outline, reverses)));
            })?;

            let nodes = 0..edges.nodes as u32;
            let mutual_of = |node| is_mutual[outline.span(node)].iter().map(|&is| u32::from(is)).sum();
            let mutual: Vec<u32> = nodes.clone().map(mutual_of).collect();
            let out = nodes.zip(&mutual).map(|(node, mutual)| outline.span(node).len() as u32 - mutual);
            let into = outline.arrivals().iter().zip(&mutual).map(|(all, mutual)| all - mutual);
            let degrees = [out.collect(), into.collect(), mutual];
            Ok(Self { outline, is_mutual, degrees })
        })
    }

    /// Each node's edges of one reach.
    pub fn degrees(&self, reach: Reach) -> &[u32] {
        &self.degrees[reach as usize - 1]
    }

    /// Some of the arcs, each with whether it has a reverse.
    pub(crate) fn within(
        &self,
        edges: Edges,
        span: Range<usize>,
    ) -> impl Iterator<Item = ((u32, u32), bool)> {
        edges.within(span.clone()).zip(self.is_mutual[span].iter().copied())
    }

    /// The triangles, each under one naming (a, b, c) of its nodes, by the reach of the edges from
    /// a to b, a to c and b to c, as the digits of a number in base 4.
    pub fn triangles(&self, edges: Edges, runner: &mut Runner) -> Result<Vec<u64>> {
        runner.run(STEPS_AN_EDGE * edges.len() as u64, |level, signal| {
            let [out, into, mutual] = &self.degrees;
            let degrees = out.iter().zip(into).zip(mutual).map(|((o, i), m)| o + i + m);
            let linked = |span| {
                let once = self.within(edges, span).filter(|&((a, b), mutual)| !mutual || a < b);
                once.map(|(ends, is_mutual)| {
                    let reaches =
                        if is_mutual { [Reach::Mutual; 2] } else { [Reach::Out, Reach::In] };
                    (ends, reaches.map(|reach| reach as u32))
                })
            };
            let graph = Oriented::<2>::new(degrees, edges.len(), linked, signal)?;
            let new_share = || (Walker::new(&graph), [0; 64]);
            let shares = graph.share(signal, new_share, |(walker, counts), tails| {
                dispatch!(level, simd => walker.walk(simd, tails, 0, |triangle| {
                    counts[triangle.tags.iter().fold(0, |code, tag| 4 * code + tag) as usize] += 1;
                }));
            })?;
            Ok(summed(shares.iter().map(|(_, counts)| counts.to_vec())))
        })
    }
}
