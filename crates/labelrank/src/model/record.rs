//! A model to and from the header and the body of its file.

use std::sync::Arc;

use super::{DecisionBasis, Model, TieForest};
use crate::confidence::Calibration;
use crate::encoding::Encoding;
use crate::kinship::{Kinship, LabelSpace};
use crate::learner::Sizes;
use crate::ranker::{Member, Ranker, Scoring, check_members, read_members};
use crate::stored::{List, Reader, Record, intact, v1, v2};
use crate::{Distance, Method, Result, limits, memory};

impl Model {
    pub(super) fn header(&self) -> v2::Header {
        let members = self.members.iter().cloned();
        let members = members.map(|Member { weight, options }| v1::Member { weight, options });
        let common = v1::Header {
            labelrank: self.release.clone(),
            labels: self.labels.clone(),
            encoding: self.encoding.to_record(),
            options: self.options.clone(),
            members: members.collect(),
            n_rows: self.n_rows,
            calibration: self.calibration.as_ref().map(Calibration::to_record),
            metadata: self.metadata.clone(),
        };
        let additions = v2::Additions {
            ranks_by_first: self.ranker.ranks_by_first,
            rare_labels: self.ranker.rare.clone(),
            tie_rows: self.tie_forest.as_ref().map(|forest| forest.n_rows),
            ..self.encoding.additions()
        };
        v2::Header { common, additions }
    }

    /// The earliest format that can hold it.
    pub(super) fn format_version(&self, header: &v2::Header) -> u32 {
        let is_old = |Member { options, .. }: &Member| {
            Method::ALL.contains(&options.method)
                && !matches!(options.method, Method::Forest | Method::Auto)
                && Distance::ALL.contains(&options.distance)
        };
        let has_old_members = self.ranker.scoring.is_none() && self.members.iter().all(is_old);
        if header.additions.is_empty() && has_old_members && !self.encoding.has_curves() {
            1
        } else {
            2
        }
    }

    /// The records of the body, in order.
    pub(super) fn body(&self) -> Result<Vec<Box<dyn Record + '_>>> {
        let Ranker { space, members, scoring, kinship, .. } = &self.ranker;
        let sparse = self.encoding.sparse.iter().map(|it| Box::new(it.record()) as Box<dyn Record>);
        let mut records = Vec::from_iter(sparse);
        records.push(Box::new((space.n_trained, members.len() as u32)));
        records.extend(scoring.as_deref().map(Scoring::record).transpose()?);
        if let Some((kinship, points)) = kinship.as_ref().zip(space.points.as_ref()) {
            records.push(Box::new(kinship.record()));
            records
                .push(Box::new(List::lent(&points.values()[space.n_trained * points.width()..])));
        }
        records.extend(self.ranker.member_records()?);
        records.extend(self.tie_forest.as_ref().map(|forest| forest.fitted.record()).transpose()?);
        records.push(Box::new((List::lent(&self.source_rows), List::lent(&self.ids))));
        records.extend(self.basis.record());
        Ok(records)
    }

    /// Runs in the caller's thread pool.
    pub(super) fn from_records(header: v2::Header, body: &mut Reader) -> Result<Self> {
        let v2::Header { common: header, mut additions } = header;
        let (n_labels, n_rows) = (header.labels.count(), header.n_rows);
        let encoding = Encoding::from_record(header.encoding)?.with_additions(
            &mut additions,
            &header.options,
            body,
        )?;
        intact(header.options.check().is_ok(), "options")?;
        let calibration = header.calibration.map(|it| Calibration::from_record(it, n_labels));
        let members = header.members.into_iter();
        let members = members.map(|v1::Member { weight, options }| Member { weight, options });
        let members = Vec::from_iter(members);
        let tie_rows = additions.tie_rows;
        let (ranker, sizes) = read_ranker(body, &members, &encoding, n_rows, additions)?;
        let tie_forest =
            tie_rows.map(|n_rows| TieForest::read(body, Sizes { n_rows, ..sizes })).transpose()?;
        intact(ranker.n_labels == n_labels, "parameters")?;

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
            encoding: Arc::new(encoding),
            options: header.options,
            members,
            n_rows,
            calibration: calibration.transpose()?,
            basis: Arc::new(basis),
            metadata: header.metadata,
            ranker,
            tie_forest,
            source_rows,
            ids,
            remarks: Vec::new(),
        })
    }
}

fn read_ranker(
    body: &mut Reader,
    members: &[Member],
    encoding: &Encoding,
    n_rows: usize,
    v2::Additions { ranks_by_first, rare_labels: rare, .. }: v2::Additions,
) -> Result<(Ranker, Sizes)> {
    let (n_labels, n_members): (usize, u32) = body.read()?;
    let points = encoding.descriptions.as_ref().map(|described| described.points.clone());
    let is_described = points.as_ref().is_none_or(|points| points.height() == n_labels);
    intact((2..=limits::MAX_LABELS).contains(&n_labels) && is_described, "parameters")?;
    let are_labels = rare.len() < n_labels && rare.iter().all(|it| it.0 < n_labels);
    intact(are_labels && rare.is_sorted_by(|a, b| a.0 < b.0), "rare labels")?;
    let sizes = Sizes {
        n_rows,
        n_labels,
        width: encoding.width(),
        sparse: encoding.sparse_width(),
        varying: encoding.varying.as_ref().map_or(0, |varying| varying.width()),
        described: points.as_ref().map_or(0, |points| points.width()),
    };
    intact(n_members as usize == members.len(), "members")?;
    check_members(members)?;
    let scoring = Scoring::read(body, members, sizes)?;
    let (mut kinship, mut new_points) = (None, Vec::new());
    if points.is_some() {
        kinship = Some(Arc::new(Kinship::read(body, n_labels)?));
        new_points = body.read::<List<f64>>()?.into_vec();
        let is_few = new_points.len() <= limits::MAX_LABELS * sizes.described;
        intact(is_few && new_points.len().is_multiple_of(sizes.described), "parameters")?;
    }
    let members = read_members(body, members, sizes, scoring.as_ref())?;
    let space = LabelSpace::plain(n_labels, points);
    let scoring = scoring.map(Arc::new);
    let ranker = Ranker { n_labels, space, members, scoring, kinship, rare, ranks_by_first };
    Ok((ranker.with_labels(&new_points), sizes))
}
