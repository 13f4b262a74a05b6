//! Pieces of messages, kept short whatever the input holds.

const MAX_QUOTED_CHARS: usize = 60;
const MAX_LISTED: usize = 12;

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
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: usize,
    first_line: u64,
}

impl Tally {
    pub fn add(&mut self, line: u64) {
        if self.count == 0 {
            self.first_line = line;
        }
        self.count += 1;
    }

    /// `3 rows (first on line 7)`, unless it never happened.
    pub fn describe(self, noun: &str) -> Option<String> {
        let place = if self.count == 1 { "line" } else { "first on line" };
        (self.count > 0)
            .then(|| format!("{} ({place} {})", counted(self.count, noun), self.first_line))
    }
}
