//! The transitive closure of loose preferences.

use super::{ObservationError, Relation, Span};
use crate::base::List;
use crate::data::stored;
use crate::math::Matrix;

const UNOBSERVED: u16 = u16::MAX;

/// Tie classes, and which of them beat which.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct PartialOrder {
    class_of: Vec<u16>,
    /// Row c has bit d set if class c beats class d.
    beaten: Matrix<u64>,
}

impl PartialOrder {
    /// Closes `relations`, whose labels must be below `n_labels`.
    pub fn close(n_labels: usize, relations: &[Relation]) -> Result<Self, ObservationError> {
        let (class_of, n_classes) = tie_classes(n_labels, relations);
        let mut losers = vec![Vec::new(); n_classes];
        let mut winners = vec![Vec::new(); n_classes];
        for relation in relations {
            if let Relation::Beats(winner, loser) = *relation {
                let (above, below) = (usize::from(class_of[winner]), usize::from(class_of[loser]));
                losers[above].push((below, winner, loser));
                winners[below].push(above);
            }
        }

        // Classes are closed from the bottom up; those on or above a cycle never become ready.
        let mut beaten = Matrix::<u64>::zeros(n_classes, n_classes.div_ceil(64).max(1));
        let mut open: Vec<usize> = losers.iter().map(Vec::len).collect();
        let mut ready: Vec<usize> = (0..n_classes).filter(|&class| open[class] == 0).collect();
        while let Some(below) = ready.pop() {
            let mut inherited = beaten.row(below).to_vec();
            inherited[below / 64] |= 1 << (below % 64);
            for &above in &winners[below] {
                beaten
                    .row_mut(above)
                    .iter_mut()
                    .zip(&inherited)
                    .for_each(|(word, new)| *word |= new);
                open[above] -= 1;
                if open[above] == 0 {
                    ready.push(above);
                }
            }
        }
        // Following open edges for as many steps as there are classes must end inside a cycle.
        let step = |class: usize| losers[class].iter().find(|edge| open[edge.0] > 0);
        let first = (0..n_classes).find_map(step);
        match std::iter::successors(first, |edge| step(edge.0)).nth(n_classes) {
            Some(&(_, winner, loser)) => Err(ObservationError::Cycle { winner, loser }),
            None => Ok(Self { class_of, beaten }),
        }
    }

    pub fn beats(&self, winner: usize, loser: usize) -> bool {
        let (above, below) = (self.class_of[winner], self.class_of[loser]);
        above != UNOBSERVED
            && below != UNOBSERVED
            && self.beaten.row(above.into())[usize::from(below / 64)] >> (below % 64) & 1 == 1
    }

    pub fn ties(&self, a: usize, b: usize) -> bool {
        self.class_of[a] != UNOBSERVED && self.class_of[a] == self.class_of[b]
    }

    pub fn spans(&self) -> Vec<Span> {
        let n_labels = self.class_of.len();
        let observed: Vec<usize> =
            (0..n_labels).filter(|&l| self.class_of[l] != UNOBSERVED).collect();
        let mut spans = vec![Span { lo: 0, hi: n_labels as u16 }; n_labels];
        for &label in &observed {
            spans[label].lo += 1;
            for &loser in observed.iter().filter(|&&loser| self.beats(label, loser)) {
                spans[label].hi -= 1;
                spans[loser].lo += 1;
            }
        }
        spans
    }

    /// Whether every two classes are ordered, so that the spans alone say everything.
    pub fn is_chain(&self) -> bool {
        let n_classes = self.beaten.height();
        let n_pairs: usize =
            self.beaten.values().iter().map(|word| word.count_ones() as usize).sum();
        2 * n_pairs == n_classes * n_classes.saturating_sub(1)
    }

    /// About the bytes that it takes.
    pub fn n_bytes(&self) -> usize {
        2 * size_of::<Self>() + size_of_val(&*self.class_of) + size_of_val(self.beaten.values())
    }

    pub fn to_record(&self) -> stored::Order<'_> {
        stored::Order { class_of: List::lent(&self.class_of), beaten: self.beaten.clone() }
    }

    pub fn from_record(record: stored::Order) -> Self {
        Self { class_of: record.class_of.into_vec(), beaten: record.beaten }
    }

    pub fn is_intact(&self, spans: &[Span]) -> bool {
        let words = self.beaten.width();
        let is_class = |class: usize| class < self.beaten.height() && class / 64 < words;
        self.class_of.len() == spans.len()
            && self.class_of.iter().all(|&class| class == UNOBSERVED || is_class(class.into()))
            && (0..spans.len()).all(|label| !self.beats(label, label))
            && self.spans() == spans
    }
}

/// Numbers the classes of `=` by their first label.
fn tie_classes(n_labels: usize, relations: &[Relation]) -> (Vec<u16>, usize) {
    let mut leader: Vec<Option<usize>> = vec![None; n_labels];
    for relation in relations {
        let (a, b) = relation.labels();
        let (first, second) = (*leader[a].get_or_insert(a), *leader[b].get_or_insert(b));
        if matches!(relation, Relation::Ties(..)) && first != second {
            let merged = leader.iter_mut().filter(|leader| **leader == Some(first.max(second)));
            merged.for_each(|leader| *leader = Some(first.min(second)));
        }
    }
    let mut class_of = vec![UNOBSERVED; n_labels];
    let mut n_classes = 0;
    for (label, &leader) in leader.iter().enumerate() {
        if leader == Some(label) {
            class_of[label] = n_classes;
            n_classes += 1;
        } else if let Some(leader) = leader {
            class_of[label] = class_of[leader];
        }
    }
    (class_of, n_classes.into())
}
