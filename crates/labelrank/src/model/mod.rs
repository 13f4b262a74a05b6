//! A fitted model: everything between a user's table and a ranking of named labels.

mod decision;
mod decision_basis;
mod explanation;
mod file;
mod labels;
pub(crate) mod parts;
mod prediction;
mod record;
mod ties;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::decision_basis::DecisionBasis;
pub use self::explanation::{CloseCall, Explanation, MemberExplanation, TrainingRow, Word};
pub use self::labels::PART_SEPARATOR;
pub(crate) use self::prediction::Pool;
pub use self::prediction::Prediction;
use self::ties::TieForest;
pub use self::tree::TreeNode;
use crate::confidence::Calibration;
use crate::data::{Column, Dataset, Direction, Features, Labels};
use crate::encoding::Encoding;
use crate::learner::{Coefficients, settings};
use crate::notice::Notice;
use crate::ranker::{Member, Ranker};
use crate::terms::{Flags, Wording};
use crate::training::{Prepared, prepare_for};
use crate::{Error, Method, Objective, Options, Result, Runtime, memory, tuning};

/// A fitted label ranker, with its feature encoding and label names.
#[derive(Clone)]
pub struct Model {
    /// The release that fitted it.
    release: String,
    labels: Labels,
    encoding: Arc<Encoding>,
    options: Options,
    members: Vec<Member>,
    n_rows: usize,
    calibration: Option<Calibration>,
    basis: Arc<DecisionBasis>,
    metadata: BTreeMap<String, String>,
    ranker: Ranker,
    tie_forest: Option<TieForest>,
    /// Where each training row was in the data, and its id; empty if no member keeps rows.
    source_rows: Vec<u32>,
    ids: Vec<String>,
    /// What fitting noticed in the features, which a file does not keep.
    remarks: Vec<Notice>,
}

/// A model's [notices](Model::notices), for an interface to word in its own terms.
pub fn model_notices(model: &Model) -> Vec<Notice> {
    model.typed_notices()
}

/// Rows with a model's own columns, which need neither a copy nor a check. For one query of many
/// features, those would take as long as its answer.
pub fn rows_for<'a>(model: &'a Model, n_rows: usize, values: &'a [f64]) -> Result<Features<'a>> {
    Features::with_checked_columns(model.columns().into(), n_rows, values.into())
}

impl Model {
    /// Learns from the rows that are [usable](Dataset::is_usable_for), tuning the settings that `options` leaves open.
    pub fn fit(data: &Dataset, options: &Options, runtime: &Runtime) -> Result<Self> {
        options.check()?;
        runtime.install(|| {
            let rows = memory::collect(0..data.n_rows())?;
            let prepared = prepare_for(data, data.observations(), None, rows, options)?;
            Self::train(data, prepared, options, true, runtime)
        })
    }

    /// Runs in the caller's thread pool.
    pub(crate) fn train(
        data: &Dataset,
        prepared: Prepared,
        options: &Options,
        learns_ties: bool,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (training, encoding) = (&prepared.training, &prepared.training.encoding);
        encoding.monotony(options)?;
        let needs_features = options.method.learner().is_some_and(|it| it.needs_features());
        if needs_features && !encoding.has_features() {
            return Err(Error::Data(format!(
                "the method {} needs at least one feature, and there is none",
                options.method
            )));
        }
        let members = tuning::tune(training, options, runtime)?;
        let tie_forest =
            if learns_ties { TieForest::fit(training, &members, runtime)? } else { None };
        Ok(Self { tie_forest, ..Self::of_members(data, prepared, options, members, runtime)? })
    }

