//! The labels to run side by side whose best outcome is expected to be best.

use crate::forecast::GainDraws;

/// Every set is tried if that reads no more gains than this.
const EXACT_WORK: f64 = 2e6;
/// Swaps seldom go on for more than two rounds.
const MAX_ROUNDS: usize = 8;

/// A set is worth the expected best of `floor` and its gains, less the sum of its `charges`.
pub(crate) struct Portfolio<'a> {
    pub draws: &'a GainDraws,
    /// The labels to choose from. Of equal sets, the one with earlier labels wins.
    pub candidates: &'a [usize],
    /// The gain that is already in hand, or minus infinity.
    pub floor: f64,
    /// For each label; empty if there are none.
    pub charges: &'a [f64],
}

impl Portfolio<'_> {
    /// `size` of the candidates, in their order; all of them if there are no more.
    pub fn best(&self, size: usize) -> Vec<usize> {
        let count = self.candidates.len();
        if size >= count {
            return self.candidates.to_vec();
        }
        // The exact search also visits the smaller sets on its way.
        let n_sets: f64 = (0..size).map(|at| (count + 1 - at) as f64 / (at + 1) as f64).product();
        let is_small = n_sets * self.draws.weights().len() as f64 <= EXACT_WORK;
        let set = if is_small { self.exact(size) } else { self.by_swaps(size) };
        self.candidates.iter().copied().filter(|label| set.contains(label)).collect()
    }

    fn exact(&self, size: usize) -> Vec<usize> {
        self.complete(&self.bests(&[]), self.candidates, size).1
    }

    /// The best `size` of `rest` to add to a set with these `bests`, and its worth before that
    /// set's charges.
    fn complete(&self, bests: &[f64], rest: &[usize], size: usize) -> (f64, Vec<usize>) {
        if size == 1 {
            let (worth, label) = self.best_addition(bests, rest.iter().copied());
            return (worth, vec![label]);
        }
        let starting_at = |at: usize| {
            let raised = bests.iter().zip(self.draws.of(rest[at])).map(|(a, &b)| a.max(b));
            let (worth, mut set) =
                self.complete(&Vec::from_iter(raised), &rest[at + 1..], size - 1);
            set.push(rest[at]);
            (worth - self.charge(rest[at]), set)
        };
        first_best((0..=rest.len() - size).map(starting_at))
    }

    /// Adds the best label `size` times, then replaces members for as long as that helps.
    pub(super) fn by_swaps(&self, size: usize) -> Vec<usize> {
        let outside = |set: &[usize]| {
            Vec::from_iter(self.candidates.iter().copied().filter(|label| !set.contains(label)))
        };
        let mut set = Vec::with_capacity(size);
        for _ in 0..size {
            set.push(self.best_addition(&self.bests(&set), outside(&set)).1);
        }
        for _ in 0..MAX_ROUNDS {
            let before = set.clone();
            for _ in 0..size {
                let (rivals, member) = (outside(&set), set.remove(0));
                let choices = std::iter::once(member).chain(rivals);
                set.push(self.best_addition(&self.bests(&set), choices).1);
            }
            if set == before {
                break;
            }
        }
        set
    }

    fn best_addition(&self, bests: &[f64], among: impl IntoIterator<Item = usize>) -> (f64, usize) {
        first_best(among.into_iter().map(|label| {
            let raised = bests.iter().zip(self.draws.of(label)).map(|(a, &b)| a.max(b));
            (self.draws.expect(raised) - self.charge(label), label)
        }))
    }

    /// The set's best gain in each draw.
    fn bests(&self, set: &[usize]) -> Vec<f64> {
        let mut bests = vec![self.floor; self.draws.weights().len()];
        for &label in set {
            bests.iter_mut().zip(self.draws.of(label)).for_each(|(a, &b)| *a = a.max(b));
        }
        bests
    }

    fn charge(&self, label: usize) -> f64 {
        self.charges.get(label).copied().unwrap_or(0.0)
    }
}

/// The first of the items that are worth most. There must be one.
pub(super) fn first_best<T>(items: impl Iterator<Item = (f64, T)>) -> (f64, T) {
    let better = |best: (f64, T), item: (f64, T)| if item.0 > best.0 { item } else { best };
    items.reduce(better).expect("a search has at least one choice")
}
