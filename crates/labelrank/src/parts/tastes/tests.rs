use proptest::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Population, TastePredictor, Terms};
use crate::data::{Known, Points};
use crate::forecast::LabelSpace;
use crate::math::{Cholesky, Matrix, dot};
use crate::parts::{ChainTerms, Contests};
use crate::testing::{config, mixed_rows, randoms};

proptest! {
    #![proptest_config(config(12))]

    #[test]
    fn a_person_is_near_the_posterior_of_weighted_draws_from_the_population(mut random in randoms(), n_rows in 1_usize..5) {
        let mut normals = |count| Vec::from_iter((0..count).map(|_| random.sample::<f64, _>(StandardNormal)));
        let root = Matrix::new(4, normals(16).into_iter().map(|it| it / 2.0).collect());
        let (covariance, means, draws) = (root.times_transposed(&root), Matrix::new(1, normals(4)), Matrix::new(4, normals(160_000)));
        let terms = Terms { varying: Vec::new(), described: Vec::new(), n_labels: 4 };
        let population = Population { terms, axes: Vec::new(), means, covariance };
        let (points, observations) = (Points::from(Matrix::zeros(n_rows, 1)), mixed_rows(&mut random, 4, n_rows));
        let contests = Contests::of_rows(&observations, &points).unwrap();
        let space = LabelSpace::plain(4, None);
        let predictor = TastePredictor::new(&population, &space);
        let known = Known { points: points.clone(), observations, scores: None, counts: vec![1.0; n_rows] };
        let found = predictor.chances(&predictor.person(&known), &points, 0).first;

        let (factor, mut sums) = (Cholesky::new(population.covariance.clone()), [0.0; 4]);
        for draw in draws.rows() {
            let utilities = [0, 1, 2, 3].map(|at| population.means.row(at)[0] + dot(factor.row(at), draw));
            let loss: f64 = (0..n_rows).flat_map(|row| contests.of(row)).map(|chain| ChainTerms::default().set(chain, &utilities)).sum();
            let total: f64 = utilities.iter().map(|it| it.exp()).sum();
            sums.iter_mut().zip(utilities).for_each(|(sum, it)| *sum += (it - loss).exp() / total);
        }
        for (found, sum) in found.iter().zip(sums) {
            prop_assert!((found - sum / sums.iter().sum::<f64>()).abs() < 0.02);
        }
    }
}
