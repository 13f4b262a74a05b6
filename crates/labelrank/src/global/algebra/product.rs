//! Matrix products, a tile at a time in registers.
//!
//! A tile that overhangs an edge reads whatever lies next, and those results are left out. So no
//! matrix is copied, which for narrow ones would cost as much as the product.

use std::ops::Add;

use fearless_simd::{Level, dispatch, prelude::*};

/// With two vectors to a row, a tile and its operands fill 15 registers.
const TILE_ROWS: usize = 6;
/// The terms that are summed at a time, so that their operands stay in the cache.
const DEPTH: usize = 256;

/// The kernel serves either precision.
trait Real: Copy + Default + Add<Output = Self> {}

impl<T: Copy + Default + Add<Output = T>> Real for T {}

/// A row-major matrix.
#[derive(Clone, Copy)]
pub(crate) struct View<'a, T> {
    values: &'a [T],
    width: usize,
}

pub(crate) fn view<T>(values: &[T], width: usize) -> View<'_, T> {
    View { values, width }
}

/// The left factor of a product.
#[derive(Clone, Copy)]
pub(crate) struct Factor<'a, T> {
    stored: View<'a, T>,
    is_transposed: bool,
}

impl<'a, T> View<'a, T> {
    pub fn transpose(self) -> Factor<'a, T> {
        Factor { stored: self, is_transposed: true }
    }
}

impl<'a, T> From<View<'a, T>> for Factor<'a, T> {
    fn from(stored: View<'a, T>) -> Self {
        Self { stored, is_transposed: false }
    }
}

/// Adds `left * right` to `sum`.
pub(crate) fn add_product<'a>(sum: &mut [f32], left: impl Into<Factor<'a, f32>>, right: View<f32>) {
    #[inline(always)]
    fn with<S: Simd>(simd: S, sum: &mut [f32], left: Factor<f32>, right: View<f32>) {
        add_tiles::<S, S::f32s>(simd, sum, left, right);
    }
    fn dispatched(sum: &mut [f32], left: Factor<f32>, right: View<f32>) {
        dispatch!(Level::new(), simd => with(simd, sum, left, right));
    }
    dispatched(sum, left.into(), right);
}

#[inline(always)]
fn add_tiles<S: Simd, V: SimdFloat<S, Element: Real>>(
    simd: S,
    sum: &mut [V::Element],
    left: Factor<V::Element>,
    right: View<V::Element>,
) {
    let (height, depth) = (sum.len() / right.width, right.values.len() / right.width);
    assert_eq!(left.stored.values.len(), height * depth);
    for first in (0..depth).step_by(DEPTH) {
        for column in (0..right.width).step_by(2 * V::LEN) {
            for row in (0..height).step_by(TILE_ROWS) {
                let tile = Tile { row, column, first, n_terms: DEPTH.min(depth - first) };
                match right.width - column > V::LEN {
                    true => tile.add::<S, V, 2>(simd, sum, left, right),
                    false => tile.add::<S, V, 1>(simd, sum, left, right),
                }
            }
        }
    }
}

/// A tile's corner in the product, and the terms to add to it.
struct Tile {
    row: usize,
    column: usize,
    first: usize,
    n_terms: usize,
}

impl Tile {
    #[inline(always)]
    fn add<S: Simd, V: SimdFloat<S, Element: Real>, const VECTORS: usize>(
        &self,
        simd: S,
        sum: &mut [V::Element],
        left: Factor<V::Element>,
        right: View<V::Element>,
    ) {
        let Self { row, column, first, n_terms } = *self;
        let (View { values, width }, zero) = (left.stored, V::Element::default());
        let last_row = sum.len() / right.width - 1;
        let mut tile = [[V::splat(simd, zero); VECTORS]; TILE_ROWS];
        let terms = &right.values[first * right.width + column..];
        if left.is_transposed {
            let factors = &values[first * width + row..];
            for term in 0..n_terms {
                let factors = &factors[term * width..];
                let factors = match factors.first_chunk() {
                    Some(&factors) => factors,
                    None => std::array::from_fn(|at| factors[at.min(factors.len() - 1)]),
                };
                add_term(simd, &mut tile, factors, &terms[term * right.width..]);
            }
        } else {
            let mut rows = [values; TILE_ROWS];
            for (at, factors) in rows.iter_mut().enumerate() {
                *factors = &values[last_row.min(row + at) * width + first..][..n_terms];
            }
            for term in 0..n_terms {
                let factors = std::array::from_fn(|at| rows[at][term]);
                add_term(simd, &mut tile, factors, &terms[term * right.width..]);
            }
        }
        for (row, vectors) in (row..=last_row).zip(tile) {
            for (start, vector) in (column..).step_by(V::LEN).zip(vectors) {
                let sums = &mut sum[row * right.width + start..];
                let lanes = V::LEN.min(right.width - start);
                if lanes == V::LEN {
                    (V::from_slice(simd, &sums[..lanes]) + vector).store_slice(&mut sums[..lanes]);
                } else {
                    for (sum, &term) in sums[..lanes].iter_mut().zip(vector.as_slice()) {
                        *sum = *sum + term;
                    }
                }
            }
        }
    }
}

/// Adds each factor times the start of `values` to its row of the tile.
#[inline(always)]
fn add_term<S: Simd, V: SimdFloat<S, Element: Real>, const VECTORS: usize>(
    simd: S,
    tile: &mut [[V; VECTORS]; TILE_ROWS],
    factors: [V::Element; TILE_ROWS],
    values: &[V::Element],
) {
    let mut padded;
    let values = match values.get(..VECTORS * V::LEN) {
        Some(values) => values,
        None => {
            padded = [V::Element::default(); 32];
            padded[..values.len()].copy_from_slice(values);
            &padded[..VECTORS * V::LEN]
        }
    };
    for (sums, factor) in tile.iter_mut().zip(factors) {
        for (at, sum) in sums.iter_mut().enumerate() {
            let vector = V::from_slice(simd, &values[at * V::LEN..][..V::LEN]);
            *sum = vector.mul_add(V::splat(simd, factor), *sum);
        }
    }
}
