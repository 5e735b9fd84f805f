//! Wedge sampling: draw paths of two edges, and count those that a third edge closes.
//!
//! A `lottery` numbers the wedges and draws among them. A wedge is then a centre and two places in
//! its list of neighbours, which `neighbors` turns into nodes. Each step runs over a whole unit of
//! draws before the next begins, so cache misses overlap.

mod directed;
mod lottery;
mod neighbors;
mod strata;
mod undirected;

pub use directed::closings;
pub use strata::{Bin, Stratum, Weighting};
pub use undirected::Wedges;

/// Roughly the steps that a draw takes.
const STEPS_A_DRAW: u64 = 20;
