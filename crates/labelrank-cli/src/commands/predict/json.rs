//! Predictions as a JSON array or as JSON Lines, with one case on each line.

use std::io::Write;

use anyhow::Result;
use labelrank::{Advice, Confidence, Prediction, Run, TiedRanks};
use labelrank_io::Queries;
use serde_json::{Map, Value, json};

use super::Job;

/// Returns the number of rows written.
pub fn write(
    job: &Job,
    queries: &mut Queries,
    is_array: bool,
    mut output: impl Write,
) -> Result<usize> {
    let mut n_rows = 0;
    while let Some(next) = job.next_batch(queries, job.model.labels().count().pow(2))? {
        let mut put = |case: Value| -> Result<()> {
            let (before, after) =
                if is_array { (if n_rows == 0 { "[\n" } else { ",\n" }, "") } else { ("", "\n") };
            n_rows += 1;
            Ok(write!(output, "{before}{case}{after}")?)
        };
        match next {
            Err(error) => put(json!({"error": error}))?,
            Ok((batch, advice)) => {
                let predictions = job.model.predict_details_given(
                    &batch.features,
                    batch.observed.as_ref(),
                    job.runtime,
                )?;
                let ties = job.ties(&batch)?;
                for (row, prediction) in predictions.iter().enumerate() {
                    let (id, shown) = (
                        batch.ids.as_ref().map(|ids| ids[row].as_str()),
                        job.available(&batch, row),
                    );
                    let confidence =
                        prediction.confidence.as_ref().filter(|_| job.has_shortlist(&batch, row));
                    put(case(
                        job,
                        &shown,
                        id,
                        (prediction, confidence),
                        advice.get(row),
                        ties.get(row),
                    )
                    .into())?;
                }
            }
        }
        output.flush()?;
    }
    if is_array {
        output.write_all(if n_rows == 0 { b"[]\n" } else { b"\n]\n" })?;
    }
    Ok(n_rows)
}

fn case(
    job: &Job,
    shown: &[usize],
    id: Option<&str>,
    (prediction, confidence): (&Prediction, Option<&Confidence>),
    advice: Option<&Advice>,
    ties: Option<&TiedRanks>,
) -> Map<String, Value> {
    let name = |label: usize| job.model.labels().names()[label].as_str();
    let names = |labels: &[usize]| labels.iter().map(|&label| name(label)).collect::<Value>();
    let order = job.order(shown, advice.map_or(&prediction.ranks, |advice| &advice.ranks));
    let classes =
        order.chunk_by(|&a, &b| ties.is_some_and(|it| it.as_slice()[a] == it.as_slice()[b]));
    let ranks = classes
        .zip(1_u16..)
        .flat_map(|(class, rank)| class.iter().map(move |&label| (name(label), rank)));
    let chances = |winner: usize| {
        let others = shown.iter().filter(|&&loser| loser != winner);
        others
            .map(|&loser| (name(loser), prediction.pairwise.probability(winner, loser)))
            .collect::<Value>()
    };

    // Under --top a reply is short: it speaks of the leading labels alone.
    let is_short = job.top < usize::MAX;
    let listed = if is_short { &order[..] } else { shown };
    let mut fields = Vec::from_iter(id.map(|id| ("id", json!(id))));
    fields.extend([("order", names(&order)), ("ranks", ranks.collect())]);
    fields.extend(advice.into_iter().flat_map(|advice| outcomes(job, listed, advice)));
    if let Some(confidence) = confidence {
        let intervals = listed.iter().map(|&label| (label, &confidence.intervals[label]));
        let intervals =
            intervals.map(|(label, ranks)| (name(label), json!([ranks.start(), ranks.end()])));
        fields.extend([
            ("shortlist", names(&confidence.shortlist)),
            ("intervals", intervals.collect()),
        ]);
    }
    let total = shown.iter().map(|&label| prediction.p_first[label]).sum::<f64>();
    let first =
        |&label: &usize| (name(label), prediction.p_first[label] / total.max(f64::MIN_POSITIVE));
    fields.push(("p_first", listed.iter().map(first).collect()));
    if !is_short {
        fields
            .push(("pairwise", shown.iter().map(|&label| (name(label), chances(label))).collect()));
    }
    fields.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn outcomes(
    job: &Job,
    shown: &[usize],
    advice: &Advice,
) -> impl Iterator<Item = (&'static str, Value)> {
    let name = |label: usize| job.model.labels().names()[label].as_str();
    let by_label = |value: &dyn Fn(usize) -> Value| -> Value {
        shown.iter().map(|&label| (name(label), value(label))).collect()
    };
    let run = |run: &Run| json!({"label": name(run.label), "seconds": run.seconds});
    let Advice { scores, costs, score_intervals, portfolio, schedule, .. } = advice;
    let fields = [
        ("propensity", advice.propensity.map(|chance| json!(chance))),
        ("portfolio", portfolio.as_ref().map(|all| all.iter().map(|&label| name(label)).collect())),
        ("schedule", schedule.as_ref().map(|runs| runs.iter().map(run).collect())),
        ("scores", Some(by_label(&|label| json!(scores[label])))),
        ("score_intervals", score_intervals.as_ref().map(|all| by_label(&|at| json!(all[at])))),
        ("costs", costs.as_ref().map(|costs| by_label(&|label| json!(costs[label])))),
    ];
    fields.into_iter().filter_map(|(key, value)| Some((key, value?)))
}
