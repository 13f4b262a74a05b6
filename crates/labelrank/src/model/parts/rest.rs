//! The rows that no part holds: their residuals, the correction that those give, and calibration.

use std::sync::Arc;

use crate::base::{Reader, Result, Runtime, memory};
use crate::data::Dataset;
use crate::features::prepare;
use crate::fit::Reading;
use crate::fit::held_out::Judged;
use crate::forecast::Need;
use crate::math::Matrix;
use crate::model::{Model, Pool};
use crate::parts::Outline;

/// Rows are encoded so many at a time.
const SLAB: usize = 8_192;

/// What a model misses on some rows.
pub struct Residuals {
    /// The numbers for each row.
    pub width: usize,
    /// Of every row; NaN where it says nothing.
    pub all: Vec<f32>,
    /// The rows that it misses most.
    pub worst: Vec<usize>,
    /// Their points, one after another.
    pub points: Vec<f64>,
}

/// About this `share` of the rows are the worst.
pub fn residuals(
    model: &Model,
    data: &Dataset,
    share: f64,
    runtime: &Runtime,
) -> Result<Residuals> {
    let (ranker, width) = (&model.ranker, model.ranker.n_outputs());
    let reading = Reading {
        need: if model.direction().is_some() { Need::Ranks } else { Need::Pairwise },
        bytes: 8 * width,
        push: &|row, forecast, _, all| ranker.residuals(data, row, forecast, all),
    };
    let all = model.map(Pool::Own, data.features(), &reading, runtime)?;
    // Only differences between labels change a pick.
    let size = |(row, residuals): (usize, &[f32])| {
        let known = residuals.iter().filter(|it| !it.is_nan());
        let level = known.clone().sum::<f32>() / (known.clone().count() + 1) as f32;
        if data.weight(row) > 0.0 { known.map(|it| (it - level).powi(2)).sum() } else { 0.0 }
    };
    let sizes: Vec<f32> = memory::collect(all.chunks_exact(width).enumerate().map(size))?;
    let mut worst = memory::collect(0..sizes.len())?;
    worst.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    worst.truncate((share * sizes.len() as f64).ceil() as usize);
    let points = model.bind(data.features())?.encode(&worst).into_cases().into_values();
    Ok(Residuals { width, all, worst, points })
}

/// The trees in which to sum all rows, from the points and residuals of the worst. Here and in [`sums`]
/// only the model's encoding counts, so its plan will do.
pub fn outline(
    model: &Model,
    points: Vec<f64>,
    residuals: Vec<f32>,
    runtime: &Runtime,
) -> Result<Vec<u8>> {
    let points = Matrix::new(model.encoding.width(), points);
    let residuals = Matrix::new((residuals.len() / points.height().max(1)).max(1), residuals);
    let outline = runtime.install(|| {
        Outline::grow(&points, &residuals, model.encoding.sparse_width(), model.options.seed)
    })?;
    borsh::to_vec(&outline).map_err(crate::base::damaged)
}

fn open(bytes: &[u8]) -> Result<Outline> {
    Reader { bytes, format: 3 }.read()
}

/// What these rows, whose residuals are given, add to the sums of all.
pub fn sums(
    model: &Model,
    data: &Dataset,
    residuals: &[f32],
    outline: &[u8],
    runtime: &Runtime,
) -> Result<Vec<[f32; 4]>> {
    let (outline, encoder, width, mut sums) = (
        open(outline)?,
        model.bind(data.features())?,
        (residuals.len() / data.n_rows()).max(1),
        Vec::new(),
    );
    for (start, residuals) in (0..).step_by(SLAB).zip(residuals.chunks(SLAB * width)) {
        runtime.check()?;
        let rows = Vec::from_iter(start..start + residuals.len() / width);
        let worths =
            Vec::from_iter(rows.iter().map(|&row| {
                [data.count(row) * f64::from(data.weight(row) > 0.0), data.weight(row)]
            }));
        outline.add(&encoder.encode(&rows), residuals, &worths, &mut sums)?;
    }
    Ok(sums)
}

/// The model with the correction that the sums of all rows give.
pub fn corrected(model: &Model, outline: &[u8], sums: &[[f32; 4]]) -> Result<Model> {
    let mut model = model.clone();
    model.ranker.correction = Some(Arc::new(open(outline)?.settle(sums)?));
    Ok(model)
}

/// The model with the confidence and the budgets that these rows give, which none of its parts saw.
pub fn recalibrated(model: &Model, data: &Dataset, runtime: &Runtime) -> Result<Model> {
    runtime.install(|| {
        let (data, options) = (&*data.dealt()?, &model.options);
        let rows = memory::collect(0..data.n_rows())?;
        let prepared = prepare(
            data,
            (data.observations(), None),
            rows,
            &options.recipe(data)?,
            Some(&model.encoding),
        )?;
        let judged = Judged { members: &model.members, fitted: Some(&model.ranker) };
        let (basis, calibration) =
            Model::calibrate(data, (&prepared.training, &prepared.rows), options, judged, runtime)?;
        Ok(Model { basis, calibration, ..model.clone() })
    })
}
