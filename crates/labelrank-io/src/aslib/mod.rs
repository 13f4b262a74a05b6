//! ASlib scenarios: a folder of algorithm runs, instance features and folds.

mod description;
mod steps;

use std::path::Path;

use description::Performance;
pub use steps::StepSeconds;
use steps::Steps;

use crate::cases::{Input, Part};
use crate::error::{Error, Result, refuse};
use crate::features::Repeats;
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::ranking::Vocabulary;
use crate::table::{Hints, Row, Table};
use crate::target::{
    Long, Measure, Results, Target, check_outcomes, cost_column, propensity_column,
};

const ID: &str = "instance_id";
const REPETITION: &str = "repetition";
const STATUS: &str = "runstatus";
const DESCRIPTION: &str = "description.txt";
pub const RUNS: &str = "algorithm_runs.arff";
const FEATURES: &str = "feature_values.arff";
const FOLDS: &str = "cv.arff";
const FEATURE_COSTS: &str = "feature_costs.arff";
const FEATURE_STATUS: &str = "feature_runstatus.arff";
const ALGORITHM_FEATURES: &str = "algorithm_feature_values.arff";

/// Any other folder is a table of Parquet parts.
pub fn is_scenario(path: &Path) -> bool {
    [RUNS, FEATURES, DESCRIPTION].iter().any(|file| path.join(file).exists())
}

/// A scenario that is open but not yet read.
pub struct Scenario {
    pub input: Input,
    /// The reader of its runs.
    pub target: Box<dyn Target>,
    /// With all that the scenario implies.
    pub options: ReadOptions,
    pub feature_time: FeatureTime,
}

/// What computing the features adds to the run times.
#[derive(Default)]
pub struct FeatureTime {
    pub seconds: Option<StepSeconds>,
    pub notices: Vec<Notice>,
}

pub fn open(folder: &Path, options: &ReadOptions) -> Result<Scenario> {
    require(folder, RUNS)?;
    check_outcomes(options, true)?;
    if options.status.is_some() {
        refuse!(["an ASlib scenario has its own `status`"]);
    }
    let has_other_id = options.id.as_ref().is_some_and(|id| id != ID);
    let has_layout = has_other_id || options.ranking.is_some() || options.label_column.is_some();
    if has_layout
        || options.scores.len() > 1
        || !(options.ranks.is_empty() && options.order.is_empty())
    {
        refuse!([
            "an ASlib scenario has its own layout; only `scores=MEASURE` picks another target"
        ]);
    }
    let path = folder.join(DESCRIPTION);
    let describe = || {
        let description = description::load(&path)?;
        let steps = Some(&options.feature_steps).filter(|wanted| !wanted.is_empty());
        let steps = steps.map(|wanted| Steps::choose(&description, wanted)).transpose()?;
        Ok((Performance::read(&description, options)?, steps))
    };
    let (performance, steps) = describe().map_err(|error: Error| error.in_file(path.display()))?;
    if steps.is_some() && options.features.is_some() {
        refuse!([
            "`feature_steps` picks among the scenario's own features, which `features` replaces; \
             give only one"
        ]);
    }
    let mut options = ReadOptions { id: Some(ID.to_owned()), ..options.clone() };

    let runs = part(&folder.join(RUNS), &options, Repeats::Refuse, false)?;
    let column = |name| runs.table.require(name, "in this scenario");
    (options.status, options.ok) = (Some(STATUS.to_owned()), vec!["ok".to_owned()]);
    let mut results = Results::new(performance.direction, &options, vec![Some(column(STATUS)?)]);
    (results.cutoff, results.keeps_logged) = (performance.cutoff, true);
    let target = Long::new(
        column("algorithm")?.into(),
        column(&performance.name)?,
        Vocabulary::new(&options.labels)?,
        Measure::Scores(results),
        options.unranked.unwrap_or_default(),
    )
    .with_costs(cost_column(&runs.table, &options)?)
    .with_propensities(propensity_column(&runs.table, &options)?);

    let features = features(folder, &mut options)?;
    if let Some(steps) = &steps {
        options.ignore.extend(steps.other_columns(&features.table)?);
    }
    if options.label_features.is_none() && folder.join(ALGORITHM_FEATURES).exists() {
        describe_algorithms(&folder.join(ALGORITHM_FEATURES), steps.as_ref(), &mut options)?;
    }
    let feature_time = feature_time(folder, &performance, steps.as_ref(), &options)?;
    let mut parts = vec![runs, features];
    if folder.join(FOLDS).exists() {
        parts.push(folds(&folder.join(FOLDS), &options)?);
        // Groups must stay together, which the scenario's own folds do not promise.
        if options.group.is_none() {
            options.fold_column.get_or_insert_with(|| "fold".to_owned());
        }
    }
    let input = Input { parts, is_long: true, by: None };
    Ok(Scenario { input, target: Box::new(target), options, feature_time })
}

