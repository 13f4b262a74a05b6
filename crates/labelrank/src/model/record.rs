//! A model to and from the header and the body of format 1.

use super::{DecisionBasis, Model};
use crate::confidence::Calibration;
use crate::encoding::Encoding;
use crate::learner::Sizes;
use crate::ranker::{Member, Ranker, Scoring};
use crate::stored::{List, Reader, Record, intact, v1};
use crate::{Result, memory};

impl Model {
    pub(super) fn header(&self) -> v1::Header {
        let members = self.members.iter().cloned();
        let members = members.map(|Member { weight, options }| v1::Member { weight, options });
        v1::Header {
            labelrank: self.release.clone(),
            labels: self.labels.clone(),
            encoding: self.encoding.to_record(),
            options: self.options.clone(),
            members: members.collect(),
            n_rows: self.n_rows,
            calibration: self.calibration.as_ref().map(Calibration::to_record),
            metadata: self.metadata.clone(),
        }
    }

    /// The records of the body, in order.
    pub(super) fn body(&self) -> Result<Vec<Box<dyn Record + '_>>> {
        let Ranker { n_labels, members, scoring } = &self.ranker;
        let mut records: Vec<Box<dyn Record>> = vec![Box::new((*n_labels, members.len() as u32))];
        records.extend(scoring.as_ref().map(Scoring::record).transpose()?);
        for (weight, fitted) in members {
            records.push(Box::new(*weight));
            records.push(fitted.record()?);
        }
        records.push(Box::new((List::lent(&self.source_rows), List::lent(&self.ids))));
        records.extend(self.basis.record());
        Ok(records)
    }

    /// Runs in the caller's thread pool.
    pub(super) fn from_records(header: v1::Header, body: &mut Reader) -> Result<Self> {
        let (n_labels, n_rows) = (header.labels.count(), header.n_rows);
        let encoding = Encoding::from_record(header.encoding)?;
        intact(header.options.check().is_ok(), "options")?;
        let calibration = header.calibration.map(|it| Calibration::from_record(it, n_labels));
        let members = header.members.into_iter();
        let members = members.map(|v1::Member { weight, options }| Member { weight, options });
        let members = Vec::from_iter(members);
        let ranker =
            read_ranker(body, &members, Sizes { n_rows, n_labels, width: encoding.width() })?;

        let source_rows = body.read::<List<u32>>()?.into_vec();
        memory::require_for::<u8>(body.0.len())?;
        let ids = body.read::<List<String>>()?.into_vec();
        let n_kept = if ranker.keeps_rows() { n_rows } else { 0 };
        intact(source_rows.len() == n_kept && [0, n_kept].contains(&ids.len()), "row names")?;
        let basis = DecisionBasis::read(body, n_labels)?;
        intact(body.0.is_empty(), "length")?;
        Ok(Self {
            release: header.labelrank,
            labels: header.labels,
            encoding,
            options: header.options,
            members,
            n_rows,
            calibration: calibration.transpose()?,
            basis,
            metadata: header.metadata,
            ranker,
            source_rows,
            ids,
        })
    }
}

/// The header's method says which learner reads each member's record.
fn read_ranker(body: &mut Reader, members: &[Member], sizes: Sizes) -> Result<Ranker> {
    let (n_labels, n_members): (usize, u32) = body.read()?;
    intact(n_labels == sizes.n_labels, "parameters")?;
    let total: f64 = members.iter().map(|member| member.weight).sum();
    let is_member = |member: &Member| {
        member.weight > 0.0 && member.options.check().is_ok() && member.learner().is_ok()
    };
    intact(
        n_members as usize == members.len()
            && members.iter().all(is_member)
            && (total - 1.0).abs() < 1e-9,
        "members",
    )?;
    let scoring = Scoring::read(body, members, sizes)?;
    let members = members.iter().map(|member| {
        intact(body.read::<f64>()? == member.weight, "members")?;
        Ok((member.weight, member.read(body, sizes, scoring.as_ref())?))
    });
    Ok(Ranker { n_labels, members: members.collect::<Result<_>>()?, scoring })
}
