//! The pages of a plan, and of campaigns that were replayed.

use labelrank::evaluation::{Replay, Stage};
use labelrank::{Aim, Plan};

use crate::chart::{
    Axis, Figure, Intervals, Line, Lines, Mark, Panel, Point, Row, ScreenMap, Slide, Spot, Style,
};
use crate::number::{Format, counted};
use crate::sections::Page;

const MAX_STANDINGS: usize = 40;
/// A map has so many cases and labels: those with a planned cell, and then the first or the best.
const MAP: [usize; 2] = [100, 60];

/// A value, and its interval.
type Height = (f64, Option<[f64; 2]>);

/// Renders a plan as one page, as [`html`](crate::html) does an evaluation. Cases without `ids` are numbered.
pub fn plan_html(
    plan: &Plan,
    ids: Option<&[String]>,
    title: &str,
    command: Option<&str>,
) -> String {
    let name = |case: usize| {
        ids.and_then(|it| it.get(case).cloned()).unwrap_or_else(|| (case + 1).to_string())
    };
    let standings = standings(plan).map(|it| ("Where the search stands", it.to_string()));
    let page = Page {
        title,
        description: &plan.conclusion,
        command,
        note: format!(
            "{} measured, {} open and {} planned, in search of {}.",
            counted(plan.n_measured, "cell"),
            plan.n_open,
            plan.cells.len(),
            sought(plan.goal)
        ),
        sections: standings
            .into_iter()
            .chain([("The screen", map(plan, name).to_string())])
            .collect(),
        cells: plan
            .cells
            .iter()
            .map(|it| [name(it.case), plan.labels[it.label].label.clone()])
            .collect(),
    };
    crate::without_controls(&page.to_string())
}

/// Renders a plan's standings as one chart, as [`svg`](crate::svg) does an evaluation.
pub fn plan_svg(plan: &Plan, title: &str) -> String {
    crate::slide_of(standings(plan), title, &plan.conclusion)
}

fn sought(goal: Aim) -> &'static str {
    if goal == Aim::General {
        "the label that is best on average"
    } else {
        "a good label for each case"
    }
}

fn standings(plan: &Plan) -> Option<Intervals> {
    let shown = plan.order().iter().map(|&at| &plan.labels[at]).take(MAX_STANDINGS);
    let shown = Vec::from_iter(shown.filter_map(|it| Some((it, it.mean?, [it.low?, it.high?]))));
    let format = Format::fit(shown.iter().map(|it| it.1.abs()).reduce(f64::max)?);
    let rows = shown.iter().map(|&(standing, mean, [low, high])| Row {
        name: standing.label.clone(),
        style: Style::new(0, false),
        value: mean,
        interval: Some([low, high]),
        figures: vec![
            Figure {
                text: format.plain(mean),
                detail: format!("{} measured", standing.n_measured),
                verdict: None,
            },
            Figure { text: Format::Percent(0).plain(standing.p_best), ..Figure::default() },
        ],
    });
    let title = format!("The best {} of {}", shown.len(), counted(plan.labels.len(), "label"));
    let heading =
        (title, "Each label's expected mean over all cases. Bars are 95% intervals.".to_owned());
    Some(
        Intervals::new(
            heading,
            &["Label", "Mean", "Best"],
            rows.collect(),
            format,
            None,
            shown[0].1,
        )
        .with_short_names(),
    )
}

/// At most so many of `all`, in their order, and first of all those that are `wanted`.
fn some(all: &[usize], most: usize, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut places = Vec::from_iter(0..all.len());
    places.sort_by_cached_key(|&at| !wanted(all[at]));
    places.truncate(most);
    places.sort_unstable();
    places.into_iter().map(|at| all[at]).collect()
}

