//! The three curveballs on neighbour lists: which trades run, and in what order.
//!
//! The trades of a global round touch different lists, so threads share them. Single trades may
//! meet the same node again, and an undirected edge belongs to two trades, so those run in turn.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use fearless_simd::{Simd, dispatch};
use zerocopy::{FromBytes, IntoBytes};

use super::hashed_trade::HashedTrader;
use super::links::Links;
use super::pairing::Pairing;
use super::sorted_trade::SortedTrader;
use super::{Context, Method, UNIT_PAIRS, lists_of, trading_first};
use crate::Result;
use crate::graph::{Graph, Kind, Lists, NOBODY, Scatterer, Side};
use crate::random::Random;
use crate::runner::side_by_side;
use crate::simd::{LANES, prefetch};

/// A thread applies its swaps after this many units, while their lists are still in the cache.
const WAVE_UNITS: usize = 256;
/// How many trades ahead a list is fetched.
const LOOKAHEAD: usize = 6;

#[derive(Clone)]
enum Traders {
    Sorted(SortedTrader),
    Hashed(HashedTrader),
    /// One for each thread that has taken part.
    Independent(Vec<HashedTrader>),
}

#[derive(Clone)]
pub(super) struct ListChain {
    kind: Kind,
    pub sides: [Lists; 2],
    links: Option<Links>,
    pairings: [Pairing; 2],
    traders: Traders,
    scatterer: Scatterer,
}

impl ListChain {
    pub fn new(graph: &Graph, method: Method) -> Self {
        let (kind, sides) = (graph.kind(), lists_of(graph));
        let is_global = matches!(method, Method::Global(..));
        let hashed = || HashedTrader::new(sides[0].len().max(sides[1].len()));
        let traders = if method == Method::SortedCurveball {
            let longest = sides.iter().flat_map(Lists::degrees).max();
            Traders::Sorted(SortedTrader::new(longest.unwrap_or(0) as usize))
        } else if is_global && kind != Kind::Undirected {
            Traders::Independent(vec![hashed()])
        } else {
            Traders::Hashed(hashed())
        };
        let pairings = match method {
            Method::Global(_, focus) => Pairing::matchings(graph, focus),
            _ => Pairing::singles(graph),
        };
        let links = (kind == Kind::Undirected).then(|| Links::new(graph.left()));
        Self { kind, sides, links, pairings, traders, scatterer: Scatterer::default() }
    }

    pub fn round(&mut self, side: Side, random: &mut Random, context: Context) -> Result<()> {
        let pairs = self.pairings[side as usize].draw(random);
        let stored = if self.links.is_some() { Side::Left } else { side };
        let (lists, other) = trading_first(&mut self.sides, stored);
        let (kind, level, links) = (self.kind, context.level, &mut self.links);
        let key = random.word();
        let waves = pairs.chunks(UNIT_PAIRS * WAVE_UNITS).map(|pairs| Trades { kind, pairs });
        let waves = waves.take_while(|_| context.signal.check().is_ok());
        match &mut self.traders {
            Traders::Sorted(trader) => {
                for trades in waves {
                    dispatch!(level, simd => trades.merge_in_turn(simd, trader, lists, links, random));
                }
            }
            Traders::Hashed(trader) => {
                for trades in waves {
                    dispatch!(level, simd => trades.swap_in_turn(simd, trader, lists, links, random));
                }
            }
            Traders::Independent(traders) => {
                trade_independently(kind, pairs, key, context, traders, lists)?
            }
        }
        context.signal.check()?;
        if links.is_none() {
            self.scatterer.transpose(context.threads, lists, other);
        }
        Ok(())
    }

    /// Frees the scratch memory of a round.
    pub fn rest(&mut self) {
        self.scatterer = Scatterer::default();
    }
}

