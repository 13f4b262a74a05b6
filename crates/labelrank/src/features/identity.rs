//! Whether a table's features tell one case from another, so that rows which look alike are one case.

use std::collections::HashMap;

use super::Fingerprints;
use super::fingerprint::bits;
use crate::data::{Column, ColumnKind};

/// Features tell cases apart if so few of a case's look-alikes are expected by chance.
const CHANCE_TWINS: f64 = 0.1;
/// The same where too many looks stand equally often. A full factorial design expects one.
const CHANCE_TWINS_IN_PEAK: f64 = 0.8;
/// With fewer distinct rows, or if most of them stand more often, the features are a few classes.
const MIN_DISTINCT: usize = 20;
const MAX_USUAL_COPIES: usize = 10;
const SAMPLE: usize = 2_000;

/// What identifies a case.
pub(super) enum Identity {
    Text,
    /// These columns, whatever a counter or a setting beside them says.
    Measurements(Vec<usize>),
    Look,
}

impl Identity {
    pub fn key(&self, prints: &Fingerprints, at: usize) -> Option<u64> {
        match self {
            Self::Text => prints.of_words(at),
            Self::Measurements(columns) => prints.of_numbers(at, columns),
            Self::Look => prints.of_look(at),
        }
    }

    /// Each place that has a key, by key.
    fn keys(&self, prints: &Fingerprints) -> Vec<(u64, usize)> {
        let keyed = |at| Some((self.key(prints, at)?, at));
        let mut keys = Vec::from_iter((0..prints.rows.len()).filter_map(keyed));
        keys.sort_unstable();
        keys
    }

    /// What identifies these rows, if anything does, with their keys and places by key. Unless
    /// `counts_offers`, a case's own features must do so.
    pub fn of(prints: &Fingerprints, counts_offers: bool) -> Option<(Self, Vec<(u64, usize)>)> {
        let features = prints.data.features();
        let is_text = |column: &Column| column.kind() == ColumnKind::Text;
        if features.columns().iter().any(is_text) {
            let keys = Self::Text.keys(prints);
            let n_texts = keys.chunk_by(|a, b| a.0 == b.0).count();
            if n_texts >= if features.columns().iter().all(is_text) { 2 } else { MIN_DISTINCT } {
                return Some((Self::Text, without_stock_values(keys)));
            }
        }
        let sample = prints.rows.iter().step_by(prints.rows.len().div_ceil(SAMPLE).max(1));
        let is_measured =
            |&at: &usize| sample.clone().any(|&row| features.row(row)[at].fract().abs() > 0.0);
        let all = Vec::from_iter(0..features.columns().len());
        let measured = Vec::from_iter(all.iter().copied().filter(is_measured));
        if (2..all.len()).contains(&measured.len()) && features.offers().is_none() {
            let found = Self::Measurements(measured.clone()).if_telling(prints, &measured, false);
            // Only where they repeat as a rule.
            if let Some(found) =
                found.filter(|it| 2 * it.1.chunk_by(|a, b| a.0 == b.0).count() <= it.1.len())
            {
                return Some(found);
            }
        }
        Self::Look.if_telling(prints, &all, counts_offers)
    }

    fn if_telling(
        self,
        prints: &Fingerprints,
        columns: &[usize],
        counts_offers: bool,
    ) -> Option<(Self, Vec<(u64, usize)>)> {
        let keys = self.keys(prints);
        let alike = keys.chunk_by(|a, b| a.0 == b.0);
        let size = |rows: &[(u64, usize)]| {
            rows.iter().map(|it| prints.data.count(prints.rows[it.1]) as usize).sum::<usize>()
        };
        let distinct = Vec::from_iter(alike.clone().map(|rows| rows[0].1));
        let n_frequent = alike.clone().filter(|rows| size(rows) > MAX_USUAL_COPIES).count();
        let most = if has_peak(alike.map(size)) { CHANCE_TWINS_IN_PEAK } else { CHANCE_TWINS };
        let identifies = distinct.len() >= MIN_DISTINCT.max(2 * n_frequent)
            && distinct.len() as f64
                * chance_to_be_alike(prints, &distinct, columns, counts_offers)
                < most;
        identifies.then(|| (self, without_stock_values(keys)))
    }
}

/// Among many values, one that fills a tenth of the rows is a stock answer, such as "no comment".
fn without_stock_values(keys: Vec<(u64, usize)>) -> Vec<(u64, usize)> {
    let alike = keys.chunk_by(|a, b| a.0 == b.0);
    let most =
        MAX_USUAL_COPIES.max(keys.len() / 10).max(3 * keys.len() / alike.clone().count().max(1));
    alike.filter(|rows| rows.len() <= most).flatten().copied().collect()
}

/// For two cases, if the columns were independent. `distinct` has a place for each look.
fn chance_to_be_alike(
    prints: &Fingerprints,
    distinct: &[usize],
    columns: &[usize],
    counts_offers: bool,
) -> f64 {
    let (features, sample) = (prints.data.features(), &distinct[..distinct.len().min(SAMPLE)]);
    // A measurement that has not repeated never will; a class or a whole number may.
    let chance = |values: &mut dyn Iterator<Item = u64>, is_measured: bool| {
        let mut counts = HashMap::<u64, usize>::new();
        values.for_each(|value| *counts.entry(value).or_default() += 1);
        let own = usize::from(is_measured && counts.len() >= MIN_DISTINCT);
        counts.values().map(|count| count * (count - own)).sum::<usize>() as f64
            / sample.len().pow(2) as f64
    };
    let is_rich = features.sparse().is_some() || !features.varying_columns().is_empty();
    let mut product = match counts_offers || features.offers().is_none() {
        true => chance(&mut sample.iter().map(|&place| prints.extras[place]), is_rich),
        false => 1.0,
    };
    for (at, column) in columns.iter().map(|&at| (at, &features.columns()[at])) {
        if product * (distinct.len() as f64) < CHANCE_TWINS {
            break;
        }
        let cells = sample.iter().map(|&place| features.row(prints.rows[place])[at]);
        let is_measured = matches!(column.kind(), ColumnKind::Text | ColumnKind::Molecule)
            || cells.clone().any(|x| x.fract().abs() > 0.0);
        product *= chance(&mut cells.map(bits), is_measured);
    }
    product
}

/// Whether more looks stand some k times than chance allows. Independent cases give a mixture of
/// Poisson counts, for which `k n(k)^2 <= (k + 1) n(k - 1) n(k + 1)`; this leaves room for noise.
fn has_peak(multiplicities: impl Iterator<Item = usize>) -> bool {
    let mut n = [0_usize; MAX_USUAL_COPIES + 3];
    multiplicities.for_each(|k| n[k.min(MAX_USUAL_COPIES + 2)] += 1);
    (2..=MAX_USUAL_COPIES).any(|k| {
        n[k] >= MIN_DISTINCT && k * n[k] * n[k] > 4 * (k + 1) * (n[k - 1] + 2) * (n[k + 1] + 2)
    })
}
