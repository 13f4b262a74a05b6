//! Running out of memory under a real cap on the address space.
//!
//! Each test runs itself again in a capped process, so an abort fails that test alone.

use std::cell::Cell;
use std::process::Command;

use labelrank::*;

use crate::synthetic::*;

const MIB: usize = 1 << 20;
const CAP: usize = 3_072 * MIB;
const STEP: usize = 12 * MIB;
const IS_CAPPED: &str = "LABELRANK_TEST_IS_CAPPED";

/// Runs `test` if this process is capped, and else the calling test in one that is.
fn under_a_cap(test: impl FnOnce(&Runtime)) {
    if std::env::var_os(IS_CAPPED).is_some() {
        return test(&Runtime::new().threads(2));
    }
    // With one heap, glibc has no room that hides an allocation. With several, as by default, a
    // thread that finds no room for its own takes a page for each.
    for n_heaps in ["1", "16"] {
        let output = Command::new("sh")
            .args(["-c", &format!("ulimit -v {} && exec \"$@\"", CAP / 1_024), "sh"])
            .arg(std::env::current_exe().unwrap())
            .args(["--exact", std::thread::current().name().unwrap()])
            .envs([(IS_CAPPED, "1"), ("MALLOC_ARENA_MAX", n_heaps)])
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() && said.contains("1 passed"), "{n_heaps} heaps: {said}");
    }
}

fn bytes_in_use() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmSize:")).unwrap();
    1_024 * line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap()
}

/// Gives `work` more and more room until it succeeds. Until then it must report the lack.
fn with_growing_room<T>(work: impl Fn() -> Result<T>) -> T {
    for room in (STEP..CAP / 2).step_by(STEP) {
        let mut ballast = Vec::<u8>::new();
        // The threads of the last try may still be changing what is in use.
        let mut fill = |_| ballast.try_reserve_exact(CAP - bytes_in_use() - room).is_ok();
        assert!((0..100).any(&mut fill));
        let result = work();
        drop(std::hint::black_box(ballast));
        match result {
            Ok(result) => return result,
            Err(Error::OutOfMemory) => {}
            Err(error) => panic!("with {room} bytes: {error}"),
        }
    }
    panic!("no room was enough");
}

/// Ranks that follow the first feature.
fn table(n_rows: usize, width: usize, n_labels: usize) -> Dataset<'static> {
    let features: Vec<f64> = (0..n_rows * width).map(|at| (at * at % 10_007) as f64).collect();
    let rank = |at: usize| {
        let shift = features[at / n_labels * width] as usize * n_labels / 10_007;
        ((at + shift) % n_labels + 1) as f64
    };
    let ranks: Vec<f64> = (0..n_rows * n_labels).map(rank).collect();
    from_ranks(width, features, n_labels, &ranks)
}

fn fit_save_open_and_predict(data: &Dataset, options: &Options, runtime: &Runtime) {
    let n_tries = Cell::new(0);
    let model = with_growing_room(|| {
        n_tries.set(n_tries.get() + 1);
        Model::fit(data, options, runtime)
    });
    assert!(
        n_tries.get() > 1,
        "the table is too small for {} to run out of memory",
        options.method
    );
    let mut bytes = Vec::new();
    model.write(&mut bytes).unwrap();
    let opened = with_growing_room(|| Model::from_bytes(&bytes, runtime));
    let queries = data.features().select(&[0, 1, 2, 3, 4, 5]);
    let predicted = with_growing_room(|| opened.predict(&queries, runtime));
    assert_eq!(predicted, model.predict(&queries, runtime).unwrap(), "{}", options.method);
}

#[test]
fn many_cells_are_an_error_until_they_fit() {
    under_a_cap(|runtime| {
        let data = table(10_000, 700, 3);
        for method in [Method::Lwd, Method::Forest, Method::Linear, Method::Pairwise] {
            let options = Options::new(method).neighbors(3).trees(2).leaf_size(500).penalty(1e6);
            fit_save_open_and_predict(&data, &options.distance(Distance::Cosine), runtime);
        }
    });
}

#[test]
fn many_rows_are_an_error_until_they_fit() {
    under_a_cap(|runtime| {
        let data = table(1_000_000, 4, 8);
        let data = data.with_ids((0..1_000_000).map(|id| id.to_string()).collect()).unwrap();
        fit_save_open_and_predict(&data, &Options::new(Method::Vote).neighbors(3), runtime);
        let model = fit(&data, &Options::new(Method::Constant).confidence(0.9));
        let found = with_growing_room(|| model.predict_confidence(data.features(), runtime));
        assert_eq!(found.1.len(), data.n_rows());
    });
}

#[test]
fn many_trees_are_an_error_until_they_fit() {
    under_a_cap(|runtime| {
        let options = Options::new(Method::Forest).trees(600).leaf_size(20_000);
        fit_save_open_and_predict(&table(30_000, 1, 2), &options, runtime);
    });
}

#[test]
fn many_labels_are_an_error_until_they_fit() {
    under_a_cap(|runtime| {
        fit_save_open_and_predict(&table(6, 2, 2_000), &Options::new(Method::Constant), runtime)
    });
}

/// In a process of its own, since the heap keeps what the test above has freed.
#[test]
fn many_labels_are_an_error_until_their_assignment_fits() {
    let options = Options::new(Method::Lwd).neighbors(1);
    under_a_cap(|runtime| fit_save_open_and_predict(&table(6, 2, 2_000), &options, runtime));
}

#[test]
fn pairwise_tables_are_an_error_until_they_fit() {
    under_a_cap(|runtime| {
        let data = table(200, 2, 300);
        let model = fit(&data, &Options::new(Method::Constant));
        let details = with_growing_room(|| model.predict_details(data.features(), runtime));
        assert_eq!(details.len(), 200);

        let too_many = Features::numeric(2, vec![0.0; 20_000]).unwrap();
        assert!(matches!(model.predict_details(&too_many, runtime), Err(Error::OutOfMemory)));
    });
}
