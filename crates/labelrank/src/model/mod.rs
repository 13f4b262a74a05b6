//! A fitted model: everything between a user's table and a ranking of named labels.

mod explanation;
mod file;
mod prediction;

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

pub use self::explanation::{CloseCall, Explanation, MemberExplanation, TrainingRow};
pub(crate) use self::prediction::Pool;
pub use self::prediction::Prediction;
use crate::confidence::Calibration;
use crate::data::{Column, Dataset, Labels};
use crate::encoding::Encoding;
use crate::ranker::{Member, Ranker};
use crate::training::{Prepared, pick, prepare};
use crate::{Error, Method, Options, Result, Runtime, tuning};

/// At most one notice of each kind, so that those of several fits can be merged.
pub(crate) type Notices = [Option<String>; 3];

/// A fitted label ranker, with its feature encoding and label names.
pub struct Model {
    header: Header,
    body: Body,
}

/// The part of a model that its file holds as JSON.
#[derive(Debug, Serialize, Deserialize)]
struct Header {
    /// The release that wrote it.
    labelrank: String,
    labels: Labels,
    encoding: Encoding,
    options: Options,
    #[serde(deserialize_with = "Member::read_all")]
    members: Vec<Member>,
    n_rows: usize,
    #[serde(serialize_with = "Calibration::write", deserialize_with = "Calibration::read")]
    calibration: Option<Calibration>,
    metadata: BTreeMap<String, String>,
}

/// The part of a model that its file holds as binary arrays.
#[derive(BorshSerialize, BorshDeserialize)]
struct Body {
    ranker: Ranker,
    /// Where each training row was in the data, and its id; empty if no member keeps rows.
    source_rows: Vec<u32>,
    ids: Vec<String>,
}

impl Model {
    /// Learns from the rows that state a preference, tuning the settings that `options` leaves open.
    pub fn fit(data: &Dataset, options: &Options, runtime: &Runtime) -> Result<Self> {
        options.check()?;
        runtime.install(|| {
            let prepared =
                prepare(data, data.observations(), (0..data.n_rows()).collect(), options.scale)?;
            Self::train(data, prepared, options, runtime)
        })
    }

    /// Runs in the caller's thread pool.
    pub(crate) fn train(
        data: &Dataset,
        prepared: Prepared,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Prepared { encoding, training, mut rows } = prepared;
        if encoding.columns().is_empty()
            && !matches!(options.method, Method::Auto | Method::Constant)
        {
            return Err(Error::Data(format!(
                "the method {} needs at least one feature, and there is none",
                options.method
            )));
        }
        let members = tuning::tune(&training, options, runtime)?;
        let calibrate = |level| Calibration::fit(&training, &members, level, options.seed, runtime);
        let calibration = options.confidence.map(calibrate).transpose()?;
        runtime.report("fitting", 0, 1);
        let ranker = Ranker::fit(&training, &members, runtime)?;
        if ranker.learners.iter().all(|(_, learner)| learner.as_local().is_none()) {
            rows.clear();
        }
        let (labels, options, n_rows) = (data.labels().clone(), options.clone(), training.n_rows());
        let ids = data.ids().map_or_else(Vec::new, |ids| pick(ids, &rows));
        Ok(Self {
            header: Header {
                labelrank: file::RELEASE.into(),
                labels,
                encoding,
                options,
                members,
                n_rows,
                calibration,
                metadata: BTreeMap::new(),
            },
            body: Body { ranker, source_rows: rows.iter().map(|&row| row as u32).collect(), ids },
        })
    }

    /// The labels that it ranks.
    pub fn labels(&self) -> &Labels {
        &self.header.labels
    }

    /// The features that it needs. A category lists the levels that it tells apart.
    pub fn columns(&self) -> &[Column] {
        self.header.encoding.columns()
    }

    /// The options that it was fitted with, as they were given.
    pub fn options(&self) -> &Options {
        &self.header.options
    }

    /// The methods that it is made of, heaviest first, with the settings that tuning chose.
    pub fn members(&self) -> &[Member] {
        &self.header.members
    }

    /// The number of rows that it learned from.
    pub fn n_rows(&self) -> usize {
        self.header.n_rows
    }

    /// Its calibration, if it was fitted with [`Options::confidence`].
    pub fn calibration(&self) -> Option<&Calibration> {
        self.header.calibration.as_ref()
    }

    /// What the user should know of the fit, each as one sentence.
    pub fn notices(&self) -> Vec<String> {
        self.notices_by_kind().into_iter().flatten().collect()
    }

    pub(crate) fn notices_by_kind(&self) -> Notices {
        let options = self.options();
        let is_blind = self.columns().is_empty() && options.method != Method::Constant;
        let has_neighbors =
            self.members().iter().any(|member| member.options.method.has_neighbors());
        [
            is_blind.then(|| "there are no features, so every case gets the same ranking".into()),
            options.neighbors_notice(self.n_rows()).filter(|_| has_neighbors),
            self.calibration().and_then(Calibration::shortfall),
        ]
    }

    /// Notes that are saved with the model and never affect a prediction.
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.header.metadata
    }

    /// Changes the [notes](Self::metadata).
    pub fn metadata_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.header.metadata
    }
}

impl std::fmt::Debug for Model {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model")
            .field("labels", self.labels())
            .field("members", &self.members())
            .finish_non_exhaustive()
    }
}
