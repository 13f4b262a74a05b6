//! True against predicted rank, for the best method and the better baseline.

use crate::chart::Heatmap;
use crate::lineup::{Entry, Lineup};
use crate::number::Format;

/// With more ranks, hitting the exact one is too rare to be informative.
const MAX_EXACT_RANKS: usize = 12;

pub struct Ranks {
    pub maps: Vec<Heatmap>,
    /// The share that has the full color in all maps.
    pub darkest: String,
    /// Whether a cell stands for several ranks.
    pub is_pooled: bool,
    /// Whether some rows have gaps or ties.
    pub is_incomplete: bool,
}

impl Ranks {
    pub fn new(lineup: &Lineup) -> Self {
        let data = &lineup.report.data;
        let best = [lineup.report.best_method(), lineup.report.best_baseline()];
        let mut entries: Vec<&Entry> =
            best.into_iter().filter_map(|result| lineup.entry_of(result?)).collect();
        // A log of one label for each case ranks nothing.
        entries.retain(|entry| entry.main().rank_counts.iter().flatten().any(|&count| count > 0));
        let counts = || entries.iter().map(|entry| &entry.main().rank_counts);
        let n_bands = counts().map(Vec::len).max().unwrap_or(0).max(1);
        // Rows that each rank three of fifty labels fill only the first three ranks.
        let last_used = |row: &Vec<u64>| row.iter().rposition(|&count| count > 0);
        let size = counts().flatten().filter_map(last_used).max().unwrap_or(0) + 1;
        let n_ranks = (size * data.labels.len()).div_ceil(n_bands);
        let is_pooled = n_bands < data.labels.len();

        let tables: Vec<Vec<Vec<f64>>> = counts()
            .map(|counts| counts.iter().take(size).map(|row| shares(&row[..size])).collect())
            .collect();
        // In a large map a few extreme cells would leave all the others pale.
        let mut filled: Vec<f64> = tables.iter().flatten().flatten().copied().collect();
        filled.retain(|&share| share > 0.0);
        filled.sort_by(|a, b| b.total_cmp(a));
        let darkest =
            filled.get(filled.len() / 100).map_or(1.0, |top| (100.0 * top).ceil() / 100.0);
        let or_more = if filled.first() > Some(&darkest) { " or more" } else { "" };

        let map = |(entry, table): (&&Entry, &Vec<Vec<f64>>)| {
            let mean = |value: fn(usize) -> usize| mean_by_offset(&entry.main().rank_counts, value);
            let caption = if n_ranks <= MAX_EXACT_RANKS && !is_pooled {
                let exact = Format::Percent(0).plain(mean(|offset| usize::from(offset == 0)));
                format!("{exact} of labels get their true rank.")
            } else {
                let error = mean(|offset| offset) * data.labels.len() as f64 / n_bands as f64;
                format!("On average, a label is about {error:.1} ranks off.")
            };
            let role = if entry.main().is_baseline && !entry.name.ends_with(')') {
                " (baseline)"
            } else {
                ""
            };
            Heatmap::new((format!("{}{role}", entry.name), caption), table, n_ranks, darkest)
        };
        Self {
            maps: entries.iter().zip(&tables).map(map).collect(),
            darkest: Format::Percent(0).plain(darkest) + or_more,
            is_pooled,
            is_incomplete: data.n_tied + data.n_partial > 0,
        }
    }
}

fn shares(counts: &[u64]) -> Vec<f64> {
    let total = counts.iter().sum::<u64>().max(1) as f64;
    counts.iter().map(|&count| count as f64 / total).collect()
}

/// The mean, over all counted labels, of a function of their distance from the diagonal.
fn mean_by_offset(counts: &[Vec<u64>], value: fn(usize) -> usize) -> f64 {
    let weighted = counts.iter().enumerate().flat_map(|(truth, row)| {
        row.iter().enumerate().map(move |(rank, count)| count * value(truth.abs_diff(rank)) as u64)
    });
    weighted.sum::<u64>() as f64 / counts.iter().flatten().sum::<u64>().max(1) as f64
}
