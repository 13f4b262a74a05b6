use std::process::{Command, Stdio};

use crate::support::*;

#[test]
fn bad_input_leaves_an_existing_output_untouched() {
    let desk = Desk::with_model("");
    desk.write("kept", "old");
    desk.write("cycle.csv", "x,ranking\n1,A>B\n2,\"A>B, B>A\"\n");
    desk.fails(
        "fit cycle.csv -o m.lrk",
        1,
        &["error: cycle.csv, line 3, column \"ranking\"", "cycle"],
    );
    desk.write("stray.csv", desk.read("listeners.csv") + "n7,old,1,city,no\n");
    desk.fails("predict m.lrk stray.csv -o kept", 1, &["stray.csv, line 8, column \"age\""]);
    assert_eq!(desk.read("kept"), "old");
}

#[test]
fn an_input_is_never_overwritten() {
    let desk = Desk::with_model("");
    desk.write("cv.arff", "");
    for line in [
        "fit . -o cv.arff",
        "fit music.csv -o ./music.csv",
        "predict m.lrk listeners.csv -o m.lrk",
        "evaluate music.csv --predictions music.csv",
    ] {
        desk.fails(line, 1, &["would replace an input"]);
    }
}

#[test]
fn a_file_that_is_no_whole_model_is_refused() {
    let desk = Desk::with_model("");
    desk.write("cut.lrk", &std::fs::read(desk.path("m.lrk")).unwrap()[..100]);
    desk.fails("predict cut.lrk listeners.csv", 1, &["cut.lrk", "cut off"]);
    desk.fails("inspect cut.lrk", 1, &["cut.lrk", "cut off"]);
    desk.fails("predict listeners.csv m.lrk", 1, &["listeners.csv", "not a labelrank model"]);
    desk.fails("evaluate m.lrk", 1, &["m.lrk", "where a table was expected"]);
    desk.fails("predict none.lrk listeners.csv", 1, &["none.lrk"]);
}

#[test]
fn wrong_flags_are_named() {
    let desk = Desk::new();
    desk.fails("fit music.csv -o m.lrk --method magic", 2, &["lwd"]);
    desk.fails("fit music.csv -o m.lrk --leaf-size 0", 1, &["--leaf-size must be"]);
    desk.fails("evaluate music.csv --folds 1", 1, &["--folds must be"]);
    desk.fails("evaluate music.csv --drop 30", 1, &["--drop"]);
    desk.fails("evaluate music.csv --drop -0.1", 1, &["--drop must be"]);
    desk.fails("evaluate music.csv --predictions out --report ./out", 1, &["the same file"]);
    desk.fails("evaluate music.csv --folds 5 --test music.csv", 2, &["--test"]);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let desk = Desk::with_model("");
    for line in [
        "predict m.lrk music.csv",
        "predict m.lrk music.csv --json",
        "inspect m.lrk --json",
        "completions zsh",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_labelrank"));
        command
            .current_dir(desk.path(""))
            .args(line.split(' '))
            .stdout(writer)
            .stderr(Stdio::piped());
        let output = command.output().unwrap();
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &[][..]), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn devices_are_written_in_place() {
    let desk = Desk::with_model("");
    assert!(
        desk.ok("predict m.lrk listeners.csv -o /dev/stdout")
            .stdout
            .starts_with("person,ranking\n")
    );
    desk.fails("predict m.lrk listeners.csv -o /dev/full", 1, &["/dev/full", "No space left"]);

    let full = std::fs::File::create("/dev/full").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_labelrank"));
    let output = command.arg("inspect").arg(desk.path("m.lrk")).stdout(full).output().unwrap();
    says(&String::from_utf8_lossy(&output.stderr), &["standard output: No space left"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_table_larger_than_memory_is_refused() {
    let desk = Desk::new();
    let labels: String = (0..2_000).map(|label| format!("0,l{label},{label}\n")).collect();
    let cases: String = (1..100_000).map(|id| format!("{id},l1,1\n")).collect();
    desk.write("long.csv", format!("id,label,y\n{labels}{cases}"));
    let script =
        "ulimit -v 300000; exec \"$0\" inspect long.csv --id id --label-column label --scores y";
    let mut command = Command::new("sh");
    command.current_dir(desk.path("")).args(["-c", script, env!("CARGO_BIN_EXE_labelrank")]);
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    says(&String::from_utf8_lossy(&output.stderr), &["long.csv", "out of memory"]);
}

#[test]
fn a_destination_that_cannot_be_written_is_refused_before_any_input_is_read() {
    let (desk, too_long) = (Desk::new(), "x".repeat(300));
    let full = cfg!(target_os = "linux").then_some("/dev/full");
    for path in ["no/out", "new/", "new/.", ".", "music.csv/out", &too_long].into_iter().chain(full)
    {
        for start in [
            "fit absent -o",
            "predict absent absent -o",
            "evaluate absent --report",
            "evaluate absent --predictions",
        ] {
            desk.fails(&format!("{start} {path}"), 1, &[&format!("error: {path}: ")]);
        }
    }
}

#[test]
fn damage_on_which_the_parquet_decoder_panics_is_one_line_of_error() {
    let mut bytes = include_bytes!("../../../labelrank-io/tests/parquet/duckdb.parquet").to_vec();
    // The sign of the first column's start or length.
    bytes[849] ^= 1;
    let desk = Desk::new();
    desk.write("t.parquet", bytes);
    let Outcome { code, stderr, .. } = desk.run("inspect t.parquet", "");
    assert_eq!((code, stderr.lines().count()), (1, 1), "{stderr}");
    says(&stderr, &["t.parquet, column \"size\"", "its parts do not fit together"]);
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let desk = Desk::new();
    desk.write("t.csv", "x\x07,ranking\n1,a\x1b>b\u{9b}\n2,b\u{9b}>a\x1b\n3,a\x1b>b\u{9b}\n");
    for (line, code) in [
        ("inspect t.csv", 0),
        ("consensus t.csv", 0),
        ("evaluate t.csv --method lwd --importance", 0),
        ("inspect t.csv --id \x1b", 1),
        ("fit t.csv -o m --method \x07\u{9b}", 2),
    ] {
        let Outcome { code: found, stdout, stderr } = desk.run(line, "");
        let text = stdout + &stderr;
        assert!(found == code && text.contains(r"\u{"), "{text:?}");
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn a_command_that_is_killed_while_it_writes_leaves_no_file() {
    let desk = Desk::with_model("");
    let listeners = desk.read("listeners.csv");
    let (header, rows) = listeners.split_once('\n').unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_labelrank"))
        .current_dir(desk.path(""))
        .args(["predict", "m.lrk", "-", "-o", "out.csv"])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    // Far more than a pipe and the reader's sample hold, so the output is open once it is taken.
    let input = format!("{header}\n{}", rows.repeat((4 << 20) / rows.len()));
    std::io::Write::write_all(child.stdin.as_mut().unwrap(), input.as_bytes()).unwrap();
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(std::fs::read_dir(desk.path("")).unwrap().count(), 3);
}
