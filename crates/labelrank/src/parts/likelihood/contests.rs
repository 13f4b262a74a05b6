//! The Plackett-Luce likelihood of any observation, as a function of the labels' utilities.
//!
//! Each label that beats another is chosen from among itself and those it beats. That is exact for
//! rankings, gaps, top-k lists and choices; labels that a row does not order never compete.
//! A single worst label below several unordered ones has its exact chance of being last.

use super::last_place::{LastPlace, N_OTHERS};
use crate::base::{Result, memory};
use crate::data::{Observations, Points};
use crate::features::Training;

/// A utility this far below a chain's best counts as no lower, so that nothing underflows.
pub(super) const MAX_DEPTH: f64 = 300.0;

/// A label, as its slot among those offered, and a number that rises from tie class to tie class.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub slot: u16,
    pub(super) class: u16,
}

/// Each row as chains of tie classes, best first. Only rows that are not layered need more than one.
pub(crate) struct Contests {
    row_starts: Vec<usize>,
    chain_starts: Vec<usize>,
    entries: Vec<Entry>,
}

impl Contests {
    pub fn new(training: &Training) -> Result<Self> {
        Self::of_rows(&training.observations, &training.points)
    }

    pub fn of_rows(observations: &Observations, points: &Points) -> Result<Self> {
        let mut all = Self { row_starts: vec![0], chain_starts: vec![0], entries: Vec::new() };
        memory::reserve(&mut all.row_starts, observations.n_rows())?;
        for (index, row) in observations.rows().enumerate() {
            let offered = points.offered(index, observations.n_labels());
            let slots = || (0..offered.count).map(|slot| (slot as u16, offered.label(slot)));
            if row.is_layered() {
                let entries =
                    slots().map(|(slot, label)| Entry { slot, class: row.spans[label].lo });
                all.push(entries.filter(|entry| entry.class > 0).collect())?;
            } else {
                for (slot, winner) in slots().filter(|it| row.n_beaten(it.1) > 0) {
                    let beaten = slots().filter(|it| row.beats(winner, it.1));
                    let beaten = beaten.map(|(slot, _)| Entry { slot, class: 1 });
                    all.push(beaten.chain([Entry { slot, class: 0 }]).collect())?;
                }
            }
            all.row_starts.push(all.chain_starts.len() - 1);
        }
        Ok(all)
    }

    fn push(&mut self, mut chain: Vec<Entry>) -> Result<()> {
        chain.sort_by_key(|entry| entry.class);
        memory::reserve(&mut self.entries, chain.len())?;
        memory::reserve(&mut self.chain_starts, 1)?;
        self.entries.extend(chain);
        self.chain_starts.push(self.entries.len());
        Ok(())
    }

    pub fn of(&self, row: usize) -> impl Iterator<Item = &[Entry]> {
        let ends = self.chain_starts[self.row_starts[row]..=self.row_starts[row + 1]].windows(2);
        ends.map(|ends| &self.entries[ends[0]..ends[1]])
    }
}

/// The derivatives of one chain's negative log-likelihood. Indices are places in the chain.
#[derive(Default)]
pub(crate) struct ChainTerms {
    terms: Vec<Term>,
    /// The places from here on are left to `last_place`.
    tail: usize,
    last_place: LastPlace,
}

#[derive(Clone, Copy, Default)]
struct Term {
    class: u16,
    worth: f64,
    /// One over the worth of the set that the label is chosen from; 0 if it beats none.
    own: f64,
    /// The sums of `own`, and of its square, over the labels that beat it.
    above: f64,
    above_squares: f64,
}

impl ChainTerms {
    /// Returns the negative log-likelihood. `utilities` has one for each slot.
    #[inline]
    pub fn set(&mut self, chain: &[Entry], utilities: &[f64]) -> f64 {
        let utility = |entry: &Entry| utilities[usize::from(entry.slot)];
        let most = chain.iter().map(utility).fold(f64::MIN, f64::max);
        self.terms.clear();
        self.terms.extend(chain.iter().map(|entry| Term {
            class: entry.class,
            worth: (utility(entry) - most).max(-MAX_DEPTH).exp(),
            ..Term::default()
        }));
        let (mut below, mut loss) = (0.0, 0.0);
        let mut classes = self.terms.chunk_by(|a, b| a.class == b.class).rev();
        self.tail = chain.len();
        if let (Some([last]), Some(others)) = (classes.next(), classes.next())
            && N_OTHERS.contains(&others.len())
        {
            self.tail -= 1 + others.len();
            loss = self.last_place.set(others.iter().map(|term| term.worth / last.worth));
            below = self.terms[self.tail..].iter().map(|term| term.worth).sum();
        }
        for class in self.terms[..self.tail].chunk_by_mut(|a, b| a.class == b.class).rev() {
            for term in class.iter_mut().filter(|_| below > 0.0) {
                term.own = (term.worth + below).recip();
                loss -= (term.worth * term.own).ln();
            }
            below += class.iter().map(|term| term.worth).sum::<f64>();
        }
        let (mut above, mut above_squares) = (0.0, 0.0);
        for class in self.terms.chunk_by_mut(|a, b| a.class == b.class) {
            let before = (above, above_squares);
            for term in class {
                (term.above, term.above_squares) = before;
                (above, above_squares) = (above + term.own, above_squares + term.own * term.own);
            }
        }
        loss
    }

    #[inline]
    pub fn slope(&self, at: usize) -> f64 {
        let Term { worth, own, above, .. } = self.terms[at];
        let in_tail = at.checked_sub(self.tail).map_or(0.0, |at| self.last_place.slope(at));
        worth * (above + own) - f64::from(own > 0.0) + in_tail
    }

    #[inline]
    pub fn curvature(&self, a: usize, b: usize) -> f64 {
        let (first, second) = (&self.terms[a.min(b)], &self.terms[a.max(b)]);
        let own = if a == b || first.class < second.class { first.own * first.own } else { 0.0 };
        let shared = first.worth * second.worth * (first.above_squares + own);
        let tail = self.tail;
        let in_tail =
            if a.min(b) < tail { 0.0 } else { self.last_place.curvature(a - tail, b - tail) };
        in_tail - shared + if a == b { first.worth * (first.above + first.own) } else { 0.0 }
    }
}
