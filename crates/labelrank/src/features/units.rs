//! Which rows belong together. Folds, tuning, calibration and standard errors all go by unit.
//!
//! Declared groups are the units. Without them, rows are joined by their id, and by features that
//! [identify](Identity) a case.

use std::collections::{HashMap, HashSet};

use super::Fingerprints;
use super::identity::Identity;
use crate::base::{Result, memory};
use crate::data::{Dataset, Objective};
use crate::math::pick;

/// Look-alikes join the units of repeated ids only if none then has over this share of the rows.
/// Otherwise a few chance matches would chain everybody together.
const LARGEST_SHARE: f64 = 0.05;
/// Ids that do not repeat may be mere row numbers. Two tables mean the same cases by them if this
/// share of the matches has the same features.
const AGREEING: f64 = 0.9;

/// Each place's way to the first place of its unit.
#[derive(Clone)]
struct Leaders(Vec<usize>);

impl Leaders {
    fn of(&mut self, mut at: usize) -> usize {
        while self.0[at] != at {
            (self.0[at], at) = (self.0[self.0[at]], self.0[self.0[at]]);
        }
        at
    }

    fn join(&mut self, places: [usize; 2]) {
        let [a, b] = places.map(|at| self.of(at));
        self.0[a.max(b)] = a.min(b);
    }

    /// The rows of the largest unit.
    fn largest(&mut self) -> usize {
        let mut sizes = vec![0; self.0.len()];
        (0..sizes.len()).for_each(|at| sizes[self.of(at)] += 1);
        sizes.into_iter().max().unwrap_or(0)
    }
}

impl Fingerprints<'_> {
    fn id(&self, at: usize) -> Option<&str> {
        self.data.ids().map(|ids| ids[self.rows[at]].as_str()).filter(|id| !id.is_empty())
    }

    /// Each row's unit; `None` if no groups are declared and every case is its own.
    pub fn units(&self) -> Option<Vec<u32>> {
        if let Some(groups) = self.data.groups() {
            return Some(pick(groups, self.rows));
        }
        let (n_rows, mut first_of) = (self.rows.len(), HashMap::new());
        let first = |at| self.id(at).map_or(at, |id| *first_of.entry(id).or_insert(at));
        let mut leaders = Leaders((0..n_rows).map(first).collect());
        if let Some((_, keys)) = Identity::of(self, true) {
            let (by_id, mut joined) = (leaders.largest(), leaders.clone());
            let twins = keys.windows(2).filter(|pair| pair[0].0 == pair[1].0);
            twins.for_each(|pair| joined.join([pair[0].1, pair[1].1]));
            if by_id == 1
                || joined.largest() <= (2 * by_id).max((LARGEST_SHARE * n_rows as f64) as usize)
            {
                leaders = joined;
            }
        }
        (leaders.largest() > 1).then(|| (0..n_rows).map(|at| leaders.of(at) as u32).collect())
    }
}

/// The [unit](Fingerprints::units) of each of these rows.
pub(crate) fn units(data: &Dataset, rows: &[usize]) -> Result<Option<Vec<u32>>> {
    Ok(Fingerprints::new(data, rows, Objective::Order)?.units())
}

/// The rows of `test` whose case is in `train` too.
pub(crate) fn shared_cases(train: &Dataset, test: &Dataset) -> Result<Vec<usize>> {
    let (trained, tested) =
        (memory::collect(0..train.n_rows())?, memory::collect(0..test.n_rows())?);
    let known = Fingerprints::new(train, &trained, Objective::Order)?;
    let new = Fingerprints::new(test, &tested, Objective::Order)?;
    let named = trained.iter().filter_map(|&at| Some((known.id(at)?, at)));
    let row_of: HashMap<&str, usize> = named.clone().collect();
    let namesake = |at: usize| row_of.get(new.id(at)?).copied();
    let matches =
        tested.iter().filter_map(|&at| Some((new.of_look(at), known.of_look(namesake(at)?))));
    let n_agreeing = matches.clone().filter(|(new, known)| new.is_some() && new == known).count();
    let ids_tell =
        named.count() > row_of.len() || n_agreeing as f64 >= AGREEING * matches.count() as f64;

    // The members of different groups may well get the same offers.
    let identity = Identity::of(&known, train.groups().is_none());
    let keys: HashSet<u64> = identity.iter().flat_map(|it| &it.1).map(|it| it.0).collect();
    let key = |at: usize| identity.as_ref()?.0.key(&new, at);
    let is_shared = |&at: &usize| {
        ids_tell && namesake(at).is_some() || key(at).is_some_and(|it| keys.contains(&it))
    };
    Ok(tested.iter().copied().filter(is_shared).collect())
}
