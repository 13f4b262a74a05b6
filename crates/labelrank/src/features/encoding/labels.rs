//! The part of an encoding that is about labels: their own features, and those that vary by case.

use super::unlabeled::NO_FEATURES;
use super::{Encoding, Rule};
use crate::base::{Error, Result, limits, memory};
use crate::data::{ColumnKind, Features, Scale};
use crate::math::Matrix;

/// The features of the labels that a model was trained on.
#[derive(Clone, Debug)]
pub(crate) struct Descriptions {
    pub features: Features<'static>,
    pub encoding: Encoding,
    /// A row for each label.
    pub points: Matrix,
}

/// What one number of a point stands for.
pub(crate) struct Coordinate {
    /// The column's name, with the level if it has any.
    pub name: String,
    pub column: usize,
    /// It is `(x - center) * factor` of the user's number.
    pub center: f64,
    pub factor: f64,
    /// Whether a model with a constant can do without it, as without a category's first level.
    pub is_redundant: bool,
    /// Whether it is 1 where the number before it is missing.
    pub flags_missing: bool,
}

impl Descriptions {
    /// Runs in the caller's thread pool.
    pub fn learn(features: &Features<'static>) -> Result<Self> {
        if let Some(column) = features.columns().iter().find(|it| it.kind() == ColumnKind::Text) {
            let name = column.name();
            return Err(Error::Data(format!(
                "the label feature {name:?} is text, which only cases can have"
            )));
        }
        let all = Vec::from_iter(0..features.n_rows());
        Self::new(features.clone(), Encoding::learn(features, &all, Scale::Standard)?)
    }

    pub fn new(features: Features<'static>, encoding: Encoding) -> Result<Self> {
        let points = encoding.encode_all(&features)?;
        Ok(Self { features, encoding, points })
    }
}

impl Encoding {
    /// On this thread alone.
    pub fn encode_all(&self, features: &Features) -> Result<Matrix> {
        limits::check_table(features.n_rows(), self.width())?;
        memory::require_for::<f64>(features.n_rows() * self.width())?;
        Ok(self.bind(features)?.encode(&Vec::from_iter(0..features.n_rows())).into_cases())
    }

    /// One for each number of a point, but none for the 0 that stands in for no feature.
    pub fn coordinates(&self) -> Vec<Coordinate> {
        let mut all = Vec::new();
        for column in self.in_layout() {
            let (own, rule) = (&self.columns[column], &self.rules[column]);
            let plain = |name: String, is_redundant: bool| Coordinate {
                name,
                column,
                center: 0.0,
                factor: 1.0,
                is_redundant,
                flags_missing: false,
            };
            let flag = || Coordinate {
                flags_missing: true,
                ..plain(format!("{} is missing", own.name()), false)
            };
            match *rule {
                Rule::Number { center, factor, flag_missing, .. } => {
                    all.push(Coordinate { center, factor, ..plain(own.name().into(), false) });
                    all.extend(flag_missing.then(flag));
                }
                Rule::Curve { flag_missing, .. } => {
                    all.push(plain(own.name().into(), false));
                    all.extend(flag_missing.then(flag));
                }
                Rule::Levels { ref dense } => all.extend(
                    dense
                        .iter()
                        .map(|&at| plain(format!("{}={}", own.name(), own.levels()[at]), false)),
                ),
                Rule::Words => {}
                Rule::Molecules(ref axes) => all.extend(
                    (1..=axes.width())
                        .map(|at| plain(format!("{} (axis {at})", own.name()), false)),
                ),
                Rule::Indicators => all.extend(
                    (own.levels().iter().enumerate())
                        .map(|(at, level)| plain(format!("{}={level}", own.name()), at == 0)),
                ),
            }
        }
        let (column, center, factor) = (self.columns.len(), 0.0, 1.0);
        let summary = |at| Coordinate {
            name: format!("(topic {})", at + 1),
            column,
            center,
            factor,
            is_redundant: false,
            flags_missing: false,
        };
        all.extend((0..self.sparse.as_ref().map_or(0, |sparse| sparse.dense_width())).map(summary));
        all.extend(self.bare.map(|_| Coordinate { name: NO_FEATURES.into(), ..summary(0) }));
        all
    }

    /// Whether this row of varying features is that of an option which has none.
    pub fn is_bare_option(&self, features: &Features, row: usize) -> bool {
        self.varying.as_ref().and_then(|it| it.bare).is_some_and(|it| it.fits(features, row))
    }

    /// Whether the last varying coordinate marks an option without features.
    pub fn marks_bare_options(&self) -> bool {
        self.varying.as_ref().is_some_and(|it| it.bare.is_some())
    }

    pub fn varying_coordinates(&self) -> Vec<Coordinate> {
        self.varying.as_ref().map(|varying| varying.coordinates()).unwrap_or_default()
    }

    /// Whether labels have features of either kind.
    pub fn describes_labels(&self) -> bool {
        self.varying.is_some() || self.descriptions.is_some()
    }

    /// For each varying coordinate: 1 if a label may only gain from it, -1 if only lose, else 0.
    pub fn monotony(&self, increasing: &[String], decreasing: &[String]) -> Result<Vec<f64>> {
        let columns = self.varying.as_ref().map_or(&[][..], |varying| varying.columns());
        let coordinates = self.varying_coordinates();
        let mut signs = vec![0.0; coordinates.len()];
        let lists = [("increasing", increasing, 1.0), ("decreasing", decreasing, -1.0)];
        for (option, name, sign) in lists
            .into_iter()
            .flat_map(|(option, all, sign)| all.iter().map(move |it| (option, it, sign)))
        {
            let find = |name: &str| columns.iter().position(|column| column.name() == name);
            let Some(column) = find(name).or_else(|| find(&varying_name(name))) else {
                let known = Vec::from_iter(columns.iter().map(|column| column.name())).join(", ");
                let known = if known.is_empty() { "there is none".into() } else { known };
                let cause = format!("names {name:?}, which is no varying feature ({known})");
                return Err(Error::option(option, cause));
            };
            let at = coordinates.partition_point(|coordinate| coordinate.column < column);
            if columns[column].kind() == ColumnKind::Category {
                return Err(Error::option(option, format!("names {name:?}, which is a category")));
            }
            if std::mem::replace(&mut signs[at], sign) == -sign {
                return Err(Error::option(option, format!("names {name:?}, which also increases")));
            }
        }
        Ok(signs)
    }
}

/// The name of the varying feature whose columns a pattern picks: `cost` for `cost_*` or `*.cost`.
pub fn varying_name(pattern: &str) -> String {
    let parts = pattern.split('*').map(|part| part.trim_matches(['_', '.', '-', ' ', ':']));
    let name = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("_");
    if name.is_empty() { pattern.to_owned() } else { name }
}
