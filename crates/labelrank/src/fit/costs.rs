//! The cost to expect of each label: as given if it is fixed, and otherwise learned as a score is.

use std::sync::Arc;

use crate::base::{Reader, Record, Result, Runtime, Sequence, intact, limits, memory};
use crate::data::{Direction, Objective, Points};
use crate::features::{Measured, ScoreScale, Training};
use crate::forecast::{Forecast, LabelSpace, Need, mean_of};
use crate::methods::{Fitted, Method, Options, Sizes};

/// Costs are far less noisy than scores, and so get a small forest that needs no tuning.
const TREES: usize = 50;
const LEAF_SIZE: usize = 4;

pub(crate) enum CostModel {
    Fixed(Vec<f64>),
    /// A forest on the `n_rows` that have a cost.
    Learned {
        n_rows: usize,
        scale: ScoreScale,
        forest: Box<dyn Fitted>,
    },
    /// Of those of several parts of a table, none of which is a mean.
    Mean(Vec<Arc<Self>>),
}

const FIXED_TAG: u8 = 0;
const LEARNED_TAG: u8 = 1;
const MEAN_TAG: u8 = 2;

fn forest() -> Options {
    Options::new(Method::Forest).objective(Objective::Score).trees(TREES).leaf_size(LEAF_SIZE)
}

