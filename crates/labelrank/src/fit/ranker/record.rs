//! A ranker's members and scoring, to and from a model's body.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Member, Ranker, Scoring};
use crate::base::{Reader, Record, Result, intact};
use crate::methods::{Fitted, Options, Sizes};

/// Each with its weight.
pub(crate) type Fits = Arc<[(f64, Box<dyn Fitted>)]>;

/// A member as JSON.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredMember {
    weight: f64,
    options: Options,
}

impl StoredMember {
    pub fn all(members: &[Member]) -> Vec<Self> {
        members.iter().cloned().map(|Member { weight, options }| Self { weight, options }).collect()
    }

    pub fn checked(all: Vec<Self>) -> Result<Vec<Member>> {
        let total: f64 = all.iter().map(|member| member.weight).sum();
        let is_member = |member: &Self| member.weight >= 0.0 && member.options.check().is_ok();
        let idle_are_last = all.is_sorted_by_key(|it| it.weight == 0.0);
        intact(
            idle_are_last && all.iter().all(is_member) && (total - 1.0).abs() < 1e-9,
            "members",
        )?;
        Ok(all.into_iter().map(|Self { weight, options }| Member { weight, options }).collect())
    }
}

impl Ranker {
    pub fn member_records(&self) -> Result<Vec<Box<dyn Record + '_>>> {
        let mut records = Vec::<Box<dyn Record>>::new();
        for (weight, fitted) in self.members.iter() {
            records.extend([Box::new(*weight), fitted.record()?]);
        }
        Ok(records)
    }
}

/// The header's method says which method reads each member's record.
pub(crate) fn read_members(
    body: &mut Reader,
    members: &[Member],
    sizes: Sizes,
    scoring: Option<&Scoring>,
) -> Result<Fits> {
    let read = |member: &Member| {
        intact(body.read::<f64>()? == member.weight, "members")?;
        Ok((
            member.weight,
            member.read(body, Sizes { scale: scoring.map(|it| it.scale), ..sizes })?,
        ))
    };
    members.iter().map(read).collect()
}
