//! A scenario's `description.txt`.

use std::path::Path;

use labelrank::Direction;
use yaml_rust2::{Yaml, YamlLoader};

use crate::error::{Error, Result, refuse};
use crate::options::ReadOptions;
use crate::wording::{listed, quoted};

pub fn load(path: &Path) -> Result<Yaml> {
    let text = quote_unknowns(&String::from_utf8_lossy(&std::fs::read(path)?));
    let documents =
        YamlLoader::load_from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            Error::new(format!("invalid YAML: {}", error.info()))
                .at_line(error.marker().line() as u64)
        })?;
    documents.into_iter().next().ok_or_else(|| Error::new("the file is empty"))
}

/// The measure of performance, as the description gives it.
pub struct Performance {
    pub name: String,
    pub direction: Direction,
    /// Only for run times: the one of the options, or else the scenario's.
    pub cutoff: Option<f64>,
}

impl Performance {
    pub fn read(description: &Yaml, options: &ReadOptions) -> Result<Self> {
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
                refuse!(["the scenario maximises ", quoted(&name), ", against `lower_is_better`"])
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
        let cutoff = match (cutoff.filter(|_| is_time), options.cutoff) {
            (None, Some(_)) => refuse!([
                "`cutoff`",
                format!(" applies to run times, and {} is none", quoted(&name))
            ]),
            (Some(own), Some(given)) if given > own => refuse!([
                format!("the runs were stopped after {own} seconds, so "),
                "`cutoff` cannot be later"
            ]),
            (own, given) => given.or(own),
        };
        Ok(Self { name, direction, cutoff })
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
pub fn values(node: &Yaml) -> Vec<String> {
    match node {
        Yaml::Array(items) => items.iter().flat_map(values).collect(),
        Yaml::String(text) | Yaml::Real(text) => vec![text.clone()],
        Yaml::Integer(number) => vec![number.to_string()],
        Yaml::Boolean(truth) => vec![truth.to_string()],
        _ => Vec::new(),
    }
}
