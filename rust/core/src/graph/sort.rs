//! From the draws of many units to sorted, distinct edges, in 16 bytes a draw.
//!
//! Each unit deals its draws into buckets by their source, while they are in the cache. Then each
//! bucket gathers its part of every unit, and is small enough to be sorted in the cache too.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{Kind, check_nodes};
use crate::Result;
use crate::runner::{Runner, Signal};

/// Edges in any order, maybe with repeats and loops.
pub(crate) type Draws = Vec<[u32; 2]>;

/// Roughly the steps that an edge takes.
pub(crate) const STEPS_AN_EDGE: u64 = 10;
const LISTED_A_UNIT: usize = 1 << 17;
const DRAWS_A_BUCKET: u64 = 20_000;
const MOST_BUCKETS: u64 = 4096;
const MOST_DIGIT_BITS: u32 = 12;

/// A unit's edges as source << 32 | target, and where each bucket's begin and end.
struct Dealt {
    keys: Vec<u64>,
    bounds: Vec<u32>,
}

impl Dealt {
    fn bucket(&self, bucket: usize) -> &[u64] {
        &self.keys[self.bounds[bucket] as usize..self.bounds[bucket + 1] as usize]
    }
}

/// The sources and targets of listed edges: sorted, and without repeats or loops.
pub fn sorted_edges(
    kind: Kind,
    sizes: [u32; 2],
    [sources, targets]: [&[u32]; 2],
    runner: &mut Runner,
) -> Result<[Vec<u32>; 2]> {
    check_nodes(sources.iter().copied(), sizes[0] as usize)?;
    check_nodes(targets.iter().copied(), sizes[1] as usize)?;
    let (listed, units) = (sources.len() as u64, sources.len().div_ceil(LISTED_A_UNIT));
    runner.run(STEPS_AN_EDGE * listed, |level, signal| {
        collected(kind, sizes, listed, 0..units, level, signal, |unit, draws| {
            let ends = sources.iter().zip(targets).skip(unit * LISTED_A_UNIT).take(LISTED_A_UNIT);
            draws.extend(ends.map(|(&source, &target)| [source, target]));
        })
    })
}

/// The same for some `units`, which have about so many draws in all. `draw` appends a unit's.
pub(crate) fn collected(
    kind: Kind,
    sizes: [u32; 2],
    expected_draws: u64,
    units: Range<usize>,
    level: Level,
    signal: &Signal,
    draw: impl Fn(usize, &mut Draws) + Sync,
) -> Result<[Vec<u32>; 2]> {
    let buckets = (expected_draws / DRAWS_A_BUCKET).clamp(1, MOST_BUCKETS) as usize;
    let shares = signal.share(
        signal.threads(),
        units,
        || (Draws::new(), Vec::new(), Vec::new()),
        |(draws, homes, dealt), unit| {
            draws.clear();
            draw(unit, draws);
            dealt.push(dispatch!(level, _ => deal(kind, sizes[0], buckets, draws, homes)));
            signal.report(draws.len() as u64);
        },
    )?;
    let dealt: Vec<Dealt> = shares.into_iter().flat_map(|(_, _, dealt)| dealt).collect();

    let mut starts = vec![0; buckets + 1];
    for unit in &dealt {
        starts.iter_mut().zip(&unit.bounds).for_each(|(start, &bound)| *start += bound as usize);
    }
    let mut ends = [(); 2].map(|()| vec![0; starts[buckets]]);
    let mut kept = vec![0; buckets];
    let mut unclaimed = ends.each_mut().map(|end| &mut end[..]);
    let parts = kept.iter_mut().enumerate().map(|(bucket, kept)| {
        let room = ..starts[bucket + 1] - starts[bucket];
        (bucket, kept, unclaimed.each_mut().map(|end| end.split_off_mut(room).expect("it adds up")))
    });
    let target_bits = u32::BITS - sizes[1].saturating_sub(1).leading_zeros();
    signal.share(
        signal.threads(),
        parts,
        Sorter::default,
        |sorter, (bucket, kept, [sources, targets])| {
            sorter.keys.clear();
            dealt.iter().for_each(|unit| sorter.keys.extend_from_slice(unit.bucket(bucket)));
            *kept =
                dispatch!(level, _ => sorter.write_distinct(kind, target_bits, sources, targets));
        },
    )?;
    drop(dealt);

    signal.side_by_side(&mut ends, |end| {
        let mut filled = 0;
        for (&start, &kept) in starts.iter().zip(&kept) {
            if start != filled {
                end.copy_within(start..start + kept, filled);
            }
            filled += kept;
        }
        end.truncate(filled);
        end.shrink_to_fit();
    })?;
    Ok(ends)
}

