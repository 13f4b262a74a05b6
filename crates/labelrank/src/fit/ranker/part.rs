//! A whole blend as one member of another: what `auto` learned from one part of a large table.

use super::super::costs::CostModel;
use super::{Member, Ranker, Scoring};
use crate::base::{Reader, Record, Result, Sequence, damaged, intact};
use crate::fit::{StoredMember, read_members};
use crate::forecast::{LabelSpace, Predictor};
use crate::methods::{Fitted, Sizes};

/// The record is its rows and its members as JSON, then its scoring and its members' records.
const TAG: u8 = 28;

pub(crate) struct Part {
    n_rows: usize,
    members: Vec<Member>,
    ranker: Ranker,
}

impl Part {
    /// The mean of rankers that were each fitted to a part, given with their members and rows. The
    /// labels' kinship is that of the first.
    pub fn merge(parts: &[(&Ranker, &[Member], usize)]) -> Ranker {
        let (mut merged, n_all) =
            (parts[0].0.clone(), parts.iter().map(|part| part.2).sum::<usize>());
        if let Some(all) = &mut merged.scoring {
            let scorings = || parts.iter().filter_map(|part| part.0.scoring.as_ref());
            all.costs = CostModel::mean(scorings().filter_map(|it| it.costs.clone()).collect());
            for own in scorings().skip(1).filter_map(|it| it.evidence.as_ref()) {
                let counts =
                    all.evidence.iter_mut().flat_map(|it| it.counts.iter_mut().zip(&own.counts));
                counts.for_each(|(sum, count)| *sum += count);
            }
        }
        let mut fitted = |&(ranker, members, n_rows): &(&Ranker, &[Member], usize)| {
            let mut ranker = Ranker { kinship: None, ..ranker.clone() };
            if let Some((own, all)) = ranker.scoring.as_mut().zip(merged.scoring.as_mut()) {
                (all.scale.low, all.scale.high) =
                    (all.scale.low.min(own.scale.low), all.scale.high.max(own.scale.high));
                own.costs = None;
            }
            let part: Box<dyn Fitted> =
                Box::new(Self { n_rows, members: members.to_vec(), ranker });
            (n_rows as f64 / n_all as f64, part)
        };
        Ranker { members: parts.iter().map(&mut fitted).collect(), ..merged }
    }

    pub(super) fn read(body: &mut Reader, sizes: Sizes) -> Result<Self> {
        body.expect_tag(TAG)?;
        let (n_rows, ranks_by_first, members): (usize, bool, String) = body.read()?;
        let members = StoredMember::checked(serde_json::from_str(&members).map_err(damaged)?)?;
        intact(members.iter().all(|member| member.options.learner().is_ok()), "members")?;
        let sizes = Sizes { n_rows, ..sizes };
        let scoring = Scoring::read(body, &members, sizes)?;
        intact(scoring.is_some() == sizes.scale.is_some(), "members")?;
        let ranker = Ranker {
            n_labels: sizes.n_labels,
            space: LabelSpace::plain(sizes.n_labels, None),
            members: read_members(body, &members, sizes, scoring.as_ref())?,
            scoring,
            kinship: None,
            rare: Vec::new(),
            ranks_by_first,
            correction: None,
            correlations: Default::default(),
        };
        Ok(Self { n_rows, members, ranker })
    }
}

impl Fitted for Part {
    fn reads_labels(&self) -> bool {
        true
    }

    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        self.ranker.predictor(space)
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        self.ranker.members.iter().find_map(|(_, fitted)| fitted.sparse_effect(column, label))
    }

    fn working_bytes(&self, n_queries: usize) -> usize {
        self.ranker.working_bytes(n_queries)
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let members = serde_json::json!(StoredMember::all(&self.members)).to_string();
        let mut records: Vec<Box<dyn Record>> =
            vec![Box::new((TAG, self.n_rows, self.ranker.ranks_by_first, members))];
        records.extend(self.ranker.scoring.as_ref().map(Scoring::record).transpose()?);
        records.extend(self.ranker.member_records()?);
        Ok(Box::new(Sequence(records)))
    }
}
