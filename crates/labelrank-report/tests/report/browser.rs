//! Opening a page in headless Chromium.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

const FLAGS: [&str; 10] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    // Lets the probe look into the report beside it.
    "--allow-file-access-from-files",
    "--dump-dom",
];

fn chromium() -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let in_folder =
        |folder: PathBuf| ["chromium", "chromium-browser"].map(|name| folder.join(name));
    env::split_paths(&folders).flat_map(in_folder).find(|path| path.is_file())
}

/// Chromium's sandbox refuses to start as root.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n")
}

/// What probe.html finds in `page`; `None` if there is no Chromium, which CI does not allow.
pub fn open(name: &str, page: &str) -> Option<Value> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reports").join(name);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("report.html"), page).unwrap();
    fs::write(folder.join("probe.html"), include_str!("probe.html")).unwrap();

    let Some(chromium) = chromium() else {
        assert!(env::var_os("CI").is_none(), "CI needs chromium on PATH");
        // Straight to the stream, since the harness hides what a passing test prints.
        let note = format!("skipped the browser test \"{name}\": chromium is not on PATH\n");
        std::io::Write::write_all(&mut std::io::stderr(), note.as_bytes()).unwrap();
        return None;
    };
    let profile = tempfile::tempdir().unwrap();
    let output = Command::new(chromium)
        .args(FLAGS)
        .args(is_root().then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(folder.join("probe.html"))
        .output()
        .unwrap();
    let document = String::from_utf8(output.stdout).unwrap();
    let body = document.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let found = body.and_then(|(json, _)| serde_json::from_str(json).ok());
    assert!(found.is_some(), "{document}\n{}", String::from_utf8_lossy(&output.stderr));
    found
}