#[inline(always)]
fn deal(
    kind: Kind,
    sources: u32,
    buckets: usize,
    draws: &mut Draws,
    homes: &mut Vec<u32>,
) -> Dealt {
    // Low nodes have the most edges as a source, so buckets begin narrow.
    let (scale, last) = (buckets as f32 / (sources as f32).sqrt(), buckets as u32 - 1);
    homes.resize(draws.len(), 0);
    for ([a, b], home) in draws.iter_mut().zip(&mut *homes) {
        if kind == Kind::Undirected {
            (*a, *b) = ((*a).min(*b), (*a).max(*b));
        }
        // Adding 2^23 leaves the rounded number in the low bits, which vectorises as a cast does not.
        *home = (((*a as i32 as f32).sqrt() * scale + 8_388_608.0).to_bits() & 0xffff).min(last);
    }
    let mut bounds = vec![0u32; buckets + 2];
    homes.iter().for_each(|&home| bounds[home as usize + 2] += 1);
    (2..bounds.len()).for_each(|bucket| bounds[bucket] += bounds[bucket - 1]);
    let mut keys = vec![0; draws.len()];
    for (&[a, b], &home) in draws.iter().zip(&*homes) {
        let cursor = &mut bounds[home as usize + 1];
        keys[std::mem::replace(cursor, *cursor + 1) as usize] = u64::from(a) << 32 | u64::from(b);
    }
    Dealt { keys, bounds }
}

#[derive(Default)]
struct Sorter {
    keys: Vec<u64>,
    spare: Vec<u64>,
}

impl Sorter {
    /// Writes the distinct edges among the keys, in order, and returns their number.
    #[inline(always)]
    fn write_distinct(
        &mut self,
        kind: Kind,
        target_bits: u32,
        sources: &mut [u32],
        targets: &mut [u32],
    ) -> usize {
        // Packed without gaps, the keys have fewer digits.
        let first = self.keys.iter().fold(u64::MAX, |least, key| least.min(key >> 32));
        let mut greatest = 0;
        for key in &mut self.keys {
            *key = ((*key >> 32) - first) << target_bits | *key & u64::from(u32::MAX);
            greatest = greatest.max(*key);
        }
        self.sort(u64::BITS - greatest.leading_zeros());

        let (mut kept, mut last) = (0, u64::MAX);
        for &key in &self.keys {
            let (source, target) =
                (((key >> target_bits) + first) as u32, (key & !(u64::MAX << target_bits)) as u32);
            (sources[kept], targets[kept]) = (source, target);
            let is_loop = (source == target) & kind.is_one_mode();
            kept += usize::from((std::mem::replace(&mut last, key) != key) & !is_loop);
        }
        kept
    }

    /// By digits, the lowest first.
    #[inline(always)]
    fn sort(&mut self, bits: u32) {
        const DIGITS: usize = 1 << MOST_DIGIT_BITS;
        if self.keys.len() < DIGITS / 4 || bits == 0 {
            return self.keys.sort_unstable();
        }
        let width = bits.div_ceil(bits.div_ceil(MOST_DIGIT_BITS));
        self.spare.resize(self.keys.len(), 0);
        for shift in (0..bits).step_by(width as usize) {
            let digit = |key: u64| (key >> shift) as usize & ((1 << width) - 1) & (DIGITS - 1);
            let mut cursors = [0u32; DIGITS];
            self.keys.iter().for_each(|&key| cursors[digit(key)] += 1);
            let mut start = 0;
            for cursor in &mut cursors[..1 << width] {
                start += std::mem::replace(cursor, start);
            }
            let spare = &mut self.spare[..];
            for &key in &self.keys {
                let cursor = &mut cursors[digit(key)];
                spare[std::mem::replace(cursor, *cursor + 1) as usize] = key;
            }
            std::mem::swap(&mut self.keys, &mut self.spare);
        }
    }
}
