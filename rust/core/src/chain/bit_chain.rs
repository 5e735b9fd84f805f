//! The global curveball on bit rows, for dense graphs.
//!
//! The XOR of two rows marks the neighbours to be dealt, and a deal is deposited into those
//! places a word at a time. The cost follows the width of the rows, not the degrees.

use std::mem::take;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::deal::{Deal, deal_word};
use super::pairing::Pairing;
use super::{Context, Focus, UNIT_PAIRS, trading_first};
use crate::graph::{BitRows, Graph, Kind, Side, Transposer};
use crate::random::Random;
use crate::simd::{deposit, prefetch_words};

#[derive(Clone)]
pub(super) struct BitChain {
    kind: Kind,
    /// If undirected, the second is a single row of scratch.
    pub sides: [BitRows; 2],
    pairings: [Pairing; 2],
    trader: BitTrader,
    transposer: Transposer,
}

impl BitChain {
    pub fn new(graph: &Graph, focus: Focus, level: Level) -> Self {
        let (kind, n_left, n_right) = (graph.kind(), graph.left().len(), graph.right().len());
        let mut left = BitRows::zeros(n_left, n_right);
        left.refill(graph.left().entries());
        let mut transposer = Transposer::default();
        let mut right = BitRows::zeros(if kind == Kind::Undirected { 1 } else { n_right }, n_left);
        if kind != Kind::Undirected {
            transposer.transpose(level, 1, &left, &mut right);
        }
        let (pairings, trader) =
            (Pairing::matchings(graph, focus), BitTrader::new(kind, n_left.max(n_right)));
        Self { kind, sides: [left, right], pairings, trader, transposer }
    }

    pub fn round(&mut self, side: Side, random: &mut Random, context: Context) {
        let Context { level, threads, .. } = context;
        let pairs = self.pairings[side as usize].draw(random);
        if self.kind == Kind::Undirected {
            let ([rows, scratch], deal) = (&mut self.sides, &mut self.trader.deal);
            let before = &mut scratch.words_mut()[..rows.width()];
            dispatch!(level, simd => trade_mirrored(simd, rows, pairs, random, deal, before));
            return;
        }
        let (trading, other) = trading_first(&mut self.sides, side);
        Trades { key: random.word(), pairs }.run(context, trading, &mut self.trader);
        self.transposer.transpose(level, threads, trading, other);
    }
}

/// What one thread needs to trade pairs of nodes that have bit rows.
pub(super) trait RowTrader: Clone + Send {
    fn trade<S: Simd>(
        &mut self,
        simd: S,
        pair: [u32; 2],
        rows: [&mut [u64]; 2],
        random: &mut Random,
    );

    /// Fetches what else the trades of two coming pairs need.
    #[inline(always)]
    fn look_ahead(&self, _soon: [u32; 2], _later: [u32; 2]) {}
}

#[derive(Clone)]
pub(super) struct BitTrader {
    is_one_mode: bool,
    deal: Deal,
}

impl BitTrader {
    pub fn new(kind: Kind, columns: usize) -> Self {
        Self { is_one_mode: kind.is_one_mode(), deal: Deal::new(columns) }
    }
}

impl RowTrader for BitTrader {
    #[inline(always)]
    fn trade<S: Simd>(
        &mut self,
        simd: S,
        pair: [u32; 2],
        rows: [&mut [u64]; 2],
        random: &mut Random,
    ) {
        trade(simd, rows, self.is_one_mode.then_some(pair), random, &mut self.deal);
    }
}

/// The independent trades of one round.
pub(super) struct Trades<'a> {
    pub key: u64,
    pub pairs: &'a [[u32; 2]],
}

impl Trades<'_> {
    pub fn run(&self, context: Context, rows: &mut BitRows, trader: &mut impl RowTrader) {
        let level = context.level;
        // With a constant width, the loops over a short row unroll.
        match (context.threads, rows.width()) {
            (2.., _) => self.run_side_by_side(level, rows, trader.clone()),
            (_, 1) => dispatch!(level, simd => self.run_in_turn(simd, rows, 1, trader)),
            (_, 2) => dispatch!(level, simd => self.run_in_turn(simd, rows, 2, trader)),
            (_, 3) => dispatch!(level, simd => self.run_in_turn(simd, rows, 3, trader)),
            (_, 4) => dispatch!(level, simd => self.run_in_turn(simd, rows, 4, trader)),
            (_, width) => dispatch!(level, simd => self.run_in_turn(simd, rows, width, trader)),
        }
    }

    #[inline(always)]
    fn run_in_turn<S: Simd>(
        &self,
        simd: S,
        rows: &mut BitRows,
        width: usize,
        trader: &mut impl RowTrader,
    ) {
        let (stride, words) = (rows.stride(), rows.words_mut());
        for (unit, pairs) in self.pairs.chunks(UNIT_PAIRS).enumerate() {
            let mut random = Random::branch(self.key, unit);
            for (index, &pair) in pairs.iter().enumerate() {
                // The first of a pair comes in order, but its partner from anywhere.
                if let (5.., Some(&[_, next])) = (width, pairs.get(index + 2)) {
                    prefetch_words(words.as_ptr().wrapping_add(next as usize * stride), width);
                }
                self.look_ahead(unit * UNIT_PAIRS + index, trader);
                trader.trade(simd, pair, two_rows(words, stride, width, pair), &mut random);
            }
        }
    }

    fn run_side_by_side(&self, level: Level, rows: &mut BitRows, trader: impl RowTrader) {
        let (stride, width) = (rows.stride(), rows.width());
        let mut rows: Vec<_> = rows.words_mut().chunks_mut(stride).collect();
        let mut lend = |node: u32| &mut take(&mut rows[node as usize])[..width];
        let mut lent: Vec<_> = self.pairs.iter().map(|pair| pair.map(&mut lend)).collect();
        let units = lent.par_chunks_mut(UNIT_PAIRS).enumerate();
        units.for_each_with(trader, |trader, (unit, trades)| {
            let mut random = Random::branch(self.key, unit);
            dispatch!(level, simd => for index in 0..trades.len() {
                if let Some([_, next]) = trades.get(index + 2) {
                    prefetch_words(next.as_ptr(), width);
                }
                let (number, [a, b]) = (unit * UNIT_PAIRS + index, &mut trades[index]);
                self.look_ahead(number, trader);
                trader.trade(simd, self.pairs[number], [a, b], &mut random);
            });
        });
    }

    #[inline(always)]
    fn look_ahead(&self, number: usize, trader: &impl RowTrader) {
        if let Some(&[soon, .., later]) = self.pairs.get(number + 2..number + 5) {
            trader.look_ahead(soon, later);
        }
    }
}

