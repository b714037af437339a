//! Programs and scene files written for release 0.1 load, compile and draw, unchanged.

mod catalog;
mod programs;
#[rustfmt::skip]
mod readme;
mod scenes;
#[rustfmt::skip]
mod snippets;
