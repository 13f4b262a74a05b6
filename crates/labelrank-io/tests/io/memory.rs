use std::process::Command;

use serde_json::json;

use crate::support::*;

const IS_CONFINED: &str = "LABELRANK_TEST_IS_CONFINED";

/// Takes all the address space that is left but `spare` MiB.
fn ballast(spare: usize) -> Vec<Vec<u8>> {
    let mut blocks = Vec::with_capacity(1_000);
    loop {
        let mut block = Vec::new();
        if block.try_reserve_exact(1 << 20).is_err() {
            blocks.drain(..spare);
            return blocks;
        }
        blocks.push(block);
    }
}

#[test]
fn input_that_outgrows_memory_is_refused() {
    // A limit on memory holds for a whole process, so the test runs itself in another.
    if std::env::var_os(IS_CONFINED).is_none() {
        let script = "ulimit -v 500000; exec \"$0\" input_that_outgrows_memory_is_refused";
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(std::env::current_exe().unwrap()).env(IS_CONFINED, "1");
        let output = command.env("MALLOC_MMAP_THRESHOLD_", "131072").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        return says(&String::from_utf8_lossy(&output.stdout), &["1 passed"]);
    }
    let folder = Folder::new();
    let short = folder.file("short.csv", "ranking\n".to_owned() + &"a>b\n".repeat(3_000_000));
    let rows: String = (0..60_000).map(|id| format!("k{id}{},a>b,1\n", "k".repeat(900))).collect();
    let named = folder.file("named.csv", "key,ranking,y\n".to_owned() + &rows);
    drop(rows);
    let small = folder.file("small.csv", "x,ranking\n1,a>b\n");
    let _ballast = ballast(48);
    for (path, json) in [
        (&short, json!({})),
        (&named, json!({})),
        (&named, json!({"id": "key"})),
        (&named, json!({"id": "key", "label_column": "ranking", "scores": ["y"]})),
    ] {
        let message = labelrank_io::read(path, &options(json)).unwrap_err().to_string();
        says(&message, &[".csv, line", "out of memory"]);
    }
    assert_eq!(labelrank_io::read(small, &options(json!({}))).unwrap().dataset.n_rows(), 1);
}
