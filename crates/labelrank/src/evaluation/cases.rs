//! From the user's rows to the cases that are measured, and back.

use std::borrow::Cow;

use super::report::{DataSummary, Report};
use super::{Evaluation, Folds, HoldOut, run};
use crate::base::{Error, Notice, Result, Runtime, memory};
use crate::data::Dataset;
use crate::features::shared_cases;

/// Runs in the caller's thread pool.
pub(super) fn evaluate(
    plan: &Evaluation,
    data: &Dataset,
    test: Option<&Dataset>,
    runtime: &Runtime,
) -> Result<Report> {
    let measures_cases = plan.hold_out != HoldOut::Labels;
    if let Folds::Given(folds) = &plan.folds
        && measures_cases
        && test.is_none()
        && folds.len() != data.n_rows()
    {
        return Err(Error::option(
            "folds",
            format!("has {} entries for {} rows", folds.len(), data.n_rows()),
        ));
    }
    let (mut fresh, mut notice) = (test.map(Cow::Borrowed), None);
    if let Some(test) = test.filter(|_| measures_cases)
        && let shared @ [_, ..] = &shared_cases(data, test)?[..]
    {
        if shared.len() == test.n_rows() {
            return Err(Error::naming("test", "has only cases that are in the training data too; give it new ones, or cross-validate".into()));
        }
        let mut counts = memory::collect((0..test.n_rows()).map(|row| test.count(row)))?;
        shared.iter().for_each(|&row| counts[row] = 0.0);
        fresh = Some(Cow::Owned(test.clone().with_counts(counts)?));
        notice = Some(Notice::SharedCases(shared.len()));
    }
    let (train, tested) = (data.dealt()?, fresh.as_deref().map(Dataset::dealt).transpose()?);
    let mut report = run::evaluate(plan, &train, tested.as_deref(), runtime)?;
    report.notices.extend(notice);
    report.data = DataSummary::new(fresh.as_deref().unwrap_or(data));

    // A counted row has the prediction for its first piece.
    let tested = tested.as_deref().unwrap_or(&train);
    let is_first = |row: usize| row == 0 || tested.origin(row) != tested.origin(row - 1);
    for rankings in
        report.results.iter_mut().flat_map(|it| &mut it.predictions).filter(|_| measures_cases)
    {
        let (n_labels, mut cells) = (rankings.n_labels, 0..);
        rankings.ranks.retain(|_| cells.next().is_some_and(|cell| is_first(cell / n_labels)));
    }
    Ok(report)
}
