//! Reports of real evaluations. The pages stay in `target/tmp/reports`, to be looked at.

mod browser;
mod content;
mod layout;
mod support;
