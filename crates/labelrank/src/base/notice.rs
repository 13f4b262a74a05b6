//! What a user should know, short of an error.

use crate::base::{Flags, Terms, Wording};

/// Something harmless that the user should know. It displays and serializes as one sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Notice {
    /// A method that reads features was given none.
    NoFeatures,
    /// The labels have features, which this method cannot use.
    IgnoresLabelFeatures(&'static str),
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
    /// This holds in the group of this name.
    InGroup(String, Box<Notice>),
    /// The weights are all whole numbers, and may be meant as counts.
    WholeWeights,
    /// One cell lay so far beyond all others that it counts as the next most extreme.
    WildScore {
        /// `score` or `cost`.
        what: &'static str,
        /// The row's index.
        row: usize,
        /// The label's name.
        label: String,
        /// What the cell held, and what it counts as.
        values: [f64; 2],
    },
    /// This label, run for so many seconds before the features, saved time on held-out rows.
    Presolver(String, f64),
    /// The log favored some labels for some cases, which the fit allows for.
    BiasedLog,
    /// Tested rows lack scores, so what the picks come to is estimated.
    Estimated {
        /// The share of the available cells that have a score.
        share: f64,
        /// Whether the chances of being logged were given.
        has_propensities: bool,
        /// Whether enough is known of the rows' best scores to tell a regret.
        has_regret: bool,
    },
    /// The log hardly has these picks, each a method with a measure or a decision.
    Untried(Vec<String>),
    /// More picks were asked for than there are labels.
    TooManyPicks {
        /// The largest number of picks.
        top: usize,
        /// The labels to pick from.
        n_labels: usize,
    },
    /// Rows of an evaluation belong together, though no groups were declared.
    Units {
        /// All rows.
        n_rows: usize,
        /// The cases that their ids or features show them to be.
        n_units: usize,
    },
    /// So many test rows are left out, since their cases are among the training rows.
    SharedCases(usize),
    /// A notice from training one of the methods of an evaluation.
    FromFit {
        /// What the fitted model said.
        notice: Box<Notice>,
        /// The share of training labels that was deleted.
        drop: f64,
        /// False with separate test data.
        is_from_fold: bool,
    },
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
        labels: &[String],
        are_described: bool,
    ) -> Vec<Self> {
        let names = |is_wanted: &dyn Fn(usize) -> bool| {
            let names = rare.iter().filter(|it| is_wanted(it.1)).map(|it| labels[it.0].clone());
            Some(Vec::from_iter(names)).filter(|names| !names.is_empty())
        };
        let unobserved = names(&|count| count == 0 && !are_described).map(Self::UnobservedLabels);
        names(&|count| count > 0).map(Self::RareLabels).into_iter().chain(unobserved).collect()
    }

    /// The notice for more picks than labels, if it is due.
    pub fn of_picks(top: &[usize], n_labels: usize) -> Option<Self> {
        let top = top.iter().copied().max().filter(|&top| top > n_labels)?;
        Some(Self::TooManyPicks { top, n_labels })
    }

    pub(crate) fn of_neighbors(n_neighbors: Option<usize>, n_rows: usize) -> Option<Self> {
        let n_neighbors = n_neighbors.filter(|&k| k > n_rows)?;
        Some(Self::FewerRowsThanNeighbors { n_neighbors, n_rows })
    }
}

const PRIOR: &str = "so the data does not bound the worths; a weak prior keeps them finite";

/// The first few, in quotes.
fn listed(names: &[String]) -> String {
    const MOST: usize = 8;
    let shown = Vec::from_iter(names.iter().take(MOST).map(|name| format!("{name:?}"))).join(", ");
    match names.len().saturating_sub(MOST) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl std::fmt::Display for Notice {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.words(&Flags))
    }
}

impl serde::Serialize for Notice {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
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
                "collinear with other features or with the constants: {}; terms that cannot be told apart get no estimate",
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
            Self::InGroup(ref name, ref notice) => {
                format!("in the group {name:?}, {}", notice.words(terms))
            }
            Self::WholeWeights => format!(
                "the weights are all whole numbers, and count as sampling weights, whose scale does not matter; if each says how many cases its row stands for, give them as {}",
                terms.option("counts")
            ),
            Self::WildScore { what, row, ref label, values: [found, counted] } => format!(
                "the {what} {found} of {label:?} in case {} lies far beyond all others, and counts as {counted}, the next most extreme",
                row + 1
            ),
            Self::Presolver(ref label, seconds) => format!("running {label:?} for {seconds} seconds before computing the features saved time on held-out rows"),
            Self::BiasedLog => "the log favors some labels for some cases; the fit allows for that, and expects less of a label where it was seldom tried".into(),
            Self::Estimated { share, has_propensities, has_regret } => format!(
                "{}% of the tested cells have a score, so the scores and costs of picks are doubly robust estimates; {}{}",
                (1000.0 * share).floor() / 10.0,
                match has_propensities {
                    true => "the chances of being logged were given".into(),
                    false => format!("the chances of being logged are estimated, so give {} if they are known", terms.option("propensity")),
                },
                if has_regret { "" } else { "; the best scores are unknown, and with them regret and the gap closed" }
            ),
            Self::Untried(ref picks) => format!(
                "the log cannot tell how {} would do, since it hardly ever has those picks for such cases; there is no verdict on them",
                listed(picks)
            ),
            Self::TooManyPicks { top, n_labels } => {
                format!("top {top} is more than the {n_labels} labels, so it picks them all")
            }
            Self::Units { n_rows, n_units } => format!(
                "by their ids or features, the {n_rows} rows are {n_units} cases; none is tested on a model that learned from it"
            ),
            Self::SharedCases(count) => format!(
                "left out {count} of the test rows, whose cases are in the training data too"
            ),
            Self::FromFit { ref notice, drop, is_from_fold } => {
                let deletion = if drop > 0.0 { format!("at drop {drop}, ") } else { String::new() };
                let place = if is_from_fold { "in at least one fold, " } else { "" };
                format!("{deletion}{place}{}", notice.words(terms))
            }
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
