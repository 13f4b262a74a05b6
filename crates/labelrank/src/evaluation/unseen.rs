//! Holding out labels instead of cases, to learn what their features are worth.
//!
//! Each fold trains on all rows without some labels, and is measured on the order among just those.
//! So the tested table has every row once for each fold.

use super::deletion::Deleted;
use super::{Evaluation, Folds};
use crate::base::{Error, Purpose, Result, limits, memory, stream};
use crate::data::{Dataset, Features, Offers, folds};

pub(super) struct UnseenLabels {
    /// Each label's fold, if it has one.
    fold_of: Vec<Option<usize>>,
    pub n_folds: usize,
    pub tested: Dataset<'static>,
}

impl UnseenLabels {
    pub fn new(plan: &Evaluation, data: &Dataset, tested: &Dataset) -> Result<Self> {
        let refuse = |cause: &str| Err(Error::naming("hold_out", format!("labels {cause}")));
        let (n_rows, n_labels) = (tested.n_rows(), data.labels().count());
        if data.label_features().is_none() {
            return refuse("needs {label_features}, or several columns in {label_column}");
        }
        if !plan.decisions().is_empty() || plan.methods.iter().any(|it| it.confidence.is_some()) {
            return refuse("measures the order alone, without decisions or {confidence}");
        }
        let n_folds = match plan.folds {
            _ if n_labels < 4 => return refuse("needs at least four labels"),
            Folds::Random(count) if plan.repeats == 1 => count.min(n_labels / 2),
            _ => return refuse("takes a number of {folds}, and no {repeats}"),
        };
        let mut fold_of = vec![None; n_labels];
        let mut random = stream(plan.seed, Purpose::EvaluationFolds, 0);
        for (fold, labels) in folds::split(n_labels, None, n_folds, &mut random).iter().enumerate()
        {
            labels.iter().for_each(|&label| fold_of[label] = Some(fold));
        }

        limits::check_table(n_folds * n_rows, n_labels + tested.features().columns().len())?;
        memory::require_for::<[f64; 4]>(
            n_folds * (n_rows * n_labels + tested.features().values().len()),
        )?;
        let rows = Vec::from_iter((0..n_folds * n_rows).map(|at| at % n_rows));
        let is_tested = |row: usize, label: usize| fold_of[label] == Some(row / n_rows);
        let observations = tested.observations().select(&rows).among(|row, kept| {
            kept.iter_mut().enumerate().for_each(|(label, kept)| *kept = is_tested(row, label))
        })?;
        let features = offering(tested.features().select(&rows), n_labels, is_tested)?;
        let mut all = Dataset::new(tested.labels().clone(), features, observations)?
            .with_groups((0..rows.len()).map(|row| (row / n_rows) as u32).collect())?
            .with_weights(rows.iter().map(|&row| tested.weight(row)).collect())?;
        if let Some(scores) = tested.scores() {
            all = all.with_scores(scores.select(&rows)?)?;
        }
        Ok(Self { fold_of, n_folds, tested: all })
    }

    /// The tested rows of each fold.
    pub fn tests(&self) -> Vec<Vec<usize>> {
        let n_rows = self.tested.n_rows() / self.n_folds;
        (0..self.n_folds).map(|fold| (fold * n_rows..(fold + 1) * n_rows).collect()).collect()
    }

    /// Deletes a fold's labels from every training row too.
    pub fn hide(&self, fold: usize, deleted: Deleted) -> Result<Deleted> {
        let is_kept = Vec::from_iter(self.fold_of.iter().map(|&own| own != Some(fold)));
        let n_cells = deleted.observations.n_rows() * is_kept.len();
        let mut hidden = deleted.hidden.map_or_else(|| memory::filled(false, n_cells), Ok)?;
        hidden.iter_mut().zip(is_kept.iter().cycle()).for_each(|(hidden, kept)| *hidden |= !kept);
        let observations = deleted.observations.among(|_, kept| kept.copy_from_slice(&is_kept))?;
        Ok(Deleted { observations, hidden: Some(hidden) })
    }
}

/// The same cases, with only those of their offers that `is_offered(row, label)` keeps.
pub(super) fn offering(
    features: Features<'static>,
    n_labels: usize,
    is_offered: impl Fn(usize, usize) -> bool,
) -> Result<Features<'static>> {
    let (all, given) = (Vec::from_iter(0..n_labels as u16), features.offers());
    let pairs = (0..features.n_rows()).flat_map(|row| {
        given
            .map_or(&all[..], |it| it.labels(row))
            .iter()
            .map(move |&label| (row, usize::from(label)))
    });
    let (places, pairs): (Vec<_>, Vec<_>) =
        pairs.enumerate().filter(|&(_, (row, label))| is_offered(row, label)).unzip();
    let varying = match given {
        Some(offers) => offers.features().select(&places),
        None => Features::new(Vec::new(), pairs.len(), Vec::new())?,
    };
    let is_unlabeled = features.offers().is_some_and(Offers::is_unlabeled);
    let offers = Offers::new(features.n_rows(), n_labels, &pairs, varying)?.unlabeled(is_unlabeled);
    features.with_offers(offers)
}
