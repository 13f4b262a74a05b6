//! Matrix products, a tile at a time in registers.

use std::ops::AddAssign;

use fearless_simd::{Level, dispatch, prelude::*};

const TILE_ROWS: usize = 6;
/// The most terms that are summed at a time, so that their operands stay in the cache.
const MAX_TERMS: usize = 520;

/// The kernel serves either precision.
trait Real: Copy + Default + AddAssign {}

impl<T: Copy + Default + AddAssign> Real for T {}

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
    let (width, zero) = (right.width, V::Element::default());
    let (height, depth) = (sum.len() / width, right.values.len() / width);
    assert_eq!(left.stored.values.len(), height * depth);
    // A tile and its operands must fit in 16 registers, or in the 32 that come with 64 bytes.
    let tile_width = if size_of::<V>() == 64 { 4 * V::LEN } else { 2 * V::LEN };
    let step = depth.div_ceil(depth.div_ceil(MAX_TERMS));
    let copy_size = step * tile_width.min(width.next_multiple_of(V::LEN));
    let (mut turned, mut buffer) = (Vec::new(), vec![zero; copy_size + V::LEN]);
    let aligned = buffer.as_ptr().align_offset(size_of::<V>()).min(V::LEN);
    for (first, block) in (0..).step_by(step).zip(right.values.chunks(step * width)) {
        let n_terms = block.len() / width;
        let factors = if left.is_transposed {
            turned.resize(height * n_terms, zero);
            for (row, cells) in turned.chunks_exact_mut(n_terms).enumerate() {
                let stored = left.stored.values[first * height..].chunks_exact(height);
                cells.iter_mut().zip(stored).for_each(|(cell, stored)| *cell = stored[row]);
            }
            Strip { values: &turned[..], stride: n_terms, start: 0 }
        } else {
            Strip { values: left.stored.values, stride: depth, start: first }
        };
        for column in (0..width).step_by(tile_width) {
            let n_columns = tile_width.min(width - column);
            let stride = n_columns.next_multiple_of(V::LEN);
            // A copy is padded to whole vectors, and is faster to read if many tiles share it.
            let terms = if n_columns == stride && height <= 4 * TILE_ROWS {
                Strip { values: block, stride: width, start: column }
            } else {
                let copy = &mut buffer[aligned..][..n_terms * stride];
                copy_columns::<S, V>(simd, copy, &block[column..], width, n_columns);
                Strip { values: copy, stride, start: 0 }
            };
            for row in (0..height).step_by(TILE_ROWS) {
                let mut rows = [factors.values; TILE_ROWS];
                for (at, cells) in rows.iter_mut().enumerate() {
                    // Rows past the last repeat it, and their results are left out.
                    let start = (row + at).min(height - 1) * factors.stride + factors.start;
                    *cells = &factors.values[start..][..n_terms];
                }
                let sum = &mut sum[row * width + column..];
                match stride / V::LEN {
                    1 => add_tile::<S, V, 1>(simd, sum, width, rows, terms),
                    3 if size_of::<V>() == 64 => add_tile::<S, V, 3>(simd, sum, width, rows, terms),
                    4 if size_of::<V>() == 64 => add_tile::<S, V, 4>(simd, sum, width, rows, terms),
                    _ => add_tile::<S, V, 2>(simd, sum, width, rows, terms),
                }
            }
        }
    }
}

/// Copies the first columns of rows that lie `width` apart, and pads them with zeros.
#[inline(always)]
fn copy_columns<S: Simd, V: SimdFloat<S, Element: Real>>(
    simd: S,
    copy: &mut [V::Element],
    values: &[V::Element],
    width: usize,
    n_columns: usize,
) {
    let (stride, zeros) = (n_columns.next_multiple_of(V::LEN), V::splat(simd, Default::default()));
    for start in (0..n_columns).step_by(V::LEN) {
        let n_lanes = V::LEN.min(n_columns - start);
        let is_kept = V::Mask::from_bitmask(simd, (1 << n_lanes) - 1);
        for (row, copy) in copy.chunks_exact_mut(stride).enumerate() {
            let (rest, copy) = (&values[row * width + start..], &mut copy[start..][..V::LEN]);
            if let Some(lanes) = rest.get(..V::LEN) {
                is_kept.select(V::from_slice(simd, lanes), zeros).store_slice(copy);
            } else {
                zeros.store_slice(copy);
                copy[..n_lanes].copy_from_slice(&rest[..n_lanes]);
            }
        }
    }
}

/// The columns of a row-major matrix from `start` on.
#[derive(Clone, Copy)]
struct Strip<'a, T> {
    values: &'a [T],
    stride: usize,
    start: usize,
}

/// Adds `rows * terms` to the tile that starts `sum`, whose rows lie `width` apart.
#[inline(always)]
fn add_tile<S: Simd, V: SimdFloat<S, Element: Real>, const VECTORS: usize>(
    simd: S,
    sum: &mut [V::Element],
    width: usize,
    rows: [&[V::Element]; TILE_ROWS],
    terms: Strip<V::Element>,
) {
    let mut tile = [[V::splat(simd, V::Element::default()); VECTORS]; TILE_ROWS];
    for (term, values) in (0..rows[0].len()).zip(terms.values.chunks_exact(terms.stride)) {
        let values = &values[terms.start..][..VECTORS * V::LEN];
        for (sums, row) in tile.iter_mut().zip(rows) {
            for (at, sum) in sums.iter_mut().enumerate() {
                let vector = V::from_slice(simd, &values[at * V::LEN..][..V::LEN]);
                *sum = vector.mul_add(V::splat(simd, row[term]), *sum);
            }
        }
    }
    // Padding adds zeros to the cells that follow a row.
    let Some(sum) = sum.get_mut(..(TILE_ROWS - 1) * width + VECTORS * V::LEN) else {
        for (start, vectors) in (0..sum.len()).step_by(width).zip(tile) {
            for (sums, vector) in sum[start..].chunks_mut(V::LEN).zip(vectors) {
                sums.iter_mut().zip(vector.as_slice()).for_each(|(sum, &x)| *sum += x);
            }
        }
        return;
    };
    // Narrow rows overlap. Reading them all first saves waiting for each write.
    for (row, vectors) in tile.iter_mut().enumerate() {
        for (at, vector) in vectors.iter_mut().enumerate() {
            *vector += V::from_slice(simd, &sum[row * width + at * V::LEN..][..V::LEN]);
        }
    }
    for (row, vectors) in tile.iter().enumerate() {
        for (at, vector) in vectors.iter().enumerate() {
            vector.store_slice(&mut sum[row * width + at * V::LEN..][..V::LEN]);
        }
    }
}

/// A dot product in a fixed order that the compiler can vectorize.
#[inline]
pub(crate) fn dot<A: Copy + Into<f64>>(a: &[A], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) =
        (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += a[lane].into() * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, b)| a.into() * b).sum::<f64>()
}
