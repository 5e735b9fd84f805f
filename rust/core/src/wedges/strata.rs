//! Which wedges are drawn. That follows from the degrees alone, so the edges may be anywhere.

use std::ops::RangeInclusive;

use super::lottery::{Lottery, Spread, pair_of};
use crate::graph::DegreeClass;
use crate::random::{Random, Stream};

/// Some draws, around the nodes with these degrees.
pub struct Bin {
    pub degrees: RangeInclusive<u32>,
    pub draws: u64,
}

/// What is equally likely to be drawn. A node with no wedge never is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Weighting {
    Wedges,
    Centres,
}

/// The draws of a bin: a lottery with a run for each of its classes.
pub struct Stratum {
    classes: Vec<DegreeClass>,
    weighting: Weighting,
    lottery: Lottery,
}

impl Stratum {
    /// One for each bin. `classes` are by falling degree.
    pub fn of_bins(
        classes: &[DegreeClass],
        bins: &[Bin],
        weighting: Weighting,
        seed: u64,
    ) -> Vec<Self> {
        let mut random = Random::new(seed, Stream::Wedges);
        bins.iter()
            .map(|bin| Self::new(classes, bin, weighting, Spread::Even, random.word()))
            .collect()
    }

    pub(super) fn new(
        classes: &[DegreeClass],
        bin: &Bin,
        weighting: Weighting,
        spread: Spread,
        key: u64,
    ) -> Self {
        let from = |least| classes.partition_point(|class| u64::from(class.degree) >= least);
        let (least, most) = (u64::from(*bin.degrees.start()), u64::from(*bin.degrees.end()));
        let classes = classes.get(from(most + 1)..from(least.max(2))).unwrap_or_default().to_vec();
        let tickets = classes.iter().map(|class| match weighting {
            Weighting::Wedges => u64::from(class.nodes) * class.wedges_each(),
            Weighting::Centres => u64::from(class.nodes),
        });
        Self { lottery: Lottery::new(tickets, bin.draws, spread, key), classes, weighting }
    }

    /// Each stratum's number, with that of each of its units in turn.
    pub fn units(strata: &[Self]) -> impl Iterator<Item = (usize, usize)> + Clone {
        let units = |(number, stratum): (usize, &Self)| {
            (0..stratum.lottery.units()).map(move |unit| (number, unit))
        };
        strata.iter().enumerate().flat_map(units)
    }

    pub(super) fn draws(&self) -> u64 {
        self.lottery.draws()
    }

    /// Appends a unit's wedges, as the rank of a centre and two places among its neighbours.
    #[inline(always)]
    pub fn draw(&self, unit: usize, wedges: &mut Vec<[u32; 3]>) {
        self.lottery.draw(unit, |run, ticket, random| {
            let class = self.classes[run];
            let (member, pair) = match self.weighting {
                Weighting::Wedges => (ticket / class.wedges_each(), ticket % class.wedges_each()),
                Weighting::Centres => (ticket, random.below_wide(class.wedges_each())),
            };
            let [a, b] = pair_of(pair, class.degree);
            wedges.push([class.first_rank + member as u32, a, b]);
        });
    }
}
