//! How logs say that a run failed, or that a score is only a bound.

use super::text;

const SUCCESS: [&str; 22] = [
    "ok",
    "okay",
    "success",
    "successful",
    "succeeded",
    "solved",
    "optimal",
    "sat",
    "unsat",
    "satisfiable",
    "unsatisfiable",
    "done",
    "complete",
    "completed",
    "finished",
    "pass",
    "passed",
    "converged",
    "found",
    "feasible",
    "valid",
    "correct",
];
/// A word that starts with one of these tells of a failure wherever it stands.
const FAILURE_STEMS: [&str; 17] = [
    "fail",
    "error",
    "crash",
    "timeout",
    "timedout",
    "timelimit",
    "memout",
    "memlimit",
    "killed",
    "abort",
    "segfault",
    "sigsegv",
    "sigkill",
    "exception",
    "unsolved",
    "diverge",
    "unsuccessful",
];
const FAILURES: [&str; 10] = [
    "oom",
    "tle",
    "mle",
    "dnf",
    "time out",
    "timed out",
    "time limit",
    "out of memory",
    "out of time",
    "memory limit",
];
/// These do so only in a column that is known to be a status.
const SETBACKS: [&str; 11] = [
    "unknown",
    "other",
    "not",
    "no",
    "limit",
    "exceeded",
    "cancelled",
    "canceled",
    "interrupted",
    "invalid",
    "wrong",
];
const NO_ANSWER: [&str; 11] = [
    "n/a",
    "#n/a",
    "null",
    "-",
    ".",
    "undervote",
    "overvote",
    "skipped",
    "no answer",
    "(blank)",
    "missing",
];

/// The words of a name or a cell, in lower case: `runStatus_2` has `run`, `status` and `2`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

pub fn is_success(cell: &str) -> bool {
    SUCCESS.contains(&text::fold(cell).as_str())
}

/// Whether a status says that the run was ended from outside, and not that it broke.
pub fn is_time_out(cell: &str) -> bool {
    let joined = words(cell).concat();
    ["time", "stop", "cancel", "kill", "interrupt"].iter().any(|stem| joined.starts_with(stem))
        || matches!(&*joined, "tle" | "to")
}

pub fn is_failure(cell: &str) -> bool {
    let words = words(cell);
    let spaced = format!(" {} ", words.join(" "));
    !spaced.starts_with(" no ")
        && (words.iter().any(|word| FAILURE_STEMS.iter().any(|stem| word.starts_with(stem)))
            || FAILURES.iter().any(|failure| spaced.contains(&format!(" {failure} "))))
}

/// Whether a status that is no usual success says that the run failed.
fn is_setback(cell: &str) -> bool {
    is_failure(cell) || words(cell).iter().any(|word| SETBACKS.contains(&word.as_str()))
}

/// Whether people write this where they have nothing to say.
pub fn is_no_answer(cell: &str) -> bool {
    NO_ANSWER.contains(&cell.to_lowercase().as_str())
}

/// What the name of a column says of runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heading {
    /// Such as `solved`: true is a success.
    Success,
    /// Such as `timed_out` or `error`: any content is a failure.
    Failure,
    /// 0 is a success.
    ExitCode,
    /// Such as `status`.
    Neutral,
}

impl Heading {
    pub fn of(name: &str) -> Option<Self> {
        let words = words(name);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        if has(&["exit", "exitcode", "returncode", "retcode", "rc", "signal"])
            || has(&["return"]) && has(&["code"])
        {
            Some(Self::ExitCode)
        } else if is_failure(name) || has(&["censored", "err"]) {
            Some(Self::Failure)
        } else if words.iter().any(|word| is_success(word)) {
            Some(if has(&["not"]) { Self::Failure } else { Self::Success })
        } else {
            has(&["status", "runstatus", "result", "outcome", "termination", "verdict"])
                .then_some(Self::Neutral)
        }
    }
}

/// As [`boolean`](super::boolean), with the single letters that logs use.
pub fn truth(cell: &str) -> Option<bool> {
    match cell {
        "y" | "Y" | "t" | "T" => Some(true),
        "n" | "N" | "f" | "F" => Some(false),
        _ => super::boolean(cell),
    }
}

/// Whether a status under this heading is a success; `None` if it could be either.
pub fn is_ok(heading: Option<Heading>, cell: &str) -> Option<bool> {
    let (number, folded) = (cell.parse::<f64>().ok(), text::fold(cell));
    match (heading, truth(cell)) {
        _ if is_success(cell) || words(cell).concat().starts_with("noerr") => Some(true),
        (Some(Heading::ExitCode), _) if number.is_some() => Some(number == Some(0.0)),
        (Some(Heading::Failure), truth) => {
            Some(truth == Some(false) || folded == "none" || cell == "-")
        }
        (Some(Heading::Success), Some(truth)) => Some(truth),
        // 0 is a success as a code, and a failure as a truth value.
        _ if number.is_some() => None,
        (_, Some(truth)) => Some(truth),
        _ => is_setback(cell).then_some(false),
    }
}

/// Whether a cell such as `<5` or `>= 99` lies above its number, and that number's text.
pub fn bound(cell: &str) -> Option<(bool, &str)> {
    let rest = cell.strip_prefix(['<', '≤', '>', '≥'])?;
    Some((cell.starts_with(['>', '≥']), rest.trim_start_matches('=').trim_start()))
}

/// The seconds of a time such as `1:05:30.5`, as a spreadsheet writes a duration.
pub fn clock(cell: &str) -> Option<f64> {
    let [hours, minutes, seconds] = Vec::from_iter(cell.split(':'))[..] else { return None };
    let (hours, minutes): (u32, u8) = (hours.parse().ok()?, minutes.parse().ok()?);
    let seconds: f64 =
        seconds.replace(',', ".").parse().ok().filter(|it| (0.0..60.0).contains(it))?;
    (minutes < 60).then(|| 3_600.0 * f64::from(hours) + 60.0 * f64::from(minutes) + seconds)
}
