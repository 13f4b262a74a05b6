//! A number so far from the rest of its column that scaling would flatten the rest.

use crate::notice::Doubt;

/// A wild value is this many times further from the others than they are from end to end.
const GAP: f64 = 100.0;
/// Fewer other cells than this say too little about what is usual.
const MIN_OTHERS: usize = 5;

/// So many distinct values at one end can be wild together.
const MAX_WILD: usize = 16;

/// The largest distinct values seen, descending, each with how often it was.
#[derive(Default)]
struct End(Vec<(f64, usize)>);

impl End {
    #[inline]
    fn add(&mut self, value: f64) {
        if self.0.get(MAX_WILD).is_some_and(|least| value < least.0) {
            return;
        }
        match self.0.binary_search_by(|it| value.total_cmp(&it.0)) {
            Ok(at) => self.0[at].1 += 1,
            Err(at) => self.0.insert(at, (value, 1)),
        }
        self.0.truncate(MAX_WILD + 1);
    }
}

/// The largest or least value, if it is wild. It may repeat, as a code for "missing" does, or be
/// one of a few.
pub fn wild_value(cells: impl Iterator<Item = f64>) -> Option<Doubt> {
    let (mut high, mut low, mut n_cells) = (End::default(), End::default(), 0);
    for value in cells.filter(|value| !value.is_nan()) {
        high.add(value + 0.0);
        low.add(0.0 - value);
        n_cells += 1;
    }
    [(1.0, &high.0, &low.0), (-1.0, &low.0, &high.0)].into_iter().find_map(
        |(sign, end, opposite)| {
            let (mut n_wild, far) = (0, -opposite.first()?.0);
            let is_gap = |pair: &&[(f64, usize)]| {
                n_wild += pair[0].1;
                let (spread, n_others) = (pair[1].0 - far, n_cells - n_wild);
                // Several values are wild only if they are few, or they would be a class of their own.
                let least_others = if n_wild == pair[0].1 { n_wild } else { 10 * n_wild };
                n_others >= MIN_OTHERS.max(least_others)
                    && spread > 0.0
                    && pair[0].0 - pair[1].0 > GAP * spread
            };
            let (near, far) = (sign * end.windows(2).filter(is_gap).last()?[1].0, sign * far);
            Some(Doubt::WildValue {
                value: sign * end[0].0,
                others: (near.min(far), near.max(far)),
            })
        },
    )
}
