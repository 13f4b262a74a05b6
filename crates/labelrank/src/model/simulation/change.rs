//! A change to what one label offers.

use crate::base::{Error, Result};
use crate::data::{Column, Features, Offers};
use crate::features::varying_name;
use crate::model::Model;

const FORMS: &str = "such as train:cost+20%, train:cost-5, train:cost=30 or train:withdraw";

/// A change to one label, in every case that has it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// No case has the label.
    Withdraw {
        /// Its index.
        label: usize,
    },
    /// One of its varying features becomes another.
    Feature {
        /// Its index; `None` for every label. An option that has no features is left as it is.
        label: Option<usize>,
        /// The feature's name.
        feature: String,
        /// What becomes of it.
        step: Step,
    },
}

/// What becomes of a feature. A missing cell stays so, unless it is set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step {
    /// This is added.
    Add(f64),
    /// It is multiplied by this.
    Scale(f64),
    /// It is this number.
    Set(f64),
    /// It is this level of a category.
    Level(String),
}

fn bad(cause: String) -> Error {
    Error::option("change", cause)
}

impl Step {
    fn parse(text: &str, column: &Column) -> Option<Self> {
        let (sign, rest) = text.trim().split_at_checked(1)?;
        if column.is_coded() {
            return (sign == "=").then(|| Self::Level(rest.trim().to_owned()));
        }
        let rest = rest.trim_start_matches('=').trim();
        let number = |text: &str| match text.trim() {
            "true" => Some(1.0),
            "false" => Some(0.0),
            text => text.parse::<f64>().ok().filter(|it| it.is_finite()),
        };
        let direction = if sign == "-" { -1.0 } else { 1.0 };
        Some(match (sign, rest.strip_suffix('%')) {
            ("+" | "-", Some(share)) => Self::Scale(1.0 + direction * number(share)? / 100.0),
            ("+" | "-", None) => Self::Add(direction * number(rest)?),
            ("*", None) => Self::Scale(number(rest)?),
            ("=", None) => Self::Set(number(rest)?),
            _ => return None,
        })
    }
}

impl Change {
    /// Reads `LABEL:FEATURE` with `+20%`, `-5`, `*1.2` or `=30` after it, or `LABEL:withdraw`. The label `*` is every one.
    pub fn parse(text: &str, model: &Model) -> Result<Self> {
        let names = model.labels().names();
        let after = |name: &str| {
            Some(text.trim().strip_prefix(name)?.trim_start().strip_prefix(':')?.trim())
        };
        let found = (0..names.len()).filter_map(|label| Some((Some(label), after(&names[label])?)));
        let found = found.chain(after("*").map(|rest| (None, rest)));
        let Some((label, rest)) = found.min_by_key(|it| it.1.len()) else {
            return Err(bad(format!(
                "must start with one of the labels ({}) and a colon, {FORMS}; it is {text:?}",
                names.join(", ")
            )));
        };
        if let (Some(label), "withdraw") = (label, rest) {
            return Ok(Self::Withdraw { label });
        }
        let step = |column: &Column| Step::parse(rest.strip_prefix(column.name())?, column);
        let steps = model.varying_columns().iter().filter_map(|it| Some((it.name(), step(it)?)));
        let (feature, step) = steps.max_by_key(|it| it.0.len()).ok_or_else(|| {
            bad(format!(
                "must name a varying feature ({}) and what becomes of it, {FORMS}; it is {text:?}",
                listed(model)
            ))
        })?;
        Ok(Self::Feature { label, feature: feature.to_owned(), step })
    }

    pub(super) fn apply(&self, offers: &Offers, model: &Model) -> Result<Offers> {
        let label = match *self {
            Self::Withdraw { label } => Some(label),
            Self::Feature { label, .. } => label,
        };
        let name = label.and_then(|it| model.labels().names().get(it)).map_or("*", String::as_str);
        if label.is_some_and(|label| offers.pair_labels().all(|it| it != label)) {
            return Err(bad(format!("is for the label {name:?}, which no case has")));
        }
        let (feature, step) = match self {
            &Self::Withdraw { label } => return Ok(offers.without(label)),
            Self::Feature { feature, step, .. } => (feature, step),
        };
        let places = Vec::from_iter(described(offers, label, model));
        if places.is_empty() {
            return Err(bad(format!("is for {name:?}, which is the option without features")));
        }
        let (trained, features) = (column_of(model, feature, "change")?, offers.features());
        let (mut columns, mut values) = (features.columns().to_vec(), features.values().to_vec());
        let at = columns.iter().position(|it| it.name() == trained.name());
        let at = at.ok_or_else(|| bad(format!("is for {feature:?}, which the cases lack")))?;
        let (factor, amount) = match (step, trained.is_coded()) {
            (&Step::Add(amount), false) => (Some(1.0), amount),
            (&Step::Scale(factor), false) => (Some(factor), 0.0),
            (&Step::Set(value), false) => (None, value),
            (Step::Level(level), true) if trained.levels().contains(level) => {
                let mut levels = columns[at].levels().to_vec();
                levels.extend((!levels.contains(level)).then(|| level.clone()));
                let code = levels.iter().take_while(|&it| it != level).count();
                columns[at] = Column::category(trained.name(), levels);
                (None, code as f64)
            }
            (_, true) => {
                return Err(bad(format!(
                    "must set {feature:?} to one of its levels ({})",
                    trained.levels().join(", ")
                )));
            }
            (_, false) => return Err(bad(format!("must give {feature:?} a number"))),
        };
        for place in places {
            let cell = &mut values[place * columns.len() + at];
            *cell = factor.map_or(0.0, |it| it * *cell) + amount;
        }
        Ok(offers.with_features(Features::new(columns, features.n_rows(), values)?))
    }
}

/// The pairs of a label, or of all, that have features.
pub(super) fn described(
    offers: &Offers,
    label: Option<usize>,
    model: &Model,
) -> impl Iterator<Item = usize> {
    let own =
        offers.pair_labels().enumerate().filter(move |it| label.is_none_or(|label| it.1 == label));
    own.map(|it| it.0).filter(|&at| !model.encoding.is_bare_option(offers.features(), at))
}

fn listed(model: &Model) -> String {
    let names = Vec::from_iter(model.varying_columns().iter().map(Column::name));
    if names.is_empty() { "the model has none".into() } else { names.join(", ") }
}

/// The varying feature that an `option` names, perhaps by the pattern of its columns.
pub(super) fn column_of<'a>(
    model: &'a Model,
    name: &str,
    option: &'static str,
) -> Result<&'a Column> {
    let find = |name: &str| model.varying_columns().iter().find(|it| it.name() == name);
    let unknown = || {
        Error::option(
            option,
            format!("names {name:?}, which is no varying feature ({})", listed(model)),
        )
    };
    find(name).or_else(|| find(&varying_name(name))).ok_or_else(unknown)
}
