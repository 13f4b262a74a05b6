//! `auto` on a table that no one machine holds.
//!
//! The rows are dealt at random into a few parts. One of them fixes the encoding; each is then
//! fitted alone, and the model is the mean of those fits.

use super::{Model, TieForest};
use crate::base::{Error, Result, Runtime, memory};
use crate::data::Dataset;
use crate::features::prepare;
use crate::fit::{Member, Part, tune};
use crate::methods::{Method, Options};

/// The trees that a forest keeps at least, when the parts share them out.
const MIN_TREES: usize = 25;

/// A model of no use but for its encoding and its options.
pub fn plan(data: &Dataset, options: &Options, runtime: &Runtime) -> Result<Model> {
    options.check()?;
    if options.method != Method::Auto {
        return Err(Error::option("method", "must be auto for a fit in parts"));
    }
    runtime.install(|| {
        let data = &*data.dealt()?;
        let rows = memory::collect(0..data.n_rows())?;
        let mut prepared =
            prepare(data, (data.observations(), None), rows, &options.recipe(data)?, None)?;
        prepared.training.outcomes = None;
        let blind = Options::new(Method::Constant);
        let members = vec![Member { weight: 1.0, options: blind.clone() }];
        Ok(Model {
            options: options.clone(),
            ..Model::of_members(data, prepared, &blind, members, runtime)?
        })
    })
}

/// Fits one of `n_parts`. The first also learns what the others leave out: calibration, costs and ties.
pub fn fit_part(
    plan: &Model,
    data: &Dataset,
    index: usize,
    n_parts: usize,
    runtime: &Runtime,
) -> Result<Model> {
    let mut options = plan.options.clone();
    options.seed = options.seed.wrapping_add(index as u64);
    runtime.install(|| {
        let data = &*data.dealt()?;
        let (rows, recipe) = (memory::collect(0..data.n_rows())?, options.recipe(data)?);
        let mut prepared =
            prepare(data, (data.observations(), None), rows, &recipe, Some(&plan.encoding))?;
        if index > 0 {
            (options.confidence, options.assume) = (None, None);
            prepared.training.outcomes.iter_mut().for_each(|measured| measured.costs = None);
        }
        let mut members = tune(&prepared.training, &options, runtime)?;
        for forest in members.iter_mut().filter(|it| it.options.method == Method::Forest) {
            forest.options.trees =
                forest.options.trees.map(|count| (count / n_parts).max(MIN_TREES));
        }
        // A part's own forest cannot be asked about ties once it is inside the blend.
        let asked = if n_parts == 1 {
            &members[..]
        } else {
            &[Member { weight: 1.0, options: options.clone() }]
        };
        let tie_forest =
            if index == 0 { TieForest::fit(&prepared.training, asked, runtime)? } else { None };
        let model = Model::of_members(data, prepared, &options, members, runtime)?;
        Ok(Model { tie_forest, metadata: plan.metadata.clone(), ..model })
    })
}

/// The mean of the parts' fits, each by its rows.
pub fn merge(parts: &[&Model]) -> Result<Model> {
    let first = match parts {
        [] => return Err(Error::Data("there is no part to merge".into())),
        [only] => return Ok(Model::clone(only)),
        [first, ..] => *first,
    };
    let n_rows: usize = parts.iter().map(|part| part.n_rows).sum();
    let options = Options { confidence: None, assume: None, ..first.options.clone() }
        .objective(first.objective());
    let weight = |part: &Model| part.n_rows as f64 / n_rows as f64;
    let members = Vec::from_iter(
        parts.iter().map(|part| Member { weight: weight(part), options: options.clone() }),
    );
    let ranker = Part::merge(&Vec::from_iter(
        parts.iter().map(|it| (&it.ranker, &it.members[..], it.n_rows)),
    ));
    Ok(Model { ranker, members, n_rows, source_rows: Vec::new(), ids: Vec::new(), ..first.clone() })
}
