//! `constant`: one ranking for every case.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Fitted, Learner, Offer, Predictor, Sizes, query_by_query};
use crate::aggregation::Tally;
use crate::data::{Observations, Ranks};
use crate::decision::Decoder;
use crate::evidence::Pairwise;
use crate::stored::{List, Reader, Record, intact, v1};
use crate::training::Training;
use crate::validation::{Candidate, Validation};
use crate::{Options, Result, Runtime};

pub(super) struct Constant;

struct MeanRanking {
    ranks: Vec<u16>,
    pairwise: Pairwise,
}

const TAG: u8 = 0;

#[derive(BorshSerialize, BorshDeserialize)]
struct RecordV1<'a> {
    ranks: List<'a, u16>,
    pairwise: v1::Matrix<'a>,
}

impl Learner for Constant {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        Vec::new()
    }

    fn needs_features(&self) -> bool {
        false
    }

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let fits = validation.per_fold(|rows| MeanRanking::new(&rows, runtime))?;
        validation.candidate(
            options.clone(),
            || (),
            |(), fold, row| validation.read_pairs(row, &fits[fold].pairwise),
        )
    }

    fn offer(&self, _: &Training, options: Options) -> Option<Offer> {
        Some(Offer { place: 0, options })
    }

    fn fit(&self, training: &Training, _: &Options, runtime: &Runtime) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(MeanRanking::new(training, runtime)?))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let record: RecordV1 = reader.read()?;
        let ranks = record.ranks.into_vec();
        intact(ranks.len() == sizes.n_labels && Ranks::new(ranks.clone()).is_ok(), "parameters")?;
        let pairwise = Pairwise::from_record(record.pairwise, sizes.n_labels)?;
        Ok(Box::new(MeanRanking { ranks, pairwise }))
    }
}

impl MeanRanking {
    fn new(training: &Training, runtime: &Runtime) -> Result<Self> {
        let (rows, weights) = (&training.observations, training.weights.as_deref());
        let tally = Tally::of(rows, weights, runtime)?;
        let ranks = Decoder::default().by_utility(&standings(rows, weights, &tally)?).to_vec();
        let mut pairwise = Pairwise::try_even(rows.n_labels())?;
        tally.smoothed_shares(&Pairwise::try_even(rows.n_labels())?, &mut pairwise);
        Ok(Self { ranks, pairwise })
    }
}

impl Fitted for MeanRanking {
    fn predictor(&self) -> Predictor<'_> {
        query_by_query(|_, need, evidence| {
            evidence.set_center(&self.ranks);
            if need.pairwise() {
                evidence.pairwise.0.values_mut().copy_from_slice(self.pairwise.as_slice());
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let (ranks, pairwise) = (List::lent(&self.ranks), self.pairwise.0.to_record());
        Ok(Box::new((TAG, RecordV1 { ranks, pairwise })))
    }
}

/// How high each label tends to stand: by mean mid-rank, or by rating if some rows have gaps.
pub(crate) fn standings(
    rows: &Observations,
    weights: Option<&[f64]>,
    tally: &Tally,
) -> Result<Vec<f64>> {
    if rows.has_gaps() {
        return tally.ratings();
    }
    let mut sums = vec![0.0; rows.n_labels()];
    for (index, row) in rows.rows().enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[index]);
        sums.iter_mut().enumerate().for_each(|(label, sum)| *sum += weight * row.net_wins(label));
    }
    Ok(sums.into_iter().map(|sum| sum / rows.n_rows() as f64).collect())
}
