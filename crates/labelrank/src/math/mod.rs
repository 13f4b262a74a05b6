//! Matrices, optimizers and distributions. Nothing here starts threads, and every sum has a fixed order.

pub(crate) mod assignment;
mod cholesky;
mod dense;
mod distributions;
mod eigen;
mod kemeny;
pub(crate) mod lbfgs;
mod matrix;
mod product;

#[cfg(test)]
mod tests;

pub(crate) use self::cholesky::{Cholesky, NullSpace};
pub(crate) use self::dense::{add_scaled, bounded};
pub(crate) use self::distributions::{
    critical_value, freedom_of, normal_cdf, normal_density, sigmoid, spread_evenly, two_sided_p,
};
pub(crate) use self::eigen::eigenvectors;
pub(crate) use self::kemeny::{improve_order, optimal_order};
pub(crate) use self::matrix::{Matrix, gather, pick, runs, try_gather, try_pick};
pub(crate) use self::product::{add_product, dot, view};
