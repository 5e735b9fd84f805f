//! Wedges of an undirected graph, around the nodes of some degrees.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::{Level, dispatch};

use super::STEPS_A_DRAW;
use super::lottery::Spread;
use super::neighbors::Earlier;
use super::strata::{Bin, Stratum, Weighting};
use crate::graph::{DegreeClass, Edges, Finder, Lists, Outline, degree_classes, n_centres, ranks};
use crate::random::{Random, Stream};
use crate::runner::{Runner, Signal};
use crate::{Result, triangles};

/// An index costs about as much as this many passes, or as one draw without it for so many edges.
const PASSES_AN_INDEX: u64 = 5;
const EDGES_A_DRAW: u64 = 50;

/// What sampling needs to know of a graph. Its methods take the edges that it was made from.
pub struct Wedges {
    outline: Outline,
    classes: Vec<DegreeClass>,
    /// The nodes with a wedge, by falling degree.
    centres: Vec<u32>,
    index: OnceLock<Lists>,
    /// What doing without the index has cost, in edges.
    spent: AtomicU64,
}

impl Wedges {
    pub fn new(edges: Edges, runner: &mut Runner) -> Result<Self> {
        runner.run(edges.len() as u64, |_, signal| {
            let outline = Outline::new(edges, signal)?;
            let classes = degree_classes(outline.degrees());
            let last = n_centres(&classes);
            let mut centres = vec![0; last as usize + 1];
            for (node, rank) in (0..).zip(ranks(&classes, outline.degrees())) {
                centres[rank.min(last) as usize] = node;
            }
            centres.pop();
            Ok(Self { outline, classes, centres, index: OnceLock::new(), spent: 0.into() })
        })
    }

    /// By falling degree.
    pub fn classes(&self) -> &[DegreeClass] {
        &self.classes
    }

    /// For each bin, the drawn wedges that close into a triangle with 1, 2 and 3 nodes in it.
    pub fn closed(
        &self,
        edges: Edges,
        bins: &[Bin],
        weighting: Weighting,
        seed: u64,
        runner: &mut Runner,
    ) -> Result<Vec<[u64; 3]>> {
        let strata = Stratum::of_bins(&self.classes, bins, weighting, seed);
        let draws: u64 = bins.iter().map(|bin| bin.draws).sum();
        let steps = STEPS_A_DRAW * draws + self.index.get().map_or(edges.len() as u64, |_| 0);
        let arrivals = self.outline.arrivals();
        let degree = |node| self.outline.span(node).len() as u32 + arrivals[node as usize];

        runner.run(steps, |level, signal| {
            let new_tally = || vec![0; 3 * bins.len()];
            let tallies = self.sample(
                edges,
                &strata,
                level,
                signal,
                new_tally,
                |tally, (bin, _), closed| {
                    let is_inside = |node| usize::from(bins[bin].degrees.contains(&degree(node)));
                    let mut counts = [0; 3];
                    if bins[bin].degrees == (0..=u32::MAX) {
                        counts[2] = closed.len() as u64;
                    } else {
                        closed
                            .iter()
                            .for_each(|&[_, a, b]| counts[is_inside(a) + is_inside(b)] += 1);
                    }
                    tally[3 * bin..].iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
                },
            )?;
            Ok(triangles::summed(tallies.into_iter()).as_chunks().0.to_vec())
        })
    }

