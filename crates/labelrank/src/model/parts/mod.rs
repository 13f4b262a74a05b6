//! `auto` on a table that no one machine holds.
//!
//! Rows are dealt at random into a few parts. One of them, with the levels of all, fixes the encoding.
//! Each is then fitted alone, and the model is the mean of those fits. All other rows correct it.

mod rest;

pub use self::rest::{Residuals, corrected, outline, recalibrated, residuals, sums};
use super::{Model, TieForest};
use crate::base::{Error, Result, Runtime, memory};
use crate::data::{Column, Dataset, Features};
use crate::features::{Encoding, Prepared, Recipe, prepare};
use crate::fit::{Member, Part, guide, tune};
use crate::methods::{Method, Options};

/// The trees that a forest keeps at least, when the parts share them out.
const MIN_TREES: usize = 25;
/// A forest grows with its rows and its trees, and must pass between workers. So a part of more
/// rows than this has as few trees as if it were several.
const ROWS_PER_SHARE: usize = 20_000;

/// A model of no use but for its encoding and its options. `levels` is empty, or has for each
/// column the levels of a category in the whole table.
pub fn plan(
    data: &Dataset,
    levels: &[Vec<String>],
    options: &Options,
    runtime: &Runtime,
) -> Result<Model> {
    options.check()?;
    if options.method != Method::Auto {
        return Err(Error::option("method", "must be auto for a fit in parts"));
    }
    runtime.install(|| {
        let data = &*data.dealt()?;
        let rows = memory::collect(0..data.n_rows())?;
        let mut prepared =
            prepare(data, (data.observations(), None), rows, &options.recipe(data)?, None)?;
        if !levels.is_empty() {
            let recipe = options.recipe(data)?;
            let encoding = with_levels(data, &prepared, levels, &recipe)?;
            prepared = prepare(
                data,
                (data.observations(), None),
                prepared.rows,
                &recipe,
                Some(&encoding),
            )?;
        }
        prepared.training.outcomes = None;
        let blind = Options::new(Method::Constant);
        let members = vec![Member { weight: 1.0, options: blind.clone() }];
        Ok(Model {
            options: options.clone(),
            ..Model::of_members(data, prepared, &blind, members, runtime)?
        })
    })
}

/// The encoding of the rows and of copies of some, which have the levels that they lack.
fn with_levels(
    data: &Dataset,
    prepared: &Prepared,
    levels: &[Vec<String>],
    recipe: &Recipe,
) -> Result<Encoding> {
    let (own, n_rows) = (&prepared.training.encoding, prepared.rows.len());
    let lacking = |(column, all): (&Column, &Vec<String>)| {
        let known = std::collections::HashSet::<&String>::from_iter(column.levels());
        Vec::from_iter(all.iter().filter(|level| !known.contains(level)).cloned())
    };
    let new = Vec::from_iter(own.columns().iter().zip(levels).map(lacking));
    let n_copies = new.iter().map(Vec::len).max().unwrap_or(0);
    let copied = data
        .features()
        .select(&Vec::from_iter(prepared.rows.iter().copied().cycle().take(n_rows + n_copies)));
    let (mut columns, mut values) = (copied.columns().to_vec(), memory::copy(copied.values())?);
    for (at, new) in new.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
        let mut all = columns[at].levels().to_vec();
        let mut codes =
            std::collections::HashMap::<String, usize>::from_iter(all.iter().cloned().zip(0..));
        for (row, level) in (n_rows..).zip(new) {
            let code = codes.entry(level).or_insert_with_key(|level| {
                all.push(level.clone());
                all.len() - 1
            });
            values[row * columns.len() + at] = *code as f64;
        }
        columns[at] = Column::category(columns[at].name(), all);
    }
    let mut features = Features::new(columns, copied.n_rows(), values)?;
    if let Some(offers) = copied.offers() {
        features = features.with_offers(offers.clone())?;
    }
    let rows = memory::collect(0..features.n_rows())?;
    let mut encoding =
        Encoding::by_recipe(&features, &rows, own.layout.clone(), recipe, data.labels().count())?.0;
    encoding.descriptions.clone_from(&own.descriptions);
    Ok(encoding)
}

/// Fits one of `n_parts`, beside which there may be a `rest`. The first part also learns ties and,
/// unless the rest will, the calibration.
pub fn fit_part(
    plan: &Model,
    data: &Dataset,
    (index, n_parts, has_rest): (usize, usize, bool),
    runtime: &Runtime,
) -> Result<Model> {
    let mut options = plan.options.clone();
    options.seed = options.seed.wrapping_add(index as u64);
    runtime.install(|| {
        let data = &*data.dealt()?;
        let (rows, recipe) = (memory::collect(0..data.n_rows())?, options.recipe(data)?);
        let mut prepared =
            prepare(data, (data.observations(), None), rows, &recipe, Some(&plan.encoding))?;
        if index > 0 || has_rest {
            (options.confidence, options.assume) = (None, None);
        }
        guide(&mut prepared, options.seed, runtime)?;
        let mut members = tune(&prepared.training, &options, runtime)?;
        let n_shares = n_parts.max(prepared.rows.len().div_ceil(ROWS_PER_SHARE));
        for forest in members.iter_mut().filter(|it| it.options.method == Method::Forest) {
            forest.options.trees =
                forest.options.trees.map(|count| (count / n_shares).max(MIN_TREES));
        }
        // A part's own forest cannot be asked about ties once it is inside the blend.
        let asked = if n_parts == 1 && !has_rest {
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

/// The mean of the parts' fits, each by its rows. The whole table has `n_all` usable ones.
pub fn merge(plan: &Model, parts: &[&Model], n_all: usize) -> Result<Model> {
    let Some(&first) = parts.first() else {
        return Err(Error::Data("there is no part to merge".into()));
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
    Ok(Model {
        ranker,
        members,
        options: plan.options.clone(),
        n_rows: n_all,
        source_rows: Vec::new(),
        ids: Vec::new(),
        ..first.clone()
    })
}
