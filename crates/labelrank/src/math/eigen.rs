//! The eigenvectors of a symmetric matrix.
//!
//! Householder reflections make the matrix tridiagonal, and implicit QR steps with Wilkinson's
//! shift make it diagonal (Golub and Van Loan, Matrix Computations, section 8.3). Both are recorded,
//! and then applied to a few columns of the identity at a time, which stay in the cache.
//! nalgebra's takes 2.5 times as long at 256 rows, and `auto` needs about ten such.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::dot;
use crate::base::{Error, Result, memory};
use crate::math::Matrix;

const LANES: usize = 8;
/// The vectors of columns that are transformed together.
const PANEL: usize = 8;
/// An eigenvalue takes two QR steps on average.
const MAX_STEPS_EACH: usize = 30;

/// The eigenvectors of a symmetric matrix as columns, each times `scale(eigenvalue)`, without
/// those whose eigenvalues are lost in single-precision noise. The eigenvalues ascend.
pub(crate) fn eigenvectors(
    matrix: &Matrix<f32>,
    scale: impl Fn(f64) -> f64,
) -> Result<Matrix<f32>> {
    let size = matrix.width();
    let decomposition = dispatch!(Level::new(), simd => Decomposition::new(simd, matrix))?;
    let values = &decomposition.diagonal;
    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let noise = 1e-7 * values[order[size - 1]];
    let first = order.iter().position(|&at| values[at] > noise).unwrap_or(size - 1);
    let kept: Vec<_> = order[first..].iter().map(|&at| (at, scale(values[at]))).collect();

    let mut vectors = Matrix::new(kept.len(), memory::filled(0.0, size * kept.len())?);
    dispatch!(Level::new(), simd => for start in (0..size).step_by(PANEL * LANES) {
        let panel = decomposition.coordinates(simd, start);
        for (row, lane) in (start..size).zip(0..PANEL * LANES) {
            for (cell, &(at, scale)) in vectors.row_mut(row).iter_mut().zip(&kept) {
                *cell = (panel[at][lane / LANES][lane % LANES] * scale) as f32;
            }
        }
    });
    Ok(vectors)
}

struct Decomposition {
    /// Each row is the `v` of a reflection `I - v v'`, and is zero up to the diagonal.
    reflections: Matrix,
    /// The first and last row of each QR step.
    steps: Vec<(usize, usize)>,
    /// The cosine and sine by which the steps turn each of their rows and the next.
    rotations: Vec<(f64, f64)>,
    /// The eigenvalues in the end, in no order.
    diagonal: Vec<f64>,
    off_diagonal: Vec<f64>,
    /// An entry of this size is rounding error.
    negligible: f64,
}

impl Decomposition {
    #[inline(always)]
    fn new<S: Simd>(simd: S, matrix: &Matrix<f32>) -> Result<Self> {
        let size = matrix.width();
        let norm = matrix.values().iter().map(|&x| f64::from(x).powi(2)).sum::<f64>().sqrt();
        if !norm.is_finite() {
            return Err(ill_conditioned());
        }
        let width = size.next_multiple_of(LANES);
        let mut reflections = Matrix::new(width, memory::filled(0.0, size * width)?);
        for (cells, row) in reflections.rows_mut().zip(matrix.rows()) {
            cells.iter_mut().zip(row).for_each(|(cell, &x)| *cell = x.into());
        }
        let mut decomposition = Self {
            reflections,
            steps: Vec::new(),
            rotations: Vec::new(),
            diagonal: vec![0.0; size],
            off_diagonal: vec![0.0; size],
            negligible: f64::EPSILON * norm,
        };
        decomposition.tridiagonalize(simd);
        decomposition.diagonalize()?;
        Ok(decomposition)
    }