    /// Fits members whose settings are all tuned. Runs in the caller's thread pool.
    fn of_members(
        data: &Dataset,
        prepared: Prepared,
        options: &Options,
        members: Vec<Member>,
        runtime: &Runtime,
    ) -> Result<Self> {
        let Prepared { mut training, mut rows, notices } = prepared;
        let encoding = training.encoding.clone();
        let calibrate = |level| Calibration::fit(&training, &members, level, options, runtime);
        let calibration = options.confidence.map(calibrate).transpose()?;
        let basis = Arc::new(DecisionBasis::fit(&training, &members, options, runtime)?);
        runtime.report("fitting", 0, 1);
        // Equally distant neighbors go by their row in the user's table.
        if options.distance_in_use().is_some() && !rows.is_sorted() {
            let mut places = memory::collect(0..rows.len())?;
            places.sort_unstable_by_key(|&at| rows[at]);
            training = training.select(&places)?;
            rows.sort_unstable();
        }
        let ranker = Ranker::fit(&training, &members, runtime)?;
        if !ranker.keeps_rows() {
            rows.clear();
        }
        let ids = data.ids().unwrap_or_default();
        let kept_ids = if ids.is_empty() { &[] } else { rows.as_slice() };
        memory::require_for::<u8>(kept_ids.iter().map(|&row| ids[row].len()).sum())?;
        Ok(Self {
            ids: memory::collect_owners(kept_ids.iter().map(|&row| ids[row].clone()), 1)?,
            source_rows: memory::collect(rows.iter().map(|&row| row as u32))?,
            release: file::RELEASE.into(),
            labels: data.labels().clone(),
            encoding,
            options: options.clone(),
            members,
            n_rows: training.n_rows(),
            calibration,
            basis,
            metadata: BTreeMap::new(),
            ranker,
            tie_forest: None,
            remarks: notices,
        })
    }

    /// The labels that it ranks.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// The features that it needs. A category lists the levels that it tells apart.
    pub fn columns(&self) -> &[Column] {
        self.encoding.columns()
    }

    /// The number of sparse features that it needs, if it was fitted with any.
    pub fn sparse_width(&self) -> Option<usize> {
        self.encoding.sparse.as_ref()?.given_width()
    }

    /// The options that it was fitted with, as they were given.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The methods that it is made of, heaviest first, with the settings that tuning chose.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The number of rows that it learned from.
    pub fn n_rows(&self) -> usize {
        self.n_rows
    }

    /// Whether it learned the scores, or only the order.
    pub fn objective(&self) -> Objective {
        if self.direction().is_some() { Objective::Score } else { Objective::Order }
    }

    /// Which scores are the good ones, if it learned scores.
    pub fn direction(&self) -> Option<Direction> {
        self.ranker.scoring.as_ref().map(|scoring| scoring.scale.direction)
    }

    /// The cutoff of the run times that it learned, if they had one.
    pub fn cutoff(&self) -> Option<f64> {
        self.ranker.scoring.as_ref()?.scale.cutoff
    }

    /// Whether it learned costs.
    pub fn has_costs(&self) -> bool {
        self.ranker.scoring.as_ref().is_some_and(|scoring| scoring.costs.is_some())
    }

    /// Its coefficients, if it was fitted with [`Method::Logit`].
    pub fn coefficients(&self) -> Option<&Coefficients> {
        self.ranker.members[0].1.coefficients().filter(|_| self.options.method == Method::Logit)
    }

    /// Its calibration, if it was fitted with [`Options::confidence`].
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    /// What the user should know of the fit, each as one sentence.
    pub fn notices(&self) -> Vec<String> {
        self.typed_notices().iter().map(|notice| notice.words(&Flags)).collect()
    }

    pub(crate) fn typed_notices(&self) -> Vec<Notice> {
        let method = self.options.method;
        let is_constant = matches!(method, Method::Constant | Method::ConstantScore);
        let is_blind =
            !self.encoding.has_features() && self.varying_columns().is_empty() && !is_constant;
        let ignores_labels = self.encoding.describes_labels()
            && method.learner().is_some_and(|it| !it.uses_label_features() && !is_constant);
        let mut used = self.members.iter().flat_map(|member| settings(&member.options));
        let neighbors =
            self.options.neighbors.filter(|_| used.any(|(name, _)| name == "neighbors"));
        [
            is_blind.then_some(Notice::NoFeatures),
            ignores_labels.then_some(Notice::IgnoresLabelFeatures(method)),
            Notice::of_neighbors(neighbors, self.n_rows),
            self.calibration().and_then(Calibration::shortfall),
        ]
        .into_iter()
        .flatten()
        .chain(Notice::of_rare_labels(
            &self.ranker.rare,
            &self.labels,
            self.label_features().is_some(),
        ))
        .chain(self.remarks.iter().cloned())
        .chain(self.coefficients().into_iter().flat_map(Coefficients::notices))
        .collect()
    }

    /// Notes that are saved with the model and never affect a prediction.
    pub fn metadata(&self) -> &BTreeMap<String, String> {
        &self.metadata
    }

    /// Changes the [notes](Self::metadata).
    pub fn metadata_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.metadata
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
