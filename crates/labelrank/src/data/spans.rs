//! From a number for each label to the labels' intervals of possible ranks.

use fearless_simd::{Level, dispatch, f64x8, i64x8, prelude::*};

use super::{Shape, Span, Unranked};

/// Up to this many labels, counting the better and worse labels is faster than sorting.
const COUNTING_LIMIT: usize = 128;
/// Room for this many spans past the last is needed while they are made.
pub(super) const LANES: usize = 8;

/// Adds the spans and shapes of whole rows of `keys`, where lower is better and NaN is unranked.
#[inline]
pub(super) fn append_rows(
    n_labels: usize,
    keys: impl ExactSizeIterator<Item = f64>,
    unranked: Unranked,
    (spans, shapes): (&mut Vec<Span>, &mut Vec<Shape>),
) {
    let (start, n_cells) = (spans.len(), keys.len());
    let mut padded = Vec::with_capacity(n_cells + LANES);
    dispatch!(Level::new(), _ => padded.extend(keys));
    padded.extend([0.0; LANES]);
    spans.resize(start + padded.len(), Span::default());
    fill_rows(n_labels, &padded, unranked, &mut spans[start..], shapes);
    spans.truncate(start + n_cells);
}

fn fill_rows(
    n_labels: usize,
    keys: &[f64],
    unranked: Unranked,
    spans: &mut [Span],
    shapes: &mut Vec<Shape>,
) {
    dispatch!(Level::new(), simd => for start in (0..keys.len() - LANES).step_by(n_labels) {
        let (keys, spans) = (&keys[start..], &mut spans[start..]);
        let counts = match n_labels <= COUNTING_LIMIT {
            true => count_spans(simd, n_labels, keys, spans),
            false => sort_spans(&keys[..n_labels], &mut spans[..n_labels]),
        };
        shapes.push(settle(counts, unranked, &mut spans[..n_labels]));
    });
}

/// The labels that a row ranks, and the pairs that it orders.
struct Counts {
    n_listed: usize,
    n_pairs: usize,
}

/// Places the unranked labels if they come last, and names the row's shape.
#[inline(always)]
fn settle(Counts { n_listed, n_pairs }: Counts, unranked: Unranked, spans: &mut [Span]) -> Shape {
    let is_strict = 2 * n_pairs == n_listed * n_listed.saturating_sub(1);
    let n_silent = spans.len() - n_listed;
    if unranked == Unranked::Last && n_listed > 0 && n_silent > 0 {
        for span in spans {
            match span.is_observed() {
                true => span.hi -= n_silent as u16,
                false => span.lo = n_listed as u16 + 1,
            }
        }
        return match (n_silent, is_strict) {
            (1, true) => Shape::Complete,
            (1, false) => Shape::Tied,
            _ => Shape::Top,
        };
    }
    match (n_pairs, n_silent, is_strict) {
        (0, ..) => Shape::Unusable,
        (_, 0, true) => Shape::Complete,
        (_, 0, false) => Shape::Tied,
        _ => Shape::Gaps,
    }
}

/// Reads and writes whole vectors, so up to seven cells past the row.
#[inline(always)]
fn count_spans<S: Simd>(simd: S, n_labels: usize, keys: &[f64], spans: &mut [Span]) -> Counts {
    let zero = i64x8::splat(simd, 0);
    let (mut n_listed, mut pairs) = (0, zero);
    for first in (0..n_labels).step_by(LANES) {
        let in_row = i64x8::from_fn(simd, |lane| lane as i64).simd_lt((n_labels - first) as i64);
        let own = f64x8::from_slice(simd, &keys[first..][..LANES]);
        let is_listed = own.simd_eq(own) & in_row;
        let (mut lo, mut below) = (is_listed.select(zero + 1, zero), zero);
        for &other in &keys[..n_labels] {
            lo = own.simd_gt(other).select(lo + 1, lo);
            below = own.simd_lt(other).select(below + 1, below);
        }
        n_listed += is_listed.to_bitmask().count_ones() as usize;
        pairs += in_row.select(below, zero);
        let packed = (((-below + n_labels as i64) << 16) | lo).to_array();
        let unpacked = packed.map(|both| Span { lo: both as u16, hi: (both >> 16) as u16 });
        spans[first..][..LANES].copy_from_slice(&unpacked);
    }
    Counts { n_listed, n_pairs: pairs.reduce_sum() as usize }
}

fn sort_spans(keys: &[f64], spans: &mut [Span]) -> Counts {
    let n_labels = spans.len();
    let mut listed: Vec<(f64, usize)> = Vec::with_capacity(n_labels);
    listed.extend(keys.iter().copied().zip(0..).filter(|(key, _)| !key.is_nan()));
    listed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    spans.fill(Span { lo: 0, hi: n_labels as u16 });
    let (mut above, mut n_pairs) = (0, 0);
    for class in listed.chunk_by(|a, b| a.0 == b.0) {
        let below = listed.len() - above - class.len();
        for &(_, label) in class {
            spans[label] = Span { lo: above as u16 + 1, hi: (n_labels - below) as u16 };
        }
        above += class.len();
        n_pairs += class.len() * below;
    }
    Counts { n_listed: listed.len(), n_pairs }
}
