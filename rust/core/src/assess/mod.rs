//! Link assessment of the left side or of an undirected graph, pooled by degrees.
//!
//! A pair's null distribution depends on its two degrees alone. So nodes of one degree form a
//! *class*, every two classes a *pool*, and the pairs of a pool with one observed co-occurrence a
//! *cell*. [`Observed`] finds the cells of the input, and [`Sampler`] counts how many draws fall
//! below, on and above each cell.
//!
//! Classes are numbered by falling degree. The pool of classes `a >= b` is number
//! `a (a + 1) / 2 + b`. Cells are numbered pool by pool, by rising count, and each pool's first
//! cell is that of count 0.

mod cells;
mod inbox;
mod observed;
mod queries;
mod sampler;
mod tally;

pub use cells::Cells;
pub use observed::Observed;
pub use queries::{LEFT_OUT, Pair};
pub use sampler::{Sampler, Schedule};
pub use tally::{Count, Totals};
