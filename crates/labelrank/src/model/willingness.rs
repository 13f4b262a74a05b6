//! What a feature is worth in the units of a price.
//!
//! At a price rise of `w`, one more unit of a feature has the utility `f + w p`, where `p` is that of
//! the price. Its worth is the `w` at which that is 0. The `w` at which it lies so many standard
//! deviations from 0 are Fieller's interval, for the errors of the estimates, and the quartiles, for
//! the spread across people. Those are defined even if some people do not mind the price.

use serde::Serialize;

use super::Model;
use crate::base::{Error, Result};
use crate::features::varying_name;
use crate::math::critical_value;
use crate::methods::{CONSTANT, Coefficients, MixedLogit};

/// What one more unit of a feature, or a label, is worth.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Payment {
    /// The feature's name, `name=level` for a level of a category, or `(constant)`.
    pub feature: String,
    /// The label, for a constant. A logit's is measured from the first label, and a `mixed` one from the mean.
    pub label: Option<String>,
    /// The rise in price that makes up for it. For `mixed` it is the median across people.
    pub estimate: f64,
    /// The lower end of its 95% interval; `None` if the model has no covariance.
    pub low: Option<f64>,
    /// The upper end.
    pub high: Option<f64>,
    /// For `mixed`: the middle half of people lies between these. `None` if people clearly differ neither in this nor in the price, or if over a quarter do not mind the price.
    pub quartiles: Option<[f64; 2]>,
    /// The standard deviation of a normal distribution with those quartiles.
    pub spread: Option<f64>,
}

/// What [`Model::willingness_to_pay`] gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Willingness {
    /// The price's name.
    pub price: String,
    /// Empty if there is a `doubt`.
    pub payments: Vec<Payment>,
    /// Why no ratio can be given, as a sentence.
    pub doubt: Option<String>,
}

type Covariance = Vec<Vec<f64>>;

/// The terms of a utility, in the columns' own units.
struct Terms {
    /// Each one's feature and label; `None` for one that has no worth of its own.
    names: Vec<Option<(String, Option<String>)>>,
    means: Vec<f64>,
    std_errors: Vec<f64>,
    freedoms: Vec<f64>,
    /// The sign that each must have, or 0.
    signs: Vec<f64>,
    errors: Option<Covariance>,
    across: Option<Covariance>,
    /// Whether people clearly differ in each.
    are_spread: Vec<bool>,
}

impl Terms {
    fn of_logit(table: &Coefficients, labels: &[String]) -> Self {
        let all = table.coefficients.iter();
        let name = |it: &crate::methods::Coefficient| {
            (it.label.is_none() || it.feature == CONSTANT)
                .then(|| (it.feature.clone(), it.label.map(|at| labels[at].clone())))
        };
        Self {
            names: all.clone().map(name).collect(),
            means: all.clone().map(|it| it.estimate).collect(),
            std_errors: all.clone().map(|it| it.std_error).collect(),
            freedoms: all.clone().map(|it| it.freedom).collect(),
            signs: vec![0.0; all.len()],
            errors: table.covariance.clone(),
            across: None,
            are_spread: vec![false; all.len()],
        }
    }

    fn of_mixed(MixedLogit { population, table, .. }: &MixedLogit, labels: &[String]) -> Self {
        let (terms, (means, errors, across)) = (&population.terms, table.normals(population));
        let name = |(at, name): (usize, String)| {
            Some(if at < terms.n_shared() {
                (name, None)
            } else {
                (CONSTANT.to_owned(), Some(name))
            })
        };
        let lists = |all: &crate::math::Matrix| all.rows().map(<[f64]>::to_vec).collect();
        Self {
            names: table
                .names(&labels[..terms.n_labels])
                .into_iter()
                .enumerate()
                .map(name)
                .collect(),
            std_errors: errors.diagonal().map(f64::sqrt).collect(),
            freedoms: vec![table.freedom(); means.len()],
            signs: (0..means.len()).map(|at| terms.sign(at)).collect(),
            means,
            errors: Some(lists(&errors)),
            across: across.as_ref().map(lists),
            are_spread: table
                .tastes(population, labels)
                .tastes
                .iter()
                .map(|it| it.spread > 2.0 * it.spread_error)
                .collect(),
        }
    }

    /// A feature that may only gain is worth no less than 0.
    fn possible(&self, feature: usize, worth: f64) -> f64 {
        if self.signs[feature] * worth < 0.0 { 0.0 } else { worth + 0.0 }
    }

