//! What a failed run scores, and which run times are time-outs.

use statrs::distribution::{DiscreteCDF, Poisson};

use super::Direction;

/// Times this close to the cutoff differ from it only by rounding, as in single precision.
const ROUNDING: f64 = 1e-6;
/// The shares of the cutoff by which a harness may log a time-out short of it.
const SHORTFALLS: [f64; 2] = [0.001, 0.01];
/// The runs in this share of the cutoff, below those, show how many may end there by chance.
const BAND: f64 = 0.2;
/// The chances below which the runs of a stretch are too many: to begin a pile, and to extend it.
const SURPRISE: [f64; 2] = [0.005, 0.1];

/// What a run that fails is worth: ten times the cutoff.
pub(crate) fn par10(cutoff: f64) -> f64 {
    10.0 * cutoff
}

/// The score of a failure among these others: PAR10 with a cutoff, and else the worst of them.
///
/// It lies a hair beyond that, so that a failure ranks below every success, unless it is a gain of 0.
pub fn failure_score(
    scores: impl Iterator<Item = f64>,
    direction: Direction,
    cutoff: Option<f64>,
) -> f64 {
    let gains = scores.filter(|score| score.is_finite()).map(|score| direction.sign() * score);
    let (least, most) =
        gains.fold((f64::MAX, f64::MIN), |ends, it| (ends.0.min(it), ends.1.max(it)));
    match cutoff {
        Some(cutoff) => par10(cutoff),
        None if least > most || least == 0.0 && most > 0.0 => 0.0,
        None => direction.sign() * (least - 1e-9 * least.abs().max(1.0)),
    }
}

/// The least time that counts as a time-out. It is below the cutoff where more runs end just short
/// of that than chance allows, since a harness often logs the time used, and stops a run by the clock.
pub fn time_out(times: impl Iterator<Item = f64>, cutoff: f64) -> f64 {
    let [narrow, wide] = SHORTFALLS;
    let ends = [ROUNDING, narrow, wide, wide + BAND].map(|share| cutoff * (1.0 - share));
    let mut counts = [0_u64; 3];
    for time in times.filter(|&time| time > ends[3] && time < ends[0]) {
        counts[usize::from(time < ends[1]) + usize::from(time <= ends[2])] += 1;
    }
    let chance = |count: u64, width: f64| {
        let poisson = Poisson::new((counts[2] as f64 + 0.5) * width / BAND).ok();
        poisson.zip(count.checked_sub(1)).map_or(1.0, |(it, fewer)| it.sf(fewer))
    };
    let has_pile = chance(counts[0], narrow).min(chance(counts[0] + counts[1], wide)) < SURPRISE[0];
    match has_pile {
        true if chance(counts[1], wide - narrow) < SURPRISE[1] => ends[2].next_up(),
        true => ends[1],
        false => ends[0],
    }
}
