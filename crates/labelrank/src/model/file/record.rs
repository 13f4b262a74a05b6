//! A model to and from the header and the body of its file.

use std::sync::Arc;

use super::super::{DecisionBasis, TieForest};
use super::header::Header;
use crate::base::{List, Reader, Record, Result, intact, limits, memory};
use crate::features::Encoding;
use crate::fit::{Calibration, Member, Ranker, Scoring, StoredMember, read_members};
use crate::forecast::LabelSpace;
use crate::methods::Sizes;
use crate::model::Model;
use crate::parts::{Correction, Kinship};

impl Model {
    pub(super) fn header(&self) -> Header {
        Header {
            labelrank: self.release.clone(),
            labels: self.labels.clone(),
            encoding: self.encoding.to_record(),
            options: self.options.clone(),
            members: StoredMember::all(&self.members),
            n_rows: self.n_rows,
            calibration: self.calibration.as_ref().map(|it| it.0.clone()),
            metadata: self.metadata.clone(),
            additions: self.encoding.additions(),
            ranks_by_first: self.ranker.ranks_by_first,
            rare_labels: self.ranker.rare.clone(),
            borrowers: self.ranker.space.borrowers.clone(),
            is_corrected: self.ranker.correction.is_some(),
            tie_rows: self.tie_forest.as_ref().map(|forest| forest.n_rows),
        }
    }

    /// The records of the body, in order.
    pub(super) fn body(&self) -> Result<Vec<Box<dyn Record + '_>>> {
        let Ranker { space, members, scoring, kinship, .. } = &self.ranker;
        let sparse = self.encoding.sparse.iter().map(|it| Box::new(it.record()) as Box<dyn Record>);
        let mut records = Vec::from_iter(sparse);
        records.push(Box::new((space.n_trained, members.len() as u32)));
        records.extend(scoring.as_ref().map(Scoring::record).transpose()?);
        if let Some((kinship, points)) = kinship.as_ref().zip(space.points.as_ref()) {
            records.push(Box::new(kinship.record()?));
            records.push(Box::new(&points.values()[space.n_trained * points.width()..]));
        }
        records.extend(self.ranker.member_records()?);
        records.extend(self.ranker.correction.as_deref().map(|it| Box::new(it) as Box<dyn Record>));
        records.extend(self.tie_forest.as_ref().map(|forest| forest.fitted.record()).transpose()?);
        records.push(Box::new((&self.source_rows, &self.ids, self.basis.record())));

        Ok(records)
    }

    /// Runs in the caller's thread pool.
    pub(super) fn from_records(header: Header, body: &mut Reader) -> Result<Self> {
        let (n_labels, n_rows) = (header.labels.count(), header.n_rows);
        let distance = header.options.nearest().map(|_| header.options.distance);
        let encoding = Encoding::from_record(header.encoding)?.with_additions(
            header.additions,
            distance,
            body,
        )?;
        intact(header.options.check().is_ok(), "options")?;
        let calibration = header.calibration.map(|it| Calibration::from_record(it, n_labels));
        let members = StoredMember::checked(header.members)?;
        let (ranker, sizes) = read_ranker(body, &members, &encoding, n_rows, header.rare_labels)?;
        let correction = header
            .is_corrected
            .then(|| Correction::read(body, sizes.width).map(Arc::new))
            .transpose()?;
        let ranker = lent(
            Ranker { correction, ranks_by_first: header.ranks_by_first, ..ranker },
            header.borrowers,
        )?;
        let tie_forest = header
            .tie_rows
            .map(|n_rows| TieForest::read(body, Sizes { n_rows, ..sizes }))
            .transpose()?;
        intact(ranker.n_labels == n_labels, "parameters")?;

        let source_rows = body.read::<List<u32>>()?.into_vec();
        memory::require_for::<u8>(body.bytes.len())?;
        let ids = body.read::<List<String>>()?.into_vec();
        let n_kept = if ranker.keeps_rows() { n_rows } else { 0 };
        intact(source_rows.len() == n_kept && [0, n_kept].contains(&ids.len()), "row names")?;
        let basis = DecisionBasis::read(body, n_labels)?;
        intact(body.bytes.is_empty(), "length")?;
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

/// Where labels have features, the body has already described the borrowers.
fn lent(mut ranker: Ranker, borrowers: Vec<[usize; 2]>) -> Result<Ranker> {
    if borrowers.is_empty() {
        return Ok(ranker);
    }
    let (n_trained, is_described) = (ranker.space.n_trained, ranker.kinship.is_some());
    let is_new = |(at, label): (usize, usize)| match is_described {
        true => (n_trained..ranker.n_labels).contains(&label),
        false => label == n_trained + at && label < limits::MAX_LABELS,
    };
    let are_new = borrowers.iter().map(|it| it[0]).enumerate().all(is_new);
    let are_in_order =
        borrowers.is_sorted_by(|a, b| a[0] < b[0]) && borrowers.iter().all(|it| it[1] < it[0]);
    intact(are_new && are_in_order && ranker.scoring.is_none(), "borrowed constants")?;
    ranker.space.borrowers = borrowers;
    Ok(ranker.with_labels(&[]))
}

fn read_ranker(
    body: &mut Reader,
    members: &[Member],
    encoding: &Encoding,
    n_rows: usize,
    rare: Vec<(usize, usize)>,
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
        scale: None,
    };
    intact(n_members as usize == members.len(), "members")?;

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

    let ranker = Ranker {
        n_labels,
        space,
        members,
        scoring,
        kinship,
        rare,
        ranks_by_first: false,
        correction: None,
        correlations: Default::default(),
    };
    Ok((ranker.with_labels(&new_points), sizes))
}
