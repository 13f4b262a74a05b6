//! The top-level modules of the core and of `labelrank-io` are layers, in the order of their `lib.rs`.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.exists().then(|| path.to_owned())),
    }
}

/// What follows each path that leaves the layer, outside comments and tests. `depth` is that of the
/// file's module below the root.
fn imports(source: &str, depth: usize) -> Vec<String> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = Vec::from_iter(code.lines().filter_map(|line| line.split("//").next())).join(" ");
    let name = |rest: &str| {
        rest.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap().to_owned()
    };
    // A macro names the root of its own crate for its callers.
    let code = code.replace("$crate::", "").replace(&"super::".repeat(depth), "crate::");
    code.split("crate::").skip(1).map(name).collect()
}

fn upward_imports(root: &Path) -> Vec<String> {
    let lib = fs::read_to_string(root.join("lib.rs")).unwrap();
    let layer = |line: &'_ str| {
        Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_owned())
    };
    let (layers, mut found) = (Vec::from_iter(lib.lines().filter_map(layer)), Vec::new());
    assert!(layers.len() > 5, "{layers:?}");
    for (at, layer) in layers.iter().enumerate() {
        let files =
            [sources(&root.join(layer)), sources(&root.join(format!("{layer}.rs")))].concat();
        for file in files.iter().filter(|file| !file.to_string_lossy().ends_with("tests.rs")) {
            let place = file.strip_prefix(root).unwrap();
            let depth = place.components().count() - usize::from(place.ends_with("mod.rs"));
            let mut names = imports(&fs::read_to_string(file).unwrap(), depth);
            names.retain(|name| !layers[..=at].contains(name) && name != "__choice");
            found.extend(
                names.iter().map(|name| format!("{} imports crate::{name}", place.display())),
            );
        }
    }
    found
}

#[test]
fn no_layer_imports_from_a_later_one() {
    for source in ["src", "../labelrank-io/src"] {
        assert_eq!(upward_imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join(source)), [""; 0]);
    }
}

#[test]
fn every_way_to_leave_a_layer_counts_as_an_import() {
    let source = "use crate::fit::Ranker; // crate::x\nuse crate::{a, b};\nuse super::c;\nsuper::super::model::f();";
    assert_eq!(imports(source, 2), ["fit", "", "model"]);
}
