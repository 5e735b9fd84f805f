//! Runs of nodes laid end to end along a line, so that a point on it picks a node.

/// With so many guides, few points need a second step.
const GUIDES_A_RUN: usize = 4;
const LEAST_GUIDES: usize = 2048;

pub(super) struct Axis {
    /// Where each run begins, and then where the last one ends.
    bounds: Vec<f64>,
    /// For each of some equal stretches, a run that begins no later.
    guides: Vec<u32>,
    guides_a_length: f64,
}

impl Axis {
    pub fn new(lengths: impl Iterator<Item = f64>) -> Self {
        let (mut bounds, mut end) = (vec![0.0], 0.0);
        for length in lengths {
            end += length;
            bounds.push(end);
        }
        let n_guides = LEAST_GUIDES.max(GUIDES_A_RUN * bounds.len());
        let guides_a_length = if end > 0.0 { n_guides as f64 / end } else { 0.0 };
        let mut guides = Vec::with_capacity(n_guides + 1);
        for (run, end) in (0..).zip(&bounds[1..]) {
            guides.resize((end * guides_a_length) as usize + 1, run);
        }
        Self { bounds, guides, guides_a_length }
    }

    #[inline(always)]
    pub fn start(&self, run: usize) -> f64 {
        self.bounds[run]
    }

    /// The run of a point before the end.
    #[inline(always)]
    pub fn run_at(&self, point: f64) -> usize {
        let mut run = self.guides[(point * self.guides_a_length) as u32 as usize] as usize;
        run += usize::from(self.bounds[run + 1] <= point);
        while self.bounds[run + 1] <= point {
            run += 1;
        }
        run
    }
}
