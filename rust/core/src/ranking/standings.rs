//! Where some pairs stand among their rivals, which is all that an evaluation needs.
//!
//! The rivals are all pairs with a node from one of the given pairs. Those that share no neighbour
//! have one score for each degree, so they are counted by the class and never listed.

use std::sync::Mutex;

use super::Ranking;
use crate::Result;
use crate::graph::{Lists, check_nodes};
use crate::runner::{Runner, lock};

/// How many pairs score higher than one pair, and how many score the same, itself included.
pub type Standing = [u64; 2];

pub struct Standings {
    /// Among all rivals.
    pub overall: Vec<Standing>,
    /// Among the pairs of its first node, and among those of its second.
    pub local: Vec<[Standing; 2]>,
}

/// Counts of pairs on each of some falling scores, and in the gap above each.
#[derive(Clone)]
struct Ladder {
    rungs: Vec<f64>,
    pairs: Vec<Standing>,
}

impl Ladder {
    fn new(mut rungs: Vec<f64>) -> Self {
        rungs.sort_unstable_by(|a, b| b.total_cmp(a));
        rungs.dedup();
        Self { pairs: vec![[0; 2]; rungs.len()], rungs }
    }

    fn rung_at_or_below(&self, score: f64) -> usize {
        self.rungs.partition_point(|&rung| rung > score)
    }

    fn add(&mut self, score: f64, pairs: u64) {
        let at = self.rung_at_or_below(score);
        if let Some(&rung) = self.rungs.get(at) {
            self.pairs[at][usize::from(rung == score)] += pairs;
        }
    }

    /// A function from the score of a rung to its standing.
    fn standings(mut self) -> impl Fn(f64) -> Standing {
        let mut passed = 0;
        for [above, tied] in &mut self.pairs {
            *above += passed;
            passed = *above + *tied;
        }
        move |score| self.pairs[self.rung_at_or_below(score)]
    }
}

impl Ranking {
    /// `pairs` are distinct, and each has two different nodes.
    pub fn standings(&self, pairs: &[[u32; 2]], runner: &mut Runner) -> Result<Standings> {
        let (input, classes, level) = (&*self.input, &self.input.classes, runner.level());
        check_nodes(pairs.as_flattened().iter().copied(), input.callers.len())?;
        let scores: Vec<f64> = self.score(pairs, runner)?.iter().map(|pair| pair.score).collect();
        // For each node, its places among the ends of all pairs.
        let owners = pairs.as_flattened().iter().map(|&node| input.positions[node as usize]);
        let ends = Lists::grouped(input.callers.len(), owners.clone(), owners.zip(0..));
        let nodes: Vec<u32> = ends.nodes().filter(|&node| ends.degree(node) > 0).collect();
        let known_before = |end: u32| nodes.partition_point(|&node| node < end) as u64;

        let blank = Ladder::new(scores.clone());
        let ladders: Vec<_> = (0..runner.workers()).map(|_| Mutex::new(None)).collect();
        let by_node = runner.map(
            nodes.len(),
            input.counting_steps + (nodes.len() * classes.len()) as u64,
            |worker| (worker, self.desk(level)),
            |(worker, desk), unit, signal| {
                let (node, mut overall) = (nodes[unit], lock(&ladders[*worker]));
                let overall = overall.get_or_insert_with(|| blank.clone());
                let own_scores = || ends.of(node).iter().map(|&end| scores[end as usize / 2]);
                let mut local = Ladder::new(own_scores().collect());
                // By class: the partners, and those that have not counted this pair in their row.
                let partners_in = |class| {
                    let members = classes.nodes(class);
                    let all = members.len() as u64 - u64::from(members.contains(&node));
                    [
                        all,
                        all + known_before(members.start.min(node))
                            - known_before(members.end.min(node)),
                    ]
                };
                let mut unseen: Vec<_> = (0..classes.len()).map(partners_in).collect();

                let everyone = input.callers.len() as u32;
                let (row, row_scores) = self.row(desk, [node, everyone], |_, _| usize::MAX);
                for (&partner, &score) in row.partners.iter().zip(row_scores) {
                    if partner != node {
                        let is_new = u64::from(partner > node || ends.degree(partner) == 0);
                        local.add(score, 1);
                        overall.add(score, is_new);
                        let [all, new] = &mut unseen[classes.of(partner)];
                        (*all, *new) = (*all - 1, *new - is_new);
                    }
                }
                for (class, [all, new]) in unseen.into_iter().enumerate().filter(|(_, n)| n[0] > 0)
                {
                    let score = self.of_pair([node, classes.nodes(class).start], 0);
                    local.add(score, all);
                    overall.add(score, new);
                }
                signal.report(1);
                Ok(own_scores().map(local.standings()).collect::<Vec<_>>())
            },
        )?;

        let mut overall = blank;
        for part in ladders.iter().filter_map(|ladder| lock(ladder).take()) {
            let sums = overall.pairs.as_flattened_mut().iter_mut();
            sums.zip(part.pairs.as_flattened()).for_each(|(sum, more)| *sum += more);
        }
        let mut local = vec![[[0; 2]; 2]; pairs.len()];
        for (&end, standing) in ends.all().iter().zip(by_node.into_iter().flatten()) {
            local.as_flattened_mut()[end as usize] = standing;
        }
        Ok(Standings { overall: scores.into_iter().map(overall.standings()).collect(), local })
    }
}
