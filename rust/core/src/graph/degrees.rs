//! Nodes by falling degree, by counting.

/// The nodes of one degree. They take the ranks from `first_rank` on, in their own order.
#[derive(Clone, Copy)]
pub struct DegreeClass {
    pub degree: u32,
    pub nodes: u32,
    pub(crate) first_rank: u32,
}

impl DegreeClass {
    /// From each degree, falling, and its nodes.
    pub fn ranked(sizes: impl Iterator<Item = [u32; 2]>) -> Vec<Self> {
        let mut ranked = 0;
        let class = |[degree, nodes]: [u32; 2]| {
            ranked += nodes;
            Self { degree, nodes, first_rank: ranked - nodes }
        };
        sizes.map(class).collect()
    }

    /// The wedges at each of its nodes.
    pub(crate) fn wedges_each(self) -> u64 {
        u64::from(self.degree) * u64::from(self.degree.saturating_sub(1)) / 2
    }
}

/// The classes that have nodes, by falling degree.
pub(crate) fn degree_classes(degrees: impl Iterator<Item = u32> + Clone) -> Vec<DegreeClass> {
    let mut sizes = vec![0; degrees.clone().max().map_or(0, |most| most as usize + 1)];
    degrees.for_each(|degree| sizes[degree as usize] += 1);
    let filled = sizes.into_iter().enumerate().rev().filter(|&(_, nodes)| nodes > 0);
    DegreeClass::ranked(filled.map(|(degree, nodes)| [degree as u32, nodes]))
}

/// How many nodes have a degree of 2 or more. No others centre a wedge or lie on a cycle.
pub(crate) fn n_centres(classes: &[DegreeClass]) -> u32 {
    classes.iter().filter(|class| class.degree >= 2).map(|class| class.nodes).sum()
}

/// The rank of each node in turn.
pub(crate) fn ranks<I: Iterator<Item = u32>>(
    classes: &[DegreeClass],
    degrees: I,
) -> impl Iterator<Item = u32> + use<I> {
    let mut next = vec![0; classes.first().map_or(0, |class| class.degree as usize + 1)];
    classes.iter().for_each(|class| next[class.degree as usize] = class.first_rank);
    degrees.map(move |degree| {
        let rank = &mut next[degree as usize];
        std::mem::replace(rank, *rank + 1)
    })
}
