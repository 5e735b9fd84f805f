//! Right nodes so large that their wedges would outweigh all other work.
//!
//! A customer who bought everything makes every two products co-occur. But left nodes of one degree
//! with the same giants form a *cohort*, and a node ties with all members of a cohort with which it
//! shares nothing else. So a row walks only the other wedges, and lists as few ties as are wanted.

use super::{Classes, Row};
use crate::graph::{Graph, Lists};
use crate::simd::set_bits;

const LEAST_DEGREE: usize = 1024;
/// Each giant may double the cohorts, and a cohort costs a row as much as several wedges.
const WEDGES_A_COHORT: usize = 16;

/// The first few right nodes of a graph that is numbered by falling degree.
pub(crate) struct Giants {
    len: u32,
    /// For each left node, a bit for each of its giants.
    masks: Vec<u8>,
    /// The members of each cohort, whose number is their class, followed by their mask.
    members: Lists,
    /// The cohorts with a giant and a member.
    cohorts: Vec<u32>,
}

/// Some partners of a node that have the same degree, the same giants and no other share in it.
#[derive(Clone, Copy)]
pub(crate) struct Ties {
    /// One of that cohort.
    pub partner: u32,
    pub count: u32,
    pub pairs: u64,
}

/// The memory that completing a row needs.
#[derive(Default)]
pub(super) struct Roll {
    partners: Vec<u32>,
    counts: Vec<u32>,
    unlisted: Vec<Ties>,
    /// By node and by cohort. Both are blank between rows.
    is_walked: Vec<bool>,
    walked: Vec<u32>,
}

impl Giants {
    pub fn new(graph: &Graph, classes: &Classes) -> Self {
        let is_giant = |&(giant, degree): &(usize, u32)| {
            degree as usize >= LEAST_DEGREE.max(WEDGES_A_COHORT * (classes.len() << giant))
        };
        let degrees = graph.right().degrees().take(u8::BITS as usize);
        let len = degrees.enumerate().take_while(is_giant).count() as u32;
        let mut masks = vec![0; graph.left().len()];
        for giant in 0..len {
            graph.right().of(giant).iter().for_each(|&node| masks[node as usize] |= 1 << giant);
        }
        let nodes = graph.left().nodes().take(if len > 0 { usize::MAX } else { 0 });
        let cohort_of = |node| (classes.of(node) as u32) << len | u32::from(masks[node as usize]);
        let entries = nodes.filter(|&node| masks[node as usize] != 0).map(|n| (cohort_of(n), n));
        let members = Lists::grouped(classes.len() << len, entries.clone().map(|e| e.0), entries);
        let cohorts = members.nodes().filter(|&cohort| members.degree(cohort) > 0).collect();
        Self { len, masks, members, cohorts }
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    /// About the steps that all rows spend on cohorts.
    pub fn steps(&self) -> u64 {
        (self.members.n_entries() * self.cohorts.len() * WEDGES_A_COHORT) as u64
    }

    /// The giants that two left nodes share, rising.
    #[inline(always)]
    pub fn shared(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = usize> {
        set_bits((self.masks[a as usize] & self.masks[b as usize]).into())
    }

    /// How many of a left node's first neighbours are giants.
    #[inline(always)]
    pub fn of(&self, node: u32) -> usize {
        self.masks[node as usize].count_ones() as usize
    }

    /// Adds the giants to the row that was `walked` without them, and gives the ties left out.
    ///
    /// Of each set of ties, it lists as many as `wanted` says for a partner and a count, the first.
    pub(super) fn complete<'a>(
        &self,
        classes: &Classes,
        [node, before]: [u32; 2],
        walked: Row,
        wanted: impl Fn(u32, u32) -> usize,
        roll: &'a mut Roll,
    ) -> (Row<'a>, &'a [Ties]) {
        let mask_of = |node: u32| u32::from(self.masks[node as usize]);
        let cohort_of = |node| classes.of(node) << self.len | mask_of(node) as usize;
        roll.is_walked.resize(self.masks.len(), false);
        roll.walked.resize(self.members.len(), 0);
        roll.partners.clear();
        roll.counts.clear();
        roll.unlisted.clear();
        for (partner, count) in walked.iter() {
            roll.partners.push(partner);
            roll.counts.push(count + (mask_of(node) & mask_of(partner)).count_ones());
            roll.is_walked[partner as usize] = true;
            roll.walked[cohort_of(partner)] += 1;
        }

        for &cohort in self.cohorts.iter().filter(|&cohort| cohort & mask_of(node) != 0) {
            let (mut members, count) =
                (self.members.of(cohort), (cohort & mask_of(node)).count_ones());
            let partner = members[0];
            if members[members.len() - 1] >= before {
                members = &members[..members.partition_point(|&member| member < before)];
            }
            let ties = members.len() - roll.walked[cohort as usize] as usize;
            if ties > 0 {
                let listed = wanted(partner, count).min(ties);
                let unwalked = members.iter().filter(|&&member| !roll.is_walked[member as usize]);
                roll.partners.extend(unwalked.take(listed));
                roll.counts.resize(roll.partners.len(), count);
                let pairs = (ties - listed) as u64;
                roll.unlisted.extend((pairs > 0).then_some(Ties { partner, count, pairs }));
            }
        }

        for &partner in walked.partners {
            roll.is_walked[partner as usize] = false;
            roll.walked[cohort_of(partner)] = 0;
        }
        (Row { partners: &roll.partners, counts: &roll.counts }, &roll.unlisted)
    }
}