/// Trades in turn, and tells each neighbour that moves, so that later trades see earlier ones.
#[inline(always)]
fn trade_mirrored<S: Simd>(
    simd: S,
    rows: &mut BitRows,
    pairs: &[[u32; 2]],
    random: &mut Random,
    deal: &mut Deal,
    moved: &mut [u64],
) {
    let (stride, width, words) = (rows.stride(), rows.width(), rows.words_mut());
    for &pair in pairs {
        let [a, b] = two_rows(words, stride, width, pair);
        moved.copy_from_slice(a);
        trade(simd, [a, b], Some(pair), random, deal);
        moved.iter_mut().zip(a).for_each(|(before, after)| *before ^= *after);
        for (word, &(mut bits)) in moved.iter().enumerate() {
            while bits != 0 {
                let row = &mut words[(64 * word + bits.trailing_zeros() as usize) * stride..];
                pair.iter().for_each(|&node| row[node as usize / 64] ^= 1 << (node % 64));
                bits &= bits - 1;
            }
        }
    }
}

/// The rows of two nodes, the lower first.
#[inline(always)]
fn two_rows(words: &mut [u64], stride: usize, width: usize, [a, b]: [u32; 2]) -> [&mut [u64]; 2] {
    let (before, after) = words.split_at_mut(b as usize * stride);
    [&mut before[a as usize * stride..][..width], &mut after[..width]]
}

/// Trades two rows. If their nodes are also columns, `traders` names them, and they are not dealt.
#[inline(always)]
fn trade<S: Simd>(
    simd: S,
    [a, b]: [&mut [u64]; 2],
    traders: Option<[u32; 2]>,
    random: &mut Random,
    deal: &mut Deal,
) {
    // A passing loop makes an edge between the traders look like a shared neighbour.
    let place = |node: u32| (node as usize / 64, 1 << (node % 64));
    if let Some([(word_a, bit_a), (word_b, bit_b)]) = traders.map(|nodes| nodes.map(place)) {
        a[word_a] |= b[word_a] & bit_a;
        b[word_b] |= a[word_b] & bit_b;
    }

    let [dealt, share] = unshared(a, b);
    if dealt <= 64 {
        let mut bits = deal_word(simd, random, dealt, share);
        for (a, b) in a.iter_mut().zip(b.iter_mut()) {
            bits = bits.wrapping_shr(hand_out(simd, bits, a, b));
        }
    } else {
        let mut hand = deal.draw(simd, random, dealt, share);
        for (a, b) in a.iter_mut().zip(b.iter_mut()) {
            hand.skip(hand_out(simd, hand.peek(), a, b));
        }
    }

    if let Some([(word_a, bit_a), (word_b, bit_b)]) = traders.map(|nodes| nodes.map(place)) {
        a[word_a] &= !bit_a;
        b[word_b] &= !bit_b;
    }
}

/// The neighbours that only one of two rows has, and those among them of the first.
#[inline(always)]
pub(super) fn unshared(a: &[u64], b: &[u64]) -> [u32; 2] {
    let (mut dealt, mut share) = (0, 0);
    for (a, b) in a.iter().zip(b) {
        dealt += u64::from((a ^ b).count_ones());
        share += u64::from((a & !b).count_ones());
    }
    [dealt as u32, share as u32]
}

/// Gives each unshared neighbour to `a` if its bit is set, else to `b`. Returns the bits used.
#[inline(always)]
pub(super) fn hand_out<S: Simd>(simd: S, bits: u64, a: &mut u64, b: &mut u64) -> u32 {
    let unshared = *a ^ *b;
    *a = (*a & *b) | deposit(simd, bits, unshared);
    *b = *a ^ unshared;
    unshared.count_ones()
}
