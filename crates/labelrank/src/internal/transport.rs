//! Observations as bytes, to pass between processes.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::data::Observations;

/// The bytes are not checked on reading, so they must be as they were written.
#[derive(BorshSerialize, BorshDeserialize)]
pub struct Packed(
    #[borsh(serialize_with = "Observations::write", deserialize_with = "Observations::read")]
    pub  Observations,
);
