//! The worths in each of several groups of rows: kinds of people, or traits.

use serde::Serialize;

use super::agreement::agreements;
use super::differences::Differences;
use super::worths::{self, comparisons};
use super::{Agreement, Worth, Worths};
use crate::base::{Error, Notice, Result, Runtime, limits};
use crate::data::Dataset;

/// Each takes a fit of its own.
const MAX_GROUPS: usize = 100;
const LEVEL: f64 = 0.05;

/// Which group each row is in. A unit may have rows in several, as a farm has for several traits.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grouping {
    /// The groups' names.
    pub names: Vec<String>,
    /// Each row's index among those; `None` if it is in no group.
    pub of_rows: Vec<Option<usize>>,
    /// The name of a group with which to measure each other one's [agreement](Group::agreement).
    pub agree_with: Option<String>,
}

/// The rows of one group.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Its name.
    pub name: String,
    /// The cases that compare some labels.
    pub n_cases: f64,
    /// In the order of the labels. One that the group never saw has NaN for its figures. Unless
    /// it saw the reference, the labels that it saw have the mean that they have in the whole table.
    pub worths: Vec<Worth>,
    /// With the [chosen group](Grouping::agree_with), if some case is in both.
    pub agreement: Option<Agreement>,
}

/// The worths in each group, and whether they differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Groups {
    /// In the order of their names.
    pub groups: Vec<Group>,
    /// The chance of differences so great, if all groups had the same worths.
    pub p_value: f64,
    /// Whether that is at most 5%.
    pub differ: bool,
    /// The same as a sentence.
    pub conclusion: String,
    /// The cases that are in no group, which count only in the worths of the whole table.
    pub n_ungrouped: f64,
    /// The name of the chosen group.
    pub agree_with: Option<String>,
}

impl Grouping {
    /// Takes the groups' names, and each row's index among them.
    pub fn new(names: Vec<String>, of_rows: Vec<Option<usize>>) -> Self {
        Self { names, of_rows, agree_with: None }
    }

    /// Gives the index of the chosen group.
    fn check(&self, n_rows: usize) -> Result<Option<usize>> {
        let count = self.names.len();
        if self.of_rows.len() != n_rows || self.of_rows.iter().flatten().any(|&it| it >= count) {
            return Err(Error::option(
                "by",
                format!("must give one of its groups for each of the {n_rows} rows"),
            ));
        }
        limits::check("groups to compare", count, MAX_GROUPS)?;
        let unknown = |name: &String| {
            let known = self.names.join(", ");
            Error::option(
                "agree_with",
                format!("must be one of the groups ({known}), not {name:?}"),
            )
        };
        let find = |name| self.names.iter().position(|it| it == name).ok_or_else(|| unknown(name));
        self.agree_with.as_ref().map(find).transpose()
    }
}

impl Worth {
    /// Whether, in a group, it differs from the other groups' at the level of 5%.
    pub fn differs(&self) -> bool {
        self.p_differs.is_some_and(|p| p <= LEVEL)
    }

    fn hide_estimate(&mut self) {
        self.rescale(f64::NAN, 0.0);
        (self.p_beats_reference, self.p_interval) = (None, None);
    }
}

