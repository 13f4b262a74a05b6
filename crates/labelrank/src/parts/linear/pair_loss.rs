//! The logistic loss on observed pairs, sixteen rows at a time.

use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*, u32x16};

use crate::data::Observations;
use crate::features::PairList;

pub(super) const LANES: usize = 16;
/// Factors of at most 2 that single precision can multiply without overflow.
const FACTORS: usize = 120;

/// Two labels, and a bit for each row of a group in which the first or the second is better.
#[derive(Clone, Copy)]
struct Duel {
    labels: [u16; 2],
    winners: [u16; 2],
}

/// Up to sixteen rows, and the pairs that are trained on for them.
pub(super) struct Group {
    duels: Vec<Duel>,
    weights: [f32; LANES],
}

/// How many pairs each row contributes to its group: all of up to 17 labels; with more labels,
/// enough for the group to involve each label about 16 times, and more if rows are few.
pub(super) fn pairs_per_row(n_labels: usize, n_rows: usize) -> usize {
    if n_labels <= 17 { usize::MAX } else { (n_labels / 2).max(100_000 / n_rows) }
}

impl Group {
    /// A pair that `pairs` lists for any of the rows counts for all those that order it.
    pub fn new(
        rows: &[usize],
        observations: &Observations,
        pairs: &PairList,
        weight: impl Fn(usize) -> f64,
    ) -> Self {
        let mut listed: Vec<[u16; 2]> = rows
            .iter()
            .flat_map(|&row| pairs.of(row))
            .map(|&[a, b]| [a.min(b), a.max(b)])
            .collect();
        listed.sort_unstable();
        listed.dedup();
        let members: Vec<_> = rows.iter().map(|&row| observations.row(row)).collect();
        let won = |a: u16, b: u16| {
            members
                .iter()
                .rev()
                .fold(0, |bits, row| bits << 1 | u16::from(row.beats(a.into(), b.into())))
        };
        Self {
            duels: listed
                .into_iter()
                .map(|[a, b]| Duel { labels: [a, b], winners: [won(a, b), won(b, a)] })
                .collect(),
            weights: std::array::from_fn(|lane| {
                rows.get(lane).map_or(0.0, |&row| weight(row) as f32)
            }),
        }
    }

    /// About the summed weight of its pairs.
    pub fn pair_weight(&self) -> f64 {
        let n_pairs: u32 =
            self.duels.iter().map(|duel| (duel.winners[0] | duel.winners[1]).count_ones()).sum();
        f64::from(n_pairs) * f64::from(self.weights.iter().sum::<f32>()) / LANES as f64
    }

    /// The loss for each label's `utilities` on the rows. Writes its slope in each of them.
    pub fn loss(&self, utilities: &[[f32; LANES]], slopes: &mut [[f32; LANES]]) -> f64 {
        dispatch!(Level::new(), simd => self.loss_with(simd, utilities, slopes))
    }

    /// `ln(1 + exp(-m)) = max(-m, 0) + ln(1 + exp(-|m|))`, and the logarithms are taken of products.
    #[inline(always)]
    fn loss_with<S: Simd>(
        &self,
        simd: S,
        utilities: &[[f32; LANES]],
        slopes: &mut [[f32; LANES]],
    ) -> f64 {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let weights = f32x16::from_slice(simd, &self.weights);
        slopes.fill([0.0; LANES]);
        let mut loss = 0.0;
        for duels in self.duels.chunks(FACTORS) {
            let (mut shortfall, mut product) = (zero, one);
            for duel in duels {
                let (a, b) = (usize::from(duel.labels[0]), usize::from(duel.labels[1]));
                let sign = mask32x16::from_bitmask(simd, duel.winners[0].into()).select(one, zero)
                    - mask32x16::from_bitmask(simd, duel.winners[1].into()).select(one, zero);
                let margin = sign
                    * (f32x16::from_slice(simd, &utilities[a])
                        - f32x16::from_slice(simd, &utilities[b]));
                let odds = exp_of_negative(simd, margin.abs());
                shortfall -= margin.min(zero);
                product *= sign.abs().mul_add(odds, one);
                let pull = sign * weights * margin.simd_gt(zero).select(odds, one) / (odds + one);
                (f32x16::from_slice(simd, &slopes[a]) - pull).store_slice(&mut slopes[a]);
                (f32x16::from_slice(simd, &slopes[b]) + pull).store_slice(&mut slopes[b]);
            }
            for lane in 0..LANES {
                loss += f64::from(self.weights[lane] * (shortfall[lane] + product[lane].ln()));
            }
        }
        loss
    }
}

/// `exp(-x)` for x from 0, to a relative error below 1e-6; past 30 it stays at `exp(-30)`.
#[inline(always)]
fn exp_of_negative<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // Adding this rounds to a whole number, and leaves it in the low bits with the exponent's bias.
    const SHIFT: f32 = 12_582_912.0 + 127.0;
    let x = x.min(f32x16::splat(simd, 30.0));
    let shifted = x.mul_add(-std::f32::consts::LOG2_E, SHIFT);
    let rest = (shifted - SHIFT).mul_add(-std::f32::consts::LN_2, -x);
    let mut series = f32x16::splat(simd, 1.0 / 720.0);
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(rest, coefficient);
    }
    let power: f32x16<S> = (shifted.bitcast::<u32x16<S>>() << 23).bitcast();
    series * power
}
