//! A node's neighbour at a given place of its sorted list.
//!
//! The later neighbours lie together in the sorted edges, but the earlier ones are spread over all
//! of them. Many look-ups pay for an index. For a few, one pass over the edges is far quicker.

use std::hint::select_unpredictable;

use crate::Result;
use crate::graph::{Counters, Edges, Lists, Outline};
use crate::runner::Signal;

/// A node, and a place among its neighbours.
pub(super) type Place = [u32; 2];

pub(super) enum Earlier<'a> {
    Indexed(&'a Lists),
    /// Sorted by place.
    Found(Vec<(Place, u32)>),
}

impl Earlier<'_> {
    pub fn index(edges: Edges, signal: &Signal) -> Result<Lists> {
        let reversed = |span| edges.within(span).map(|(source, target)| (target, source));
        Lists::grouped_in_parts(edges.nodes, edges.len(), reversed, signal)
    }

    /// Finds those of `places` that hold an earlier neighbour, by counting down to each.
    pub fn find(
        edges: Edges,
        outline: &Outline,
        mut places: Vec<Place>,
        signal: &Signal,
    ) -> Result<Self> {
        places.sort_unstable();
        places.dedup();
        let mut searches: Vec<_> =
            outline.arrivals_by_part().iter().map(|_| Search::new(edges.nodes)).collect();
        for [node, place] in places {
            let mut before = 0;
            for (search, arrivals) in searches.iter_mut().zip(outline.arrivals_by_part()) {
                if (before..arrivals[node as usize]).contains(&place) {
                    search.add([node, place], before);
                }
                before = arrivals[node as usize];
            }
        }
        signal.split(edges.len(), &mut searches, |search, span| {
            let Search { alarms, cursors, found } = search;
            alarms.count(&edges.targets[span.clone()], |node, at| {
                let cursor = cursors.partition_point(|&(other, _)| other < node);
                let cursor = &mut cursors[cursor].1;
                let [_, place] = found[*cursor].0;
                found[*cursor].1 = edges.sources[span.start + at];
                *cursor += 1;
                let next = found.get(*cursor).filter(|([other, _], _)| *other == node);
                next.map_or(0, |([_, next], _)| next - place)
            });
        })?;
        let mut found: Vec<_> = searches.into_iter().flat_map(|search| search.found).collect();
        found.sort();
        Ok(Self::Found(found))
    }

    /// Turns the two places of each (centre, place, place) into nodes.
    #[inline(always)]
    pub fn resolve(&self, edges: Edges, outline: &Outline, wedges: &mut [[u32; 3]]) {
        match self {
            Self::Indexed(index) => {
                for [centre, places @ ..] in wedges {
                    let (earlier, later) = (index.span(*centre), outline.span(*centre).start);
                    for place in places {
                        let (list, at) = select_unpredictable(
                            (*place as usize) < earlier.len(),
                            (index.all(), earlier.start + *place as usize),
                            (edges.targets, (later + *place as usize).wrapping_sub(earlier.len())),
                        );
                        *place = list[at];
                    }
                }
            }
            Self::Found(found) => {
                for [centre, places @ ..] in wedges {
                    for place in places {
                        *place = match place.checked_sub(outline.arrivals()[*centre as usize]) {
                            Some(later) => {
                                edges.targets[outline.span(*centre).start + later as usize]
                            }
                            None => {
                                found[found.partition_point(|(at, _)| *at < [*centre, *place])].1
                            }
                        };
                    }
                }
            }
        }
    }
}

/// The places that one part of the edges holds.
struct Search {
    /// They ring when a node arrives at its next place.
    alarms: Counters,
    /// The nodes with a place, each with where its next one stands in `found`.
    cursors: Vec<(u32, usize)>,
    found: Vec<(Place, u32)>,
}

impl Search {
    fn new(nodes: usize) -> Self {
        Self { alarms: Counters::new(nodes), cursors: Vec::new(), found: Vec::new() }
    }

    /// Places come in order. `before` counts the node's arrivals in earlier parts.
    fn add(&mut self, [node, place]: Place, before: u32) {
        if self.cursors.last().is_none_or(|&(last, _)| last != node) {
            self.cursors.push((node, self.found.len()));
            self.alarms.ring_after(node, place - before + 1);
        }
        self.found.push(([node, place], 0));
    }
}