impl Worths {
    /// Adds the [`groups`](Self::groups) of the `data` that these worths are of.
    ///
    /// ```
    /// use labelrank::{Dataset, Features, Grouping, Labels, Observations, Runtime, Unranked, worths};
    ///
    /// let runtime = Runtime::new();
    /// let ranks = Observations::from_ranks(2, &[1.0, 2.0, 2.0, 1.0].repeat(20), Unranked::Unknown, &runtime)?;
    /// let data = Dataset::new(Labels::new(["Pop", "Jazz"])?, Features::new(Vec::new(), 40, Vec::new())?, ranks)?;
    /// let ages = Grouping::new(vec!["young".into(), "old".into()], [Some(0), Some(1)].repeat(20));
    /// assert!(worths(&data, None, &runtime)?.by(&data, &ages, &runtime)?.groups.unwrap().differ);
    /// # Ok::<(), labelrank::Error>(())
    /// ```
    pub fn by(mut self, data: &Dataset, grouping: &Grouping, runtime: &Runtime) -> Result<Self> {
        let (chosen, names) = (grouping.check(data.n_rows())?, data.labels().names());
        if self.is_elo || self.worths.len() != names.len() {
            return Err(Error::option("by", "needs the log-worths of the same data"));
        }
        runtime.install(|| {
            let data = &*data.dealt()?;
            let group_of = |row: usize| grouping.of_rows[data.origin(row)];
            let (pooled, rows) = comparisons(data, |row| group_of(row).is_some())?;
            let of_rows = Vec::from_iter(rows.iter().filter_map(|&row| group_of(row)));
            if of_rows.iter().all(|&it| it == of_rows[0]) {
                return Err(Error::option(
                    "by",
                    "needs two or more groups with rows that compare labels",
                ));
            }
            let shape = [grouping.names.len(), names.len()];
            let (problem, estimate, _) = worths::fit(&pooled, names, runtime)?;
            let tested =
                Differences::new(&pooled, (&problem, &estimate), &of_rows, shape).test(runtime)?;
            let agreements =
                chosen.map(|chosen| agreements((data, &rows), &pooled, &of_rows, chosen, shape[0]));
            let agreements = agreements.transpose()?.unwrap_or_default();

            let mut groups = Vec::new();
            for (at, name) in grouping.names.iter().enumerate().filter(|it| of_rows.contains(&it.0))
            {
                let own = comparisons(data, |row| group_of(row) == Some(at))?.0;
                let seen = own.seen_labels();
                let Self { mut worths, notices, .. } =
                    worths::of(&own, names, self.reference.filter(|&it| seen[it]), runtime)?;
                self.align(&mut worths, &seen, tested.cells.row(at));
                // The table marks the labels that a group never saw.
                let is_news = |it: &Notice| !matches!(it, Notice::UnobservedLabels(_));
                let notices = notices.into_iter().filter(is_news);
                self.notices.extend(notices.map(|it| Notice::InGroup(name.clone(), Box::new(it))));
                let (n_cases, agreement) = (n_cases(&own), agreements.get(at).cloned().flatten());
                groups.push(Group { name: name.clone(), n_cases, worths, agreement });
            }
            let differ = tested.p_value <= LEVEL;
            self.groups = Some(Groups {
                groups,
                p_value: tested.p_value,
                differ,
                conclusion: conclusion(differ, tested.p_value),
                n_ungrouped: n_cases(&comparisons(data, |row| group_of(row).is_none())?.0),
                agree_with: grouping.agree_with.clone(),
            });
            Ok(self)
        })
    }

    /// Makes a group's worths comparable with the others', though it may not have `seen` every label.
    fn align(&self, worths: &mut [Worth], seen: &[bool], p_values: &[f64]) {
        let overall =
            Vec::from_iter(self.worths.iter().zip(seen).filter(|it| *it.1).map(|it| it.0.estimate));
        let mean = overall.iter().sum::<f64>() / overall.len() as f64;
        for ((worth, &is_seen), &p) in worths.iter_mut().zip(seen).zip(p_values) {
            worth.p_differs = is_seen.then_some(p);
            if !is_seen {
                worth.hide_estimate();
            } else if self.reference.is_none_or(|it| !seen[it]) {
                worth.rescale(1.0, mean);
            }
        }
    }
}

fn n_cases(rows: &crate::features::Training) -> f64 {
    (0..rows.n_rows()).fold(0.0, |sum, row| sum + rows.count(row))
}

fn conclusion(differ: bool, p_value: f64) -> String {
    match differ {
        true => format!("The groups differ (p = {p_value:.3})."),
        false => format!("The groups show no clear difference (p = {p_value:.3})."),
    }
}
