use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

/// A working folder with music.csv and listeners.csv in it.
pub struct Desk(tempfile::TempDir);

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        for name in ["music.csv", "listeners.csv"] {
            std::fs::copy(examples.join(name), desk.path(name)).unwrap();
        }
        desk
    }

    /// The same, with an `lwd` model in m.lrk.
    pub fn with_model(flags: &str) -> Self {
        let desk = Self::new();
        desk.ok(&format!("fit music.csv -o m.lrk --id person --method lwd {flags}"));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a command line whose arguments hold no spaces.
    pub fn run(&self, line: &str, stdin: &str) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_labelrank"));
        command.current_dir(self.0.path()).args(line.split_whitespace()).write_stdin(stdin);
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome {
            code: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Outcome {
        let outcome = self.run(line, "");
        assert_eq!(outcome.code, 0, "{}", outcome.stderr);
        outcome
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line).stdout).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, parts: &[&str]) {
        let outcome = self.run(line, "");
        assert_eq!((outcome.code, outcome.stdout.as_str()), (code, ""), "{}", outcome.stderr);
        says(&outcome.stderr, parts);
    }
}

#[track_caller]
pub fn says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
