//! The global curveball for a bipartite graph whose left hubs hold most edges: bit rows for the
//! hubs, and lists for the rest.
//!
//! A left node trades within its own part. Two right nodes deal out their neighbours in both parts
//! at once, which carries edges between the parts, and alone reaches every graph.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{Level, Simd};

use super::bit_chain::{BitTrader, RowTrader, Trades, hand_out, unshared};
use super::deal::Deal;
use super::hashed_trade::HashedTrader;
use super::list_chain::trade_independently;
use super::pairing::Pairing;
use super::{Context, Focus};
use crate::Result;
use crate::graph::{BitRows, Graph, Kind, Lists, Side, Transposer, inverse};
use crate::random::Random;
use crate::runner::both;

pub(super) struct MixedChain {
    /// The hubs' edges, from either side. At rest, the left has no rows.
    pub bits: [BitRows; 2],
    /// All other edges. A hub's list is empty, and a right node's changes its length.
    pub lists: [Lists; 2],
    /// A right round leaves its result in the left lists only.
    is_right_stale: bool,
    hubs: u32,
    pairings: [Pairing; 2],
    traders: Vec<HashedTrader>,
    transposer: Transposer,
    /// For each entry of the right lists, the right node that it has been dealt to.
    owners: Vec<AtomicU32>,
}

impl MixedChain {
    /// With left node `order[i]` as `i`.
    pub fn new(graph: &Graph, order: &[u32], hubs: u32, focus: Focus, level: Level) -> Self {
        assert!(graph.kind() == Kind::Bipartite, "only a bipartite graph has one side of hubs");
        let (left, n_right) = (graph.left(), graph.right().len());
        let (head, tail) = order.split_at(hubs as usize);
        let mut bits = [BitRows::zeros(head.len(), n_right), BitRows::zeros(n_right, head.len())];
        let rows =
            (0..).zip(head).flat_map(|(row, &node)| left.of(node).iter().map(move |&to| (row, to)));
        bits[0].insert(rows);
        let ([rows, columns], mut transposer) = (&mut bits, Transposer::default());
        transposer.transpose(level, 1, rows, columns);

        let entries = tail.iter().map(|&node| left.degree(node) as usize).sum();
        let mut rest = Lists::with_room(order.len(), entries);
        head.iter().for_each(|_| rest.push(&[]));
        tail.iter().for_each(|&node| rest.push(left.of(node)));
        let opposite = rest.transposed(n_right);
        Self {
            bits,
            lists: [rest, opposite],
            is_right_stale: false,
            hubs,
            pairings: Pairing::in_two_parts(graph, focus, &inverse(order), hubs),
            traders: vec![HashedTrader::new(n_right)],
            transposer,
            owners: Vec::new(),
        }
    }

    /// Frees the half of the memory that `wake` can restore.
    pub fn rest(&mut self) {
        (self.bits[0], self.owners) = (BitRows::zeros(0, 0), Vec::new());
    }

    pub fn wake(&mut self, context: Context) {
        let [left, right] = &mut self.bits;
        if left.len() < self.hubs as usize {
            *left = BitRows::zeros(self.hubs as usize, right.len());
            self.transposer.transpose(context.level, context.threads, right, left);
        }
    }

    pub fn round(&mut self, side: Side, random: &mut Random, context: Context) -> Result<()> {
        match side {
            Side::Left => self.left_round(random, context)?,
            Side::Right => self.right_round(random, context),
        }
        Ok(())
    }

    pub fn update_sides(&mut self) {
        if std::mem::take(&mut self.is_right_stale) {
            let [left, right] = &mut self.lists;
            right.regroup(left);
        }
    }

    fn left_round(&mut self, random: &mut Random, context: Context) -> Result<()> {
        let Self { bits: [rows, columns], lists: [left, right], transposer, .. } = self;
        let pairs = self.pairings[0].draw(random);
        let (of_hubs, of_rest) = pairs.split_at(pairs.partition_point(|pair| pair[0] < self.hubs));
        let trader = &mut BitTrader::new(Kind::Bipartite, columns.len());
        Trades { key: random.word(), pairs: of_hubs }.run(context, rows, trader);
        trade_independently(
            Kind::Bipartite,
            of_rest,
            random.word(),
            context,
            &mut self.traders,
            left,
        )?;

        let Context { level, threads, .. } = context;
        both(
            threads,
            || right.regroup(left),
            || transposer.transpose(level, threads, rows, columns),
        );
        self.is_right_stale = false;
        Ok(())
    }

