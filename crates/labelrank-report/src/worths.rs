//! The page and the chart of a consensus and its worths.

use askama::Template;
use labelrank::internal::ShortNames;
use labelrank::{Consensus, Group, Groups, Worth, Worths};

use crate::chart::{Figure, Intervals, Panel, Row, Slide, Spot, Style};
use crate::number::Format;

const SHARE: Format = Format::Percent(0);

#[derive(Template)]
#[template(path = "worths.html")]
struct Page<'a> {
    title: &'a str,
    description: String,
    command: Option<&'a str>,
    order: Vec<&'a str>,
    is_elo: bool,
    notices: &'a [labelrank::Notice],
    charts: Vec<Intervals>,
    groups: Option<(Slide, Option<Intervals>)>,
}

/// Renders a table's consensus and worths as one page, as [`html`](crate::html) does an evaluation.
pub fn consensus_html(
    consensus: &Consensus,
    worths: &Worths,
    title: &str,
    command: Option<&str>,
) -> String {
    let view = View::new(worths);
    let agreement = Format::Percent(1).plain(consensus.agreement);
    let page = Page {
        title,
        description: format!("This order agrees with {agreement} of the observed pairs."),
        command,
        order: consensus.order.as_slice().iter().map(|&label| view.short.names[label]).collect(),
        is_elo: worths.is_elo,
        notices: &worths.notices,
        charts: [view.worths()].into_iter().chain(view.chances()).collect(),
        groups: worths.groups.as_ref().map(|it| (view.groups(it, view.title()), agreements(it))),
    };
    crate::without_controls(&page.to_string())
}

/// Renders the worths, in each group if they have groups, as [`svg`](crate::svg) does an evaluation.
pub fn consensus_svg(worths: &Worths, title: &str) -> String {
    let view = View::new(worths);
    let slide = match &worths.groups {
        Some(groups) => view.groups(groups, title),
        None => view.worths().into_slide(title),
    };
    crate::without_controls(&slide.to_string())
}

struct View<'a> {
    all: &'a Worths,
    short: ShortNames<'a>,
    /// The labels, best first.
    order: Vec<usize>,
    format: Format,
}

impl<'a> View<'a> {
    fn new(all: &'a Worths) -> Self {
        let short = ShortNames::new(all.worths.iter().map(|it| &*it.label));
        Self {
            all,
            short,
            order: all.order(),
            format: Format::Fixed(if all.is_elo { 0 } else { 2 }),
        }
    }

    fn title(&self) -> &'static str {
        if self.all.is_elo { "Elo ratings" } else { "Log-worths" }
    }

    fn figure(&self, worth: &Worth) -> String {
        if self.all.is_elo {
            self.format.plain(worth.estimate)
        } else {
            self.format.signed(worth.estimate)
        }
    }

    fn caption(&self, on_bars: &str) -> String {
        let (origin, reference) = (
            Format::Fixed(0).plain(self.all.origin()),
            self.all.reference.map_or("the mean", |it| self.short.names[it]),
        );
        let note = self.short.note().map(|it| format!(" {it}")).unwrap_or_default();
        format!(
            "{origin} is {reference}. Bars are 95% intervals by quasi-standard errors, {on_bars}{note}"
        )
    }

    fn row(
        &self,
        label: usize,
        (value, interval): (f64, [f64; 2]),
        text: String,
        detail: String,
    ) -> Row {
        Row {
            name: self.short.names[label].to_owned(),
            style: Style::new(0, self.all.reference == Some(label)),
            value,
            interval: Some(interval),
            figures: vec![Figure { text, detail, verdict: None }],
        }
    }

    fn worths(&self) -> Intervals {
        let row = |&label: &usize| {
            let it = &self.all.worths[label];
            let seen = format!("seen {}", Format::Fixed(0).plain(it.n_seen));
            self.row(label, (it.estimate, it.quasi_interval()), self.figure(it), seen)
        };
        let caption = self.caption(
            "so any two can be compared: labels whose bars do not overlap clearly differ.",
        );
        let columns = if self.all.is_elo { &["Label", "Rating"] } else { &["Label", "Log-worth"] };
        let (rows, origin) = (self.order.iter().map(row).collect(), self.all.origin());
        Intervals::new(
            (self.title().into(), caption),
            columns,
            rows,
            self.format,
            Some(origin),
            origin,
        )
    }

    fn chances(&self) -> Option<Intervals> {
        let reference = self.all.reference?;
        let rows = self.order.iter().filter(|&&it| it != reference).filter_map(|&label| {
            let it = &self.all.worths[label];
            let (chance, ends) = it.p_beats_reference.zip(it.p_interval)?;
            Some(self.row(
                label,
                (chance, ends),
                SHARE.plain(chance),
                ends.map(|it| SHARE.plain(it)).join("–"),
            ))
        });
        let heading = (
            format!("Chance of beating {}", self.short.names[reference]),
            "Bars are 95% intervals.".to_owned(),
        );
        Some(Intervals::new(heading, &["Label", "Chance"], rows.collect(), SHARE, Some(0.5), 0.5))
    }

    fn groups(&self, groups: &Groups, title: &str) -> Slide {
        let spot = |it: &Worth| {
            let text =
                if it.differs() { format!("* {}", self.figure(it)) } else { self.figure(it) };
            let style = Style::new(usize::from(it.differs()), false);
            it.estimate.is_finite().then(|| Spot {
                style,
                value: it.estimate,
                interval: Some(it.quasi_interval()),
                text,
            })
        };
        let panel = |group: &Group| Panel {
            heading: format!("{} ({})", group.name, Format::Fixed(0).plain(group.n_cases)),
            spots: self.order.iter().map(|&label| spot(&group.worths[label])).collect(),
        };
        let on_bars = "and a star marks a label that differs from the other groups', allowing for all comparisons.";
        let caption = format!(
            "{} {} in each group, with its cases: {}",
            groups.conclusion,
            self.title(),
            self.caption(on_bars)
        );
        let names = self.order.iter().map(|&label| self.short.names[label].to_owned()).collect();
        Slide::new(
            (title, &caption),
            names,
            groups.groups.iter().map(panel).collect(),
            self.format,
            Some(self.all.origin()),
        )
    }
}

fn agreements(groups: &Groups) -> Option<Intervals> {
    let (chosen, format) = (groups.agree_with.as_ref()?, Format::Fixed(2));
    let row = |group: &Group| {
        let it = group.agreement.as_ref()?;
        let figure = Figure {
            text: format.plain(it.tau),
            detail: crate::number::counted(it.n_cases, "case"),
            verdict: None,
        };
        Some(Row {
            name: group.name.clone(),
            style: Style::new(0, false),
            value: it.tau,
            interval: it.interval,
            figures: vec![figure],
        })
    };
    let mut rows = Vec::from_iter(groups.groups.iter().filter_map(row));
    rows.sort_by(|a, b| b.value.total_cmp(&a.value));
    let caption = "Kendall's tau between one case's two rankings: 1 is the same order, and 0 is chance. Bars are 95% intervals.";
    Some(Intervals::new(
        (format!("Agreement with {chosen}"), caption.into()),
        &["Group", "Tau"],
        rows,
        format,
        Some(0.0),
        0.0,
    ))
}
