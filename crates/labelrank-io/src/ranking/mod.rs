//! Rankings as text: `Pop>Rock=Jazz`, or several chains such as `A>B, C>D`.

mod absent;
mod doubts;
mod format;
mod grammar;
mod letters;
mod list;
mod rows;
mod vocabulary;

pub use absent::check_absent;
pub(crate) use doubts::resembles;
pub use format::{format_observation, format_order, format_ties};
pub use grammar::parse_names;
use labelrank::{Labels, Observations, Unranked};
pub(crate) use list::{each_item, each_listed, json_items};
pub(crate) use rows::RankingRows;
pub(crate) use vocabulary::Vocabulary;
pub use vocabulary::{find_labels, label_order};

use crate::cell::{Missing, text};
use crate::error::Result;
use crate::notice::Notice;

/// What [`parse_rankings`] gives.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The labels as declared, or else those found: by value if all are numbers, else by name.
    pub labels: Labels,
    /// One row for each text.
    pub observations: Observations,
    /// What the user should know, such as a label that looks like a typing slip.
    pub notices: Vec<Notice>,
    /// Whether they were written as lists.
    pub(crate) are_lists: bool,
}

/// Parses rankings such as `a>b=c`. An empty text observes nothing.
///
/// ```
/// use labelrank::Unranked;
///
/// let parsed = labelrank_io::parse_rankings(["b>a", r#""x, y">a"#], None, Unranked::Unknown)?;
/// assert_eq!(parsed.labels.names(), ["a", "b", "x, y"]);
/// assert!(parsed.observations.row(0).beats(1, 0));
/// # Ok::<(), labelrank_io::Error>(())
/// ```
pub fn parse_rankings(
    texts: impl IntoIterator<Item = impl AsRef<str>>,
    labels: Option<&Labels>,
    unranked: Unranked,
) -> Result<Parsed> {
    let mut rows = RankingRows::new(Vocabulary::new(labels.map_or(&[], Labels::names))?);
    let missing = Missing::default();
    for (ranking, number) in texts.into_iter().zip(1..) {
        let ranking = text::trim(ranking.as_ref());
        rows.push_text(ranking, missing.contains(ranking), number)?;
    }
    rows.finish(unranked)
}
