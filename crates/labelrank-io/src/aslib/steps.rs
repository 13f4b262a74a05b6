//! The steps that compute a scenario's features, and the time that they take.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use yaml_rust2::Yaml;

use super::ID;
use super::description::values;
use crate::cases::{Id, join_key};
use crate::error::{Error, Result, refuse};
use crate::memory::reserve;
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::table::{Hints, Row, Table};
use crate::target::read_cost;
use crate::wording::{Tally, listed, phrase, quoted};

/// Stands for the description's `default_steps`.
const DEFAULT: &str = "default";

/// The steps that were asked for, and all that these require.
pub struct Steps {
    names: IndexSet<String>,
    n_asked: usize,
    features: HashSet<String>,
    algorithm_features: HashSet<String>,
}

impl Steps {
    pub fn choose(description: &Yaml, wanted: &[String]) -> Result<Self> {
        let steps = |key: &str| -> Vec<(String, &Yaml)> {
            let all = description[key].as_hash().into_iter().flatten();
            all.filter_map(|(name, step)| Some((values(name).pop()?, step))).collect()
        };
        let (own, of_algorithms) = (steps("feature_steps"), steps("algorithm_feature_steps"));
        if own.is_empty() {
            refuse!(["the scenario describes no feature_steps for `feature_steps`"]);
        }
        let all = [&own[..], &of_algorithms].concat();
        let find = |name: &str| all.iter().find(|(known, _)| known == name).map(|&(_, step)| step);

        let mut names = IndexSet::new();
        for name in wanted {
            if name != DEFAULT || find(name).is_some() {
                names.insert(name.clone());
                continue;
            }
            let defaults = values(&description["default_steps"]);
            if defaults.is_empty() {
                refuse!(["default_steps is missing; name the steps in `feature_steps`"]);
            }
            names.extend(defaults);
        }
        let is_own = |name: &String| own.iter().any(|step| step.0 == *name);
        let n_asked = names.iter().filter(|name| is_own(name)).count();
        let ([mut features, mut algorithm_features], mut next) =
            (<[HashSet<String>; 2]>::default(), 0);
        while let Some(name) = names.get_index(next) {
            let Some(step) = find(name) else {
                let known = listed(all.iter().map(|(name, _)| name));
                refuse!("there is no feature step {} (found: {known})", quoted(name));
            };
            if is_own(name) { &mut features } else { &mut algorithm_features }
                .extend(values(&step["provides"]));
            names.extend(values(&step["requires"]));
            next += 1;
        }
        // An algorithm's features are computed once, and take no instance's time.
        names.retain(is_own);
        Ok(Self { names, n_asked, features, algorithm_features })
    }

    pub fn describes_algorithms(&self, feature: &str) -> bool {
        self.algorithm_features.contains(feature)
    }

    /// By [`join_key`], the instances that one of these steps solved, in every repetition.
    pub fn presolved(&self, path: &Path, options: &ReadOptions) -> Result<HashMap<String, bool>> {
        let mut table = Table::open(path, options, &Hints::new([ID]))?;
        let id = Id::from(table.require(ID, "in this scenario")?);
        let columns = Vec::from_iter(self.names.iter().filter_map(|name| table.find(name).ok()?));
        let (mut row, mut all) = (Row::default(), HashMap::default());
        while table.read(&mut row)? {
            reserve!(all, 1);
            *all.entry(join_key(&id.text(&row), false).into_owned()).or_insert(true) &=
                columns.iter().any(|&at| row.cell(at) == "presolved");
        }
        Ok(all)
    }

    /// The columns of the table of feature values that these steps do not provide.
    pub fn other_columns(&self, table: &Table) -> Result<Vec<String>> {
        let mut provided = Vec::from_iter(&self.features);
        provided.sort_unstable();
        let index = |name: &&String| Ok(table.require(name, "that a feature step provides")?.index);
        let provided = provided.iter().map(index).collect::<Result<HashSet<usize>>>()?;
        let names = table.header.names().iter().enumerate();
        Ok(names.filter(|(at, _)| !provided.contains(at)).map(|(_, name)| name.clone()).collect())
    }

    pub fn notice(&self) -> Option<Notice> {
        let added = Vec::from_iter(self.names.iter().skip(self.n_asked).cloned());
        (!added.is_empty()).then_some(Notice::RequiredSteps(added))
    }

    /// Reads the time of these steps from a scenario's table of feature costs.
    pub fn seconds(&self, path: &Path, options: &ReadOptions) -> Result<StepSeconds> {
        let mut table = Table::open(path, options, &Hints::new([ID]))?;
        let file = table.name().to_owned();
        let id = Id::from(table.require(ID, "in this scenario")?);
        let fields = self.names.iter().map(|name| table.require(name, "for this feature step"));
        let fields = fields.collect::<Result<Vec<_>>>()?;
        let mut seconds = StepSeconds {
            file,
            sums: HashMap::default(),
            presolved: HashMap::default(),
            unknown: Tally::default(),
        };
        let mut row = Row::default();
        while table.read(&mut row)? {
            let in_file = |error: Error| error.in_file(table.name());
            let times = fields.iter().map(|field| read_cost(field, &row));
            let times = times.collect::<Result<Vec<f64>>>().map_err(in_file)?;
            if times.iter().any(|time| time.is_nan()) {
                seconds.unknown.add(row.line);
            }
            let key = join_key(&id.required(&row).map_err(in_file)?, false).into_owned();
            reserve!(seconds.sums, 1);
            let (sum, n_repetitions) = seconds.sums.entry(key).or_default();
            *sum += times.iter().filter(|time| !time.is_nan()).sum::<f64>();
            *n_repetitions += 1;
        }
        Ok(seconds)
    }
}

/// The time that the features of each instance took.
pub struct StepSeconds {
    file: String,
    /// By [`join_key`], the total over the repetitions, and their number.
    sums: HashMap<String, (f64, u32)>,
    pub(super) presolved: HashMap<String, bool>,
    /// The rows in which a step was skipped or aborted, so that it has no time.
    unknown: Tally,
}

impl StepSeconds {
    pub fn of(&self, ids: &[String]) -> Result<Vec<f64>> {
        let mean = |id: &String| match self.sums.get(join_key(id, false).as_ref()) {
            Some(&(sum, n_repetitions)) => Ok(sum / f64::from(n_repetitions)),
            None => {
                let error = Error::new(format!("there is no row for the id {}", quoted(id)));
                Err(error.in_file(&self.file))
            }
        };
        ids.iter().map(mean).collect()
    }

    pub fn presolved(&self, ids: &[String]) -> Vec<bool> {
        ids.iter()
            .map(|id| self.presolved.get(join_key(id, false).as_ref()) == Some(&true))
            .collect()
    }

    pub fn notice(&self) -> Option<Notice> {
        let rows = self.unknown.describe("row")?;
        let words = phrase!["a feature step has no time in ", rows, ", and counts as free there"];
        Some(Notice::File { file: self.file.clone(), words })
    }
}
