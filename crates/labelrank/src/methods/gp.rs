//! `gp`: a Gaussian process over cases and labels.

use std::cell::OnceCell;
use std::sync::Arc;

use super::mixed::repeated_units;
use crate::base::{Error, Reader, Record, Result, Runtime, damaged, intact};
use crate::data::Objective;
use crate::features::{Fold, ScoreScale, Split, Training};
use crate::forecast::{Correlations, LabelSpace, Need, Outcomes, Predictor};

use crate::methods::{Fitted, Learner, Options, Path, Reads, Sizes};
use crate::parts::{Mean, Process, Variation};

const DRAWS: usize = 256;
/// Its correlation of two labels counts as much as that in so many rows which observe both.
const TRUSTED_ROWS: f64 = 100.0;
/// `auto` offers it for up to so many observed cells, and rows times labels.
const OFFERED_CELLS: [usize; 2] = [20_000, 200_000];
/// The record is the mean, the variation and the labels' own order.
const TAG: u8 = 33;

pub(super) struct Gp;

pub(crate) struct GaussianProcess {
    mean: Mean,
    variation: Variation,
    order: Vec<usize>,
    scale: ScoreScale,
}

fn process(training: &Training) -> Result<Process> {
    if training.encoding.varying.is_some() {
        return Err(Error::naming("method", "gp does not learn from {varying}; use boost".into()));
    }
    Process::new(training, repeated_units(training).is_some())
}

impl Learner for Gp {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        Vec::new()
    }

    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Score]
    }

    fn reads(&self) -> Reads {
        Reads::Labels
    }

    fn learns_units(&self) -> bool {
        true
    }

    fn judges_itself(&self) -> bool {
        true
    }

    /// It gains where labels can share evidence, where holes must be allowed for, and where units differ.
    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let (measured, encoding) = (training.outcomes.as_ref()?, &training.encoding);
        let (n_all, n_cells) = (
            measured.scores.values().len(),
            measured.scores.values().iter().filter(|it| !it.is_nan()).count(),
        );
        let may_gain = encoding.descriptions.is_some()
            || training.cases_differ() && 4 * n_cells <= 3 * n_all
            || repeated_units(training).is_some();
        let is_able = encoding.varying.is_none()
            && encoding.sparse.is_none()
            && !measured.scale.is_logarithmic();
        (may_gain && is_able && n_cells <= OFFERED_CELLS[0] && n_all <= OFFERED_CELLS[1])
            .then_some(options)
    }

    /// The folds share the variances, which are few beside the cells.
    fn paths<'a>(
        &self,
        split: &'a Split,
        _: &Options,
        runtime: &'a Runtime,
    ) -> Result<Vec<Path<'a>>> {
        let process = process(&split.rows)?;
        let shared = Arc::new((process.variances(runtime)?, process));
        let scale = split.rows.measured()?.scale;
        let path = |fold: &'a Fold| -> Path<'a> {
            let shared = shared.clone();
            Box::new(move |_| {
                let (variances, process) = &*shared;
                let gains = process.held_out(&fold.train, &fold.test, variances, runtime)?;
                Ok(gains
                    .into_iter()
                    .map(|gain| scale.bound(scale.direction.sign() * gain))
                    .collect())
            })
        };
        Ok(split.folds.iter().map(path).collect())
    }

    fn fit(&self, training: &Training, _: &Options, runtime: &Runtime) -> Result<Box<dyn Fitted>> {
        let process = process(training)?;
        let variances = process.model_variances(runtime)?;
        let (mean, variation) = rayon::join(
            || Mean::new(&process, &variances, runtime),
            || process.variation(&variances, runtime),
        );
        Ok(Box::new(GaussianProcess {
            mean: mean?,
            variation: variation?,
            order: training.label_order(),
            scale: training.measured()?.scale,
        }))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (mean, variation, order): (Mean, Variation, Vec<usize>) = reader.read()?;
        let is_order =
            order.len() == sizes.n_labels && order.iter().all(|&label| label < sizes.n_labels);
        intact(
            is_order && mean.fits(sizes.width, sizes.described) && variation.fits(&mean.labels),
            "parameters",
        )?;
        let scale = sizes.scale.ok_or_else(|| damaged("invalid members"))?;
        Ok(Box::new(GaussianProcess { mean, variation, order, scale }))
    }
}

impl GaussianProcess {
    pub fn has_units(&self) -> bool {
        self.variation.has_units()
    }

    /// `None` unless labels have features; without those, all pairs of labels are alike to it.
    pub fn correlations(&self, space: &LabelSpace) -> Option<Correlations> {
        space.points.as_ref()?;
        let share = TRUSTED_ROWS / (TRUSTED_ROWS + self.variation.n_shared);
        Some(Correlations { table: self.variation.correlations(&self.mean.labels, space), share })
    }

    /// See [`Variation::given`].
    pub fn given(&self, space: &LabelSpace, residuals: &[(f64, f64)]) -> Vec<[f64; 2]> {
        self.variation.given(&self.mean.labels, space, residuals)
    }
}

impl Fitted for GaussianProcess {
    fn predictor<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        let (kernels, scale, departures) = (&self.mean.labels, &self.scale, OnceCell::new());
        let labels = Vec::from_iter(
            (0..space.mixes.len()).map(|label| kernels.features((label, space.description(label)))),
        );
        Box::new(move |queries, need, forecast, emit| {
            let departures = || {
                departures
                    .get_or_init(|| self.variation.draws(kernels, space, &self.order, DRAWS))
                    .rows()
            };
            let score = |gain: f64| scale.bound(scale.direction.sign() * gain);
            let outcome = |(gain, departure): (&f64, &f64)| scale.possible(score(gain + departure));
            for query in queries.rows() {
                let (gains, outcomes) = (self.mean.of(query, &labels), &mut forecast.outcomes);
                outcomes.start(
                    gains.iter().map(|it| scale.bound_in_order(scale.direction.sign() * it)),
                );
                let count = Outcomes::most_draws(need, gains.len()).min(DRAWS);
                if need != Need::Ranks {
                    departures().take(count).for_each(|it| {
                        outcomes.add_draw((count as f64).recip(), gains.iter().zip(it).map(outcome))
                    });
                }
                forecast.follow_outcomes(need, scale.direction, count as f64);
                emit(forecast);
            }
        })
    }

    fn reads_labels(&self) -> bool {
        true
    }

    fn process(&self) -> Option<&GaussianProcess> {
        Some(self)
    }

    fn working_bytes(&self, _: usize) -> usize {
        size_of::<f64>() * (self.order.len() + self.mean.labels.width()) * (DRAWS + 800)
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.mean, &self.variation, &self.order)))
    }
}
