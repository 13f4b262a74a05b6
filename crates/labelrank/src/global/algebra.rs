//! Dense algebra on row-major slices. Nothing here starts threads, and every sum has a fixed order.
//!
//! The libraries that are as fast on narrow matrices take longer to build than all of this crate.

mod cholesky;
mod eigen;
mod product;
#[cfg(test)]
mod tests;

pub(crate) use self::cholesky::Cholesky;
pub(crate) use self::eigen::eigenvectors;
pub(crate) use self::product::{add_product, view};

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