/// Takes the algorithms' features as those of the labels, as far as the steps provide them.
fn describe_algorithms(
    path: &Path,
    steps: Option<&Steps>,
    options: &mut ReadOptions,
) -> Result<()> {
    let table = Table::open(path, options, &Hints::new([]))?;
    let names = table.header.names().iter().skip(1);
    let (used, unused): (Vec<_>, Vec<_>) = names.cloned().partition(|name| {
        name != REPETITION && steps.is_none_or(|it| it.describes_algorithms(name))
    });
    if !used.is_empty() {
        options.label_features = Some(path.to_owned());
        options.ignore.extend(unused);
    }
    Ok(())
}

/// The time of these steps for the instances in `path`: a scenario, or its table of features.
pub fn step_seconds(
    path: &Path,
    steps: &[String],
    options: &ReadOptions,
) -> Result<Option<StepSeconds>> {
    let folder = if path.ends_with(FEATURES) { path.parent().unwrap_or(path) } else { path };
    let (described, costs) = (folder.join(DESCRIPTION), folder.join(FEATURE_COSTS));
    if steps.is_empty() || !described.exists() || !costs.exists() {
        return Ok(None);
    }
    let steps = description::load(&described).and_then(|it| Steps::choose(&it, steps));
    steps.map_err(|error| error.in_file(described.display()))?.seconds(&costs, options).map(Some)
}

fn feature_time(
    folder: &Path,
    performance: &Performance,
    steps: Option<&Steps>,
    options: &ReadOptions,
) -> Result<FeatureTime> {
    let path = folder.join(FEATURE_COSTS);
    let mut time = FeatureTime::default();
    time.notices.extend(steps.and_then(Steps::notice));
    if performance.cutoff.is_none() || options.features.is_some() {
        return Ok(time);
    }
    match (steps, path.exists()) {
        (Some(steps), true) => {
            let seconds = time.seconds.insert(steps.seconds(&path, options)?);
            time.notices.extend(seconds.notice());
            if folder.join(FEATURE_STATUS).exists() {
                seconds.presolved = steps.presolved(&folder.join(FEATURE_STATUS), options)?;
            }
        }
        (Some(_), false) => time.notices.push(Notice::NoFeatureCosts),
        (None, true) => time.notices.push(Notice::FreeFeatures),
        (None, false) => {}
    }
    Ok(time)
}

/// A scenario's instances, to predict for.
pub fn open_queries(folder: &Path, options: &ReadOptions) -> Result<Input> {
    let mut options = ReadOptions { id: Some(ID.to_owned()), ..options.clone() };
    Ok(Input { parts: vec![features(folder, &mut options)?], is_long: true, by: None })
}

fn require(folder: &Path, file: &str) -> Result<()> {
    if folder.join(file).exists() {
        return Ok(());
    }
    let cause = format!("a folder is read as an ASlib scenario, but this one has no {file}");
    Err(Error::new(cause).in_file(folder.display()))
}

fn part(path: &Path, options: &ReadOptions, repeats: Repeats, has_features: bool) -> Result<Part> {
    let table = Table::open(path, options, &Hints::new([ID]))?;
    let id = Some(table.require(ID, "in this scenario")?.into());
    Ok(Part { table, id, repeats, has_features })
}

/// The folds of the cross-validation's first repetition, wherever the file lists it.
fn folds(path: &Path, options: &ReadOptions) -> Result<Part> {
    let open = || part(path, options, Repeats::KeepFirst, false);
    let (mut all, mut first) = (open()?.table, open()?);
    let Some(index) = all.find(REPETITION)? else { return Ok(first) };
    let (mut row, mut least) = (Row::default(), f64::INFINITY);
    while all.read(&mut row)? {
        least = least.min(row.cell(index).parse().unwrap_or(f64::INFINITY));
    }
    if least.is_finite() {
        first.table.keep_rows_with(index, least);
    }
    Ok(first)
}

fn features(folder: &Path, options: &mut ReadOptions) -> Result<Part> {
    if let Some(path) = &options.features {
        return Part::features(path, options, &Hints::new([ID]));
    }
    require(folder, FEATURES)?;
    let part = part(&folder.join(FEATURES), options, Repeats::Average, true)?;
    options.ignore.extend(part.table.find(REPETITION)?.map(|_| REPETITION.to_owned()));
    Ok(part)
}
