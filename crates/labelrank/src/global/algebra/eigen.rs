//! The eigenvectors of a symmetric matrix.
//!
//! Householder reflections make the matrix tridiagonal, and implicit QR steps with Wilkinson's
//! shift make it diagonal (Golub and Van Loan, Matrix Computations, section 8.3). Both are recorded,
//! and then applied to a few columns of the identity at a time, which stay in the cache.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::dot;
use crate::data::Matrix;
use crate::{Error, Result, memory};

const LANES: usize = 8;
/// The vectors of columns that are transformed together.
const PANEL: usize = 4;
/// An eigenvalue takes two QR steps on average.
const MAX_STEPS_EACH: usize = 30;

/// The eigenvectors of a symmetric matrix as columns, each times `scale(eigenvalue)`, without
/// those whose eigenvalues are lost in single-precision noise. The eigenvalues ascend.
pub(crate) fn eigenvectors(
    matrix: &Matrix<f32>,
    scale: impl Fn(f64) -> f64,
) -> Result<Matrix<f32>> {
    let size = matrix.width();
    let decomposition = dispatch!(Level::new(), _ => Decomposition::new(matrix))?;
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
    /// Right of the diagonal, each row holds the `v` of a reflection `I - v v'`.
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
    fn new(matrix: &Matrix<f32>) -> Result<Self> {
        let size = matrix.width();
        let values = memory::collect(matrix.values().iter().map(|&value| f64::from(value)))?;
        let norm = dot(&values, &values).sqrt();
        if !norm.is_finite() {
            return Err(ill_conditioned());
        }
        let mut decomposition = Self {
            reflections: Matrix::new(size, values),
            steps: Vec::new(),
            rotations: Vec::new(),
            diagonal: vec![0.0; size],
            off_diagonal: vec![0.0; size],
            negligible: f64::EPSILON * norm,
        };
        decomposition.tridiagonalize();
        decomposition.diagonalize()?;
        Ok(decomposition)
    }

    /// Reads and updates only the upper triangle.
    #[inline(always)]
    fn tridiagonalize(&mut self) {
        let size = self.diagonal.len();
        let mut image = vec![0.0; size];
        for at in 0..size {
            let (done, rest) = self.reflections.values_mut().split_at_mut((at + 1) * size);
            self.diagonal[at] = done[at * size + at];
            let normal = &mut done[at * size + at + 1..];
            let length = dot(normal, normal).sqrt();
            if length <= self.negligible {
                normal.fill(0.0);
                continue;
            }
            let signed = length.copysign(normal[0]);
            self.off_diagonal[at] = -signed;
            normal[0] += signed;
            let factor = (signed * normal[0]).sqrt().recip();
            normal.iter_mut().for_each(|x| *x *= factor);

            let image = &mut image[..normal.len()];
            image.fill(0.0);
            for (index, row) in rest.chunks_exact(size).enumerate() {
                let (row, own) = (&row[at + 1 + index..], normal[index]);
                for (sum, x) in image[index + 1..].iter_mut().zip(&row[1..]) {
                    *sum += own * x;
                }
                image[index] += dot(row, &normal[index..]);
            }
            let half = dot(image, normal) / 2.0;
            image.iter_mut().zip(&*normal).for_each(|(x, normal)| *x -= half * normal);
            for (index, row) in rest.chunks_exact_mut(size).enumerate() {
                let (normal, image) = (&normal[index..], &image[index..]);
                for ((x, a), b) in row[at + 1 + index..].iter_mut().zip(normal).zip(image) {
                    *x -= image[0] * a + normal[0] * b;
                }
            }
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

fn ill_conditioned() -> Error {
    Error::Data("the features are too ill-conditioned to decompose".into())
}
