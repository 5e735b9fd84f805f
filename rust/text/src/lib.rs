//! The loops over a file's bytes that Arrow and Python are too slow for.
//!
//! What the contents mean is for the Python package to say, and its tests cover this crate.

pub mod graphml;
pub mod integers;
pub mod texts;
