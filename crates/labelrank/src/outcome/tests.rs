//! Oracles for the parts.
