//! Orders that agree with as much pairwise weight as they can.
//!
//! `margin(a, b)` is the weight for `a` above `b` minus the weight against.

/// The most labels for which [`optimal_order`] is quick.
const MAX_EXACT_LABELS: usize = 18;
const MAX_SWEEPS: usize = 100;

/// Moves single labels to their best places until no move gains more than `tolerance`.
pub(crate) fn improve_order(
    order: &mut [usize],
    margin: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) {
    for _ in 0..MAX_SWEEPS {
        let mut moved = false;
        for from in 0..order.len() {
            let label = order[from];
            let (mut bar, mut to) = (tolerance, from);
            let mut consider = |gain: f64, place: usize| {
                if gain > bar {
                    (bar, to) = (gain + tolerance, place);
                }
            };
            let (mut rising, mut falling) = (0.0, 0.0);
            for place in (0..from).rev() {
                rising += margin(label, order[place]);
                consider(rising, place);
            }
            for (place, &other) in order.iter().enumerate().skip(from + 1) {
                falling -= margin(label, other);
                consider(falling, place);
            }
            match to < from {
                true => order[to..=from].rotate_right(1),
                false => order[from..=to].rotate_left(1),
            }
            moved |= to != from;
        }
        if !moved {
            return;
        }
    }
}

/// Makes `order` a best one, keeping its own order where there is a choice, and returns true;
/// with too many labels for that, improves it and returns false.
pub(crate) fn optimal_order(
    order: &mut [usize],
    margin: impl Fn(usize, usize) -> f64,
    tolerance: f64,
) -> bool {
    let n_labels = order.len();
    if n_labels > MAX_EXACT_LABELS {
        improve_order(order, margin, tolerance);
        return false;
    }
    // For each set of places in `order`: the best total of its labels, and which goes first.
    let members = |set: usize| (0..n_labels).filter(move |place| set >> place & 1 == 1);
    let mut best = vec![(0.0, 0); 1 << n_labels];
    for set in 1..best.len() {
        best[set].0 = f64::NEG_INFINITY;
        for first in members(set) {
            let rest = set ^ 1 << first;
            let total = best[rest].0
                + members(rest).map(|other| margin(order[first], order[other])).sum::<f64>();
            if total > best[set].0 + tolerance {
                best[set] = (total, first);
            }
        }
    }
    let (start, mut set) = (order.to_vec(), best.len() - 1);
    for slot in order {
        *slot = start[best[set].1];
        set ^= 1 << best[set].1;
    }
    true
}
