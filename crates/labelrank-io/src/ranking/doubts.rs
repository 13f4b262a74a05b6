//! Undeclared labels that are likely not meant as labels.

use foldhash::{HashMap, HashSet};

use crate::cell::{outcome, text};
use crate::notice::Notice;
use crate::wording::{Phrase, phrase, quoted};

const MAX_NOTICES: usize = 10;
/// What other notations put between and around labels; `a->b` leaves a hyphen behind.
const FOREIGN_MARKS: [char; 12] = ['<', '~', '≻', '≺', '→', '-', '(', ')', '[', ']', '{', '}'];

/// The notices for these names, each with how often it was mentioned; or else one that is refused,
/// with the cause. `are_answers` if people gave them as their choices.
pub fn check<'a>(
    mentions: &[(&'a str, usize)],
    are_answers: bool,
) -> Result<Vec<Notice>, (&'a str, Phrase)> {
    let names = || mentions.iter().map(|&(name, _)| name);
    let refuse = |name: &'a str, fault: Phrase| {
        Err((name, phrase![quoted(name), fault, " declare the labels with `labels`"]))
    };
    if let Some(name) = names().find(|name| are_answers && outcome::is_no_answer(name)) {
        return refuse(
            name,
            " may mean no answer; if so, name it in `na`, and if it is a label,".into(),
        );
    }
    let all: HashSet<&str> = names().collect();
    if let Some(name) = names().find(|name| are_answers && is_in_foreign_notation(name, &all)) {
        return refuse(
            name,
            " would be one label, since only > and = join labels; if that is meant,".into(),
        );
    }
    let mut seen = HashMap::default();
    for &(name, count) in mentions {
        // A rare twin takes little from the other, and gets a notice.
        if let Some((twin, other)) = seen.insert(text::fold(name), (name, count))
            && count.min(other) >= 3.max(count.max(other) / 10)
        {
            return refuse(
                name,
                phrase![" and ", quoted(twin), " may be one label or two; to say which,"],
            );
        }
    }
    Ok(slips(mentions.to_vec()))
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
    name.contains(FOREIGN_MARKS)
        && !name.starts_with('-')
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
pub fn resembles(a: &str, b: &str) -> bool {
    const MAX_BYTES: usize = 80;
    let length = a.chars().count().max(b.chars().count());
    let allowed = if length >= 8 { 2 } else { 1 };
    length >= 3
        && a.len().max(b.len()) <= MAX_BYTES
        && a.chars().count().abs_diff(b.chars().count()) <= allowed
        && strsim::osa_distance(a, b) <= allowed
}
