//! From a data set to the training set that methods see: encoded, usable, weighted and in an order
//! of its own.

mod encoding;
mod fingerprint;
mod identity;
mod index;
mod pair_list;
mod recipe;
mod scores;
mod split;
mod training;
mod units;

pub use self::encoding::varying_name;
pub(crate) use self::encoding::{
    Coordinate, Descriptions, Encoder, Encoding, EncodingAdditions, Moments, Range,
};
pub(crate) use self::fingerprint::{Fingerprints, hash_point};
pub(crate) use self::index::{Hit, Neighbor, Queries, Search, SearchBuffers, SharedSearch, weigh};
pub(crate) use self::pair_list::PairList;
pub(crate) use self::recipe::{Levels, Recipe};
pub(crate) use self::scores::{Guide, Measured, ScoreScale, ScoreTable};
pub(crate) use self::split::{Fold, MANY_LABELS, Split};
pub(crate) use self::training::{
    Prepared, Source, Training, Usable, no_order_in, no_usable_row, prepare, relative_weight,
};
pub(crate) use self::units::{shared_cases, units};
