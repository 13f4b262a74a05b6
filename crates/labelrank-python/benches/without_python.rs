//! The Rust side of `benchmarks/python_overhead.py`: the same calls, with no Python in the process.
//!
//! It takes a folder with the files `features`, `ranks` and `queries` (rows of native `f64`), then
//! the numbers of features, labels and neighbors. For each line on standard input, it fits and
//! predicts once, and prints both times in seconds and the sum of the first label's ranks.

use std::error::Error;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use labelrank::{
    Dataset, Features, Labels, Method, Model, Observations, Options, Runtime, Unranked,
};

fn read(folder: &str, name: &str) -> io::Result<Vec<f64>> {
    let bytes = fs::read(Path::new(folder).join(name))?;
    Ok(bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [folder, n_features, n_labels, neighbors, ..] = &arguments[..] else {
        eprintln!("skipped: run benchmarks/python_overhead.py, which gives this its data");
        return Ok(());
    };
    let (n_features, n_labels): (usize, usize) = (n_features.parse()?, n_labels.parse()?);
    let (options, runtime) =
        (Options::new(Method::Lwd).neighbors(neighbors.parse()?), Runtime::new());
    let (features, ranks) = (read(folder, "features")?, read(folder, "ranks")?);
    let queries = read(folder, "queries")?;

    for _ in io::stdin().lines() {
        let start = Instant::now();
        let data = Dataset::new(
            Labels::new((0..n_labels).map(|label| label.to_string()))?,
            Features::numeric(n_features, &features)?,
            Observations::from_ranks(n_labels, &ranks, Unranked::Unknown, &runtime)?,
        )?;
        let model = Model::fit(&data, &options, &runtime)?;
        let fitted = Instant::now();
        let rankings = model.predict(&Features::numeric(n_features, &queries)?, &runtime)?;
        let (fit, predict) = ((fitted - start).as_secs_f64(), fitted.elapsed().as_secs_f64());
        let first = rankings.as_slice().iter().step_by(n_labels);
        println!("{fit} {predict} {}", first.map(|&rank| u64::from(rank)).sum::<u64>());
    }
    Ok(())
}
