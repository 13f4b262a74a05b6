//! What each part of the page shows, in the page's order.

mod comparison;

mod decisions;
mod scores;

mod curves;
mod ranks;

mod coverage;
mod effects;
mod importance;
mod known;
mod tree;

mod measures;

mod data;
mod setup;

pub use self::comparison::comparisons;
pub use self::coverage::Coverage;
pub use self::curves::{deletion, picks};
pub use self::data::Data;
pub use self::decisions::Decisions;
pub use self::effects::{EffectView, effects};
pub use self::importance::importance;
pub use self::known::{screens, tastes};
pub use self::measures::{Table, measures};
pub use self::ranks::Ranks;
pub use self::scores::scores;
pub use self::setup::Setup;
pub use self::tree::{NodeView, trees};
