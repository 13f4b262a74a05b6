//! True against predicted rank, for the best method and the better baseline.

use crate::chart::Heatmap;
use crate::lineup::{Entry, Lineup};
use crate::number::Format;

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
        let entries: Vec<&Entry> = [false, true].iter().filter_map(|&of| lineup.best(of)).collect();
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
        let largest = tables.iter().flatten().flatten().copied().fold(0.0, f64::max);
        let darkest = (100.0 * largest).ceil() / 100.0;
        let map = |(entry, table): (&&Entry, &Vec<Vec<f64>>)| {
            let counts = &entry.main().rank_counts;
            let exact: u64 = counts.iter().enumerate().map(|(rank, row)| row[rank]).sum();
            let share = exact as f64 / counts.iter().flatten().sum::<u64>().max(1) as f64;
            let (share, unit) =
                (Format::Percent(0).plain(share), if is_pooled { "band" } else { "rank" });
            let role = if entry.main().is_baseline { " (baseline)" } else { "" };
            let heading = (
                format!("{}{role}", entry.name),
                format!("{share} of labels get their true {unit}."),
            );
            Heatmap::new(heading, table, n_ranks, darkest)
        };
        Self {
            maps: entries.iter().zip(&tables).map(map).collect(),
            darkest: Format::Percent(0).plain(darkest),
            is_pooled,
            is_incomplete: data.n_tied + data.n_partial > 0,
        }
    }
}

fn shares(counts: &[u64]) -> Vec<f64> {
    let total = counts.iter().sum::<u64>().max(1) as f64;
    counts.iter().map(|&count| count as f64 / total).collect()
}
