//! Stochastic Kronecker graphs: each draw picks a quadrant of the matrix, level by level.
//!
//! The draws are first dealt among squares by binomials, until a square has few enough for a unit.
//! Within it, one look-up in an alias table picks the quadrants of several levels.

use super::Draws;
use crate::random::{Random, Stream};

const DRAWS_A_UNIT: u64 = 1 << 18;
/// A table of 4^5 outcomes takes 24 KiB.
const LEVELS_A_TABLE: usize = 5;
const OUTCOMES: usize = 1 << (2 * LEVELS_A_TABLE);

/// The chances of the top left, top right, bottom left and bottom right.
type Quadrants = [f64; 4];

/// A square of the matrix and, in an undirected graph, its mirror image.
#[derive(Clone, Copy)]
struct Square {
    corner: [u32; 2],
    /// Its side is 2 to this power.
    levels: usize,
    draws: u64,
    mirrored_draws: u64,
}

pub struct Kronecker {
    /// From the lowest levels up.
    tables: Vec<Box<[Slot; OUTCOMES]>>,
    squares: Vec<Square>,
}

impl Kronecker {
    /// `levels` begin with the lowest bit of a node's number.
    pub fn new(levels: &[Quadrants], draws: u64, is_directed: bool, seed: u64) -> Self {
        let mut random = Random::new(seed, Stream::Squares);
        let whole = Square { corner: [0; 2], levels: levels.len(), draws, mirrored_draws: 0 };
        let (mut squares, mut large) = (Vec::new(), vec![whole]);
        while let Some(square) = large.pop() {
            match (square.draws + square.mirrored_draws, square.levels) {
                (0, _) => {}
                (..=DRAWS_A_UNIT, _) => squares.push(square),
                (_, 0) => squares.push(Square { draws: 1, mirrored_draws: 0, ..square }),
                (_, level) => {
                    large.extend(square.quarters(levels[level - 1], is_directed, &mut random))
                }
            }
        }
        Self { tables: levels.chunks(LEVELS_A_TABLE).map(alias_table).collect(), squares }
    }

    pub(super) fn units(&self) -> usize {
        self.squares.len()
    }

    pub(super) fn draw(&self, unit: usize, random: &mut Random, draws: &mut Draws) {
        let Square { corner: [top, left], levels, draws: direct, mirrored_draws } =
            self.squares[unit];
        // Levels are independent, so those above the square can be drawn and dropped.
        let (tables, mask) = (&self.tables[..levels.div_ceil(LEVELS_A_TABLE)], (1 << levels) - 1);
        for (count, [top, left]) in [(direct, [top, left]), (mirrored_draws, [left, top])] {
            draws.extend((0..count).map(|_| {
                let cell = tables.iter().rfold(0, |cell: u64, table| {
                    let word = random.word();
                    let slot = &table[word as usize % OUTCOMES];
                    cell << LEVELS_A_TABLE | slot.cells[usize::from(word >= slot.threshold)]
                });
                [top | (cell >> 32) as u32 & mask, left | cell as u32 & mask]
            }));
        }
    }
}

impl Square {
    fn quarters(self, chances: Quadrants, is_directed: bool, random: &mut Random) -> Vec<Self> {
        let [mut direct, mirrored] =
            [self.draws, self.mirrored_draws].map(|draws| deal(draws, chances, random));
        let mut mirrored = [mirrored[0], mirrored[2], mirrored[1], mirrored[3]];
        if !is_directed && self.corner[0] == self.corner[1] {
            mirrored[1] = std::mem::take(&mut direct[2]);
        }
        let levels = self.levels - 1;
        let quarter = |number: usize| Self {
            corner: [
                self.corner[0] | (number as u32 >> 1) << levels,
                self.corner[1] | (number as u32 & 1) << levels,
            ],
            levels,
            draws: direct[number],
            mirrored_draws: mirrored[number],
        };
        (0..4).map(quarter).collect()
    }
}

fn deal(mut draws: u64, chances: Quadrants, random: &mut Random) -> [u64; 4] {
    std::array::from_fn(|quadrant| {
        let rest: f64 = chances[quadrant..].iter().sum();
        let dealt = if draws == 0 { 0 } else { random.binomial(draws, chances[quadrant] / rest) };
        draws -= dealt;
        dealt
    })
}

/// A word below the threshold picks the first cell, as row << 32 | column.
#[derive(Clone, Copy)]
struct Slot {
    threshold: u64,
    cells: [u64; 2],
}

/// Walker's method: each outcome that is too rare to fill its slot shares it with a common one.
fn alias_table(levels: &[Quadrants]) -> Box<[Slot; OUTCOMES]> {
    let (mut slots, mut fills) =
        (Box::new([Slot { threshold: 0, cells: [0; 2] }; OUTCOMES]), Vec::new());
    for (outcome, slot) in slots.iter_mut().enumerate() {
        let (mut cell, mut fill) = (0, OUTCOMES as f64);
        for level in 0..LEVELS_A_TABLE {
            let quadrant = outcome >> (2 * level) & 3;
            fill *= levels.get(level).unwrap_or(&[1.0, 0.0, 0.0, 0.0])[quadrant];
            cell |= ((quadrant as u64 >> 1) << 32 | quadrant as u64 & 1) << level;
        }
        slot.cells = [cell; 2];
        fills.push(fill);
    }
    let (mut rare, mut common): (Vec<_>, Vec<_>) =
        (0..OUTCOMES).partition(|&slot| fills[slot] < 1.0);
    while let (Some(slot), Some(&donor)) = (rare.pop(), common.last()) {
        slots[slot].threshold = (fills[slot] * 2f64.powi(64)) as u64;
        slots[slot].cells[1] = slots[donor].cells[0];
        fills[donor] -= 1.0 - fills[slot];
        if fills[donor] < 1.0 {
            rare.extend(common.pop());
        }
    }
    slots
}
