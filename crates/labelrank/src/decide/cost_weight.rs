//! Ordering labels by what they gain, less a price for what they cost.

/// Sorts by falling worth. Equal labels keep their order.
pub(crate) fn sort_by_worth(labels: &mut [usize], worth: impl Fn(usize) -> f64) {
    // Adding 0 turns -0 into 0, which `total_cmp` would tell apart.
    labels.sort_by(|&a, &b| (worth(b) + 0.0).total_cmp(&(worth(a) + 0.0)));
}

/// The best label at a weight of 0, then each label that takes over as the weight rises, with the
/// weight at which it does. Their costs fall. `labels` must not be empty.
pub(crate) fn takeovers(
    labels: &[usize],
    gain: impl Fn(usize) -> f64,
    cost: impl Fn(usize) -> f64,
) -> Vec<(f64, usize)> {
    let first = super::portfolio::first_best(labels.iter().map(|&label| (gain(label), label))).1;
    let next = |&(_, leader): &(f64, usize)| {
        let cheaper = labels.iter().filter(|&&label| cost(label) < cost(leader));
        let weight = |label| (gain(leader) - gain(label)) / (cost(leader) - cost(label));
        cheaper.map(|&label| (weight(label), label)).min_by(|a, b| a.0.total_cmp(&b.0))
    };
    std::iter::successors(Some((0.0, first)), next).collect()
}
