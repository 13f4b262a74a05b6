//! The page of a consensus and its worths.

use askama::Template;
use labelrank::{Consensus, Worth, Worths};

use crate::chart::{Figure, Intervals, Row, Style};
use crate::number::Format;

const FORMAT: Format = Format::Fixed(2);
const SHARE: Format = Format::Percent(0);

#[derive(Template)]
#[template(path = "worths.html")]
struct Page<'a> {
    title: &'a str,
    description: String,
    command: Option<&'a str>,
    order: Vec<&'a str>,
    notices: &'a [labelrank::Notice],
    charts: Vec<Intervals>,
}

/// Renders a table's consensus and worths as one page, as [`html`](crate::html) does an evaluation.
pub fn consensus_html(
    consensus: &Consensus,
    worths: &Worths,
    title: &str,
    command: Option<&str>,
) -> String {
    let mut sorted = Vec::from_iter(&worths.worths);
    sorted.sort_by(|a, b| b.estimate.total_cmp(&a.estimate));
    let reference = worths.reference.map(|label| worths.worths[label].label.as_str());
    let row = |worth: &Worth, value, interval, text, detail| Row {
        name: worth.label.clone(),
        style: Style::new(0, reference == Some(&worth.label)),
        value,
        interval,
        figures: vec![Figure { text, detail, verdict: None }],
    };
    let largest_factor =
        sorted.iter().map(|it| (it.interval[1] - it.estimate) / it.std_error).fold(1.96, f64::max);
    let rows = sorted.iter().map(|it| {
        // Student's factor, as in the label's own interval.
        let factor =
            Some((it.interval[1] - it.estimate) / it.std_error).filter(|it| it.is_finite());
        let (reach, seen) = (
            factor.unwrap_or(largest_factor) * it.quasi_std_error,
            format!("seen {}", Format::Fixed(0).plain(it.n_seen)),
        );
        row(
            it,
            it.estimate,
            Some([it.estimate - reach, it.estimate + reach]),
            FORMAT.signed(it.estimate),
            seen,
        )
    });
    let caption = format!(
        "0 is {}. Bars are 95% intervals by quasi-standard errors, so any two can be compared: labels whose bars do not overlap clearly differ.",
        reference.unwrap_or("the mean")
    );
    let heading = ("Log-worths".to_owned(), caption);
    let mut charts = vec![Intervals::new(
        heading,
        &["Label", "Log-worth"],
        rows.collect(),
        FORMAT,
        Some(0.0),
        0.0,
    )];
    if let Some(reference) = reference {
        let rows = sorted.iter().filter(|it| it.label != reference).filter_map(|it| {
            let (chance, [low, high]) = it.p_beats_reference.zip(it.p_interval)?;
            Some(row(
                it,
                chance,
                it.p_interval,
                SHARE.plain(chance),
                format!("{}–{}", SHARE.plain(low), SHARE.plain(high)),
            ))
        });
        let heading =
            (format!("Chance of beating {reference}"), "Bars are 95% intervals.".to_owned());
        charts.push(Intervals::new(
            heading,
            &["Label", "Chance"],
            rows.collect(),
            SHARE,
            Some(0.5),
            0.5,
        ));
    }
    let page = Page {
        title,
        description: format!(
            "This order agrees with {} of the observed pairs.",
            Format::Percent(1).plain(consensus.agreement)
        ),
        command,
        order: consensus
            .order
            .as_slice()
            .iter()
            .map(|&label| worths.worths[label].label.as_str())
            .collect(),
        notices: &worths.notices,
        charts,
    };
    crate::without_controls(&page.to_string())
}
