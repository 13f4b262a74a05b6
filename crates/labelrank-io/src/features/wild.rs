//! A number so far from the rest of its column that scaling would flatten the rest.

use crate::notice::Doubt;

/// A wild value is this many times further from the others than they are from end to end.
const GAP: f64 = 100.0;
/// Fewer other cells than this say too little about what is usual.
const MIN_OTHERS: usize = 5;

/// The two largest distinct values seen, and how often the largest was.
struct End {
    last: f64,
    count: usize,
    next: f64,
}

impl End {
    const EMPTY: Self = Self { last: f64::NEG_INFINITY, count: 0, next: f64::NEG_INFINITY };

    fn add(&mut self, value: f64) {
        if value > self.last {
            *self = Self { last: value, count: 1, next: self.last };
        } else if value == self.last {
            self.count += 1;
        } else {
            self.next = self.next.max(value);
        }
    }
}

/// The largest or least value, if it is wild. It may repeat, as a code for "missing" does.
pub fn wild_value(cells: impl Iterator<Item = f64>) -> Option<Doubt> {
    let (mut high, mut low, mut n_cells) = (End::EMPTY, End::EMPTY, 0);
    for value in cells.filter(|value| !value.is_nan()) {
        high.add(value);
        low.add(-value);
        n_cells += 1;
    }
    [(1.0, &high, &low), (-1.0, &low, &high)].into_iter().find_map(|(sign, end, opposite)| {
        let (spread, n_others) = (end.next + opposite.last, n_cells - end.count);
        let is_wild = n_others >= MIN_OTHERS.max(end.count)
            && spread > 0.0
            && end.last - end.next > GAP * spread;
        let (near, far) = (sign * end.next, -sign * opposite.last);
        let others = (near.min(far), near.max(far));
        is_wild.then_some(Doubt::WildValue { value: sign * end.last, others })
    })
}