/// Runs trades that have no node in common. `traders` has at least one.
pub(super) fn trade_independently(
    kind: Kind,
    pairs: &[[u32; 2]],
    key: u64,
    context: Context,
    traders: &mut Vec<HashedTrader>,
    lists: &mut Lists,
) -> Result<()> {
    if traders.len() < context.threads {
        traders.resize(context.threads, traders[0].clone());
    }
    let wave = UNIT_PAIRS * WAVE_UNITS * context.threads;
    for (number, pairs) in pairs.chunks(wave).enumerate() {
        context.signal.check()?;
        let stream = |unit| Random::branch(key, number * wave / UNIT_PAIRS + unit);
        Trades { kind, pairs }.swap_side_by_side(
            context,
            &mut traders[..context.threads],
            lists,
            stream,
        );
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Trades<'a> {
    kind: Kind,
    pairs: &'a [[u32; 2]],
}

impl Trades<'_> {
    /// The neighbour that each node of a pair must keep, lest the other get a loop.
    #[inline(always)]
    fn kept(self, [a, b]: [u32; 2]) -> [u32; 2] {
        if self.kind.is_one_mode() { [b, a] } else { [NOBODY; 2] }
    }

    /// Fetches the lists of a later trade than the one at `index`, and before that their bounds.
    #[inline(always)]
    fn look_ahead(self, index: usize, lists: &Lists, links: Option<&Links>) {
        if let Some(&[soon, .., later]) = self.pairs.get(index + LOOKAHEAD..=index + 2 * LOOKAHEAD)
        {
            for node in 0..2 {
                lists.prefetch_span(later[node]);
                let start = lists.span(soon[node]).start;
                for slots in [Some(lists.all()), links.map(Links::twins)].into_iter().flatten() {
                    for line in 0..if links.is_some() { 2 } else { 3 } {
                        prefetch(slots.as_ptr().wrapping_add(start + line * LANES));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn merge_in_turn<S: Simd>(
        self,
        simd: S,
        trader: &mut SortedTrader,
        lists: &mut Lists,
        links: &mut Option<Links>,
        random: &mut Random,
    ) {
        for (index, &pair) in self.pairs.iter().enumerate() {
            self.look_ahead(index, lists, links.as_ref());
            if let Some(links) = links {
                // Other trades have changed entries in place. Sorting only now spares a hub's list.
                links.hold(lists, pair);
                pair.iter().for_each(|&node| lists.of_mut(node).sort_unstable());
            }
            trader.trade(simd, lists, pair, self.kept(pair), random);
            if let Some(links) = links {
                links.restore(lists, pair);
            }
        }
    }

    #[inline(always)]
    fn swap_in_turn<S: Simd>(
        self,
        simd: S,
        trader: &mut HashedTrader,
        lists: &mut Lists,
        links: &mut Option<Links>,
        random: &mut Random,
    ) {
        // The swaps of two-sided trades wait until a node may come again, and then run in one loop.
        let mut waiting = [0u64; 64];
        for (index, &pair) in self.pairs.iter().enumerate() {
            self.look_ahead(index, lists, links.as_ref());
            let flags = pair.map(|node| (node as usize / 64 % 64, 1 << (node % 64)));
            if links.is_none() {
                if (waiting[flags[0].0] & flags[0].1) | (waiting[flags[1].0] & flags[1].1) != 0 {
                    apply(trader, lists);
                    waiting = [0; _];
                }
                flags.iter().for_each(|&(word, bit)| waiting[word] |= bit);
            }
            trader.choose(simd, lists, pair, self.kept(pair), random);
            if let Some(links) = links {
                links.swap(lists, pair, trader.take_swaps());
            }
        }
        apply(trader, lists);
    }

    fn swap_side_by_side(
        self,
        context: Context,
        traders: &mut [HashedTrader],
        lists: &mut Lists,
        stream: impl Fn(usize) -> Random + Sync,
    ) {
        let next_unit = AtomicUsize::new(0);
        side_by_side(traders, |trader| {
            dispatch!(context.level, simd => loop {
                let unit = next_unit.fetch_add(1, Relaxed);
                let Some(pairs) = self.pairs.chunks(UNIT_PAIRS).nth(unit) else { break };
                let mut random = stream(unit);
                for (index, &pair) in (unit * UNIT_PAIRS..).zip(pairs) {
                    self.look_ahead(index, lists, None);
                    trader.choose(simd, lists, pair, self.kept(pair), &mut random);
                }
            });
        });
        // No two threads touch one slot. Relaxed atomics say so safely, and cost nothing.
        let entries = <[AtomicU32]>::mut_from_bytes(lists.all_mut().as_mut_bytes());
        let entries = &*entries.expect("atomics are laid out as their integers");
        side_by_side(traders, |trader| {
            for [a, b] in trader.take_swaps() {
                let (of_a, of_b) = (entries[a].load(Relaxed), entries[b].load(Relaxed));
                entries[a].store(of_b, Relaxed);
                entries[b].store(of_a, Relaxed);
            }
        });
    }
}

#[inline(always)]
fn apply(trader: &mut HashedTrader, lists: &mut Lists) {
    let entries = lists.all_mut();
    trader.take_swaps().for_each(|[a, b]| entries.swap(a, b));
}
