//! The paper's two ways of making rankings incomplete.

use rand::RngExt;

use super::DropMode;
use crate::base::{Error, Purpose, Random, Result, memory, stream};
use crate::data::{Observation, Observations, Relation, Shape, Unranked};

pub(super) fn check_share(share: f64) -> Result<()> {
    match (0.0..1.0).contains(&share) {
        true => Ok(()),
        false => Err(Error::option(
            "drop",
            format!("must be a share from 0 to below 1, such as 0.3, not {share}"),
        )),
    }
}

/// Deletes, on average, this share of each row's labels. What remains shows only its own order,
/// so no true position leaks. Under [`DropMode::Top`], a tie at the cut is kept whole.
pub fn drop_labels(
    rows: &Observations,
    share: f64,
    mode: DropMode,
    seed: u64,
) -> Result<Observations> {
    Ok(delete(rows, share, mode, stream(seed, Purpose::Deletion, 0))?.observations)
}

/// As [`drop_labels`], and for each row and label whether its score and cost go too.
pub fn drop_scores(
    rows: &Observations,
    share: f64,
    mode: DropMode,
    seed: u64,
) -> Result<(Observations, Option<Vec<bool>>)> {
    delete(rows, share, mode, stream(seed, Purpose::Deletion, 0))
        .map(|it| (it.observations, it.hidden))
}

pub(super) struct Deleted {
    /// What the rows still say.
    pub observations: Observations,
    /// For each row and label, whether its score and cost are gone too; `None` if none is.
    pub hidden: Option<Vec<bool>>,
}

pub(super) fn delete(
    rows: &Observations,
    share: f64,
    mode: DropMode,
    mut random: Random,
) -> Result<Deleted> {
    check_share(share)?;
    if share == 0.0 {
        return Ok(Deleted { observations: rows.clone(), hidden: None });
    }
    // Two ranks for each label, in vectors that may double as they grow.
    memory::require_for::<[u16; 4]>(rows.n_rows() * rows.n_labels())?;
    let mut result = Observations::empty(rows.n_labels());
    let mut hidden = memory::with_capacity(rows.n_rows() * rows.n_labels())?;
    let mut kept = vec![false; rows.n_labels()];
    for (index, row) in rows.rows().enumerate() {
        for (label, kept) in kept.iter_mut().enumerate() {
            *kept = random.random::<f64>() >= share && row.observes(label);
        }
        if mode == DropMode::Top {
            let depth = kept.iter().filter(|&&kept| kept).count();
            for (label, kept) in kept.iter_mut().enumerate() {
                *kept = row.lists(label) && usize::from(row.spans[label].lo) <= depth;
            }
        }
        // A label in the tail of a list has failed, which is known for as long as the list is whole.
        let is_whole = (0..kept.len()).all(|label| kept[label] || !row.lists(label));
        let stays = |label: usize| kept[label] || (mode == DropMode::Top && is_whole);
        hidden.extend((0..kept.len()).map(|label| !stays(label)));
        if row.classes_are_ordered() {
            push_ordered(row, &kept, mode, &mut result);
        } else {
            let stays = |a: usize, b: usize| {
                kept[a] && (kept[b] || (mode == DropMode::Top && row.beats(a, b)))
            };
            let ties = (0..kept.len())
                .flat_map(|a| (0..a).map(move |b| (a, b)))
                .filter(|&(a, b)| stays(a, b) && row.ties(a, b));
            let wins =
                row.pairs().filter(|&(a, b)| stays(a, b)).map(|(a, b)| Relation::Beats(a, b));
            let relations: Vec<Relation> =
                wins.chain(ties.map(|(a, b)| Relation::Ties(a, b))).collect();
            result
                .push_relations(&relations, Unranked::Unknown)
                .map_err(|error| Error::row(index, None, error))?;
        }
    }
    Ok(Deleted { observations: result, hidden: Some(hidden) })
}

fn push_ordered(row: Observation, kept: &[bool], mode: DropMode, result: &mut Observations) {
    let observes_all = row.n_observed() == kept.len();
    let is_top_list = match mode {
        DropMode::Top => observes_all,
        DropMode::Random => row.shape() == Shape::Top && !kept.contains(&false),
    };
    let key = |label: usize| match (kept[label], is_top_list) {
        (true, true) if !row.lists(label) => f64::NAN,
        (true, _) => row.spans[label].lo.into(),
        // Cut from a row with gaps: below the labels kept, but not below the unobserved.
        (false, false) if mode == DropMode::Top && row.observes(label) => f64::MAX,
        (false, _) => f64::NAN,
    };
    result.push_keys(key, if is_top_list { Unranked::Last } else { Unranked::Unknown });
}
