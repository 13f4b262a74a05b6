//! A guess at how a bare table is laid out. It is only ever shown, for the user to check and give.

mod long;
mod sample;
mod wide;

use std::path::Path;

use self::sample::Sample;
use crate::error::Result;
use crate::options::ReadOptions;

/// The `given` options, with a target and what it needs. `None` if none is seen, or they name another.
pub fn propose(path: &Path, given: &ReadOptions) -> Result<Option<ReadOptions>> {
    if !path.is_file() {
        return Ok(None);
    }
    let sample = Sample::read(path, given)?;
    if sample.columns.iter().any(|it| it.name.eq_ignore_ascii_case(crate::options::RANKING)) {
        return Ok(None);
    }
    let layouts = [
        wide::rankings,
        wide::best_and_worst,
        wide::ranks,
        wide::order,
        long::choices,
        wide::choices,
        long::outcomes,
        wide::scores,
    ];
    let Some(mut found) = layouts.into_iter().find_map(|layout| layout(&sample, given.clone()))
    else {
        return Ok(None);
    };
    if names_target(given) && targets(given) != targets(&found) {
        return Ok(None);
    }
    if found.id.is_none() && found.label_column.is_none() {
        found.id = sample.id().map(|it| it.name.clone());
    }
    let is_target = |name: &String| found.ranking.as_ref() == Some(name);
    let texts = sample.columns.iter().filter(|it| it.is_prose() && !is_target(&it.name));
    if found.text.is_empty() {
        found.text = texts.map(|it| it.name.clone()).collect();
    }
    Ok(Some(found))
}

/// A column that names each row, if the table is a file and has one.
pub fn propose_id(path: &Path, options: &ReadOptions) -> Option<String> {
    let sample = path.is_file().then(|| Sample::read(path, options))?.ok()?;
    Some(sample.id()?.name.clone())
}

/// Whether they say where the target is.
pub fn names_target(options: &ReadOptions) -> bool {
    !targets(options).is_empty()
}

fn targets(options: &ReadOptions) -> Vec<&String> {
    let lists = [&options.ranks, &options.scores, &options.order, &options.options];
    options.ranking.iter().chain(&options.choice).chain(lists.into_iter().flatten()).collect()
}
