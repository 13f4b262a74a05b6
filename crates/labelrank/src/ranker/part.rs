//! A whole blend as one member of another: what `auto` learned from one part of a large table.

use std::sync::Arc;

use super::record::{check_members, read_members};
use super::{Member, Ranker, Scoring};
use crate::Result;
use crate::kinship::LabelSpace;
use crate::learner::{Fitted, Predictor, Sizes};
use crate::stored::{Reader, Record, Sequence, damaged, intact, v1};

/// The record is its rows and its members as JSON, then its scoring and its members' records.
const TAG: u8 = 28;

pub(crate) struct Part {
    n_rows: usize,
    members: Vec<Member>,
    ranker: Ranker,
}

impl Part {
    /// Costs and the labels' kinship are left to the blend of all parts.
    pub fn new(ranker: &Ranker, members: &[Member], n_rows: usize) -> Self {
        let scoring =
            ranker.scoring.as_ref().map(|it| Arc::new(Scoring::new(it.scale, None, members)));
        Self {
            n_rows,
            members: members.to_vec(),
            ranker: Ranker { scoring, kinship: None, ..ranker.clone() },
        }
    }

    /// Runs in the caller's thread pool.
    pub(super) fn read(body: &mut Reader, sizes: Sizes, learns_scores: bool) -> Result<Self> {
        body.expect_tag(TAG)?;
        let (n_rows, ranks_by_first, members): (usize, bool, String) = body.read()?;
        let members: Vec<v1::Member> = serde_json::from_str(&members).map_err(damaged)?;
        let members = Vec::from_iter(
            members.into_iter().map(|it| Member { weight: it.weight, options: it.options }),
        );
        check_members(&members)?;
        intact(members.iter().all(|member| member.learner().is_ok()), "members")?;
        let sizes = Sizes { n_rows, ..sizes };
        let scoring = Scoring::read(body, &members, sizes)?;
        intact(scoring.is_some() == learns_scores, "members")?;
        let ranker = Ranker {
            n_labels: sizes.n_labels,
            space: LabelSpace::plain(sizes.n_labels, None),
            members: read_members(body, &members, sizes, scoring.as_ref())?,
            scoring: scoring.map(Arc::new),
            kinship: None,
            rare: Vec::new(),
            ranks_by_first,
        };
        Ok(Self { n_rows, members, ranker })
    }
}

impl Fitted for Part {
    fn predictor_among<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        self.ranker.predictor(space)
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        self.ranker.members.iter().find_map(|(_, fitted)| fitted.sparse_effect(column, label))
    }

    fn working_bytes(&self, n_queries: usize) -> usize {
        self.ranker.working_bytes(n_queries)
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let members = self
            .members
            .iter()
            .cloned()
            .map(|it| v1::Member { weight: it.weight, options: it.options });
        let members = serde_json::json!(Vec::from_iter(members)).to_string();
        let mut records: Vec<Box<dyn Record>> =
            vec![Box::new((TAG, self.n_rows, self.ranker.ranks_by_first, members))];
        records.extend(self.ranker.scoring.as_deref().map(Scoring::record).transpose()?);
        records.extend(self.ranker.member_records()?);
        Ok(Box::new(Sequence(records)))
    }
}
