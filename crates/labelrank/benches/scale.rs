//! Times one method on synthetic data held in memory, on two threads.
//!
//! ```text
//! cargo bench -p labelrank --bench scale -- [METHOD ROWS QUERIES FEATURES LABELS NEIGHBORS]
//! ```
//!
//! Features are Gaussian, rankings follow noisy linear utilities, and 30% of labels are missing.

use std::error::Error;
use std::time::Instant;

use labelrank::{Dataset, Features, Labels, Model, Observations, Options, Runtime, Unranked};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

const DEFAULTS: [&str; 6] = ["lwd", "1000000", "100000", "4", "10", "10"];

fn timed<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{name}: {:.2?}", start.elapsed());
    result
}

/// The process's peak resident memory, where the system tells it.
fn peak_memory() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok()
    })?;
    Some(format!("{} MB", kibibytes * 1024 / 1_000_000))
}

fn main() -> Result<(), Box<dyn Error>> {
    let given: Vec<String> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let argument = |at: usize| given.get(at).map_or(DEFAULTS[at], String::as_str);
    let sizes = (1..6).map(|at| argument(at).parse()).collect::<Result<Vec<usize>, _>>()?;
    let [n_rows, n_queries, width, n_labels, k] = [0, 1, 2, 3, 4].map(|at| sizes[at]);
    let (options, runtime) =
        (Options::new(argument(0).parse()?).neighbors(k), Runtime::new().threads(2));

    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut gaussians =
        |count: usize| (0..count).map(|_| random.sample(StandardNormal)).collect::<Vec<f64>>();
    let (points, queries, slopes) =
        (gaussians(n_rows * width), gaussians(n_queries * width), gaussians(n_labels * width));
    let mut ranks = Vec::with_capacity(n_rows * n_labels);
    for point in points.chunks(width) {
        for slopes in slopes.chunks(width) {
            let utility = point.iter().zip(slopes).map(|(x, slope)| x * slope).sum::<f64>()
                / (width as f64).sqrt();
            let noise: f64 = random.sample(StandardNormal);
            ranks.push(if random.random_bool(0.3) { 0.0 } else { 100.0 - utility - 0.5 * noise });
        }
    }

    let labels = Labels::new((1..=n_labels).map(|label| label.to_string()))?;
    let queries = Features::numeric(width, queries)?;
    let model = timed("fit and predict", || -> labelrank::Result<Model> {
        let observations = timed("  read ranks", || {
            Observations::from_ranks(n_labels, &ranks, Unranked::Unknown, &runtime)
        })?;
        drop(ranks);
        let data = Dataset::new(labels, Features::numeric(width, points)?, observations)?;
        let model = timed("  fit", || Model::fit(&data, &options, &runtime))?;
        timed("  predict", || model.predict(&queries, &runtime))?;
        Ok(model)
    })?;
    println!("peak memory, input included: {}", peak_memory().unwrap_or_else(|| "unknown".into()));

    let mut latencies = Vec::new();
    for query in (0..n_queries.min(101)).map(|row| queries.select(&[row])) {
        let start = Instant::now();
        model.predict(&query, &runtime)?;
        latencies.push(start.elapsed());
    }
    latencies.sort_unstable();
    println!("one query, median: {:.2?}", latencies[latencies.len() / 2]);

    let mut file = Vec::new();
    model.write(&mut file)?;
    drop(model);
    timed(&format!("open a model file of {:.1} MB", file.len() as f64 / 1e6), || {
        Model::from_bytes(&file, &runtime)
    })?;
    Ok(())
}
