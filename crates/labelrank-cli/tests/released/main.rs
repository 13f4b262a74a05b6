//! The Rust API of each release, as code that compiles only while that API holds.

#![allow(warnings, clippy::all)]

#[rustfmt::skip]
mod v0_1_0;
#[rustfmt::skip]
mod v0_2_0;

const _: fn([&'static str; 2]) -> u8 = labelrank_cli::run;
