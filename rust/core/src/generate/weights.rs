//! Chung-Lu: each pair is an edge, independently, with a chance that its two weights give.
//!
//! A row drops points at random on an axis along which each column is as long as its weight. That
//! hits a column of product p with the chance 1 - exp(-p). For exactly p, the points fall a little
//! more densely and some hits are rejected, while columns of a large p get a coin each.

use std::ops::Range;

use super::Draws;
use super::axis::Axis;
use super::blocks::toss;
use crate::random::Random;

const LARGE_PRODUCT: f64 = 0.25;

/// The chance of an edge, given the product p of the weights.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Law {
    /// p, up to 1.
    Capped,
    /// 1 - exp(-p), as if edges were drawn with replacement and the repeats removed.
    Repeated,
}

/// Consecutive nodes of one weight.
struct Run {
    nodes: Range<u32>,
    weight: f64,
}

pub struct Weights {
    law: Law,
    /// Whether a row holds only the columns before it. Both then have the same runs.
    is_triangular: bool,
    rows: Vec<Run>,
    columns: Vec<Run>,
    axis: Axis,
    /// The runs of columns by falling weight.
    heaviest: Vec<u32>,
}

impl Weights {
    /// From the (nodes, weight) of each run of rows, and of each run of columns.
    pub fn new(law: Law, is_triangular: bool, sides: [Vec<(u32, f64)>; 2]) -> Self {
        let [rows, columns] = sides.map(|runs| {
            let mut end = 0;
            let run = |(nodes, weight)| {
                end += nodes;
                Run { nodes: end - nodes..end, weight }
            };
            runs.into_iter().map(run).collect::<Vec<_>>()
        });
        let axis = Axis::new(columns.iter().map(|run| run.nodes.len() as f64 * run.weight));
        let mut heaviest: Vec<_> = (0..columns.len() as u32).collect();
        heaviest
            .sort_by(|&a, &b| columns[b as usize].weight.total_cmp(&columns[a as usize].weight));
        Self { law, is_triangular, rows, columns, axis, heaviest }
    }

    pub(super) fn draw(&self, rows: &Range<u32>, random: &mut Random, draws: &mut Draws) {
        let first = self.rows.partition_point(|run| run.nodes.end <= rows.start);
        let runs = self.rows.iter().enumerate().skip(first);
        for (number, run) in runs.take_while(|(_, run)| run.nodes.start < rows.end) {
            if run.weight == 0.0 {
                continue;
            }
            let product = |column: &u32| run.weight * self.columns[*column as usize].weight;
            let (heavy, density) = match self.law {
                Law::Repeated => (&[][..], 1.0),
                Law::Capped => {
                    let n_heavy = self.heaviest.partition_point(|c| product(c) > LARGE_PRODUCT);
                    let most = self.heaviest.get(n_heavy).map_or(0.0, product).max(f64::EPSILON);
                    (&self.heaviest[..n_heavy], -libm::log1p(-most) / most)
                }
            };
            for row in run.nodes.start.max(rows.start)..run.nodes.end.min(rows.end) {
                let (columns, extent) = if self.is_triangular {
                    let before = f64::from(row - run.nodes.start) * self.columns[number].weight;
                    (row, self.axis.start(number) + before)
                } else {
                    (u32::MAX, self.axis.start(self.columns.len()))
                };
                for column in heavy {
                    let nodes = &self.columns[*column as usize].nodes;
                    toss(product(column), row, nodes.start..nodes.end.min(columns), random, draws);
                }
                self.drop_points(row, run.weight, density, extent, random, draws);
            }
        }
    }

    #[inline(always)]
    fn drop_points(
        &self,
        row: u32,
        weight: f64,
        density: f64,
        extent: f64,
        random: &mut Random,
        draws: &mut Draws,
    ) {
        let (stride, mut point, mut last) = (1.0 / (weight * density), 0.0, u32::MAX);
        loop {
            point += random.exponential() * stride;
            if point.partial_cmp(&extent).is_none_or(|order| order.is_ge()) {
                return;
            }
            let number = self.axis.run_at(point);
            let run = &self.columns[number];
            let offset = ((point - self.axis.start(number)) / run.weight) as u32;
            let column = (run.nodes.start + offset).min(run.nodes.end - 1);
            let is_new = std::mem::replace(&mut last, column) != column;
            if is_new && (self.law == Law::Repeated || keeps(weight * run.weight, density, random))
            {
                draws.push([row, column]);
            }
        }
    }
}

/// Whether to keep a hit, so that the edge has the chance `product` in all.
#[inline(always)]
fn keeps(product: f64, density: f64, random: &mut Random) -> bool {
    let draw = random.fraction();
    // A hit's chance is below `density * product`, which settles nearly every case.
    product <= LARGE_PRODUCT
        && (draw * density < 1.0 || draw * -libm::expm1(-density * product) < product)
}