    /// A reflection by `v` subtracts `v w' + w v'`. That is done in the pass that finds the next
    /// `w`, and only for the vectors of a row that reach the diagonal or lie right of it.
    #[inline(always)]
    fn tridiagonalize<S: Simd>(&mut self, simd: S) {
        let width = self.reflections.width();
        let [mut v, mut w, mut next_w, mut row_sums] = [(); 4].map(|()| vec![0.0; width]);
        for at in 0..self.diagonal.len() {
            let (done, rest) = self.reflections.values_mut().split_at_mut((at + 1) * width);
            let next_v = &mut done[at * width..];
            for ((x, a), b) in next_v.iter_mut().zip(&v).zip(&w) {
                *x -= w[at] * a + v[at] * b;
            }
            self.diagonal[at] = next_v[at];
            next_v[..=at].fill(0.0);
            let length = dot(next_v, next_v).sqrt();
            if length > self.negligible {
                let signed = length.copysign(next_v[at + 1]);
                self.off_diagonal[at] = -signed;
                next_v[at + 1] += signed;
                let factor = (signed * next_v[at + 1]).sqrt().recip();
                next_v.iter_mut().for_each(|x| *x *= factor);
            } else {
                next_v.fill(0.0);
            }

            next_w.fill(0.0);
            for (index, row) in (at + 1..).zip(rest.chunks_exact_mut(width)) {
                let start = index / LANES * LANES;
                let (own_v, own_w, own_next) = (v[index], w[index], next_v[index]);
                // The first vector holds both sides of the diagonal, so it is not mirrored.
                let (mut mirrored, mut sum) = (0.0, f64x8::splat(simd, 0.0));
                let [v, w, next_v] = [&v[start..], &w[start..], &next_v[start..]].map(vectors);
                let cells = row[start..].as_chunks_mut::<LANES>().0.iter_mut();
                let sums = next_w[start..].as_chunks_mut::<LANES>().0;
                for ((((cells, sums), v), w), next_v) in cells.zip(sums).zip(v).zip(w).zip(next_v) {
                    let x = f64x8::from_slice(simd, cells);
                    let x = f64x8::from_slice(simd, v).mul_add(-own_w, x);
                    let x = f64x8::from_slice(simd, w).mul_add(-own_v, x);
                    x.store_slice(cells);
                    x.mul_add(mirrored, f64x8::from_slice(simd, sums)).store_slice(sums);
                    sum = x.mul_add(f64x8::from_slice(simd, next_v), sum);
                    mirrored = own_next;
                }
                row_sums[index] = sum.reduce_sum();
            }
            next_w.iter_mut().zip(&row_sums).skip(at + 1).for_each(|(x, sum)| *x += sum);
            let half = dot(&next_w, next_v) / 2.0;
            v.copy_from_slice(next_v);
            w.iter_mut().zip(&next_w).zip(&v).for_each(|((w, x), v)| *w = x - half * v);
        }
    }

    fn diagonalize(&mut self) -> Result<()> {
        let mut last = self.diagonal.len() - 1;
        while last > 0 {
            let gap = self.off_diagonal[..last].iter().rposition(|x| x.abs() <= self.negligible);
            let first = gap.map_or(0, |at| at + 1);
            if first == last {
                last -= 1;
            } else if self.steps.len() < MAX_STEPS_EACH * self.diagonal.len() {
                memory::reserve(&mut self.rotations, last - first)?;
                self.step(first, last);
            } else {
                return Err(ill_conditioned());
            }
        }
        Ok(())
    }

    /// Chases the bulge that the shift makes down the rows from `first` to `last`.
    fn step(&mut self, first: usize, last: usize) {
        let (diagonal, off) = (&mut self.diagonal, &mut self.off_diagonal);
        let (half, corner) = ((diagonal[last - 1] - diagonal[last]) / 2.0, off[last - 1]);
        let shift = diagonal[last] - corner * corner / (half + half.hypot(corner).copysign(half));
        let (mut lead, mut bulge) = (diagonal[first] - shift, off[first]);
        for at in first..last {
            let length = (lead * lead + bulge * bulge).sqrt();
            let (cos, sin) =
                if length > 0.0 { (lead / length, bulge / length) } else { (1.0, 0.0) };
            if at > first {
                off[at - 1] = length;
            }
            let change = sin * (diagonal[at + 1] - diagonal[at]) + 2.0 * cos * off[at];
            diagonal[at] += sin * change;
            diagonal[at + 1] -= sin * change;
            off[at] = cos * change - off[at];
            if at + 1 < last {
                (lead, bulge) = (off[at], sin * off[at + 1]);
                off[at + 1] *= cos;
            }
            self.rotations.push((cos, sin));
        }
        self.steps.push((first, last));
    }

    /// For each eigenvector, a panel of its coordinates from `start` on.
    #[inline(always)]
    fn coordinates<S: Simd>(&self, simd: S, start: usize) -> Vec<[f64x8<S>; PANEL]> {
        let zeros = [f64x8::splat(simd, 0.0); PANEL];
        let mut rows = vec![zeros; self.diagonal.len()];
        for (row, lane) in rows[start..].iter_mut().zip(0..PANEL * LANES) {
            row[lane / LANES][lane % LANES] = 1.0;
        }
        for (at, normal) in self.reflections.rows().enumerate() {
            let (rows, normal, mut sums) = (&mut rows[at + 1..], &normal[at + 1..], zeros);
            for (row, &x) in rows.iter().zip(normal) {
                for part in 0..PANEL {
                    sums[part] = row[part].mul_add(x, sums[part]);
                }
            }
            for (row, &x) in rows.iter_mut().zip(normal) {
                for part in 0..PANEL {
                    row[part] = sums[part].mul_add(-x, row[part]);
                }
            }
        }
        let mut rotations = self.rotations.iter();
        for &(first, last) in &self.steps {
            let mut upper = rows[first];
            for (at, &(cos, sin)) in (first..last).zip(&mut rotations) {
                let lower = rows[at + 1];
                for part in 0..PANEL {
                    rows[at][part] = upper[part].mul_add(cos, lower[part] * sin);
                    upper[part] = upper[part].mul_add(-sin, lower[part] * cos);
                }
            }
            rows[last] = upper;
        }
        rows
    }
}

fn vectors(values: &[f64]) -> &[[f64; LANES]] {
    values.as_chunks().0
}

fn ill_conditioned() -> Error {
    Error::Data("the features are too ill-conditioned to decompose".into())
}