/// A hole costs its label's usual cost, times what the row's other cells cost as a share of theirs.
fn fill_holes(row: &mut [f64], usual: &[f64]) {
    let known = row.iter().zip(usual).filter(|cell| !cell.0.is_nan());
    let (paid, expected) = known.fold((0.0, 0.0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
    let share = if expected > 0.0 { paid / expected } else { 1.0 };
    for (cell, usual) in row.iter_mut().zip(usual).filter(|cell| cell.0.is_nan()) {
        *cell = (share * usual).min(limits::MAX_MAGNITUDE);
    }
}

type CostPredictor<'a> = Box<dyn FnMut(&Points, &mut Vec<f64>) + 'a>;

fn mean_of_parts(mut parts: Vec<CostPredictor>) -> CostPredictor {
    let (count, mut own) = (parts.len() as f64, Vec::new());
    Box::new(move |queries, costs| {
        costs.clear();
        for predict in &mut parts {
            predict(queries, &mut own);
            costs.resize(own.len(), 0.0);
            costs.iter_mut().zip(&own).for_each(|(sum, cost)| *sum += cost / count);
        }
    })
}

impl CostModel {
    pub fn fit(training: &Training, seed: u64, runtime: &Runtime) -> Result<Option<Self>> {
        let Some(costs) = &training.measured()?.costs else { return Ok(None) };
        let means = costs.values.column_means(|row| training.weight(row));
        let is_mean =
            |(cost, mean): (&f64, &f64)| cost.is_nan() || (cost - mean).abs() <= 1e-9 * mean;
        if costs.is_fixed() {
            return Ok(Some(Self::Fixed(costs.row(0).to_vec())));
        }
        let are_alike = costs.values.rows().all(|row| row.iter().zip(&means).all(is_mean));
        // A label whose cost was never seen must not look cheap.
        let most = means.iter().copied().fold(0.0, f64::max);
        let usual = Vec::from_iter(means.iter().map(|mean| mean.min(most)));
        if are_alike || !training.cases_differ() {
            return Ok(Some(Self::Fixed(usual)));
        }
        let mut rows = memory::collect(0..training.n_rows())?;
        rows.retain(|&row| costs.row(row).iter().any(|cost| !cost.is_nan()));
        let mut table = costs.values.try_select(&rows)?;
        table.rows_mut().for_each(|row| fill_holes(row, &usual));
        let outcomes = Measured::of(table, Direction::LowerIsBetter, None, training.label_order());
        let scale = outcomes.scale;
        let priced = Training { outcomes: None, ..training.clone() }.select(&rows)?;
        let priced = Training { outcomes: Some(outcomes), ..priced };
        let options = forest().seed(seed);
        let forest = options.learner()?.fit(&priced, &options, &runtime.silent())?;
        Ok(Some(Self::Learned { n_rows: rows.len(), scale, forest }))
    }

    pub fn mean(mut parts: Vec<Arc<Self>>) -> Option<Arc<Self>> {
        let is_first = |part: &Arc<Self>| matches!((&**part, &*parts[0]), (Self::Fixed(own), Self::Fixed(first)) if own == first);
        if parts.len() < 2 || parts.iter().all(is_first) {
            parts.pop()
        } else {
            Some(Arc::new(Self::Mean(parts)))
        }
    }

    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed(_))
    }

    /// Sets a list to the costs of each query in turn. A label whose cost is unknown costs what its kin do.
    pub fn predictor<'a>(&'a self, space: &'a LabelSpace) -> CostPredictor<'a> {
        let (fixed, mut learned) = match self {
            Self::Mean(parts) => {
                return mean_of_parts(parts.iter().map(|it| it.predictor(space)).collect());
            }
            Self::Fixed(costs) => (costs.as_slice(), None),
            Self::Learned { forest, .. } => {
                (&[][..], Some((forest.predictor(space), Forecast::new(space.n_trained))))
            }
        };
        let is_stated = learned.is_none();
        let cost = move |known: &[f64], label: usize| {
            let mix = &space.mixes[label];
            let was_seen = mix.iter().any(|&(kin, share)| kin == label && share > 0.0);
            if label < known.len() && (is_stated || was_seen || space.points.is_none()) {
                known[label]
            } else {
                mean_of(mix, known)
            }
        };
        Box::new(move |queries, costs| {
            let labels = || 0..space.mixes.len();
            costs.clear();
            match &mut learned {
                Some((predict, forecast)) => predict(queries, Need::Ranks, forecast, &mut |said| {
                    costs.extend(labels().map(|label| cost(&said.outcomes.scores, label)))
                }),
                None => queries
                    .rows()
                    .for_each(|_| costs.extend(labels().map(|label| cost(fixed, label)))),
            }
        })
    }

    pub fn working_bytes(&self, n_queries: usize) -> usize {
        match self {
            Self::Fixed(_) => 0,
            Self::Mean(parts) => parts.iter().map(|it| it.working_bytes(n_queries)).sum(),
            Self::Learned { forest, .. } => forest.working_bytes(n_queries),
        }
    }

    pub fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(match self {
            Self::Fixed(costs) => Box::new((FIXED_TAG, costs)),
            Self::Mean(parts) => {
                let own: Box<dyn Record> = Box::new((MEAN_TAG, parts.len()));
                Box::new(Sequence(
                    [Ok(own)]
                        .into_iter()
                        .chain(parts.iter().map(|it| it.record()))
                        .collect::<Result<_>>()?,
                ))
            }
            Self::Learned { n_rows, scale, forest } => {
                let own = (LEARNED_TAG, *n_rows, scale.record());
                Box::new(Sequence(vec![Box::new(own), forest.record()?]))
            }
        })
    }

    pub fn read(reader: &mut Reader, sizes: Sizes) -> Result<Self> {
        if !reader.takes_tag(MEAN_TAG) {
            return Self::read_one(reader, sizes);
        }
        let count: usize = reader.read()?;
        intact(count > 0, "costs")?;
        Ok(Self::Mean(
            (0..count)
                .map(|_| Self::read_one(reader, sizes).map(Arc::new))
                .collect::<Result<_>>()?,
        ))
    }

    fn read_one(reader: &mut Reader, sizes: Sizes) -> Result<Self> {
        let tag: u8 = reader.read()?;
        if tag == FIXED_TAG {
            let costs: Vec<f64> = reader.read()?;
            let are_costs = costs.iter().all(|cost| (0.0..=limits::MAX_MAGNITUDE).contains(cost));
            intact(costs.len() >= sizes.n_labels && are_costs, "costs")?;
            return Ok(Self::Fixed(costs));
        }
        let (n_rows, scale) = (reader.read()?, ScoreScale::read(reader)?);
        intact(tag == LEARNED_TAG && scale.low >= 0.0, "costs")?;
        let forest =
            forest().learner()?.read(reader, Sizes { n_rows, scale: Some(scale), ..sizes })?;
        Ok(Self::Learned { n_rows, scale, forest })
    }
}
