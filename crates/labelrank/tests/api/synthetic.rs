//! Seeded synthetic data.

use labelrank::evaluation::score;
use labelrank::{
    Dataset, Features, Labels, Method, Model, Observations, Options, Rankings, Runtime, Unranked,
};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

pub type Random = Xoshiro256PlusPlus;

/// Every method that learns from orders.
pub fn methods() -> impl Iterator<Item = Method> {
    Method::ALL
        .iter()
        .copied()
        .filter(|&method| !matches!(method, Method::ConstantScore | Method::Gp))
}

pub fn labels(count: usize) -> Labels {
    Labels::new((0..count).map(|label| format!("L{label}"))).unwrap()
}

pub fn from_ranks(
    n_features: usize,
    features: Vec<f64>,
    n_labels: usize,
    ranks: &[f64],
) -> Dataset<'static> {
    let observations =
        Observations::from_ranks(n_labels, ranks, Unranked::Unknown, &Runtime::new()).unwrap();
    Dataset::new(labels(n_labels), Features::numeric(n_features, features).unwrap(), observations)
        .unwrap()
}

/// Three Gaussian features; labels are ranked by `utility(label, features, random)`.
pub fn generate(
    seed: u64,
    n_rows: usize,
    n_labels: usize,
    utility: impl Fn(usize, &[f64], &mut Random) -> f64,
) -> Dataset<'static> {
    let mut random = Random::seed_from_u64(seed);
    let features: Vec<f64> = (0..3 * n_rows).map(|_| random.sample(StandardNormal)).collect();
    let cells = features.chunks(3).flat_map(|point| (0..n_labels).map(move |label| (label, point)));
    let ranks: Vec<f64> =
        cells.map(|(label, point)| 1e3 - utility(label, point, &mut random)).collect();
    from_ranks(3, features, n_labels, &ranks)
}

pub fn linear(label: usize, point: &[f64]) -> f64 {
    let angle = 2.4 * label as f64;
    2.0 * (angle.cos() * point[0] + angle.sin() * point[1])
}

pub fn gumbel(random: &mut Random) -> f64 {
    -(-random.random::<f64>().ln()).ln()
}

/// A Plackett-Luce model with utilities that are linear in the first two features.
pub fn noisy(seed: u64, n_rows: usize, n_labels: usize) -> Dataset<'static> {
    generate(seed, n_rows, n_labels, |label, point, random| linear(label, point) + gumbel(random))
}

pub fn with_observations(data: &Dataset, observations: Observations) -> Dataset<'static> {
    let all: Vec<usize> = (0..data.n_rows()).collect();
    Dataset::new(data.labels().clone(), data.features().select(&all), observations).unwrap()
}

pub fn fit(data: &Dataset, options: &Options) -> Model {
    Model::fit(data, options, &Runtime::new()).unwrap()
}

pub fn predict(model: &Model, data: &Dataset) -> Rankings {
    model.predict(data.features(), &Runtime::new()).unwrap()
}

pub fn tau(truth: &Dataset, predictions: &Rankings) -> f64 {
    score(truth, predictions, &[], &Runtime::new()).unwrap().metric("kendall_tau").unwrap().mean
}

/// These rows of `base`, each moved too little to matter, so that none is found to be a copy.
pub fn near_copies(base: &Dataset, rows: &[usize]) -> Dataset<'static> {
    let moved = |(at, &row): (usize, &usize)| {
        base.features().row(row).iter().map(move |x| x + 1e-9 * at as f64)
    };
    let cells = Vec::from_iter(rows.iter().enumerate().flat_map(moved));
    let features = Features::numeric(base.features().columns().len(), cells).unwrap();
    Dataset::new(base.labels().clone(), features, base.observations().select(rows)).unwrap()
}
