//! An evaluation's results for the terminal.

use labelrank::evaluation::{
    DataSummary, DecisionResult, DropMode, Folds, HoldOut, Measure, MethodResult, Report,
};

use crate::commands::describe;
use crate::terminal::{Page, Table, counted, measures};

const MAX_FEATURES_SHOWN: usize = 15;

pub fn notices(report: &Report, asked_for_folds: bool) -> Vec<String> {
    let is_capped =
        matches!(report.evaluation.folds, Folds::Random(count) if count > report.n_folds);
    let unit = match (report.evaluation.hold_out, report.data.n_groups) {
        (HoldOut::Labels, _) => "two labels",
        (_, Some(_)) => "group",
        (_, None) => "case",
    };
    let capped = (asked_for_folds && is_capped)
        .then(|| format!("using {} folds, one for each {unit}", report.n_folds));
    capped.into_iter().chain(report.notices.iter().map(ToString::to_string)).collect()
}

pub fn of(report: &Report, shows_all: bool) -> Page {
    let mut page = Page::default();
    page.text([&report.conclusion]);
    let has_scores = report.data.direction.is_some();
    let is_shown = |measure| {
        shows_all
            || is_main(measure, has_scores, report.evaluation.top != [1])
            || measure == Measure::ScoreError && report.evaluation.hold_out == HoldOut::Results
    };
    let size = |data: &DataSummary| describe(data, Some(data.n_features));
    let sizes = match &report.training_data {
        None => vec![size(&report.data)],
        Some(training) => {
            vec![
                format!("Trained on {}", size(training)),
                format!("Tested on {}", size(&report.data)),
            ]
        }
    };
    page.text(sizes.into_iter().chain([protocol(report)]).chain(measures::left_out(&report.data)));

    for results in report.results.chunk_by(|a, b| a.drop == b.drop) {
        if report.evaluation.drop != [0.0] {
            page.text([deletion(results[0].drop, report.evaluation.drop_mode)]);
        }
        page.table(means(results, is_shown));
        if results.iter().any(|result| !result.is_baseline) {
            page.titled("Differences from the better baseline", differences(results, is_shown));
        }
        for baseline in results.iter().filter(|result| result.is_baseline) {
            for fixed in &baseline.decisions {
                let kind = fixed.decision;
                let title = format!("{}, beside the {}", kind.title(), kind.baseline_title());
                page.titled(&title, decision(fixed, results));
            }
        }
        for result in results.iter().filter(|result| !result.importance.is_empty()) {
            let title =
                format!("Kendall tau that {} loses when a feature is permuted", result.method);
            page.titled(&title, importance(result));
        }
    }
    page
}

/// The few measures that matter most for the target, and those that only a flag brings.
fn is_main(measure: Measure, has_scores: bool, asks_for_picks: bool) -> bool {
    use Measure::*;
    match measure {
        KendallTau | TauX | MeanScore(_) | Regret(_) | GapClosed(_) => true,
        HitRate(_) => !has_scores || asks_for_picks,
        LogLoss => !has_scores,
        ShortlistCoverage | ShortlistSize | IntervalCoverage | IntervalWidth => true,
        ScoreCoverage | ScoreIntervalWidth => true,
        _ => false,
    }
}

fn protocol(report: &Report) -> String {
    let (plan, n_folds) = (&report.evaluation, report.n_folds);
    let split = match plan.folds {
        _ if plan.hold_out == HoldOut::Labels => {
            format!("Measured among unseen labels in {n_folds} folds, where the baselines guess")
        }
        _ if !report.is_cross_validation() => "Measured on separate test data".to_owned(),
        Folds::Given(_) => format!("Cross-validation on the data's own {n_folds} folds"),
        Folds::LeaveOneOut => format!("Leave-one-out cross-validation ({n_folds} folds)"),
        _ => format!("{n_folds}-fold cross-validation"),
    };
    let repeats = if plan.repeats > 1 {
        format!(", {}", counted(plan.repeats, "repeat"))
    } else {
        String::new()
    };
    format!("{split}{repeats}, seed {}", plan.seed)
}

fn deletion(share: f64, mode: DropMode) -> String {
    // Rounded, since 100 times 0.07 is not 7 in binary.
    let percent = (share * 1e6).round() / 1e4;
    match mode {
        _ if share == 0.0 => "== No training labels deleted".to_owned(),
        DropMode::Top => format!("== {percent}% of training labels deleted, from the bottom"),
        _ => format!("== {percent}% of training labels deleted, at random"),
    }
}

fn means(results: &[MethodResult], is_shown: impl Fn(Measure) -> bool) -> Table {
    let methods = results.iter().map(|result| result.method.as_str());
    let mut table = Table::new(["measure"].into_iter().chain(methods)).numbers(1..);
    for metric in &results[0].metrics {
        let measure = metric.measure;
        let mut metrics = results.iter().filter_map(|result| result.metric_of(measure));
        if !is_shown(measure) || !metrics.any(|metric| metric.is_informative()) {
            continue;
        }
        let mean = |result: &MethodResult| result.metric_of(measure).map(measures::mean);
        table.row(
            [metric.name.clone()]
                .into_iter()
                .chain(results.iter().map(|result| mean(result).unwrap_or_default())),
        );
    }
    table
}

fn differences(results: &[MethodResult], is_shown: impl Fn(Measure) -> bool) -> Table {
    let mut table =
        Table::new(["method", "measure", "baseline", "difference", "95% interval"]).numbers(3..);
    for result in results {
        for metric in result.headlines().filter(|it| is_shown(it.measure)) {
            let Some(difference) = &metric.difference else { continue };
            let [mean, interval] = measures::difference(metric.measure, difference);
            table.row([&result.method, &metric.name, &difference.baseline, &mean, &interval]);
        }
    }
    table
}

/// How each method did with the decision whose baseline is `fixed`.
fn decision(fixed: &DecisionResult, results: &[MethodResult]) -> Table {
    let header = ["method", "measure", "value", "baseline", "difference", "95% interval"];
    let mut table = Table::new(header).numbers(2..);
    let has_rivals = results.iter().any(|it| !it.is_baseline && !it.decisions.is_empty());
    for result in results.iter().filter(|result| !(result.is_baseline && has_rivals)) {
        let own = result.decisions.iter().filter(|own| own.decision == fixed.decision);
        for metric in own.flat_map(|own| &own.metrics) {
            let baseline = fixed.metric(&metric.name).map(measures::mean).unwrap_or_default();
            let difference = metric.difference.as_ref();
            let difference = difference.map(|found| measures::difference(metric.measure, found));
            let [mean, interval] = difference.unwrap_or_default();
            table.row([
                &result.method,
                &metric.name,
                &measures::mean(metric),
                &baseline,
                &mean,
                &interval,
            ]);
        }
    }
    table
}

fn importance(result: &MethodResult) -> Table {
    let mut table = Table::new(["feature", "mean", "std"]).numbers(1..);
    for feature in result.importance.iter().take(MAX_FEATURES_SHOWN) {
        table.row([
            feature.column.clone(),
            format!("{:.3}", feature.mean),
            feature.std.map_or_else(String::new, |std| format!("{std:.3}")),
        ]);
    }
    if let others @ 1.. = result.importance.len().saturating_sub(MAX_FEATURES_SHOWN) {
        table.row([format!("({others} more in --json)")]);
    }
    table
}
