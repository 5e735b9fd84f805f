//! BTER's dense blocks, in runs of equal ones.

use std::ops::Range;

use super::Draws;
use crate::random::{Random, Stream};

/// Below this chance, skipping to the next edge is quicker than a coin for each pair.
const SPARSE: f64 = 0.1;

/// Blocks along a diagonal, in which each pair is an edge with the same chance.
pub struct Patches {
    /// The first row and column.
    pub corner: [u32; 2],
    pub shape: [u32; 2],
    pub blocks: u32,
    pub chance: f64,
    /// Whether a row holds only the columns before it.
    pub is_triangular: bool,
}

impl Patches {
    pub(super) fn draw(&self, rows: &Range<u32>, random: &mut Random, draws: &mut Draws) {
        let ([top, left], [height, width]) = (self.corner, self.shape);
        for row in rows.start.max(top)..rows.end.min(top + self.blocks * height) {
            let first = left + (row - top) / height * width;
            toss(
                self.chance,
                row,
                first..if self.is_triangular { row } else { first + width },
                random,
                draws,
            );
        }
    }
}

/// Links a row to each of some columns with a chance, or to all if that is 1 or more.
#[inline(always)]
pub(super) fn toss(
    chance: f64,
    row: u32,
    columns: Range<u32>,
    random: &mut Random,
    draws: &mut Draws,
) {
    if chance >= SPARSE {
        let mut kept = draws.len();
        draws.resize(kept + columns.len(), [row; 2]);
        for column in columns {
            draws[kept][1] = column;
            kept += usize::from(random.fraction() < chance);
        }
        draws.truncate(kept);
    } else if chance > 0.0 {
        let (stride, mut next) = (-1.0 / libm::log1p(-chance), columns.start);
        loop {
            next = next.saturating_add((random.exponential() * stride) as u32);
            if next >= columns.end {
                break;
            }
            draws.push([row, next]);
            next += 1;
        }
    }
}

/// Random blocks whose degrees are fixed, and whose triangles nearly so.
///
/// An odd number of nodes take random seats around a ring, so each pair has one seat midway between
/// them. The pair is an edge if one of the first `anchors` nodes sits there. Those nodes then have
/// a degree of `anchors` - 1, the others one more, and any three anchors make exactly one triangle.
/// In a block of even size, the last node has no seat, and is linked to the first `spokes` nodes.
pub struct Rings {
    pub first: u32,
    pub size: u32,
    pub blocks: u32,
    pub anchors: u32,
    pub spokes: u32,
}

impl Rings {
    pub(super) fn draw(&self, rows: &Range<u32>, seed: u64, draws: &mut Draws) {
        let rows = rows.start.max(self.first)..rows.end.min(self.first + self.blocks * self.size);
        if rows.is_empty() {
            return;
        }
        // A block may span units, so its seats come from a stream of its own.
        let key = Random::new(seed, Stream::Seats).word();
        let ring = (self.size - 1) | 1;
        let (mut seats, mut seated) = (vec![0; ring as usize], vec![0; 3 * ring as usize]);
        let from = rows.start - (rows.start - self.first) % self.size;
        for first in (from..rows.end).step_by(self.size as usize) {
            let mut random = Random::branch(key, first as usize);
            for node in 0..ring {
                let other = random.below(node + 1) as usize;
                seats[node as usize] = seats[other];
                seats[other] = node;
            }
            // Three laps, so that a reflected seat needs no wrapping.
            for (node, &seat) in (first..).zip(&seats) {
                (0..3).for_each(|lap| seated[(seat + lap * ring) as usize] = node);
            }
            let members = rows.start.max(first)..rows.end.min(first + ring);
            let mut kept = draws.len();
            for row in members {
                draws.resize(draws.len().max(kept + self.anchors as usize), [0; 2]);
                let opposite = ring - seats[(row - first) as usize];
                for &anchor in &seats[..self.anchors as usize] {
                    let column = seated[(2 * anchor + opposite) as usize];
                    draws[kept] = [row, column];
                    kept += usize::from(column < row);
                }
            }
            draws.truncate(kept);
            if rows.contains(&(first + ring)) {
                draws.extend((first..first + self.spokes).map(|column| [first + ring, column]));
            }
        }
    }
}
