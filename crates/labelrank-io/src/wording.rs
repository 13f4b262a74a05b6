//! Pieces of messages, kept short whatever the input holds.

use std::borrow::Cow;
use std::fmt;

use labelrank::internal::{Flags, Terms, Wording};

const MAX_QUOTED_CHARS: usize = 60;
pub const MAX_LISTED: usize = 12;
pub const LIST_REMEDY: &str =
    "; if the cells are lists, best first, name what is between their labels in `separator`";

/// The text in quotes, cut if it is long, with control characters escaped.
pub fn quoted(text: &str) -> String {
    let mut shown = String::from('"');
    for c in text.chars().take(MAX_QUOTED_CHARS) {
        match c.is_control() {
            true => shown.extend(c.escape_default()),
            false => shown.push(c),
        }
    }
    if text.chars().nth(MAX_QUOTED_CHARS).is_some() {
        shown.push('…');
    }
    shown + "\""
}

/// The first few names, quoted, and how many more there are.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MAX_LISTED).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `1 row` or `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How often something happened, and on which line first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// How often.
    pub count: usize,
    /// The first line, from 1.
    pub first_line: u64,
    /// Whether that is a row's number, as in a frame, which has no lines.
    pub counts_rows: bool,
}

impl Tally {
    pub(crate) fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    pub(crate) fn once(line: u64) -> Self {
        Self { count: 1, first_line: line, counts_rows: false }
    }

    /// Itself, unless it never happened.
    pub(crate) fn any(self) -> Option<Self> {
        (self.count > 0).then_some(self)
    }

    /// `3 rows (first on line 7)`, unless it never happened.
    pub(crate) fn describe(self, noun: &str) -> Option<String> {
        self.any().map(|tally| tally.located(noun))
    }

    pub(crate) fn located(self, noun: &str) -> String {
        let first = if self.count == 1 { "" } else { "first on " };
        format!("{} ({first}{})", counted(self.count, noun), self.first())
    }

    /// `line 7`.
    pub(crate) fn first(self) -> String {
        format!("{} {}", if self.counts_rows { "row" } else { "line" }, self.first_line)
    }
}

/// Words among which options are named, so that each interface can name them in its own terms.
///
/// In a literal, an option stands in backquotes, as `` `id` `` or `` `decimal=point` ``, under the
/// name of its field in [`ReadOptions`](crate::ReadOptions). A `String` may hold the user's text,
/// so it is shown as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phrase(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(Cow<'static, str>),
    Option(&'static str),
}

/// An option whose name is not in a literal.
pub fn option(name: &'static str) -> Phrase {
    Phrase(vec![Piece::Option(name)])
}

/// What a column is wanted for, such as "for --id".
pub fn purpose(name: &'static str) -> Phrase {
    ["for ".into(), option(name)].into_iter().collect()
}

/// Joins texts and phrases into one [`Phrase`].
macro_rules! phrase {
    ($($piece:expr),+ $(,)?) => {
        $crate::wording::Phrase::from_iter([$($crate::wording::Phrase::from($piece)),+])
    };
}
pub(crate) use phrase;

impl From<String> for Phrase {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text.into())])
    }
}

impl From<&'static str> for Phrase {
    fn from(literal: &'static str) -> Self {
        let piece = |(at, words): (usize, &'static str)| match at % 2 {
            0 => Piece::Text(words.into()),
            _ => Piece::Option(words),
        };
        Self(literal.split('`').enumerate().map(piece).collect())
    }
}

impl From<&String> for Phrase {
    fn from(text: &String) -> Self {
        text.clone().into()
    }
}

impl FromIterator<Self> for Phrase {
    fn from_iter<I: IntoIterator<Item = Self>>(phrases: I) -> Self {
        Self(phrases.into_iter().flat_map(|phrase| phrase.0).collect())
    }
}

impl Wording for Phrase {
    fn words(&self, terms: &dyn Terms) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Text(text) => text.to_string(),
            Piece::Option(option) => match option.split_once('=') {
                Some((name, value)) => terms.option_set_to(name, value),
                None => terms.option(option),
            },
        };
        self.0.iter().map(word).collect()
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.words(&Flags))
    }
}
