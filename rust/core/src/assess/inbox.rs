//! Cheap counters in front of a ledger.
//!
//! Finding a draw's cell costs several times as much as raising a counter. So each pool collects
//! its usual counts in one cache line, and they reach the ledger in bulk.

use std::hint::cold_path;

use fearless_simd::{prelude::*, u8x64, u32x16};

use crate::count::Row;
use crate::simd::{LANES, set_bits};

/// A collector holds this many successive counts.
pub(super) const WINDOW: u32 = 64;
/// A window lies above every count until its pool's first draw shows where it belongs.
const UNPLACED: u32 = 1 << 31;

/// The draws of each count in a window, modulo 256, at that count modulo `WINDOW`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Collector([u8; WINDOW as usize]);

/// Some draws of one count.
#[derive(Clone, Copy)]
pub(super) struct Draws {
    pub count: u32,
    pub times: u32,
}

/// The draws of one class that its ledger does not have yet.
pub(super) struct Inbox {
    /// By the partner's class, then one that takes what is to be dropped.
    collectors: Vec<Collector>,
    /// The lowest count of each pool's collector.
    windows: Vec<u32>,
    /// Each with its partner's class.
    overflows: Vec<(u32, Draws)>,
}

/// What a worker knows of each partner, laid out for vectors.
pub(super) struct Partners {
    classes: Vec<u32>,
    /// As they were in the inbox of `class` at its first row. A window never moves once placed.
    windows: Vec<u32>,
    class: Option<usize>,
    slots: Vec<u32>,
}

impl Partners {
    pub fn new(class_of: &[u32]) -> Self {
        let mut classes = class_of.to_vec();
        classes.resize(class_of.len().next_multiple_of(LANES), u32::MAX);
        let (windows, slots) = (vec![UNPLACED; classes.len()], vec![0; classes.len()]);
        Self { classes, windows, class: None, slots }
    }

    /// The class of each partner, and room for a number for each.
    pub fn classes_and_slots(&mut self) -> (&[u32], &mut [u32]) {
        (&self.classes, &mut self.slots)
    }
}

impl Inbox {
    pub fn new(pools: usize) -> Self {
        let collectors = vec![Collector([0; _]); pools + 1];
        Self { collectors, windows: vec![UNPLACED; pools], overflows: Vec::new() }
    }

    #[inline(never)]
    pub fn collect(&mut self, row: Row, partners: &mut Partners) {
        let (classes, slots) = (&partners.classes[..], &mut partners.slots[..row.counts.len()]);
        for ((partner, count), slot) in row.iter().zip(&mut *slots) {
            *slot = self.slot(classes[partner as usize], count);
        }
        self.raise(slots);
    }

    /// Collects a row of a node of `class`, and finds its slots a vector at a time.
    #[inline(always)]
    pub fn collect_dense<S: Simd>(
        &mut self,
        simd: S,
        class: usize,
        counts: &[[u32; LANES]],
        partners: &mut Partners,
    ) {
        let Partners { classes, windows, slots, .. } = partners;
        if partners.class.replace(class) != Some(class) {
            for (&partner_class, window) in classes.iter().zip(windows.iter_mut()) {
                let Some(&lowest) = self.windows.get(partner_class as usize) else { break };
                *window = lowest;
            }
        }
        let slots = &mut slots.as_chunks_mut::<LANES>().0[..counts.len()];
        // Dropped draws spread over their collector, so that none waits for the one before.
        let dropped = u32x16::from_fn(simd, |lane| lane as u32) + self.dropped_slot();
        let partners = classes.as_chunks().0.iter().zip(windows.as_chunks().0);
        for ((counts, slots), (classes, windows)) in counts.iter().zip(&mut *slots).zip(partners) {
            let [count, class, lowest] =
                [counts, classes, windows].map(|lanes| u32x16::load_array_ref(simd, lanes));
            let is_draw = count.simd_gt(0);
            is_draw
                .select(class << WINDOW.ilog2() | (count & (WINDOW - 1)), dropped)
                .store_array(slots);
            for lane in set_bits((is_draw & (count - lowest).simd_ge(WINDOW)).to_bitmask()) {
                slots[lane] = self.stray_slot(classes[lane], counts[lane]);
            }
        }
        self.raise(slots.as_flattened());
    }

    /// The number of the counter to raise for a draw.
    #[inline(always)]
    fn slot(&mut self, partner_class: u32, count: u32) -> u32 {
        match self.windows.get(partner_class as usize) {
            Some(&lowest) if count.wrapping_sub(lowest) < WINDOW => {
                partner_class * WINDOW + count % WINDOW
            }
            _ => self.stray_slot(partner_class, count),
        }
    }

    /// The same for a draw that seems to lie outside its window.
    #[cold]
    fn stray_slot(&mut self, partner_class: u32, count: u32) -> u32 {
        if let Some(lowest) = self.windows.get_mut(partner_class as usize) {
            if *lowest == UNPLACED {
                *lowest = count.saturating_sub(WINDOW / 2);
            }
            if count.wrapping_sub(*lowest) < WINDOW {
                return partner_class * WINDOW + count % WINDOW;
            }
        }
        self.overflows.push((partner_class, Draws { count, times: 1 }));
        self.dropped_slot()
    }

    fn dropped_slot(&self) -> u32 {
        self.windows.len() as u32 * WINDOW
    }

    #[inline(never)]
    fn raise(&mut self, slots: &[u32]) {
        let counters: &mut [u8] = bytemuck::cast_slice_mut(&mut self.collectors);
        let mut raise = |slot: u32| {
            let counter = &mut counters[slot as usize];
            *counter = counter.wrapping_add(1);
            if *counter == 0 {
                cold_path();
                if let Some(&lowest) = self.windows.get((slot / WINDOW) as usize) {
                    self.overflows
                        .push((slot / WINDOW, Draws { count: count_at(lowest, slot), times: 256 }));
                }
            }
        };
        let (fours, rest) = slots.as_chunks::<4>();
        fours.iter().for_each(|four| four.iter().for_each(|&slot| raise(slot)));
        rest.iter().for_each(|&slot| raise(slot));
    }

    /// A ledger is seldom in the cache, so it is worth fetching only for many entries.
    pub fn is_overflowing(&self) -> bool {
        self.overflows.len() > self.windows.len() / 2
    }

    pub fn take_overflows(&mut self) -> Vec<(u32, Draws)> {
        std::mem::take(&mut self.overflows)
    }

    /// What one pool's collector holds.
    #[inline(always)]
    pub fn collected<S: Simd>(&self, simd: S, partner_class: usize) -> impl Iterator<Item = Draws> {
        let (Collector(counters), lowest) =
            (&self.collectors[partner_class], self.windows[partner_class]);
        let filled = u8x64::load_array_ref(simd, counters).simd_gt(0).to_bitmask();
        set_bits(filled).map(move |place| Draws {
            count: count_at(lowest, place as u32),
            times: counters[place].into(),
        })
    }

    pub fn n_pools(&self) -> usize {
        self.windows.len()
    }
}

#[inline(always)]
fn count_at(lowest: u32, slot: u32) -> u32 {
    lowest + slot.wrapping_sub(lowest) % WINDOW
}
