//! A report's results by method, each with the name and the look that it keeps throughout the page.

use labelrank::Options;
use labelrank::evaluation::{DropMode, Measure, MethodResult, Report};

use crate::chart::Style;
use crate::measure::ShownMeasure;
use crate::number;

/// One method or baseline.
pub struct Entry<'a> {
    /// The method's name, numbered if it runs under several settings.
    pub name: String,
    pub style: Style,
    /// `None` for a baseline that the plan did not list.
    pub options: Option<&'a Options>,
    /// One for each share of deleted labels, the least share first.
    pub results: Vec<&'a MethodResult>,
}

impl<'a> Entry<'a> {
    /// The result that the conclusion speaks of.
    pub fn main(&self) -> &'a MethodResult {
        self.results[0]
    }
}

pub struct Lineup<'a> {
    pub report: &'a Report,
    /// The methods in the order given, then the baselines.
    pub entries: Vec<Entry<'a>>,
    /// The shares of deleted labels, ascending.
    pub shares: Vec<f64>,
}

impl<'a> Lineup<'a> {
    pub fn new(report: &'a Report) -> Self {
        // Each share's results end with the baselines.
        let mut rounds: Vec<_> = report
            .results
            .chunk_by(|a, b| a.drop == b.drop && (b.is_baseline || !a.is_baseline))
            .collect();
        rounds.sort_by(|a, b| a[0].drop.total_cmp(&b[0].drop));
        rounds.dedup_by_key(|round| round[0].drop);
        let count = rounds.iter().map(|round| round.len()).min().unwrap_or(0);
        let first = rounds.first().map_or(&[][..], |round| &round[..count]);

        let entry = |(place, result): (usize, &'a MethodResult)| {
            let peers = first[..place].iter().filter(|peer| peer.is_baseline == result.is_baseline);
            Entry {
                name: result.method.clone(),
                style: Style::new(peers.count(), result.is_baseline),
                options: result.options.as_ref(),
                results: rounds.iter().map(|round| &round[place]).collect(),
            }
        };
        Self {
            report,
            entries: first.iter().enumerate().map(entry).collect(),
            shares: rounds.iter().map(|round| round[0].drop).collect(),
        }
    }

    pub fn has_scores(&self) -> bool {
        self.entries.iter().any(|entry| entry.main().metric_of(Measure::MeanScore(1)).is_some())
    }

    /// The entry that a result belongs to.
    pub fn entry_of(&self, result: &MethodResult) -> Option<&Entry<'a>> {
        self.entries.iter().find(|entry| entry.name == result.method)
    }

    /// The measure with digits that suit all of its values in the report.
    pub fn measure(&self, measure: Measure) -> ShownMeasure {
        let means = self.report.results.iter().flat_map(|result| {
            let decided = result.decisions.iter().filter_map(|it| it.metric_of(measure));
            decided.chain(result.metric_of(measure))
        });
        let largest = means.map(|metric| metric.mean.abs()).fold(0.0, f64::max);
        ShownMeasure::new(measure, largest)
    }

    /// How labels were deleted, to follow the word "deleted".
    pub fn manner(&self) -> &'static str {
        match self.report.evaluation.drop_mode {
            DropMode::Top => "from the bottom of each ranking",
            _ => "at random",
        }
    }

    /// What the models learned from at this share; `None` if no labels were ever deleted.
    pub fn condition(&self, share: f64) -> Option<String> {
        (self.shares != [0.0]).then(|| match share {
            0.0 => "No training labels deleted".to_owned(),
            _ => format!("{} of training labels deleted {}", number::share(share), self.manner()),
        })
    }

    /// The condition of the entries' main results.
    pub fn main_condition(&self) -> Option<String> {
        self.condition(*self.shares.first()?)
    }
}
