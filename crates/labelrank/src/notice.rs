//! What a user should know of a fit, short of an error.

use crate::terms::{Terms, Wording};
use crate::{Labels, Method};

/// A fit has at most one notice of each variant.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// A method that reads features was given none.
    NoFeatures,
    /// The labels have features, which this method cannot use.
    IgnoresLabelFeatures(Method),
    /// These features of a logit follow from others.
    Collinear(Vec<String>),
    /// The likelihood of a logit has no maximum in these features.
    Separation(Vec<String>),
    /// These features of a logit would have the sign that the user ruled out.
    HeldAtZero(Vec<String>),
    /// These features have a cell that lies very far from the rest.
    WildCells(Vec<String>),
    /// These categories have more levels than the method tells apart.
    CutLevels(Vec<String>),
    /// Few rows observe these labels.
    RareLabels(Vec<String>),
    /// No row observes these labels, and nothing describes them.
    UnobservedLabels(Vec<String>),
    /// These labels beat no other.
    NeverWins(Vec<String>),
    /// No label beats these.
    NeverLoses(Vec<String>),
    /// No chain of wins leads both to and from these labels and the rest.
    Unconnected(Vec<String>),
    /// Standard errors are clustered over only so many groups.
    FewClusters(usize),
    /// More neighbors were asked for than there are rows.
    FewerRowsThanNeighbors {
        /// The neighbors asked for.
        n_neighbors: usize,
        /// The usable rows.
        n_rows: usize,
    },
    /// Too little was held out to calibrate at the confidence asked for.
    ShortCalibration {
        /// The confidence.
        level: f64,
        /// What there is too little of.
        unit: CalibrationUnit,
        /// How many the confidence needs.
        needed: usize,
        /// How many there are.
        found: usize,
    },
}

/// What a calibration counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CalibrationUnit {
    /// Rows that determine a best label.
    ShortlistRows,
    /// Rows that determine every rank.
    IntervalRows,
    /// Groups of rows.
    Groups,
}

impl Notice {
    pub(crate) fn of_rare_labels(
        rare: &[(usize, usize)],
        labels: &Labels,
        are_described: bool,
    ) -> Vec<Self> {
        let names = |is_wanted: &dyn Fn(usize) -> bool| {
            let names =
                rare.iter().filter(|it| is_wanted(it.1)).map(|it| labels.names()[it.0].clone());
            Some(Vec::from_iter(names)).filter(|names| !names.is_empty())
        };
        let unobserved = names(&|count| count == 0 && !are_described).map(Self::UnobservedLabels);
        names(&|count| count > 0).map(Self::RareLabels).into_iter().chain(unobserved).collect()
    }

    pub(crate) fn of_clusters(n_clusters: Option<usize>) -> Option<Self> {
        n_clusters.filter(|&count| count < MIN_CLUSTERS).map(Self::FewClusters)
    }

    pub(crate) fn of_neighbors(n_neighbors: Option<usize>, n_rows: usize) -> Option<Self> {
        let n_neighbors = n_neighbors.filter(|&k| k > n_rows)?;
        Some(Self::FewerRowsThanNeighbors { n_neighbors, n_rows })
    }
}

const MIN_CLUSTERS: usize = 30;
const PRIOR: &str = "so the data does not bound the worths; a weak prior keeps them finite";

/// The first few, in quotes.
pub(crate) fn listed(names: &[String]) -> String {
    const MOST: usize = 8;
    let shown = Vec::from_iter(names.iter().take(MOST).map(|name| format!("{name:?}"))).join(", ");
    match names.len().saturating_sub(MOST) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl Wording for Notice {
    fn words(&self, terms: &dyn Terms) -> String {
        match *self {
            Self::IgnoresLabelFeatures(method) => format!(
                "{method} learns nothing from the labels' own or varying features; auto, logit and boost do"
            ),
            Self::WildCells(ref features) => format!(
                "a cell of {} lies very far from the others, which flattens them unless the method is auto or {}; correct it, or mark it as missing",
                listed(features),
                terms.option_set_to("scale", "quantile")
            ),
            Self::CutLevels(ref features) => format!(
                "only the 128 most frequent levels of {} are told apart; auto and sparse use them all",
                listed(features)
            ),
            Self::RareLabels(ref labels) => format!(
                "very few rows observe {}, so each counts mostly as an average label",
                listed(labels)
            ),
            Self::UnobservedLabels(ref labels) => {
                format!(
                    "no usable row observes {}, so each counts as an average label",
                    listed(labels)
                )
            }
            Self::Collinear(ref features) => format!(
                "collinear with other features or with the constants: {}; a weak penalty keeps the estimates finite, but they cannot be told apart",
                listed(features)
            ),
            Self::Separation(ref features) => format!(
                "separation: the likelihood has no maximum in {}, as when a label always or never wins; a penalty keeps those estimates finite",
                listed(features)
            ),
            Self::HeldAtZero(ref features) => format!(
                "held at 0, since the data points the way that was ruled out: {}",
                listed(features)
            ),
            Self::NeverWins(ref labels) => format!("no win for {}, {PRIOR}", listed(labels)),
            Self::NeverLoses(ref labels) => format!("no loss for {}, {PRIOR}", listed(labels)),
            Self::Unconnected(ref labels) => {
                format!(
                    "{} are not connected to the other labels by both wins and losses, {PRIOR}",
                    listed(labels)
                )
            }
            Self::FewClusters(count) => format!(
                "the standard errors are clustered over only {count} groups, and with fewer than {MIN_CLUSTERS} they are often far too small"
            ),
            Self::NoFeatures => "there are no features, so every case gets the same ranking".into(),
            Self::FewerRowsThanNeighbors { n_neighbors, n_rows } => format!(
                "{n_neighbors} neighbors are more than the usable rows ({n_rows}), so every row is a neighbor of every case"
            ),
            Self::ShortCalibration { level, unit, needed, found } => {
                let (what, effect) = match unit {
                    CalibrationUnit::ShortlistRows => (
                        "complete or top-k rows",
                        "shortlists hold all labels and intervals all ranks",
                    ),
                    CalibrationUnit::IntervalRows => {
                        ("complete rows", "every interval spans all ranks")
                    }
                    CalibrationUnit::Groups => (
                        "groups",
                        "on a new group, shortlists and intervals may hold the truth less often",
                    ),
                };
                let remedy = match unit {
                    CalibrationUnit::Groups => String::new(),
                    _ => format!(
                        " (rows with gaps count under {})",
                        terms.option_set_to("assume", "random-gaps")
                    ),
                };
                format!(
                    "confidence {level} needs {needed} {what} to calibrate on, and has {found}; {effect}{remedy}"
                )
            }
        }
    }
}
