//! Names without the text that all of them share.

/// Shared text that is shorter than this stays before a number, which says little alone.
const QUESTION_BYTES: usize = 16;

/// Names for a chart or a table, without the words that all have at their start and their end, such
/// as a survey's question.
#[derive(Clone, Debug, PartialEq)]
pub struct ShortNames<'a> {
    /// In their order, and still distinct.
    pub names: Vec<&'a str>,
    shared: [&'a str; 2],
}

/// A hyphen or a point is part of a name, as in `GPT-3.5`.
fn parts_words(c: char) -> bool {
    c.is_whitespace() || "_:[]()/|".contains(c)
}

impl<'a> ShortNames<'a> {
    /// Takes the full names.
    pub fn new(full: impl IntoIterator<Item = &'a str>) -> Self {
        let full = Vec::from_iter(full);
        let Some((&first, others @ [_, ..])) = full.split_first() else {
            return Self { names: full, shared: [""; 2] };
        };
        let starts = first.match_indices(parts_words).map(|(at, mark)| &first[..at + mark.len()]);
        let start = starts
            .take_while(|it| others.iter().all(|name| name.starts_with(it)))
            .last()
            .unwrap_or("");
        let rest = &first[start.len()..];
        let ends = rest.rmatch_indices(parts_words).map(|(at, _)| &rest[at..]);
        let is_shared = |end: &&str| others.iter().all(|name| name[start.len()..].ends_with(end));
        let end = ends.take_while(is_shared).last().unwrap_or("");
        let names =
            Vec::from_iter(full.iter().map(|name| &name[start.len()..name.len() - end.len()]));
        let are_numbers = names.iter().all(|name| name.starts_with(|c: char| c.is_ascii_digit()));
        let is_whole = |name: &&str| {
            !name.trim().is_empty()
                && [('(', ')'), ('[', ']')]
                    .iter()
                    .all(|it| name.matches(it.0).count() == name.matches(it.1).count())
        };
        match names.iter().all(is_whole) && (!are_numbers || start.len() >= QUESTION_BYTES) {
            true => Self { names, shared: [start, end] },
            false => Self { names: full, shared: [""; 2] },
        }
    }

    /// A sentence that gives the text that was dropped, if any was.
    pub fn note(&self) -> Option<String> {
        let [start, end] = self.shared;
        (self.shared != [""; 2]).then(|| format!("Each full name is “{start}…{end}”."))
    }
}

#[cfg(test)]
mod tests {
    use super::ShortNames;

    #[test]
    fn whole_words_are_dropped_where_the_rest_still_names_each() {
        let short = |names: [&'static str; 2]| ShortNames::new(names).names;
        assert_eq!(short(["Rank these. - Jazz", "Rank these. - Java"]), ["Jazz", "Java"]);
        assert_eq!(short(["Which é? [Pop] rank", "Which é? [Hip hop] rank"]), ["Pop", "Hip hop"]);
        assert_eq!(short(["rank_I", "rank_II"]), ["I", "II"]);
        for kept in [
            ["GPT-4", "GPT-J"],
            ["Llama 2", "Llama 3"],
            ["a ", "a b"],
            ["x (big)", "y (small)"],
            ["a b", "a"],
        ] {
            assert_eq!((short(kept), ShortNames::new(kept).note()), (kept.to_vec(), None));
        }
    }
}