    fn right_round(&mut self, random: &mut Random, context: Context) {
        self.update_sides();
        let Self { bits: [rows, columns], lists: [left, right], transposer, owners, .. } = self;
        let Context { level, threads, .. } = context;
        let mut pairs = &[][..];
        both(
            threads,
            || pairs = self.pairings[1].draw(random),
            || {
                owners.clear();
                right
                    .nodes()
                    .for_each(|node| owners.extend(right.span(node).map(|_| AtomicU32::new(node))));
            },
        );
        let (marks, deal) = (vec![false; left.len()], Deal::new(left.len()));
        let trader = &mut JointTrader { lists: right, owners, marks, dealt: Vec::new(), deal };
        Trades { key: random.word(), pairs }.run(context, columns, trader);

        let owners = owners.iter().map(|owner| owner.load(Relaxed));
        both(
            threads,
            || left.refill(right.all().iter().copied().zip(owners)),
            || transposer.transpose(level, threads, columns, rows),
        );
        self.is_right_stale = true;
    }
}

impl Clone for MixedChain {
    fn clone(&self) -> Self {
        Self {
            bits: self.bits.clone(),
            lists: self.lists.clone(),
            pairings: self.pairings.clone(),
            traders: self.traders.clone(),
            transposer: Transposer::default(),
            owners: Vec::new(),
            ..*self
        }
    }
}

/// Trades two right nodes: their bit rows, and with the same deal their lists.
#[derive(Clone)]
struct JointTrader<'a> {
    lists: &'a Lists,
    /// No two trades write the same one.
    owners: &'a [AtomicU32],
    /// All clear between trades.
    marks: Vec<bool>,
    /// The slots of the listed neighbours that only one of the two has.
    dealt: Vec<u32>,
    deal: Deal,
}

impl JointTrader<'_> {
    /// Clears the marks of a list, and from `dealt[at]` on lists the slots whose mark was `wanted`.
    #[inline(always)]
    fn take_marks(&mut self, slots: Range<usize>, wanted: bool, mut at: usize) -> usize {
        let (marks, dealt) = (&mut self.marks[..], &mut self.dealt[..]);
        for (slot, &neighbor) in slots.clone().zip(&self.lists.all()[slots]) {
            dealt[at] = slot as u32;
            at += usize::from(std::mem::take(&mut marks[neighbor as usize]) == wanted);
        }
        at
    }
}

impl RowTrader for JointTrader<'_> {
    #[inline(always)]
    fn look_ahead(&self, [_, soon]: [u32; 2], [_, later]: [u32; 2]) {
        self.lists.prefetch_span(later);
        let start = self.lists.span(soon).start;
        crate::simd::prefetch(self.lists.all().as_ptr().wrapping_add(start));
        crate::simd::prefetch(self.owners.as_ptr().wrapping_add(start));
    }

    #[inline(always)]
    fn trade<S: Simd>(
        &mut self,
        simd: S,
        pair: [u32; 2],
        [a, b]: [&mut [u64]; 2],
        random: &mut Random,
    ) {
        let [of_a, of_b] = pair.map(|node| self.lists.span(node));
        if self.dealt.len() < of_a.len() + of_b.len() {
            self.dealt.resize(of_a.len() + of_b.len(), 0);
        }
        self.lists.of(pair[0]).iter().for_each(|&neighbor| self.marks[neighbor as usize] = true);
        let from_b = self.take_marks(of_b, false, 0);
        let listed = self.take_marks(of_a, true, from_b);

        let [dealt, share] = unshared(a, b);
        let (dealt, share) = (dealt + listed as u32, share + (listed - from_b) as u32);
        let mut hand = self.deal.draw(simd, random, dealt, share);
        for (a, b) in a.iter_mut().zip(b.iter_mut()) {
            hand.skip(hand_out(simd, hand.peek(), a, b));
        }
        for slots in self.dealt[..listed].chunks(64) {
            let bits = hand.peek();
            for (place, &slot) in slots.iter().enumerate() {
                self.owners[slot as usize].store(pair[(!bits >> place & 1) as usize], Relaxed);
            }
            hand.skip(slots.len() as u32);
        }
    }
}
