use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{add_product, eigenvectors, view};
use crate::math::Matrix;

/// Small whole numbers, whose sums of products are exact in any order.
fn whole_numbers(random: &mut Xoshiro256PlusPlus, count: usize) -> Vec<f32> {
    (0..count).map(|_| random.random_range(-4..=4) as f32).collect()
}

#[test]
fn a_product_is_the_literal_sum_for_any_shape() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(0);
    for case in 0..300 {
        let (height, width) = (random.random_range(1..32), random.random_range(1..140));
        let depth = random.random_range(1..if case % 10 == 0 { 1200 } else { 20 });
        let left = whole_numbers(random, height * depth);
        let right = whole_numbers(random, depth * width);
        let start = whole_numbers(random, height * width);
        let literal = |left: &dyn Fn(usize, usize) -> f32| -> Vec<f32> {
            let term = |cell: usize, at| left(cell / width, at) * right[at * width + cell % width];
            let sum = |cell| start[cell] + (0..depth).map(|at| term(cell, at)).sum::<f32>();
            (0..start.len()).map(sum).collect()
        };
        let (mut plain, mut transposed) = (start.clone(), start.clone());
        add_product(&mut plain, view(&left, depth), view(&right, width));
        add_product(&mut transposed, view(&left, height).transpose(), view(&right, width));
        assert_eq!(plain, literal(&|row, at| left[row * depth + at]));
        assert_eq!(transposed, literal(&|row, at| left[at * height + row]));
    }
}

/// Orthonormal columns that rebuild the matrix from their eigenvalues are its eigenvectors.
fn assert_decomposes(matrix: &Matrix<f32>) {
    let size = matrix.width();
    let (units, scaled) = (eigenvectors(matrix, |_| 1.0), eigenvectors(matrix, |value| value));
    let (units, scaled) = (units.unwrap(), scaled.unwrap());
    let trace: f32 = (0..size).map(|at| matrix.row(at)[at]).sum();
    for a in 0..size {
        for b in 0..size {
            let rebuilt: f32 = units.row(a).iter().zip(scaled.row(b)).map(|(x, y)| x * y).sum();
            assert!((rebuilt - matrix.row(a)[b]).abs() <= 1e-6 * trace, "{matrix:?}");
            if a.max(b) < units.width() {
                let product: f32 = units.rows().map(|row| row[a] * row[b]).sum();
                assert!((product - f32::from(a == b)).abs() < 1e-5, "{matrix:?}");
            }
        }
    }
}

fn symmetric(size: usize, entry: impl Fn(usize, usize) -> f32) -> Matrix<f32> {
    Matrix::new(size, (0..size * size).map(|at| entry(at / size, at % size)).collect())
}

#[test]
fn eigenvectors_rebuild_scatter_and_kernel_matrices_of_any_rank_and_scale() {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..100 {
        let (size, rank) = (random.random_range(1..70), random.random_range(1..80));
        let points = Matrix::new(rank, whole_numbers(random, size * rank));
        let pairs = |a, b| points.row(a).iter().zip(points.row(b));
        let scale = 2f32.powi(random.random_range(-60..60));
        let scatter = symmetric(size, |a, b| scale * pairs(a, b).map(|(x, y)| x * y).sum::<f32>());
        assert_decomposes(&scatter);
        assert!(eigenvectors(&scatter, |_| 1.0).unwrap().width() <= rank);
        let gamma = 10f32.powi(random.random_range(-6..1));
        assert_decomposes(&symmetric(size, |a, b| {
            (-gamma * pairs(a, b).map(|(x, y)| (x - y).powi(2)).sum::<f32>()).exp()
        }));
    }
}

#[test]
fn eigenvectors_rebuild_matrices_with_repeated_eigenvalues() {
    for size in [1, 2, 3, 33] {
        assert_decomposes(&symmetric(size, |_, _| 0.0));
        assert_decomposes(&symmetric(size, |_, _| 1.0));
        assert_decomposes(&symmetric(size, |a, b| f32::from(a == b)));
        assert_decomposes(&symmetric(size, |a, b| f32::from(a % 3 == b % 3)));
    }
}

#[test]
fn a_matrix_that_overflowed_is_refused() {
    assert!(eigenvectors(&symmetric(3, |_, _| f32::INFINITY), |_| 1.0).is_err());
}
