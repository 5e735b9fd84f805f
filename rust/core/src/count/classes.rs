//! Left nodes grouped by degree.

use std::ops::Range;

/// Runs of nodes with equal degree, by falling degree.
pub(crate) struct Classes {
    degrees: Vec<u32>,
    starts: Vec<u32>,
    class_of: Vec<u32>,
}

impl Classes {
    /// Groups nodes whose degrees fall.
    pub fn new(node_degrees: impl Iterator<Item = u32>) -> Self {
        let (mut degrees, mut starts, mut class_of) = (Vec::new(), Vec::new(), Vec::new());
        for degree in node_degrees {
            if degrees.last() != Some(&degree) {
                degrees.push(degree);
                starts.push(class_of.len() as u32);
            }
            class_of.push(degrees.len() as u32 - 1);
        }
        starts.push(class_of.len() as u32);
        Self { degrees, starts, class_of }
    }

    pub fn len(&self) -> usize {
        self.degrees.len()
    }

    pub fn degrees(&self) -> &[u32] {
        &self.degrees
    }

    pub fn nodes(&self, class: usize) -> Range<u32> {
        self.starts[class]..self.starts[class + 1]
    }

    /// The class of each node.
    pub fn of_nodes(&self) -> &[u32] {
        &self.class_of
    }

    pub fn of(&self, node: u32) -> usize {
        self.class_of[node as usize] as usize
    }

    /// The number of node pairs in the pool of two classes.
    pub fn pairs(&self, a: usize, b: usize) -> u64 {
        let (in_a, in_b) = (self.nodes(a).len() as u64, self.nodes(b).len() as u64);
        if a == b { in_a * (in_a - 1) / 2 } else { in_a * in_b }
    }
}
