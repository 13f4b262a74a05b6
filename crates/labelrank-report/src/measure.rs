//! The measures in a reader's words.

use labelrank::Direction;
use labelrank::evaluation::Metric;

use crate::number::Format;

/// Which values of a measure are good.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    High,
    Low,
    /// The measure only describes.
    Neither,
}

pub struct Measure {
    /// As in JSON, such as `regret_at_3`.
    pub name: String,
    pub title: String,
    pub goal: Goal,
    pub format: Format,
}

impl Measure {
    /// `largest` is the greatest magnitude that will be shown.
    pub fn new(name: &str, largest: f64, direction: Option<Direction>) -> Self {
        use Goal::{High, Low, Neither};
        let (unit, percent, amount) = (Format::Fixed(3), Format::Percent(1), Format::fit(largest));
        let score = if direction == Some(Direction::LowerIsBetter) { Low } else { High };
        let (stem, picks) = name.split_once("_at_").unwrap_or((name, ""));
        let (title, goal, format) = match stem {
            "kendall_tau" => ("Kendall tau", High, unit),
            "kendall_distance" => ("Kendall distance", Low, amount),
            "footrule" => ("Footrule correlation", High, unit),
            "footrule_distance" => ("Footrule distance", Low, amount),
            "spearman_rho" => ("Spearman rho", High, unit),
            "spearman_distance" => ("Spearman distance", Low, amount),
            "reciprocal_rank" => ("Reciprocal rank", High, unit),
            "ndcg" => ("NDCG", High, unit),
            "hit_rate" => ("Hit rate", High, percent),
            "mean_score" => ("Mean score", score, amount),
            "regret" => ("Regret", Low, amount),
            "gap_closed" => ("Gap closed", High, percent),
            "oracle_score" => ("Best possible score", Neither, amount),
            "unobserved_pick_rate" => ("First pick not observed", Neither, percent),
            "shortlist_coverage" => ("Shortlist coverage", Neither, percent),
            "shortlist_size" => ("Shortlist size", Low, amount),
            "interval_coverage" => ("Interval coverage", Neither, percent),
            "interval_width" => ("Interval width", Low, amount),
            _ => (stem, Neither, amount),
        };
        let title = match picks {
            "" => title.to_owned(),
            "1" => format!("{title} of the first pick"),
            _ => format!("{title} of {picks} picks"),
        };
        Self { name: name.to_owned(), title, goal, format }
    }

    pub fn interval(&self, metric: &Metric) -> String {
        let text = |ends: [f64; 2]| ends.map(|end| self.format.plain(end)).join(" to ");
        metric.interval.map(text).unwrap_or_default()
    }
}
