//! The pages and charts of shares, and of willingness to pay.

use labelrank::internal::ShortNames;
use labelrank::{Payment, Share, Simulation, Willingness};

use crate::chart::{Figure, Intervals, Panel, Row, Slide, Spot, Style};
use crate::number::{Format, counted};
use crate::sections::Page;

const SHARE: Format = Format::Percent(1);

fn page(
    title: &str,
    description: &str,
    sections: Vec<(&str, String)>,
    command: Option<&str>,
) -> String {
    crate::without_controls(
        &Page { title, description, command, note: String::new(), sections, cells: Vec::new() }
            .to_string(),
    )
}

fn scrolling(slide: &Slide) -> String {
    format!("<div class=\"scroll\">{slide}</div>")
}

/// The labels that have a share, with the greatest first, and their names.
fn shown(found: &Simulation) -> (Vec<usize>, Vec<String>, String) {
    let mut labels =
        Vec::from_iter((0..found.labels.len()).filter(|&it| found.shares[it].share > 0.0));
    labels.sort_by(|&a, &b| found.shares[b].share.total_cmp(&found.shares[a].share));
    let short = ShortNames::new(labels.iter().map(|&it| &*found.labels[it]));
    (
        labels,
        short.names.iter().map(|&it| it.to_owned()).collect(),
        short.note().unwrap_or_default(),
    )
}

/// `changes` says what was changed.
fn shares(found: &Simulation, changes: &str, title: &str) -> Slide {
    let (labels, names, note) = shown(found);
    let panel = |place: usize, heading: &str, all: &[Share]| {
        let spot = |&label: &usize| {
            let Share { share, low, high, .. } = all[label];
            let text = if place == 2 {
                SHARE.signed(share).replace('%', " pts")
            } else {
                SHARE.plain(share)
            };
            Some(Spot {
                style: Style::new(usize::from(place == 2), false),
                value: share,
                interval: low.zip(high).map(Into::into),
                text,
            })
        };
        Panel { heading: heading.into(), spots: labels.iter().map(spot).collect() }
    };
    let (panels, what) = match &found.changed {
        None => (vec![panel(0, "Share", &found.shares)], String::new()),
        Some([after, difference]) => (
            vec![
                panel(0, "Before", &found.shares),
                panel(1, "After", after),
                panel(2, "Difference", difference),
            ],
            format!(", before and after {changes}"),
        ),
    };
    let bars = if found.shares.iter().any(|it| it.low.is_some()) {
        " Bars are 95% intervals."
    } else {
        ""
    };
    let caption = format!(
        "Mean chances of being first in {}{what}.{bars} {note}",
        counted(found.n_cases, "case")
    );
    let slide = Slide::new((title, &caption), names, panels, SHARE, Some(0.0));
    if found.changed.is_some() { slide.with_last_apart(SHARE) } else { slide }
}

fn elasticities(found: &Simulation, title: &str) -> Option<Slide> {
    let ((feature, all), (labels, names, note), format) =
        (found.elasticities.as_ref()?, shown(found), Format::Fixed(2));
    let panel = |(&changed, name): (&usize, &String)| {
        let spot = |&label: &usize| {
            let (value, style) =
                (all[label][changed], Style::new(usize::from(label == changed), false));
            Some(Spot { style, value, interval: None, text: format.signed(value) })
        };
        Panel { heading: format!("{feature} of {name}"), spots: labels.iter().map(spot).collect() }
    };
    let caption = format!(
        "Elasticities: the percent by which each label's share changes for 1% more of a panel's feature. {note}"
    );
    Some(Slide::new(
        (title, &caption),
        names.clone(),
        labels.iter().zip(&names).map(panel).collect(),
        format,
        Some(0.0),
    ))
}

/// Renders shares and elasticities as one page, as [`html`](crate::html) does an evaluation. `changes` says what was changed.
pub fn simulation_html(
    found: &Simulation,
    changes: &str,
    title: &str,
    command: Option<&str>,
) -> String {
    let (labels, names, _) = shown(found);
    let moved = found.changed.as_ref().and_then(|[after, difference]| {
        let size = |at: &usize| difference[labels[*at]].share.abs();
        let at = (0..labels.len()).max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let [before, after] = [&found.shares, after].map(|it| SHARE.plain(it[labels[at]].share));
        Some(format!("{} moves most: from {before} to {after}.", names[at]))
    });
    let leader = || {
        Some(format!(
            "{} has the largest share, {}.",
            names.first()?,
            SHARE.plain(found.shares[labels[0]].share)
        ))
    };
    let mut sections = vec![("Shares", scrolling(&shares(found, changes, "Shares")))];
    sections.extend(elasticities(found, "Elasticities").map(|it| ("Elasticities", scrolling(&it))));
    page(title, &moved.or_else(leader).unwrap_or_default(), sections, command)
}

/// Renders the shares or, where only those were asked for, the elasticities, as [`svg`](crate::svg) does an evaluation.
pub fn simulation_svg(found: &Simulation, changes: &str, title: &str) -> String {
    let slide = elasticities(found, title).filter(|_| found.changed.is_none());
    crate::without_controls(&slide.unwrap_or_else(|| shares(found, changes, title)).to_string())
}

fn payments(found: &Willingness) -> Option<Intervals> {
    let format = Format::fit(found.payments.iter().map(|it| it.estimate.abs()).reduce(f64::max)?);
    let row = |it: &Payment| {
        let interval: Option<[f64; 2]> = it.low.zip(it.high).map(Into::into);
        let own = Format::fit(it.estimate.abs());
        let detail =
            interval.map(|ends| ends.map(|end| own.plain(end)).join(" to ")).unwrap_or_default();
        Row {
            name: it
                .label
                .as_ref()
                .map_or_else(|| it.feature.clone(), |label| format!("label {label}")),
            style: Style::new(0, it.label.is_some()),
            value: it.estimate,
            interval,
            figures: vec![Figure { text: own.plain(it.estimate), detail, verdict: None }],
        }
    };
    let whose = if found.payments.iter().any(|it| it.quartiles.is_some()) {
        " for the median person"
    } else {
        ""
    };
    let caption = format!(
        "The rise in {} that makes up for one more unit of each feature{whose}. Bars are 95% intervals.",
        found.price
    );
    let rows = found.payments.iter().map(row).collect();
    Some(Intervals::new(
        ("Willingness to pay".into(), caption),
        &["Feature", "Worth"],
        rows,
        format,
        Some(0.0),
        0.0,
    ))
}

fn conclusion(found: &Willingness) -> String {
    found
        .doubt
        .clone()
        .unwrap_or_else(|| format!("What each feature is worth, in the units of {}.", found.price))
}

/// Renders willingness to pay as one page, as [`html`](crate::html) does an evaluation.
pub fn willingness_html(found: &Willingness, title: &str, command: Option<&str>) -> String {
    let sections = Vec::from_iter(payments(found).map(|it| ("Willingness to pay", it.to_string())));
    page(title, &conclusion(found), sections, command)
}

/// Renders willingness to pay as one chart, as [`svg`](crate::svg) does an evaluation.
pub fn willingness_svg(found: &Willingness, title: &str) -> String {
    crate::slide_of(payments(found), title, &conclusion(found))
}
