//! A [`labelrank`] evaluation as one self-contained HTML page.
//!
//! ```
//! use labelrank::evaluation::Evaluation;
//! use labelrank::{Dataset, Features, Labels, Method, Observations, Options, Runtime, Unranked};
//!
//! let runtime = Runtime::new();
//! let ages = Features::numeric(1, vec![18.0, 22.0, 61.0, 67.0])?;
//! let ranks = [1.0, 2.0, 1.0, 2.0, 2.0, 1.0, 2.0, 1.0];
//! let tastes = Observations::from_ranks(2, &ranks, Unranked::Unknown, &runtime)?;
//! let data = Dataset::new(Labels::new(["Pop", "Jazz"])?, ages, tastes)?;
//! let plan = Evaluation::new([Options::new(Method::Lwd).neighbors(1)]);
//! let report = plan.cross_validate(&data, &runtime)?;
//!
//! let page = labelrank_report::html(&report, "Listeners", None);
//! assert!(page.contains(&report.conclusion));
//! # Ok::<(), labelrank::Error>(())
//! ```

// Sections choose what to show, charts place it, and the templates hold all markup.
mod lineup;
mod measure;
mod number;

mod chart;
mod sections;

mod campaign;
mod market;
mod section;
mod worths;

use askama::Template;
use labelrank::evaluation::Report;

pub use crate::campaign::{plan_html, plan_svg, replay_html, replay_svg};
use crate::chart::{Intervals, Lines, ScreenMap, Slide};
use crate::lineup::Lineup;
pub use crate::market::{simulation_html, simulation_svg, willingness_html, willingness_svg};
use crate::section::{Coverage, Data, Decisions, EffectView, NodeView, Ranks, Setup, Table};
pub use crate::worths::{consensus_html, consensus_svg};

/// Renders `report` as a page that needs no network, script or other file.
///
/// `title` heads the page; the name of the data suits. `command` is shown as the way to reproduce
/// the report. Both stay plain text, as do the names of labels and features. The same arguments
/// give the same page.
pub fn html(report: &Report, title: &str, command: Option<&str>) -> String {
    let lineup = Lineup::new(report);
    // The words before the colon are the answer, and the rest is the evidence.
    let colon = report.conclusion.find(':').map_or(report.conclusion.len(), |at| at + 1);
    let page = Page {
        title,
        command,
        conclusion: report.conclusion.split_at(colon),
        comparisons: section::comparisons(&lineup),
        decisions: Decisions::new(&lineup),
        scores: section::scores(&lineup),
        deletion: section::deletion(&lineup),
        ranks: Ranks::new(&lineup),
        picks: section::picks(&lineup),
        coverage: Coverage::new(&lineup),
        importance: section::importance(&lineup),
        tastes: section::tastes(&lineup),
        screens: section::screens(&lineup),
        trees: section::trees(&lineup),
        effects: section::effects(&lineup),
        description: &report.conclusion,
        measures: section::measures(&lineup),
        data: Data::new(report),
        setup: Setup::new(&lineup),
        lineup: &lineup,
    };
    without_controls(&page.to_string())
}

/// Renders the first chart of [`html`], the methods against the baseline, as a self-contained SVG file.
pub fn svg(report: &Report, title: &str) -> String {
    let first = section::comparisons(&Lineup::new(report)).into_iter().next();
    slide_of(first, title, &report.conclusion)
}

/// Without a chart, it has the `conclusion` alone.
fn slide_of(chart: Option<Intervals>, title: &str, conclusion: &str) -> String {
    let slide = chart.map_or_else(|| Slide::empty(title, conclusion), |it| it.into_slide(title));
    without_controls(&slide.to_string())
}

/// Whether a file of this name is to hold a chart, and not a page.
pub fn is_chart(path: &std::path::Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"))
}

/// HTML and XML allow no control character but white space, not even as a reference, so they are spelled.
fn without_controls(page: &str) -> String {
    let mut shown = String::with_capacity(page.len());
    for c in page.chars() {
        match c.is_control() && !matches!(c, '\n' | '\r' | '\t')
            || matches!(c, '\u{fffe}' | '\u{ffff}')
        {
            true => shown.extend(c.escape_unicode()),
            false => shown.push(c),
        }
    }
    shown
}

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: &'a str,
    command: Option<&'a str>,
    conclusion: (&'a str, &'a str),
    lineup: &'a Lineup<'a>,
    comparisons: Vec<Intervals>,
    decisions: Option<Decisions>,
    scores: Vec<Lines>,
    deletion: Option<Lines>,
    ranks: Ranks,
    picks: Vec<Lines>,
    coverage: Option<Coverage>,
    importance: Vec<Intervals>,
    tastes: Vec<Intervals>,
    screens: Vec<ScreenMap>,
    trees: Vec<(String, Vec<NodeView<'a>>)>,
    effects: Vec<EffectView>,
    description: &'a str,
    measures: Vec<Table>,
    data: Data<'a>,
    setup: Setup,
}
