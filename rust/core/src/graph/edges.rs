//! A graph as the Python package keeps it: two arrays, sorted by (source, target).
//!
//! Work that reads the edges once or twice starts from here, and spares building both sides' lists.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::Counters;
use crate::Result;
use crate::runner::Signal;
use crate::simd::{LANES, first_lanes, load_block};

/// Sorted edges without repeats or loops. An undirected one stands once, its lower node first.
#[derive(Clone, Copy)]
pub struct Edges<'a> {
    pub nodes: usize,
    pub sources: &'a [u32],
    pub targets: &'a [u32],
}

impl<'a> Edges<'a> {
    pub(crate) fn len(self) -> usize {
        self.sources.len()
    }

    #[inline(always)]
    pub(crate) fn within(self, span: Range<usize>) -> impl Iterator<Item = (u32, u32)> + 'a {
        self.sources[span.clone()].iter().copied().zip(self.targets[span].iter().copied())
    }
}

/// Where each node's edges lie as a source, and how many it has as a target.
pub(crate) struct Outline {
    starts: Vec<u32>,
    /// How often each node is a target, up to the end of each of some equal parts of the edges.
    arrivals: Vec<Vec<u32>>,
}

impl Outline {
    pub fn new(edges: Edges, signal: &Signal) -> Result<Self> {
        let n_parts = signal.threads_for(edges.len(), edges.nodes);
        let mut starts = vec![0; edges.nodes + 1];
        // A part marks the ends of the sources before the next part's first.
        let mut unclaimed = &mut starts[1..];
        let mut parts = Vec::new();
        for part in 1..=n_parts {
            let next = edges.sources.get(edges.len() * part / n_parts);
            let first = edges.nodes - unclaimed.len();
            let claimed = ..next.map_or(edges.nodes, |&node| node as usize) - first;
            let ends = unclaimed.split_off_mut(claimed).expect("the sources are sorted");
            parts.push((first, ends, Counters::new(edges.nodes)));
        }
        signal.split(edges.len(), &mut parts, |(first, ends, arrivals), span| {
            arrivals.count(&edges.targets[span.clone()], |_, _| 0);
            let (first, ends) = (*first, &mut **ends);
            for (&source, end) in edges.sources[span.clone()].iter().zip(span.start as u32 + 1..) {
                if let Some(slot) = ends.get_mut(source as usize - first) {
                    *slot = end;
                }
            }
        })?;

        let mut parts: Vec<_> = parts.into_iter().map(|(_, _, arrivals)| arrivals).collect();
        signal.side_by_side(&mut parts, Counters::settle)?;
        let mut arrivals: Vec<_> = parts.into_iter().map(Counters::into_counts).collect();
        for part in 1..n_parts {
            let (earlier, later) = arrivals.split_at_mut(part);
            later[0].iter_mut().zip(&earlier[part - 1]).for_each(|(sum, before)| *sum += before);
        }
        let mut end = 0;
        for start in &mut starts {
            end = end.max(*start);
            *start = end;
        }
        Ok(Self { starts, arrivals })
    }

    /// The edges of which a node is the source.
    #[inline(always)]
    pub fn span(&self, node: u32) -> Range<usize> {
        self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize
    }

    pub fn arrivals_by_part(&self) -> &[Vec<u32>] {
        &self.arrivals
    }

    /// How often each node is a target.
    pub fn arrivals(&self) -> &[u32] {
        &self.arrivals[self.arrivals.len() - 1]
    }

    /// How often each node is a source or a target.
    pub fn degrees(&self) -> impl Iterator<Item = u32> + Clone {
        let spans = self.starts.iter().zip(&self.starts[1..]);
        spans.zip(self.arrivals()).map(|((start, end), arrivals)| end - start + arrivals)
    }
}

/// Looks for many edges at once, so that their cache misses overlap and no branch depends on one.
#[derive(Default)]
pub(crate) struct Finder {
    /// For each pair: the start and length of what is left to search, and the target.
    searches: Vec<[u32; 3]>,
    unfinished: Vec<u32>,
    found: Vec<bool>,
}

impl Finder {
    /// Whether each (source, target) is an edge.
    #[inline(always)]
    pub fn find<S: Simd>(
        &mut self,
        simd: S,
        edges: Edges,
        outline: &Outline,
        pairs: impl Iterator<Item = (u32, u32)>,
    ) -> &[bool] {
        self.searches.clear();
        self.searches.extend(pairs.map(|(source, target)| {
            let span = outline.span(source);
            [span.start as u32, span.len() as u32, target]
        }));
        let searches = &mut self.searches[..];
        self.unfinished.resize(searches.len(), 0);
        let (unfinished, mut left) = (&mut self.unfinished[..], 0);
        for (number, &[_, length, _]) in (0..).zip(&*searches) {
            unfinished[left] = number;
            left += usize::from(length > LANES as u32);
        }
        while left > 0 {
            for place in 0..std::mem::take(&mut left) {
                let number = unfinished[place];
                let [start, length, target] = &mut searches[number as usize];
                let half = *length / 2;
                let is_later = edges.targets[(*start + half) as usize] <= *target;
                *start += std::hint::select_unpredictable(is_later, half, 0);
                *length -= half;
                unfinished[left] = number;
                left += usize::from(*length > LANES as u32);
            }
        }
        self.found.resize(searches.len(), false);
        for (found, &[start, length, target]) in self.found.iter_mut().zip(&*searches) {
            let block = load_block(simd, edges.targets, start as usize);
            *found = (block.simd_eq(target) & first_lanes(simd, length as usize)).any_true();
        }
        &self.found
    }
}
