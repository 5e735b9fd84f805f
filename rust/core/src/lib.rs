//! The counting half of linkassess: integers in, integers out.
//!
//! [`graph`] stores a graph, [`chain`] shuffles it, and [`count`] finds co-occurrences. On those,
//! [`mixing`] traces how fast a chain forgets its start, [`randomize`] streams random graphs,
//! [`assess`] tallies the null model, and [`ranking`] finds the best pairs by any score. Beside
//! them, [`triangles`] counts exactly what [`wedges`] estimates, and [`generate`] draws graphs from
//! models, which [`distances`] helps to judge. Labels, p-values and the choice of how long to
//! run belong to the Python package.

pub mod assess;
pub mod chain;
pub mod count;
pub mod distances;
pub mod generate;
pub mod graph;
pub mod mixing;
pub mod random;
pub mod randomize;
pub mod ranking;
pub mod runner;
mod shortlist;
pub mod simd;
pub mod triangles;
pub mod wedges;

/// Why a call gave no result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("node {node} is not among the {nodes} nodes of its side")]
    NoSuchNode { node: u32, nodes: usize },
    #[error("{count} {what} are more than the limit of {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("could not start the worker threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
    #[error("the call was cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;
