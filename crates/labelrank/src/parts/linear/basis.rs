//! The functions of a point in which a global model is linear.

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::{Level, dispatch};

use crate::base::{Purpose, Result, memory, sample, stream};
use crate::math::Matrix;

/// Standardized coordinates are clamped to this, so that single precision cannot overflow.
const REACH: f64 = 1e4;
/// The ramps that an additive model shares among its features, and the most for any one.
const RAMP_BUDGET: usize = 400;
const MAX_RAMPS: usize = 12;

/// Which basis to build.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Family {
    Linear,
    Additive,
    Kernel {
        gamma: f64,
        components: usize,
        seed: u64,
    },
    /// The kernel `exp(-Manhattan distance)`, in units of the mean distance between landmarks.
    Laplace {
        components: usize,
        seed: u64,
    },
}

impl Family {
    /// At least the number of basis functions for points of this width.
    pub fn size(self, width: usize) -> usize {
        match self {
            Self::Linear => width,
            Self::Additive => width * ramps_per_axis(width),
            Self::Kernel { components, .. } | Self::Laplace { components, .. } => components,
        }
    }
}

fn ramps_per_axis(width: usize) -> usize {
    (RAMP_BUDGET / width).clamp(2, MAX_RAMPS)
}

/// 0 below `start`, 1 above `end`, and linear between them.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
struct Ramp {
    axis: u32,
    start: f64,
    end: f64,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
enum Functions {
    Coordinates,
    /// Between successive quantiles of each coordinate.
    Ramps(Vec<Ramp>),
    /// `exp(-gamma * squared distance)` to each landmark, which is a column.
    Bumps {
        landmarks: Matrix<f32>,
        gamma: f32,
        /// Whether the Manhattan distance takes the place of the squared one.
        #[borsh(skip)]
        is_pointed: bool,
    },
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(super) struct Basis {
    /// Points are centered and the coordinates that vary get a mean variance of 1,
    /// which frees the settings from units.
    center: Vec<f64>,
    factor: f64,
    functions: Functions,
}

impl Basis {
    pub fn new(points: &Matrix, family: Family) -> Result<Self> {
        let (count, width) = (points.height() as f64, points.width());
        let mut center = vec![0.0; width];
        for point in points.rows() {
            center.iter_mut().zip(point).for_each(|(mean, x)| *mean += x / count);
        }
        let squares = |point: &[f64]| {
            point.iter().zip(&center).map(|(x, mean)| (x - mean).powi(2)).sum::<f64>()
        };
        let varies = |&axis: &usize| points.rows().any(|point| point[axis] != points.row(0)[axis]);
        let n_varying = (0..width).filter(varies).count().max(1) as f64;
        let variance = points.rows().map(|point| squares(point) / count).sum::<f64>() / n_varying;
        let factor = if variance > 1e-300 { variance.sqrt().recip() } else { 0.0 };
        let mut basis = Self { center, factor, functions: Functions::Coordinates };
        basis.functions = match family {
            Family::Linear => Functions::Coordinates,
            Family::Additive => ramps(points),
            Family::Kernel { gamma, components, seed } => {
                let landmarks = basis.landmarks(points, components, seed)?;
                Functions::Bumps { landmarks, gamma: (gamma / n_varying) as f32, is_pointed: false }
            }
            Family::Laplace { components, seed } => {
                let landmarks = basis.landmarks(points, components, seed)?;
                let gaps = landmarks.rows().flat_map(|axis| axis.windows(2));
                let total: f32 = gaps.map(|ends| (ends[0] - ends[1]).abs()).sum();
                let gamma = landmarks.width() as f32 / total.max(1e-6);
                Functions::Bumps { landmarks, gamma, is_pointed: true }
            }
        };
        Ok(basis)
    }

    fn landmarks(&self, points: &Matrix, count: usize, seed: u64) -> Result<Matrix<f32>> {
        let rows = sample(&mut stream(seed, Purpose::Landmarks, 0), points.height(), count);
        let of_axis = |axis| rows.iter().map(move |&row| self.coordinate(points.row(row), axis));
        let mut values = memory::with_capacity(points.width() * rows.len())?;
        values.extend((0..points.width()).flat_map(of_axis));
        Ok(Matrix::new(rows.len(), values))
    }

