//! Notices about undeclared labels that are likely not meant as labels.

use foldhash::HashSet;

use crate::cell::text;
use crate::notice::Notice;

const MAX_NOTICES: usize = 10;
const NO_ANSWER: [&str; 12] = [
    "n/a",
    "#n/a",
    "na",
    "none",
    "null",
    "-",
    ".",
    "undervote",
    "overvote",
    "skipped",
    "no answer",
    "(blank)",
];
/// What other notations put between and around labels; `a->b` leaves a hyphen behind.
const FOREIGN_MARKS: [char; 12] = ['<', '~', '≻', '≺', '→', '-', '(', ')', '[', ']', '{', '}'];

/// The notices for these names, each with how often it was mentioned.
pub fn notices(mentions: Vec<(&str, usize)>) -> Vec<Notice> {
    let names = || mentions.iter().map(|&(name, _)| name);
    let all: HashSet<&str> = names().collect();
    let blank = names().filter(|name| NO_ANSWER.contains(&name.to_lowercase().as_str()));
    let blank = blank.map(|name| Notice::LabelLikeNoAnswer { label: name.to_owned() });
    let foreign = names().find(|name| is_in_foreign_notation(name, &all));
    let foreign = foreign.map(|name| Notice::LabelInForeignNotation { label: name.to_owned() });
    blank.chain(foreign).chain(slips(mentions.clone())).collect()
}

/// Whether two names are the same words in another order.
pub fn are_lists(names: &[String]) -> bool {
    let mut seen = HashSet::default();
    names.iter().any(|name| {
        let mut words = Vec::from_iter(
            name.split([' ', ';', ',', '|', '/', '-', '>', '\n']).filter(|it| !it.is_empty()),
        );
        words.sort_unstable();
        words.len() > 1 && !seen.insert(words)
    })
}

/// Whether the name is nothing but other labels and foreign marks, as in `b<a` or `(b`.
fn is_in_foreign_notation(name: &str, names: &HashSet<&str>) -> bool {
    // A hyphen inside a name, as in `Pop-Rock`, is ordinary.
    let pieces = name.trim_matches(FOREIGN_MARKS).split(|c| c != '-' && FOREIGN_MARKS.contains(&c));
    !name.starts_with('-')
        && pieces.map(text::trim).all(|piece| piece != name && names.contains(piece))
}

fn slips(mut mentions: Vec<(&str, usize)>) -> Vec<Notice> {
    const MAX_SUSPECTS: usize = 100;
    mentions.sort_unstable_by_key(|&(name, count)| (count, name));
    let folded: Vec<String> = mentions.iter().map(|(name, _)| text::fold(name)).collect();
    let mention = |at: usize| (mentions[at].0.to_owned(), mentions[at].1);
    let slip = |rare: usize| {
        let (name, count) = (&folded[rare], mentions[rare].1);
        let common = (rare + 1..mentions.len()).rfind(|&at| {
            let other = &folded[at];
            let is_inside = count <= 2 && other.len() >= 3 && name.contains(other);
            name == other
                || (mentions[at].1 >= 3 * count
                    && (is_inside || resembles(name, other))
                    && !differ_only_in_number(name, other))
        })?;
        Some(Notice::LabelLikeSlip { rare: mention(rare), common: mention(common) })
    };
    (0..mentions.len().min(MAX_SUSPECTS)).filter_map(slip).take(MAX_NOTICES).collect()
}

/// `L1`, `L2` and `L10` differ on purpose.
fn differ_only_in_number(a: &str, b: &str) -> bool {
    let is_letter = |c: &char| !c.is_ascii_digit();
    a.chars().filter(is_letter).eq(b.chars().filter(is_letter))
}

/// Whether a slip of the hand could turn one into the other.
fn resembles(a: &str, b: &str) -> bool {
    const MAX_BYTES: usize = 80;
    let length = a.chars().count().max(b.chars().count());
    let allowed = if length >= 8 { 2 } else { 1 };
    length >= 3
        && a.len().max(b.len()) <= MAX_BYTES
        && a.chars().count().abs_diff(b.chars().count()) <= allowed
        && strsim::osa_distance(a, b) <= allowed
}