    /// Independent uniform draws from all triangles; none if there are none.
    ///
    /// A closed wedge is such a draw. Where few wedges close, it is quicker to walk all triangles.
    pub fn triangles(
        &self,
        edges: Edges,
        wanted: usize,
        seed: u64,
        runner: &mut Runner,
    ) -> Result<Vec<[u32; 3]>> {
        runner.run(STEPS_A_DRAW * wanted as u64 + edges.len() as u64, |level, signal| {
            let (mut random, mut found) = (Random::new(seed, Stream::Wedges), Vec::new());
            let mut draws = 16 * wanted as u64;
            while found.len() < wanted && draws <= edges.len() as u64 {
                let all = Bin { degrees: 0..=u32::MAX, draws };
                let strata = [Stratum::new(
                    &self.classes,
                    &all,
                    Weighting::Wedges,
                    Spread::Free,
                    random.word(),
                )];
                let shares =
                    self.sample(edges, &strata, level, signal, Vec::new, |units, unit, closed| {
                        units.push((unit, closed.to_vec()));
                    })?;
                let mut units: Vec<_> = shares.into_iter().flatten().collect();
                units.sort_unstable_by_key(|&(unit, _)| unit);
                found.extend(units.into_iter().flat_map(|(_, closed)| closed));
                draws *= 8;
            }
            found.truncate(wanted);
            if let rest @ 1.. = wanted - found.len() {
                found.extend(triangles::drawn(
                    edges,
                    &self.outline,
                    rest,
                    &mut random,
                    level,
                    signal,
                )?);
            }
            Ok(found)
        })
    }

    /// Gives `tally` the closed wedges of each (stratum, unit), and returns each thread's share.
    fn sample<W: Send>(
        &self,
        edges: Edges,
        strata: &[Stratum],
        level: Level,
        signal: &Signal,
        new_share: impl Fn() -> W + Sync,
        tally: impl Fn(&mut W, (usize, usize), &[[u32; 3]]) + Sync,
    ) -> Result<Vec<W>> {
        let units = Stratum::units(strata);
        let earlier = if self.is_worth_indexing(edges, strata) {
            if self.index.get().is_none() {
                // Another call may have got there first, with the same index.
                _ = self.index.set(Earlier::index(edges, signal)?);
            }
            Earlier::Indexed(self.index.get().expect("it has just been set"))
        } else {
            let mut wedges = Vec::new();
            units.clone().for_each(|(number, unit)| self.draw(&strata[number], unit, &mut wedges));
            let places = wedges.into_iter().flat_map(|[centre, a, b]| [[centre, a], [centre, b]]);
            Earlier::find(edges, &self.outline, places.collect(), signal)?
        };

        let shares = signal.share(signal.threads(), units, || (Vec::new(), Finder::default(), new_share()), |(wedges, finder, share), (number, unit)| {
            wedges.clear();
            let closed = dispatch!(level, simd => {
                self.draw(&strata[number], unit, wedges);
                earlier.resolve(edges, &self.outline, wedges);
                let pairs = wedges.iter().map(|&[_, a, b]| (a.min(b), a.max(b)));
                let mut closed = 0;
                for (at, &is_closed) in finder.find(simd, edges, &self.outline, pairs).iter().enumerate() {
                    wedges[closed] = wedges[at];
                    closed += usize::from(is_closed);
                }
                closed
            });
            tally(share, (number, unit), &wedges[..closed]);
            signal.report(wedges.len() as u64);
        })?;
        Ok(shares.into_iter().map(|(_, _, share)| share).collect())
    }

    /// So once doing without would have cost as much. The wedges are the same either way.
    fn is_worth_indexing(&self, edges: Edges, strata: &[Stratum]) -> bool {
        let draws: u64 = strata.iter().map(Stratum::draws).sum();
        let cost =
            (edges.len() as u64 / PASSES_AN_INDEX + EDGES_A_DRAW * draws).min(edges.len() as u64);
        self.spent.fetch_add(cost, Relaxed) + cost >= edges.len() as u64
    }

    /// Appends a unit's wedges, as a centre and two places among its neighbours.
    #[inline(always)]
    fn draw(&self, stratum: &Stratum, unit: usize, wedges: &mut Vec<[u32; 3]>) {
        let first = wedges.len();
        stratum.draw(unit, wedges);
        wedges[first..]
            .iter_mut()
            .for_each(|[centre, ..]| *centre = self.centres[*centre as usize]);
    }
}
