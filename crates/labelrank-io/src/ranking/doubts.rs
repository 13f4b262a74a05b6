//! Notices about undeclared labels that are likely not meant as labels.

use super::vocabulary::Names;
use crate::cell::text;
use crate::wording::{counted, quoted};

const MAX_NOTICES: usize = 10;
const NO_ANSWER: [&str; 7] = ["n/a", "#n/a", "na", "none", "null", "-", "."];
/// What other notations put between and around labels; `a->b` leaves a hyphen behind.
const FOREIGN_MARKS: [char; 12] = ['<', '~', '≻', '≺', '→', '-', '(', ')', '[', ']', '{', '}'];

/// The notices for these names, which were mentioned `counts` times.
pub fn notices(names: &Names, counts: &[usize]) -> Vec<String> {
    let blank = names.iter().find(|name| NO_ANSWER.contains(&name.to_lowercase().as_str()));
    let blank = blank.map(|name| {
        format!(
            "{} counts as a label; if it means no answer, name it in --na, and if not, declare \
             the labels with --labels",
            quoted(name)
        )
    });
    let foreign = names.iter().find(|name| is_in_foreign_notation(name, names)).map(|name| {
        format!(
            "{} counts as one label, since only > and = join labels; if that is meant, declare \
             the labels with --labels",
            quoted(name)
        )
    });
    blank.into_iter().chain(foreign).chain(slips(names, counts)).collect()
}

/// Whether the name is nothing but other labels and foreign marks, as in `b<a` or `(b`.
fn is_in_foreign_notation(name: &str, names: &Names) -> bool {
    // A hyphen inside a name, as in `Pop-Rock`, is ordinary.
    let pieces = name.trim_matches(FOREIGN_MARKS).split(|c| c != '-' && FOREIGN_MARKS.contains(&c));
    !name.starts_with('-')
        && pieces.map(text::trim).all(|piece| piece != name && names.contains(piece))
}

fn slips(names: &Names, counts: &[usize]) -> Vec<String> {
    const MAX_SUSPECTS: usize = 100;
    let mut by_count: Vec<(usize, &String)> = counts.iter().copied().zip(names).collect();
    by_count.sort_unstable();
    let folded: Vec<String> = by_count.iter().map(|(_, name)| text::fold(name)).collect();
    let slip = |rare: usize| {
        let (count, name) = by_count[rare];
        let common = (rare + 1..by_count.len()).rfind(|&other| {
            let is_inside =
                count <= 2 && folded[other].len() >= 3 && folded[rare].contains(&folded[other]);
            folded[rare] == folded[other]
                || (by_count[other].0 >= 3 * count
                    && (is_inside || resembles(&folded[rare], &folded[other])))
        })?;
        Some(format!(
            "the label {} ({}) resembles {} ({}); if it is a slip, correct it, and if not, \
                 declare the labels with --labels",
            quoted(name),
            counted(count, "time"),
            quoted(by_count[common].1),
            counted(by_count[common].0, "time"),
        ))
    };
    (0..by_count.len().min(MAX_SUSPECTS)).filter_map(slip).take(MAX_NOTICES).collect()
}

/// Whether a slip of the hand could turn one into the other. `L1` and `L2` differ on purpose.
fn resembles(a: &str, b: &str) -> bool {
    const MAX_BYTES: usize = 80;
    let length = a.chars().count().max(b.chars().count());
    let letters = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let allowed = if length >= 8 { 2 } else { 1 };
    length >= 3
        && a.len().max(b.len()) <= MAX_BYTES
        && a.chars().count().abs_diff(b.chars().count()) <= allowed
        && strsim::osa_distance(a, b) <= allowed
        && letters(a) != letters(b)
}
