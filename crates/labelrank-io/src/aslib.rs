//! ASlib scenarios: a folder of algorithm runs, instance features and folds.

use std::path::Path;

use labelrank::Direction;
use yaml_rust2::{Yaml, YamlLoader};

use crate::cases::{Input, Part};
use crate::error::refuse;
use crate::features::Repeats;
use crate::ranking::Vocabulary;
use crate::table::{Hints, Row, Table};
use crate::target::{Failures, Long, Measure, Target};
use crate::wording::{listed, option, option_set_to, quoted};
use crate::{Error, ReadOptions, Result};

const ID: &str = "instance_id";
const REPETITION: &str = "repetition";
const DESCRIPTION: &str = "description.txt";
const RUNS: &str = "algorithm_runs.arff";
const FEATURES: &str = "feature_values.arff";
const FOLDS: &str = "cv.arff";
/// PAR10: a failed run costs this many times the cutoff.
const PENALTY_FACTOR: f64 = 10.0;

/// A scenario's tables, the reader of its runs, and the options that it implies.
pub fn open(folder: &Path, options: &ReadOptions) -> Result<(Input, Box<dyn Target>, ReadOptions)> {
    require(folder, RUNS)?;
    let has_other_id = options.id.as_ref().is_some_and(|id| id != ID);
    let has_layout = has_other_id || options.ranking.is_some() || options.label_column.is_some();
    if has_layout
        || options.scores.len() > 1
        || !(options.ranks.is_empty() && options.order.is_empty())
    {
        refuse!([
            "an ASlib scenario has its own layout; only ",
            option_set_to("scores", "MEASURE"),
            " picks another target"
        ]);
    }
    let path = folder.join(DESCRIPTION);
    let performance =
        Performance::read(&path, options).map_err(|error| error.in_file(path.display()))?;
    let mut options = ReadOptions { id: Some(ID.to_owned()), ..options.clone() };

    let runs = part(&folder.join(RUNS), &options, Repeats::Refuse, false)?;
    let column = |name| runs.table.require(name, "in this scenario");
    let failures = Failures { status: column("runstatus")?, penalty: performance.penalty };
    let target = Long::new(
        column("algorithm")?,
        column(&performance.name)?,
        Vocabulary::new(&options.labels)?,
        Measure::Scores(performance.direction),
        options.unranked.unwrap_or_default(),
    );

    let mut parts = vec![runs, features(folder, &mut options)?];
    if folder.join(FOLDS).exists() {
        parts.push(folds(&folder.join(FOLDS), &options)?);
        // Groups must stay together, which the scenario's own folds do not promise.
        if options.group.is_none() {
            options.fold_column.get_or_insert_with(|| "fold".to_owned());
        }
    }
    Ok((Input { parts, is_long: true }, Box::new(target.with_failures(failures)), options))
}

/// A scenario's instances, to predict for.
pub fn open_queries(folder: &Path, options: &ReadOptions) -> Result<Input> {
    let mut options = ReadOptions { id: Some(ID.to_owned()), ..options.clone() };
    Ok(Input { parts: vec![features(folder, &mut options)?], is_long: true })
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

/// The measure of performance, as the description gives it.
struct Performance {
    name: String,
    direction: Direction,
    penalty: Option<f64>,
}

impl Performance {
    fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let text = std::fs::read(path)?;
        let text = quote_unknowns(&String::from_utf8_lossy(&text));
        let documents =
            YamlLoader::load_from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
                Error::new(format!("invalid YAML: {}", error.info()))
                    .at_line(error.marker().line() as u64)
            })?;
        let Some(description) = documents.first() else { refuse!("the file is empty") };

        let names = values(&description["performance_measures"]);
        let chosen = match options.scores.first() {
            Some(wanted) => names
                .iter()
                .position(|name| name.eq_ignore_ascii_case(wanted))
                .ok_or_else(|| {
                    Error::new(format!(
                        "there is no measure {} (found: {})",
                        quoted(wanted),
                        listed(&names)
                    ))
                })?,
            None => 0,
        };
        let value = |key: &str| {
            let value = values(&description[key]).into_iter().nth(chosen);
            value.ok_or_else(|| Error::new(format!("{key} is missing")))
        };
        let name = value("performance_measures")?;
        let direction = match value("maximize")?.to_lowercase().as_str() {
            "true" | "yes" if options.lower_is_better => {
                refuse!([
                    "the scenario maximises ",
                    quoted(&name),
                    ", against ",
                    option("lower_is_better")
                ])
            }
            "true" | "yes" => Direction::HigherIsBetter,
            "false" | "no" => Direction::LowerIsBetter,
            other => refuse!("maximize is {}; expected true or false", quoted(other)),
        };
        let is_time =
            value("performance_type")? == "runtime" && direction == Direction::LowerIsBetter;
        let cutoff = values(&description["algorithm_cutoff_time"]).pop();
        let cutoff = cutoff.and_then(|text| text.parse::<f64>().ok()).filter(|&time| time > 0.0);
        if is_time && cutoff.is_none() {
            refuse!(
                "algorithm_cutoff_time must be a positive number, since failed runs cost ten times it"
            );
        }
        let penalty = cutoff.filter(|_| is_time).map(|cutoff| PENALTY_FACTOR * cutoff);
        Ok(Self { name, direction, penalty })
    }
}

/// Scenarios write `key: ?` for what is unknown, which YAML allows only in quotes.
fn quote_unknowns(text: &str) -> String {
    let quote = |line: &str| {
        let bare = line.split(" #").next().unwrap_or(line).trim_end();
        match bare.strip_suffix('?').filter(|key| key.trim_end().ends_with(':')) {
            Some(key) => format!("{key} '?'\n"),
            None => format!("{line}\n"),
        }
    };
    text.lines().map(quote).collect()
}

/// A list's items, or a lone value, as text.
fn values(node: &Yaml) -> Vec<String> {
    match node {
        Yaml::Array(items) => items.iter().flat_map(values).collect(),
        Yaml::String(text) | Yaml::Real(text) => vec![text.clone()],
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Boolean(truth) => vec![truth.to_string()],
        _ => Vec::new(),
    }
}
