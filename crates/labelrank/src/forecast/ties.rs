//! A ranking with ties: the order is cut into the classes with the greatest expected tau-x.

use crate::data::Order;
use crate::forecast::Pairwise;
use crate::math::Matrix;

/// What tying two labels gains over putting `a` first. In tau-x, a tie beside an order counts 0.
fn gain(a: usize, b: usize, pairwise: &Pairwise, ties: &Matrix) -> f64 {
    let tie = if a.max(b) < ties.width() { ties.row(a)[b] } else { 0.0 };
    if tie > 0.0 {
        tie - (1.0 - tie) * (2.0 * pairwise.probability(a, b) - 1.0).max(0.0)
    } else {
        -1.0
    }
}

/// Dense ranks, such as 1, 2, 2, 3. Only the first `n_available` labels may tie.
pub(crate) fn tied_ranks(
    ranks: &[u16],
    n_available: usize,
    pairwise: &Pairwise,
    ties: &Matrix,
) -> Vec<u16> {
    let order = Order::from_ranks(ranks).0;
    // For each number of leading labels: their best gain, and where their last class starts.
    let (mut best, mut in_class) = (vec![(0.0, 0)], vec![0.0; order.len()]);
    for end in 0..order.len() {
        let (mut added, mut found) = (0.0, (best[end].0, end));
        for start in (0..end).rev().filter(|_| end < n_available) {
            added += gain(order[start], order[end], pairwise, ties);
            in_class[start] += added;
            if best[start].0 + in_class[start] > found.0 + 1e-12 {
                found = (best[start].0 + in_class[start], start);
            }
        }
        best.push(found);
    }
    let starts = Vec::from_iter(std::iter::successors(Some(order.len()), |&end| {
        (end > 0).then(|| best[end].1)
    }));
    let class =
        |rank: &u16| starts.iter().filter(|&&start| start < usize::from(*rank)).count() as u16;
    ranks.iter().map(class).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::testing::config;
    use crate::testing::randoms;

    proptest! {
        #![proptest_config(config(60))]

        #[test]
        fn no_other_cuts_have_a_greater_expected_tau_x(mut random in randoms(), count in 2..8_usize) {
            let mut pairwise = Pairwise::even(count);
            pairwise.fill(|a, b| random.random_range(if a < b { 0.5..1.0 } else { 0.0..0.5 }));
            let ties = Matrix::new(count, (0..count * count).map(|_| random.random_range(0.01..0.7)).collect());
            let expected = |ranks: &[u16]| {
                let pairs = (0..count).flat_map(|b| (0..b).map(move |a| (a, b)));
                let of_pair = |(a, b): (usize, usize)| {
                    let (tie, p) = (ties.row(a)[b], pairwise.probability(a, b));
                    if ranks[a] == ranks[b] { tie } else { (1.0 - tie) * p - (1.0 - tie) * (1.0 - p) }
                };
                pairs.map(of_pair).sum::<f64>()
            };
            let cut = |cuts: u32| Vec::from_iter((0..count).map(|at| 1 + (cuts % (1 << at)).count_ones() as u16));
            let most = (0..1 << count).map(|cuts| expected(&cut(cuts))).fold(f64::MIN, f64::max);
            let found = tied_ranks(&Vec::from_iter(1..=count as u16), count, &pairwise, &ties);
            prop_assert!((expected(&found) - most).abs() < 1e-9 && found[0] == 1);
        }
    }
}
