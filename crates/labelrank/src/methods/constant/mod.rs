//! `constant` and `constant-score`: one answer for every case.

mod scores;

use self::scores::MeanScores;
use crate::base::{Reader, Record, Result, Runtime, intact};
use crate::data::{Objective, Ranks};
use crate::features::{Fold, Levels, Recipe, Split, Training};
use crate::forecast::{Decoder, LabelSpace, Pairwise, Predictor};
use crate::methods::{Fitted, Learner, Options, Path, Reads, Sizes, query_by_query};
use crate::parts::{Tally, standings};

/// With scores it fills the holes, which allows for the rows that each label happened to be tried on.
pub(super) const BY_RANK: Constant = Constant { is_plain_mean: false };
/// The mean of the cells that were observed: the baseline for scores.
pub(super) const BY_SCORE: Constant = Constant { is_plain_mean: true };

pub(super) struct Constant {
    is_plain_mean: bool,
}

struct MeanRanking {
    ranks: Vec<u16>,
    pairwise: Pairwise,
}

/// The record is those two.
const TAG: u8 = 0;

impl Learner for Constant {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        Vec::new()
    }

    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Order, Objective::Score][usize::from(self.is_plain_mean)..]
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn recipe(&self, _: &Options, usual: Recipe) -> Recipe {
        Recipe { levels: Levels::Unread, is_settled: true, ..usual }
    }

    fn offer(&self, _: &Training, options: Options) -> Option<Options> {
        (!self.is_plain_mean).then_some(options)
    }

    /// Where labels are many, a whole table of pairs for each held-out row would take too long.
    fn paths<'a>(
        &self,
        split: &'a Split,
        _: &Options,
        runtime: &'a Runtime,
    ) -> Result<Vec<Path<'a>>> {
        let path = |fold: &'a Fold| -> Path<'a> {
            if split.rows.objective() == Objective::Score {
                return super::path::refitting(split, fold, runtime);
            }
            Box::new(move |_| {
                let pairwise = MeanRanking::new(&fold.training, runtime)?.pairwise;
                let pairs = fold.test.iter().flat_map(|&row| split.pairs.of(row));
                Ok(pairs.map(|&[a, b]| pairwise.probability(a.into(), b.into())).collect())
            })
        };
        Ok(split.folds.iter().map(path).collect())
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        Ok(match training.objective() {
            Objective::Order => Box::new(MeanRanking::new(training, runtime)?),
            Objective::Score => {
                Box::new(MeanScores::new(training, self.is_plain_mean, options.seed)?)
            }
        })
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        if let Some(scale) = sizes.scale {
            return Ok(Box::new(MeanScores::read(reader, sizes, scale)?));
        }
        reader.expect_tag(TAG)?;
        let ranks: Vec<u16> = reader.read()?;
        intact(ranks.len() == sizes.n_labels && Ranks::new(ranks.clone()).is_ok(), "parameters")?;
        Ok(Box::new(MeanRanking { ranks, pairwise: Pairwise::read(reader, sizes.n_labels)? }))
    }
}

impl MeanRanking {
    fn new(training: &Training, runtime: &Runtime) -> Result<Self> {
        if training.encoding.is_unlabeled {
            let ranks = (1..=training.n_labels() as u16).collect();
            return Ok(Self { ranks, pairwise: Pairwise::try_even(training.n_labels())? });
        }
        let (rows, weights) = (&training.observations, training.weights.as_deref());
        let tally = Tally::of(rows, weights, runtime)?;
        let ranks = Decoder::default().by_utility(&standings(rows, weights, &tally)?).to_vec();
        let mut pairwise = Pairwise::try_even(rows.n_labels())?;
        tally.smoothed_shares(&Pairwise::try_even(rows.n_labels())?, &mut pairwise);
        Ok(Self { ranks, pairwise })
    }
}

impl Fitted for MeanRanking {
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        query_by_query(|_, need, forecast| {
            forecast.set_center(&self.ranks);
            if need.pairwise() {
                forecast.pairwise.0.values_mut().copy_from_slice(self.pairwise.as_slice());
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.ranks, &self.pairwise.0)))
    }
}
