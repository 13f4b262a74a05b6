//! Guesses for a table with a row for each case and label.

use super::sample::{Column, Sample};
use crate::options::ReadOptions;

/// Words in the names of columns.
pub(super) const CHOSEN: &str = "choice chosen choose chose selected picked";
pub(super) const LOW_IS_GOOD: &str =
    "time times runtime walltime duration seconds secs ms error rmse mse mae loss cost latency par";
pub(super) const RANK: &str = "rank ranks ranking place position";
pub(super) const HIGH_IS_GOOD: &str =
    "yield score scores quality accuracy reward rating conversion";
const STATUS: &str = "status runstatus found solved success ok";
const LABEL: &str = "label alt alternative item option solver algorithm model variety mode";
/// The share of rows whose key must be their own, since a few may be replicates.
const MOST: f64 = 0.9;
const MAX_KEYS: usize = 12;

/// A column of 0 and 1, with one 1 for each id.
pub(super) fn choices(sample: &Sample, mut found: ReadOptions) -> Option<ReadOptions> {
    let chosen = sample.called(CHOSEN).filter(|it| it.levels.len() == 2)?;
    let is_yes = |cell: &String| ["1", "true", "yes"].contains(&cell.to_lowercase().as_str());
    let yes = chosen.levels.iter().position(is_yes)?;
    let has_one_choice = |id: &&Column| {
        let mut counts = vec![0; id.levels.len()];
        id.codes
            .iter()
            .zip(&chosen.codes)
            .for_each(|(&case, &code)| counts[case] += usize::from(code == yes));
        counts.iter().filter(|&&count| count == 1).count() as f64 > MOST * counts.len() as f64
    };
    let id = sample.columns.iter().filter(|it| it.could_be_key()).find(has_one_choice)?;
    let others = sample.columns.iter().filter(|it| it.name != chosen.name && it.name != id.name);
    let (varying, fixed): (Vec<_>, Vec<_>) = others.partition(|it| it.varies_within(id));
    let names_labels = |it: &&&Column| {
        (!it.is_numeric() || it.is_called(LABEL)) && Column::n_distinct(&[id, it]) == sample.n_rows
    };
    if let Some(label) = varying.iter().find(names_labels) {
        found.label_column = Some(label.name.clone());
        found.varying =
            varying.iter().filter(|it| it.name != label.name).map(|it| it.name.clone()).collect();
    }
    let called = |words| fixed.iter().find(|it| it.is_called(words)).map(|it| it.name.clone());
    found.group = found.group.or_else(|| called("id person respondent"));
    found.weight_column = found.weight_column.or_else(|| called("weight weights"));
    Some(ReadOptions { id: Some(id.name.clone()), choice: Some(chosen.name.clone()), ..found })
}

/// The fewest columns that tell the rows apart, though each repeats.
fn key<'a>(candidates: &[&'a Column], n_rows: usize) -> Option<Vec<&'a Column>> {
    let mut sets = Vec::from_iter((0..candidates.len()).map(|at| vec![at]));
    for _ in 2..=4 {
        let longer = |set: &Vec<usize>| {
            Vec::from_iter(
                (set[set.len() - 1] + 1..candidates.len()).map(|at| [&set[..], &[at]].concat()),
            )
        };
        sets = sets.iter().flat_map(longer).collect();
        let keys = sets.iter().map(|set| Vec::from_iter(set.iter().map(|&at| candidates[at])));
        let room =
            |key: &Vec<&Column>| key.iter().map(|it| it.levels.len() as f64).product::<f64>();
        let least = MOST * n_rows as f64;
        if let Some(key) =
            keys.filter(|key| room(key) > least).find(|key| Column::n_distinct(key) as f64 > least)
        {
            return Some(key);
        }
    }
    None
}

/// A column of ranks or scores, beside those of the case and the label.
pub(super) fn outcomes(sample: &Sample, mut found: ReadOptions) -> Option<ReadOptions> {
    let could_name = |it: &&Column| {
        it.could_be_key()
            && !it.is_called(STATUS)
            && !it.is_prose()
            && (!it.is_numeric() || it.is_called("id case instance request"))
    };
    let repeating =
        sample.columns.iter().filter(could_name).filter(|it| 2 * it.levels.len() <= sample.n_rows);
    let of_log = || {
        let label = sample
            .called(LABEL)
            .filter(|it| !it.is_numeric() && 2 * it.levels.len() <= sample.n_rows)?;
        Some(vec![sample.id()?, label])
    };
    let mut labels =
        of_log().or_else(|| key(&Vec::from_iter(repeating.take(MAX_KEYS)), sample.n_rows))?;
    let id = (0..labels.len())
        .max_by_key(|&at| (!labels[at].is_called(LABEL), labels[at].levels.len()))?;
    let (id, is_log) = (labels.remove(id), of_log().is_some());
    let own =
        sample.columns.iter().filter(|it| (is_log || it.varies_within(id)) && it.name != id.name);
    let numbers = own.clone().filter(|it| it.is_numeric() && !it.is_called(STATUS));
    let called = |words| numbers.clone().find(|it| it.is_called(words));
    if let Some(ranks) = called(RANK) {
        found.ranks = vec![ranks.name.clone()];
        // A farm has a ranking for each trait.
        if let Some(at) =
            labels.iter().position(|it| !it.is_called(LABEL)).filter(|_| labels.len() > 1)
        {
            found.id = Some(format!("{},{}", id.name, labels.remove(at).name));
        }
    } else {
        let last = || numbers.clone().next_back().filter(|_| !is_log);
        let scores = called(HIGH_IS_GOOD).or_else(|| called(LOW_IS_GOOD)).or_else(last)?;
        found.scores = vec![scores.name.clone()];
        found.lower_is_better |= scores.is_called(LOW_IS_GOOD);
        found.status = found
            .status
            .or_else(|| own.clone().find(|it| it.is_called(STATUS)).map(|it| it.name.clone()));
        found.propensity =
            found.propensity.or_else(|| called("propensity").map(|it| it.name.clone()));
    }
    found.id = found.id.or_else(|| Some(id.name.clone()));
    found.label_column = found
        .label_column
        .or_else(|| Some(Vec::from_iter(labels.iter().map(|it| it.name.as_str())).join(",")));
    Some(found)
}
