//! A ranker's members and scoring, to and from a model's body.

use std::sync::Arc;

use super::{Member, Ranker, Scoring};
use crate::Result;
use crate::learner::{Fitted, Sizes};
use crate::stored::{Reader, Record, intact};

/// Each with its weight.
pub(crate) type Fits = Arc<[(f64, Box<dyn Fitted>)]>;

impl Ranker {
    pub fn member_records(&self) -> Result<Vec<Box<dyn Record + '_>>> {
        let mut records = Vec::<Box<dyn Record>>::new();
        for (weight, fitted) in self.members.iter() {
            records.extend([Box::new(*weight), fitted.record()?]);
        }
        Ok(records)
    }
}

pub(crate) fn check_members(members: &[Member]) -> Result<()> {
    let total: f64 = members.iter().map(|member| member.weight).sum();
    let is_member = |member: &Member| member.weight > 0.0 && member.options.check().is_ok();
    intact(members.iter().all(is_member) && (total - 1.0).abs() < 1e-9, "members")
}

/// The header's method says which learner reads each member's record. Runs in the caller's thread pool.
pub(crate) fn read_members(
    body: &mut Reader,
    members: &[Member],
    sizes: Sizes,
    scoring: Option<&Scoring>,
) -> Result<Fits> {
    let read = |member: &Member| {
        intact(body.read::<f64>()? == member.weight, "members")?;
        Ok((member.weight, member.read(body, sizes, scoring)?))
    };
    members.iter().map(read).collect()
}
