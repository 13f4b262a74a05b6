//! The features that each method relies on.

use labelrank::evaluation::Importance;

use crate::chart::{Figure, Intervals, Row};
use crate::lineup::{Entry, Lineup};
use crate::number::{self, Format};

const MAX_FEATURES: usize = 15;
const FORMAT: Format = Format::Fixed(3);

pub fn importance(lineup: &Lineup) -> Vec<Intervals> {
    // Every method's axis reaches as far, so that their charts can be compared.
    let all = lineup.entries.iter().flat_map(|entry| &entry.main().importance);
    let reach = all.map(|feature| feature.mean + feature.std.unwrap_or(0.0)).fold(0.0, f64::max);
    let chart = |entry: &Entry| {
        let features = &entry.main().importance;
        let row = |feature: &Importance| Row {
            name: feature.column.clone(),
            style: entry.style,
            value: feature.mean,
            interval: feature.std.map(|std| [feature.mean - std, feature.mean + std]),
            figures: vec![Figure {
                text: FORMAT.plain(feature.mean),
                detail: feature
                    .std
                    .map_or_else(String::new, |std| format!("± {}", FORMAT.plain(std))),
                verdict: None,
            }],
        };
        let caption = features.get(MAX_FEATURES).map(|next| {
            let (count, most) = (number::whole(features.len()), FORMAT.plain(next.mean));
            format!(
                "The first {MAX_FEATURES} of {count} features; none of the rest is above {most}."
            )
        });
        let heading = (entry.name.clone(), caption.unwrap_or_default());
        let rows = features.iter().take(MAX_FEATURES).map(row).collect();
        (!features.is_empty()).then(|| {
            Intervals::new(heading, &["Feature", "Tau lost"], rows, FORMAT, Some(0.0), reach)
        })
    };
    lineup.entries.iter().filter_map(chart).collect()
}
