//! The baseline's decisions: those of `constant-score`, which sees no feature and learns from no result.

use std::sync::OnceLock;

use super::decision_row::Policy;
use crate::base::{Result, Runtime, memory};
use crate::data::Dataset;
use crate::decide::{Outlook, Run, takeovers};
use crate::features::{Encoding, Training, prepare};
use crate::fit::{Member, Ranker, Reading, guide};
use crate::forecast::Need;
use crate::math::Matrix;
use crate::methods::{Method, Options};

pub(super) struct Fixed<'a> {
    outlook: Outlook,
    budgets: &'a [f64],
    /// The answers among all labels, which most rows share; portfolios by size.
    portfolios: Vec<OnceLock<Vec<usize>>>,
    schedule: OnceLock<Option<Vec<Run>>>,
}

impl<'a> Fixed<'a> {
    /// Deleting labels hides no score from it, so that the gap to close stays the same.
    pub fn fit(
        data: &Dataset,
        rows: &[usize],
        options: &Options,
        budgets: &'a [f64],
        runtime: &Runtime,
    ) -> Result<Self> {
        let (said, n_labels) = ((data.observations(), None), data.labels().count());
        // Only a log's features are read, to tell how it picked.
        let has_holes =
            data.scores().is_some_and(|it| it.values.values().iter().any(|it| it.is_nan()));
        let mut prepared = match has_holes {
            true => prepare(
                data,
                said,
                memory::copy(rows)?,
                &Options::new(Method::Auto).seed(options.seed).recipe(data)?,
                None,
            )?,
            false => prepare(
                data,
                said,
                memory::copy(rows)?,
                &options.recipe(data)?,
                Some(&Encoding::default()),
            )?,
        };
        guide(&mut prepared, options.seed, runtime)?;
        let Training { observations, weights, outcomes, .. } = prepared.training;
        let blind = Matrix::try_zeros(observations.n_rows(), 1)?;
        let training = Training { weights, outcomes, ..Training::new(blind, observations) };
        let (scale, member) =
            (training.measured()?.scale, Member { weight: 1.0, options: options.clone() });
        let reading = Reading {
            need: Need::Draws,
            bytes: 0,
            push: &|_, forecast, decoder, all| all.push(Outlook::new(forecast, decoder, &scale)),
        };
        let ranker = Ranker::fit(&training, &[member], runtime)?;
        Ok(Self {
            outlook: ranker.map_few(&training.points.select(&[0]), &[0], &reading)?.swap_remove(0),
            budgets,
            portfolios: vec![OnceLock::new(); n_labels + 1],
            schedule: OnceLock::new(),
        })
    }

    fn shared<T: Clone>(&self, usable: &[usize], cell: &OnceLock<T>, find: impl Fn() -> T) -> T {
        if usable.len() == self.outlook.order.len() {
            cell.get_or_init(find).clone()
        } else {
            find()
        }
    }
}

impl Policy for Fixed<'_> {
    fn outlook(&self) -> &Outlook {
        &self.outlook
    }

    /// The best mix has at most two labels: neighbors on the curve of gain against cost.
    fn within_budget(&self, usable: &[usize], place: usize) -> Vec<(f64, usize)> {
        let (Outlook { gains, costs, .. }, budget) = (&self.outlook, self.budgets[place]);
        let curve = takeovers(usable, |label| gains[label], |label| costs[label]);
        match curve.iter().position(|&(_, label)| costs[label] <= budget) {
            None => vec![(1.0, curve[curve.len() - 1].1)],
            Some(0) => vec![(1.0, curve[0].1)],
            Some(at) => {
                let (dear, cheap) = (curve[at - 1].1, curve[at].1);
                let share = (budget - costs[cheap]) / (costs[dear] - costs[cheap]);
                vec![(share, dear), (1.0 - share, cheap)]
            }
        }
    }

    fn portfolio(&self, usable: &[usize], size: usize) -> Vec<usize> {
        let cell = &self.portfolios[size.min(usable.len())];
        self.shared(usable, cell, || self.outlook.portfolio(usable, size, 0.0))
    }

    /// Tries that ignore their results are a portfolio, so each count gets its own best one.
    fn tries(&self, usable: &[usize], count: usize, _: &dyn Fn(usize) -> f64) -> Vec<Vec<usize>> {
        (1..=count).map(|size| self.portfolio(usable, size)).collect()
    }

    /// It computes no features, and so has the whole cutoff.
    fn schedule(&self, usable: &[usize], _: f64) -> Option<Vec<Run>> {
        self.shared(usable, &self.schedule, || self.outlook.schedule(usable, 0.0))
    }
}
