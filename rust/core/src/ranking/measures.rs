//! The classic similarities of two nodes with `a` and `b` of `n` possible neighbours, `c` shared.
//!
//! Each ratio is one division of whole numbers, so that pairs with equal ratios tie exactly.

use fearless_simd::{Level, dispatch};

use crate::count::{Ordered, Row};
use crate::graph::Graph;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Cooccurrence,
    Jaccard,
    Cosine,
    Pearson,
    Lift,
    /// Minus the natural logarithm of the chance to share at least as many.
    Hypergeometric,
    AdamicAdar,
    ResourceAllocation,
}

/// A measure, ready for one graph.
pub(super) struct Scale {
    measure: Measure,
    n: f64,
    degrees: Vec<f64>,
    /// The weight of each right node, or the logarithm of each factorial, if the measure needs it.
    table: Vec<f64>,
}

impl Scale {
    pub fn new(measure: Measure, graph: &Graph) -> Self {
        // A neighbour of degree 1 is never shared.
        let far_degrees = graph.right().degrees().map(|degree| f64::from(degree.max(2)));
        let table = match measure {
            Measure::AdamicAdar => far_degrees.map(|degree| degree.ln().recip()).collect(),
            Measure::ResourceAllocation => far_degrees.map(f64::recip).collect(),
            Measure::Hypergeometric => {
                (0..=graph.right().len()).map(|k| libm::lgamma(k as f64 + 1.0)).collect()
            }
            _ => Vec::new(),
        };
        let degrees = graph.left().degrees().map(f64::from).collect();
        Self { measure, n: graph.right().len() as f64, degrees, table }
    }

    fn is_weighted(&self) -> bool {
        matches!(self.measure, Measure::AdamicAdar | Measure::ResourceAllocation)
    }

    pub fn of_pair(&self, graph: &Graph, nodes: [u32; 2], count: u32) -> f64 {
        if count > 0 && self.is_weighted() {
            // In the order of `of_row`, so that the sums agree to the last bit.
            let [long, short] =
                [nodes[0].min(nodes[1]), nodes[0].max(nodes[1])].map(|n| graph.left().of(n));
            let shared = short.iter().filter(|neighbor| long.binary_search(neighbor).is_ok());
            return shared.map(|&neighbor| self.table[neighbor as usize]).sum();
        }
        let [a, b] = nodes.map(|node| self.degrees[node as usize]);
        self.of_counts(self.measure, a, b, f64::from(count))
    }

    /// The same as if they shared nothing but their `count` giants.
    pub fn of_giants(&self, input: &Ordered, nodes: [u32; 2], count: u32) -> f64 {
        if self.is_weighted() {
            return input.giants.shared(nodes).map(|giant| self.table[giant]).sum();
        }
        self.of_pair(&input.graph, nodes, count)
    }

    /// Appends the score of each partner in `row`. `sums` is all zero before and after.
    pub fn of_row(
        &self,
        level: Level,
        input: &Ordered,
        node: u32,
        row: Row,
        sums: &mut Vec<f64>,
        scores: &mut Vec<f64>,
    ) {
        if self.is_weighted() {
            let end = row.partners.iter().max().map_or(0, |last| last + 1);
            sums.resize(self.degrees.len(), 0.0);
            let (graph, giants) = (&input.graph, input.giants.of(node));
            for &partner in row.partners.iter().take_while(|_| giants > 0) {
                sums[partner as usize] = self.of_giants(input, [node, partner], 0);
            }
            for &neighbor in &graph.left().of(node)[giants..] {
                let (weight, partners) =
                    (self.table[neighbor as usize], graph.right().of(neighbor));
                for &partner in partners.iter().take_while(|&&partner| partner < end) {
                    sums[partner as usize] += weight;
                }
            }
            return scores
                .extend(row.partners.iter().map(|&at| std::mem::take(&mut sums[at as usize])));
        }
        scores.extend(row.partners.iter().map(|&partner| self.degrees[partner as usize]));
        let (a, counts) = (self.degrees[node as usize], row.counts);
        // With a constant measure, the loop uses vectors.
        dispatch!(level, _ => match self.measure {
            Measure::Jaccard => self.in_place(Measure::Jaccard, a, counts, scores),
            Measure::Cosine => self.in_place(Measure::Cosine, a, counts, scores),
            measure => self.in_place(measure, a, counts, scores),
        });
    }

    /// Turns the degrees of partners into their scores.
    #[inline(always)]
    fn in_place(&self, measure: Measure, a: f64, counts: &[u32], degrees: &mut [f64]) {
        for (b, &count) in degrees.iter_mut().zip(counts) {
            *b = self.of_counts(measure, a, *b, f64::from(count));
        }
    }

    /// A divisor of 0 comes with a dividend of 0, and the score is then 0.
    #[inline(always)]
    fn of_counts(&self, measure: Measure, a: f64, b: f64, c: f64) -> f64 {
        let n = self.n;
        match measure {
            Measure::Cooccurrence | Measure::AdamicAdar | Measure::ResourceAllocation => c,
            Measure::Jaccard => c / (a + b - c).max(1.0),
            Measure::Cosine => (c * c / (a * b).max(1.0)).sqrt(),
            Measure::Lift => c * n / (a * b).max(1.0),
            Measure::Pearson => {
                let (excess, spread) = (c * n - a * b, (a * (n - a)) * (b * (n - b)));
                (excess * excess / spread.max(1.0)).sqrt().copysign(excess)
            }
            Measure::Hypergeometric => self.surprise(a.max(b), a.min(b), c),
        }
    }

    /// Sums whichever tail falls away from `c`, each term from the one before.
    fn surprise(&self, a: f64, b: f64, c: f64) -> f64 {
        let outside = self.n - a - b;
        if c <= (-outside).max(0.0) {
            return 0.0;
        }
        let ln_choose = |n: f64, k: f64| {
            self.table[n as usize] - self.table[k as usize] - self.table[(n - k) as usize]
        };
        let ln_chance =
            |x: f64| ln_choose(a, x) + ln_choose(self.n - a, b - x) - ln_choose(self.n, b);
        let rise = |x: f64| (a - x) * (b - x) / ((x + 1.0) * (outside + x + 1.0));
        let series = |ratio: &dyn Fn(f64) -> f64| {
            let (mut sum, mut term, mut step) = (0.0, 1.0, 0.0);
            while term > sum * f64::EPSILON {
                (sum, term, step) = (sum + term, term * ratio(step), step + 1.0);
            }
            sum
        };
        if c * self.n > a * b {
            -(ln_chance(c) + series(&|step| rise(c + step)).ln())
        } else {
            -(-ln_chance(c - 1.0).exp() * series(&|step| rise(c - 2.0 - step).recip())).ln_1p()
        }
    }
}
