//! From a number for each label to the labels' intervals of possible ranks.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::{Shape, Span, Unranked};

/// Up to this many labels, counting the better and worse labels is faster than sorting.
const COUNTING_LIMIT: usize = 128;
const LANES: usize = 8;

/// Writes the spans of the order by `key`, where lower is better and NaN is unranked.
#[inline]
pub(super) fn fill_spans(
    key: impl Fn(usize) -> f64,
    unranked: Unranked,
    spans: &mut [Span],
) -> Shape {
    let n_labels = spans.len();
    if n_labels <= COUNTING_LIMIT {
        let mut keys = [0.0; COUNTING_LIMIT];
        keys[..n_labels].iter_mut().enumerate().for_each(|(label, slot)| *slot = key(label));
        dispatch!(Level::new(), simd => count_spans(simd, &keys, spans));
    } else {
        sort_spans(key, spans);
    }
    let n_listed = spans.iter().filter(|span| span.is_observed()).count();
    let n_pairs: usize = spans.iter().map(|span| n_labels - usize::from(span.hi)).sum();
    let is_strict = 2 * n_pairs == n_listed * n_listed.saturating_sub(1);
    let n_silent = n_labels - n_listed;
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

#[inline(always)]
fn count_spans<S: Simd>(simd: S, keys: &[f64; COUNTING_LIMIT], spans: &mut [Span]) {
    let (n_labels, zero, one) = (spans.len(), f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
    for (spans, own) in spans.chunks_mut(LANES).zip(keys.chunks_exact(LANES)) {
        let own = f64x8::from_slice(simd, own);
        let (mut lo, mut hi) =
            (own.simd_eq(own).select(one, zero), f64x8::splat(simd, n_labels as f64));
        for &other in &keys[..n_labels] {
            lo += own.simd_gt(other).select(one, zero);
            hi -= own.simd_lt(other).select(one, zero);
        }
        // Adding 2^52 leaves a whole number in the low bits.
        let packed = hi * 65_536.0 + lo + (1_u64 << 52) as f64;
        for (span, packed) in spans.iter_mut().zip(packed.as_slice()) {
            *span = Span { lo: packed.to_bits() as u16, hi: (packed.to_bits() >> 16) as u16 };
        }
    }
}

fn sort_spans(key: impl Fn(usize) -> f64, spans: &mut [Span]) {
    let n_labels = spans.len();
    let keyed = (0..n_labels).map(|label| (key(label), label));
    let mut listed: Vec<(f64, usize)> = Vec::with_capacity(n_labels);
    listed.extend(keyed.filter(|(key, _)| !key.is_nan()));
    listed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    spans.fill(Span { lo: 0, hi: n_labels as u16 });
    let mut above = 0;
    for class in listed.chunk_by(|a, b| a.0 == b.0) {
        let below = listed.len() - above - class.len();
        for &(_, label) in class {
            spans[label] = Span { lo: above as u16 + 1, hi: (n_labels - below) as u16 };
        }
        above += class.len();
    }
}
