//! The labels of a plan: those of the data, and perhaps the other combinations of their parts.

use std::collections::HashSet;

use super::Planner;
use crate::base::{Error, Result, limits};
use crate::data::{Combinations, Dataset, Features, PART_SEPARATOR};

pub(crate) struct Candidates {
    /// Those of the data come first.
    pub names: Vec<String>,
    /// Of each, if they are combinations.
    pub parts: Vec<Vec<String>>,
    pub features: Option<Features<'static>>,
    /// Of each that the data lacks; NaN if it is unknown.
    pub added_costs: Vec<f64>,
}

impl Candidates {
    pub fn of(data: &Dataset, planner: &Planner) -> Result<Self> {
        let mut own = Self {
            names: data.labels().names().to_vec(),
            parts: Vec::new(),
            features: data.label_features().cloned(),
            added_costs: Vec::new(),
        };
        let Some(known) = data.label_features().and_then(|it| Combinations::of(data.labels(), it))
        else {
            let cause = "needs several columns in {label_column}";
            return if planner.all_combinations {
                Err(Error::naming("all_combinations", cause.into()))
            } else {
                Ok(own)
            };
        };
        let mut all = Vec::from_iter((0..own.names.len()).map(|label| known.parts_of(label)));
        if planner.all_combinations {
            let (n_known, seen) = (all.len(), HashSet::<Vec<&str>>::from_iter(all.iter().cloned()));
            all.extend(
                known.all(limits::MAX_COMBINATIONS)?.into_iter().filter(|it| !seen.contains(it)),
            );
            limits::check_table(data.n_rows(), all.len())?;
            let described = known.describe(&all)?;
            let given = own.features.iter().flat_map(|it| it.values());
            let cells = given.chain(&described.values()[n_known * described.columns().len()..]);
            own.features = Some(Features::new(
                described.columns().to_vec(),
                all.len(),
                Vec::from_iter(cells.copied()),
            )?);
            for (label, parts) in all.iter().enumerate().skip(n_known) {
                let levels = planner.part_costs.iter().zip(described.row(label));
                let costs = levels
                    .map(|(costs, &level)| costs.get(level as usize).copied().unwrap_or(f64::NAN));
                own.added_costs.push(costs.reduce(|sum, it| sum + it).unwrap_or(f64::NAN));
                own.names.push(parts.join(PART_SEPARATOR));
            }
        }
        own.parts =
            all.iter().map(|parts| parts.iter().map(|&it| it.to_owned()).collect()).collect();
        Ok(own)
    }
}
