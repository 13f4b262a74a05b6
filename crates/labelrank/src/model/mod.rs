//! A fitted model: everything between a user's table and a ranking of named labels.

mod consensus;
mod decider;
mod decision_basis;
mod explanation;
mod file;
mod given;
mod labels;
mod labelwise;
mod outlooks;
pub(crate) mod partitioned;
pub(crate) mod parts;
mod prediction;
mod simulation;
mod tastes;
mod ties;
mod tree;
mod willingness;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::consensus::{
    Agreement, Consensus, Group, Grouping, Groups, MAX_WORTH_LABELS, Worth, Worths, consensus,
    worths,
};
pub use self::decider::Decider;
use self::decision_basis::DecisionBasis;
pub use self::explanation::{
    CloseCall, Explanation, MemberExplanation, OwnTaste, TrainingRow, Word,
};
pub use self::labelwise::{BaseLearner, BinaryTask, Classifier, Decomposition, LabelwiseRanker};
pub(crate) use self::prediction::Pool;
pub use self::prediction::Prediction;
pub use self::simulation::{Change, Scenario, Share, Simulation, Step};
use self::ties::TieForest;
pub use self::tree::TreeNode;
pub use self::willingness::{Payment, Willingness};
use crate::base::{Error, Notice, Result, Runtime, memory};
use crate::data::{Column, Dataset, Direction, Features, Labels, Objective, failure_score};
use crate::features::{Encoding, Prepared, Source, Training, prepare};
use crate::fit::held_out::Judged;
use crate::fit::{Calibration, Member, Ranker, guide, tune};
use crate::methods::{Coefficients, Method, Options, Reads, settings};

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
    /// What fitting noticed in the features and scores, which a file does not keep.
    remarks: Vec<Notice>,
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
            let data = &*data.dealt()?;
            let rows = memory::collect(0..data.n_rows())?;
            let prepared =
                prepare(data, (data.observations(), None), rows, &options.recipe(data)?, None)?;
            Self::train(data, prepared, options, true, runtime)
        })
    }

    /// Runs in the caller's thread pool.
    pub(crate) fn train(
        data: &Dataset,
        mut prepared: Prepared,
        options: &Options,
        learns_ties: bool,
        runtime: &Runtime,
    ) -> Result<Self> {
        guide(&mut prepared, options.seed, runtime)?;
        let (training, encoding) = (&prepared.training, &prepared.training.encoding);
        options.monotony(training)?;
        if options.reads() == Some(Reads::Cases) && !encoding.has_features() {
            return Err(Error::Data(format!(
                "the method {} needs at least one feature, and there is none",
                options.method
            )));
        }
        let members = tune(training, options, runtime)?;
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
        let judged = Judged { members: &members, fitted: None };
        let (basis, calibration) =
            Self::calibrate(data, (&training, &rows), options, judged, runtime)?;

        runtime.report("fitting", 0, 1);
        // Equally distant neighbors go by their row in the user's table.
        if options.nearest().is_some() && !rows.is_sorted() {
            let mut places = memory::collect(0..rows.len())?;
            places.sort_unstable_by_key(|&at| rows[at]);
            training = training.select(&places)?;
            rows.sort_unstable();
        }
        let ranker = Ranker::fit(&training, &members, runtime)?;

        if !ranker.keeps_rows() {
            rows.clear();
        }
        let ids = data.kept_ids().unwrap_or_default();
        let kept_ids = if ids.is_empty() { &[] } else { rows.as_slice() };
        memory::require_for::<u8>(kept_ids.iter().map(|&row| ids[row].len()).sum())?;
        Ok(Self {
            ids: memory::collect_owners(kept_ids.iter().map(|&row| ids[row].clone()), 1)?,
            source_rows: memory::collect(rows.iter().map(|&row| data.origin(row) as u32))?,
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

    /// What held-out rows say of the members. `rows` has the place of each training row in the data.
    fn calibrate(
        data: &Dataset,
        (training, rows): (&Training, &[usize]),
        options: &Options,
        judged: Judged,
        runtime: &Runtime,
    ) -> Result<(Arc<DecisionBasis>, Option<Calibration>)> {
        let rows =
            (training, Source { features: data.features(), rows, recipe: options.recipe(data)? });
        let basis = DecisionBasis::fit(data, rows, judged, options.confidence, runtime)?;
        let calibration =
            options.confidence.map(|level| Calibration::fit(rows, judged, level, options, runtime));
        Ok((Arc::new(basis), calibration.transpose()?))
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

    /// What a failure scores: PAR10, or else the worst score that it learned from.
    #[doc(hidden)]
    pub fn worst_score(&self) -> Option<f64> {
        let scale = self.ranker.scoring.as_ref()?.scale;
        Some(failure_score([scale.low, scale.high].into_iter(), scale.direction, scale.cutoff))
    }

    /// Whether it learned costs.
    pub fn has_costs(&self) -> bool {
        self.ranker.scoring.as_ref().is_some_and(|scoring| scoring.has_costs())
    }

    /// Its coefficients, if it was fitted with [`Method::Logit`].
    pub fn coefficients(&self) -> Option<&Coefficients> {
        self.ranker.members[0].1.coefficients().filter(|_| self.options.method == Method::Logit)
    }

    /// Its calibration, if it was fitted with [`Options::confidence`].
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    /// What the user should know of the fit.
    pub fn notices(&self) -> Vec<Notice> {
        let (method, reads) = (self.options.method, self.options.reads());
        let has_features = self.encoding.has_features() || !self.varying_columns().is_empty();
        let is_blind = !has_features && reads != Some(Reads::Nothing) && !self.knows_units();
        let ignores_labels = self.encoding.describes_labels() && reads == Some(Reads::Cases);
        let mut used = self.members.iter().flat_map(|member| settings(&member.options));
        let neighbors =
            self.options.neighbors.filter(|_| used.any(|(name, _)| name == "neighbors"));
        [
            is_blind.then_some(Notice::NoFeatures),
            ignores_labels.then_some(Notice::IgnoresLabelFeatures(method.name())),
            Notice::of_neighbors(neighbors, self.n_rows),
            self.calibration().and_then(Calibration::shortfall),
            self.presolver()
                .map(|run| Notice::Presolver(self.labels.names()[run.label].clone(), run.seconds)),
        ]
        .into_iter()
        .flatten()
        .chain(Notice::of_rare_labels(
            &self.ranker.rare,
            self.labels.names(),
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
