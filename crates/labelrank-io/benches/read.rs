//! Time and peak memory to read 100 MB of CSV in each common layout.
//!
//! Run with `cargo bench -p labelrank-io`. Each file is read in a process of its own, so that the
//! peak is that reading's alone; it is reported where `/proc` gives it.

use std::error::Error;
use std::fmt::Write as _;
use std::io::{BufWriter, Write};
use std::process::Command;
use std::time::Instant;

use labelrank_io::ReadOptions;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const FILE_BYTES: usize = 100_000_000;
const N_LABELS: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Ranking,
    Ranks,
    Long,
}

const CASES: [(&str, Layout, char, &str); 4] = [
    ("ranking column", Layout::Ranking, ',', "{}"),
    ("rank columns", Layout::Ranks, ',', r#"{"ranks": ["L*"]}"#),
    ("decimal commas", Layout::Ranking, ';', "{}"),
    ("long table", Layout::Long, ',', r#"{"id": "id", "label_column": "item", "scores": ["y"]}"#),
];

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    if let [flag, path, options] = &args[..]
        && flag == "--read"
    {
        return measure(path, &serde_json::from_str(options)?);
    }
    for (name, layout, delimiter, options) in CASES {
        let file = tempfile::NamedTempFile::new()?;
        generate(BufWriter::new(file.as_file()), layout, delimiter)?;
        print!("{name:16}");
        std::io::stdout().flush()?;
        let mut reader = Command::new(std::env::current_exe()?);
        if !reader.arg("--read").arg(file.path()).arg(options).status()?.success() {
            return Err("the reading failed".into());
        }
    }
    Ok(())
}

fn measure(path: &str, options: &ReadOptions) -> Result<(), Box<dyn Error>> {
    let start = Instant::now();
    let n_rows = labelrank_io::read(path, options)?.dataset.n_rows();
    let seconds = start.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    let megabytes =
        peak.and_then(|kib| kib.parse().ok()).map_or(f64::NAN, |kib: f64| kib * 1024e-6);
    println!("{n_rows:>9} cases {seconds:6.2} s {megabytes:5.0} MB");
    Ok(())
}

/// Cases with 20 numbers (4 in a long table), one category and 10 labels.
fn generate(mut file: impl Write, layout: Layout, delimiter: char) -> Result<(), Box<dyn Error>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let n_numbers = if layout == Layout::Long { 4 } else { 20 };
    let names = |stem: &str, count| Vec::from_iter((1..=count).map(|at| format!("{stem}{at}")));
    let (mut labels, mut ranks) = (names("L", N_LABELS), names("", N_LABELS));
    let target = match layout {
        Layout::Ranking => "ranking".to_owned(),
        Layout::Ranks => labels.join(","),
        Layout::Long => "id,item,y".to_owned(),
    };
    let mut text = format!("{},site,{target}\n", names("x", n_numbers).join(","));
    let (mut written, mut id) = (0, 0);
    while written < FILE_BYTES {
        let mut features = String::new();
        for _ in 0..n_numbers {
            write!(features, "{:.4},", random.random_range(-10.0..10.0))?;
        }
        write!(features, "site {}", random.random_range(0..50))?;
        labels.shuffle(&mut random);
        ranks.shuffle(&mut random);
        id += 1;
        match layout {
            Layout::Ranking => writeln!(text, "{features},{}", labels.join(">"))?,
            Layout::Ranks => writeln!(text, "{features},{}", ranks.join(","))?,
            Layout::Long => labels.iter().try_for_each(|label| {
                writeln!(text, "{features},{id},{label},{:.1}", random.random_range(0.0..100.0))
            })?,
        }
        if delimiter == ';' {
            text = text.replace(',', ";").replace('.', ",");
        }
        file.write_all(text.as_bytes())?;
        written += text.len();
        text.clear();
    }
    Ok(file.flush()?)
}