fn map(plan: &Plan, name: impl Fn(usize) -> String) -> ScreenMap {
    let cases = some(&Vec::from_iter(0..plan.n_cases()), MAP[0], |case| {
        plan.cells.iter().any(|it| it.case == case)
    });
    let labels = some(plan.order(), MAP[1], |label| plan.cells.iter().any(|it| it.label == label));
    let cell = |case: usize, label: usize| {
        let mark = match plan.measured(case)[label] {
            true => Mark::Measured,
            false if plan.cells.iter().any(|it| (it.case, it.label) == (case, label)) => {
                Mark::Planned
            }
            false => Mark::Expected,
        };
        (plan.scores(case)[label], mark)
    };
    let rows = cases
        .iter()
        .map(|&case| (name(case), labels.iter().map(|&label| cell(case, label)).collect()));
    let title = format!(
        "{} of {}, by {} of {}",
        cases.len(),
        counted(plan.n_cases(), "case"),
        labels.len(),
        counted(plan.labels.len(), "label")
    );
    let names = labels.iter().map(|&at| plan.labels[at].label.clone()).collect();
    ScreenMap::new(title, "Cells with a dashed orange frame are planned.", names, rows.collect())
}

/// Renders replayed campaigns as one page, as [`html`](crate::html) does an evaluation.
pub fn replay_html(replay: &Replay, title: &str, command: Option<&str>) -> String {
    let chart = |heading, format, point: fn(&Stage, usize) -> Height| {
        let line = |(kind, name): (usize, &str)| {
            let at = |stage: &Stage| {
                let (y, interval) = point(stage, kind);
                Point { x: stage.n_measured as f64, y, interval }
            };
            Line {
                name: name.into(),
                style: Style::new(0, kind == 1),
                points: replay.stages.iter().map(at).collect(),
            }
        };
        let counts = replay.stages.iter().map(|it| it.n_measured as f64);
        let axis = Axis::spanning(counts.chain([0.0]), Format::Fixed(0));
        Lines::new(
            heading,
            ("Experiments", axis),
            format,
            ["planned", "random"].into_iter().enumerate().map(line).collect(),
        )
        .to_string()
    };
    let losses = chart(
        (
            "Loss",
            "How far the label that then seems best falls short of the best. Bars are 95% intervals.",
        ),
        loss_format(replay),
        |stage, kind| {
            let loss = [stage.planned, stage.random][kind];
            (loss.mean, loss.interval)
        },
    );
    let hits = chart(
        ("Among the best three", "How often that label truly is."),
        Format::Percent(0),
        |stage, kind| (stage.top_three[kind], None),
    );
    let page = Page {
        title,
        description: &replay.conclusion,
        command,
        note: format!(
            "{} from nothing, in batches of {}, in search of {}.",
            counted(replay.repeats, "campaign"),
            replay.batch,
            sought(replay.goal)
        ),
        sections: vec![("Planned cells beside random ones", losses + &hits)],
        cells: Vec::new(),
    };
    crate::without_controls(&page.to_string())
}

/// Renders the losses of replayed campaigns as one chart, as [`svg`](crate::svg) does an evaluation.
pub fn replay_svg(replay: &Replay, title: &str) -> String {
    let format = loss_format(replay);
    let panel = |(kind, heading): (usize, &str)| {
        let spot = |stage: &Stage| {
            let loss = [stage.planned, stage.random][kind];
            let (style, text) = (Style::new(0, kind == 1), format.plain(loss.mean));
            Some(Spot { style, value: loss.mean, interval: loss.interval, text })
        };
        Panel { heading: heading.into(), spots: replay.stages.iter().map(spot).collect() }
    };
    let panels =
        ["Loss of planned cells", "Loss of random cells"].into_iter().enumerate().map(panel);
    let names = replay.stages.iter().map(|it| counted(it.n_measured, "experiment")).collect();
    let caption = format!("{} Bars are 95% intervals.", replay.conclusion);
    crate::without_controls(
        &Slide::new((title, &caption), names, panels.collect(), format, Some(0.0)).to_string(),
    )
}

fn loss_format(replay: &Replay) -> Format {
    Format::fit(
        replay.stages.iter().map(|it| it.planned.mean.max(it.random.mean)).fold(0.0, f64::max),
    )
}