    /// The two rises at which the utility lies `reach` deviations from 0; `None` if the price's own does not.
    fn ends(
        &self,
        [feature, price]: [usize; 2],
        covariance: &Covariance,
        reach: f64,
    ) -> Option<[f64; 2]> {
        let term =
            |a: usize, b: usize| self.means[a] * self.means[b] - reach * reach * covariance[a][b];
        let (square, cross) =
            (Some(term(price, price)).filter(|&it| it > 0.0)?, term(feature, price));
        let root = (cross * cross - square * term(feature, feature)).max(0.0).sqrt();
        Some([-root, root].map(|it| self.possible(feature, (it - cross) / square)))
    }

    fn payment(&self, pair @ [at, price]: [usize; 2]) -> Option<Payment> {
        let (feature, label) =
            self.names[at].clone().filter(|_| at != price && !self.means[at].is_nan())?;
        let reach = critical_value(self.freedoms[at].min(self.freedoms[price]), 0.95);
        let interval = self.errors.as_ref().and_then(|it| self.ends(pair, it, reach));
        let quartile = critical_value(f64::INFINITY, 0.5);
        let quartiles = self
            .across
            .as_ref()
            .filter(|_| self.are_spread[at] || self.are_spread[price])
            .and_then(|it| self.ends(pair, it, quartile));
        Some(Payment {
            feature,
            label,
            estimate: self.possible(at, -self.means[at] / self.means[price]),
            low: interval.map(|it| it[0]),
            high: interval.map(|it| it[1]),
            quartiles,
            spread: quartiles.map(|[low, high]| (high - low) / (2.0 * quartile)),
        })
    }

    fn doubt(&self, price: usize, name: &str) -> Option<String> {
        let (mean, reach) = (
            self.means[price],
            critical_value(self.freedoms[price], 0.95) * self.std_errors[price],
        );
        let cause = match [mean - reach, mean + reach] {
            [_, high] if high < 0.0 => return None,
            _ if mean.is_nan() => {
                format!("the data cannot tell the effect of {name:?} from others")
            }
            [low, _] if low > 0.0 => {
                format!("more of {name:?} clearly raises a label's chance, which no price does")
            }
            [low, high] => format!(
                "the sign of {name:?} is in doubt, as its 95% interval runs from {low:.2e} to {high:.2e}"
            ),
        };
        Some(format!("There is no willingness to pay: {cause}."))
    }
}

impl Model {
    /// What one more unit of each feature is worth in the units of `price`, a numeric feature of the
    /// labels. It needs the method `logit`, or a `mixed` member, whose people have the mean features.
    pub fn willingness_to_pay(&self, price: &str) -> Result<Willingness> {
        let terms = match (self.coefficients(), self.ranker.mixed()) {
            (Some(table), _) => Terms::of_logit(table, self.labels().names()),
            (_, Some((_, mixed))) => Terms::of_mixed(mixed, self.labels().names()),
            _ => {
                return Err(Error::naming(
                    "price",
                    "needs coefficients; fit the model with {method logit} or {method mixed}"
                        .into(),
                ));
            }
        };
        let described = self.label_features().map_or(&[][..], |it| it.columns());
        let numbers = self.varying_columns().iter().chain(described).filter(|it| !it.is_coded());
        let numbers = Vec::from_iter(numbers.map(|it| it.name()));
        let name = if numbers.contains(&price) { price.to_owned() } else { varying_name(price) };
        if !numbers.contains(&&*name) {
            let known =
                if numbers.is_empty() { "there is none".into() } else { numbers.join(", ") };
            return Err(Error::option(
                "price",
                format!("names {price:?}, which is no numeric feature of the labels ({known})"),
            ));
        }
        let at = terms
            .names
            .iter()
            .position(|it| it.as_ref().is_some_and(|it| it.0 == name && it.1.is_none()));
        let doubt = at.map_or_else(
            || Some(format!("There is no willingness to pay: {name:?} never varies.")),
            |at| terms.doubt(at, &name),
        );
        let pairs = at
            .filter(|_| doubt.is_none())
            .into_iter()
            .flat_map(|price| (0..terms.means.len()).map(move |at| [at, price]));
        Ok(Willingness {
            payments: pairs.filter_map(|pair| terms.payment(pair)).collect(),
            price: name,
            doubt,
        })
    }
}