    /// A record does not tell the two kernels apart: the method's tag does.
    pub fn make_pointed(&mut self) {
        if let Functions::Bumps { is_pointed, .. } = &mut self.functions {
            *is_pointed = true;
        }
    }

    pub fn size(&self) -> usize {
        match &self.functions {
            Functions::Coordinates => self.center.len(),
            Functions::Ramps(ramps) => ramps.len(),
            Functions::Bumps { landmarks, .. } => landmarks.width(),
        }
    }

    #[inline]
    fn coordinate(&self, point: &[f64], axis: usize) -> f32 {
        ((point[axis] - self.center[axis]) * self.factor).clamp(-REACH, REACH) as f32
    }

    pub fn evaluate(&self, point: &[f64], values: &mut [f32]) {
        match &self.functions {
            Functions::Coordinates => {
                values
                    .iter_mut()
                    .enumerate()
                    .for_each(|(axis, value)| *value = self.coordinate(point, axis));
            }
            Functions::Ramps(ramps) => {
                for (value, ramp) in values.iter_mut().zip(ramps) {
                    *value = ((point[ramp.axis as usize] - ramp.start) / (ramp.end - ramp.start))
                        .clamp(0.0, 1.0) as f32;
                }
            }
            Functions::Bumps { landmarks, gamma, is_pointed } => {
                bumps(landmarks, *gamma, *is_pointed, |axis| self.coordinate(point, axis), values)
            }
        }
    }

    /// For a kernel, its values among the landmarks.
    pub fn gram_matrix(&self) -> Result<Option<Matrix<f32>>> {
        let Functions::Bumps { landmarks, gamma, is_pointed } = &self.functions else {
            return Ok(None);
        };
        let mut gram = Matrix::try_zeros(landmarks.width(), landmarks.width())?;
        for (landmark, values) in gram.rows_mut().enumerate() {
            bumps(landmarks, *gamma, *is_pointed, |axis| landmarks.row(axis)[landmark], values);
        }
        Ok(Some(gram))
    }

    pub fn is_intact(&self, width: usize) -> bool {
        self.center.len() == width
            && match &self.functions {
                Functions::Coordinates => true,
                Functions::Ramps(ramps) => {
                    ramps.iter().all(|ramp| (ramp.axis as usize) < width && ramp.start < ramp.end)
                }
                Functions::Bumps { landmarks, gamma, .. } => {
                    landmarks.has_shape(width, landmarks.width()) && *gamma >= 0.0
                }
            }
    }
}

fn bumps(
    landmarks: &Matrix<f32>,
    gamma: f32,
    is_pointed: bool,
    coordinate: impl Fn(usize) -> f32,
    values: &mut [f32],
) {
    values.fill(0.0);
    dispatch!(Level::new(), _ => for (axis, row) in landmarks.rows().enumerate() {
        let (x, sums) = (coordinate(axis), values.iter_mut().zip(row));
        match is_pointed {
            true => sums.for_each(|(sum, landmark)| *sum += (x - landmark).abs()),
            false => sums.for_each(|(sum, landmark)| *sum += (x - landmark) * (x - landmark)),
        }
    });
    // The floor keeps the values, and products of them, clear of slow subnormal numbers.
    values.iter_mut().for_each(|value| *value = (-gamma * *value).max(-30.0).exp());
}

fn ramps(points: &Matrix) -> Functions {
    let per_axis = ramps_per_axis(points.width());
    let stride = points.height().div_ceil(10_000);
    let mut ramps = Vec::new();
    for axis in 0..points.width() {
        let mut values: Vec<f64> = points.rows().step_by(stride).map(|point| point[axis]).collect();
        values.sort_unstable_by(f64::total_cmp);
        // Evenly spaced quantiles would leave one long piece for each tail.
        let share = |knot: usize| {
            (std::f64::consts::FRAC_PI_2 * knot as f64 / per_axis as f64).sin().powi(2)
        };
        let at = |knot: usize| (share(knot) * (values.len() - 1) as f64).round() as usize;
        let mut knots: Vec<f64> = (0..=per_axis).map(|knot| values[at(knot)]).collect();
        knots.dedup();
        ramps.extend(knots.windows(2).map(|ends| Ramp {
            axis: axis as u32,
            start: ends[0],
            end: ends[1],
        }));
    }
    if ramps.is_empty() { Functions::Coordinates } else { Functions::Ramps(ramps) }
}
